"""Mending boxes by the ink itself, where the detector judges poorly: lone characters."""

import cv2
import numpy as np

from glyphline.core import geometry
from glyphline.pipeline.prepare import as_grey, contrast_with_median
from glyphline.pipeline.rectify import rectify

_PADDING = 0.2  # Of a character's height.
_LEAST_CONTRAST = 20


def around_marks(image: np.ndarray, quad: np.ndarray) -> list[np.ndarray]:
    """A quad for each row of ink that `quad` touches, from the top. Rules and neighbours are left out."""
    width, height = geometry.size(quad)
    reach = 0.6 * min(width, height)
    surroundings = geometry.part(quad, -reach / width, -reach / height, 1 + reach / width, 1 + reach / height)
    crop = rectify(image, surroundings)
    rows, columns = crop.shape[:2]
    inset = reach * columns / (width + 2 * reach) + 0.1 * min(width, height)
    marks: list[list[int]] = []
    for left, top, right, bottom in sorted(_blobs(crop), key=lambda blob: blob[1]):
        is_whole = left > 0 and top > 0 and right < columns and bottom < rows
        if not (
            is_whole and right > inset and left < columns - inset and bottom > inset and top < rows - inset
        ):
            continue
        last = marks[-1] if marks else None
        if last and top - last[3] < 0.1 * max(bottom - top, last[3] - last[1]):
            last[:] = min(last[0], left), last[1], max(last[2], right), max(last[3], bottom)
        else:
            marks.append([left, top, right, bottom])
    # A dash is given the height of the digits around it or, alone, the detector's.
    usual: float = max((bottom - top for _, top, _, bottom in marks), default=0)
    usual = usual if usual > 0.3 * min(width, height) else height / (1 + 2 * _PADDING)
    quads = []
    for left, top, right, bottom in marks:
        pad = _PADDING * usual
        grown = pad + (usual - (bottom - top)) / 2
        edges = (left - pad) / columns, (top - grown) / rows, (right + pad) / columns, (bottom + grown) / rows
        quads.append(geometry.part(surroundings, *edges))
    return quads


def _blobs(crop: np.ndarray) -> list[tuple[int, int, int, int]]:
    contrast = contrast_with_median(as_grey(crop))
    ink = (contrast > max(_LEAST_CONTRAST, 0.35 * contrast.max())).astype(np.uint8)
    _, _, stats, _ = cv2.connectedComponentsWithStats(ink)
    return [(x, y, x + width, y + height) for x, y, width, height, area in stats[1:].tolist() if area > 2]
