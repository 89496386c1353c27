"""Mending boxes by the ink itself, where the detector judges poorly: lone characters, and line ends."""

import math

import cv2
import numpy as np

from glyphline.core import geometry
from glyphline.pipeline.prepare import as_grey, contrast_with_median
from glyphline.pipeline.rectify import rectify

_PADDING = 0.2  # Of a character's height.
_LEAST_CONTRAST = 20
_END_REACH = 0.5  # In line heights.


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


def with_whole_ends(image: np.ndarray, quad: np.ndarray, least_height: int) -> tuple[np.ndarray, np.ndarray]:
    """A line's crop and quad, lengthened where the box ends in a letter or just short of a full stop."""
    width, height = geometry.size(quad)
    reach = _END_REACH * height / width
    wide = geometry.part(quad, -reach, 0, 1 + reach, 1)
    crop = rectify(image, wide, least_height)
    rows, columns = crop.shape[:2]
    spare = round(columns * reach / (1 + 2 * reach))
    grey = crop if crop.ndim == 2 else crop[..., 1]
    darkest, lightest, _, _ = cv2.minMaxLoc(grey)
    is_dark_ink = cv2.mean(grey)[0] > (darkest + lightest) / 2
    middle = darkest + (lightest - darkest) * (0.6 if is_dark_ink else 0.4)
    seen = spare + rows // 10
    ends = np.concatenate((grey[:, :seen], grey[:, : -seen - 1 : -1]), axis=1)
    ink = ends < math.ceil(middle) if is_dark_ink else ends > int(middle)
    is_rule = ink[0] & ink[-1]
    marked = (ink[rows // 6 : -rows // 6].any(axis=0) & ~is_rule).tolist()
    half = len(marked) // 2
    left, right = _blank_beyond(marked[:half], rows, spare), _blank_beyond(marked[half:], rows, spare)
    return crop[:, left : columns - right], geometry.part(wide, left / columns, 0, 1 - right / columns, 1)


def _blank_beyond(marked: list[bool], rows: int, spare: int) -> int:
    """How many of the `spare` columns to leave out at an end. The first of `marked` is the outermost."""
    reached = edge = len(marked) - 1
    for column in reversed([column for column, has_ink in enumerate(marked) if has_ink]):
        if reached - column > rows // 4:
            break
        reached = column
    # Ink that runs on to the very end is a neighbour or an underline.
    return spare if reached == 0 or reached == edge else max(0, min(spare, reached - rows // 8))
