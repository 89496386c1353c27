"""Cutting a quadrilateral out of a page as an upright rectangle."""

import cv2
import numpy as np

from glyphline import geometry
from glyphline.stages.prepare import border_shade


def rectify(image: np.ndarray, quad: np.ndarray, least_height: int = 0) -> np.ndarray:
    """The crop at the page's resolution, or enlarged to `least_height` so that it is resampled only once."""
    width, height = geometry.size(quad)
    scale = max(1.0, least_height / max(height, 1))
    width, height = max(1, round(width * scale)), max(1, round(height * scale))
    # Only the surroundings are warped: OpenCV refuses sources over 32,767 pixels long.
    (xs, ys), (rows, columns) = quad.T.tolist(), image.shape[:2]
    left, top = min(max(int(min(xs)) - 2, 0), columns - 1), min(max(int(min(ys)) - 2, 0), rows - 1)
    surroundings = image[top : max(int(max(ys)) + 3, top + 1), left : max(int(max(xs)) + 3, left + 1)]
    corners = geometry.rectangle(-0.5, -0.5, width - 0.5, height - 0.5)  # OpenCV counts from pixel centres.
    warp = cv2.getPerspectiveTransform(corners, quad - np.array([left + 0.5, top + 0.5], np.float32))
    # Beyond the page lies paper; repeating its edge would smear the ink that touches it.
    leaves_page = min(xs) < 1 or min(ys) < 1 or max(xs) > columns - 1 or max(ys) > rows - 1
    paper = border_shade(surroundings) if leaves_page else [0.0]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(surroundings, warp, (width, height), flags=flags, borderValue=paper)


def column_as_row(column: np.ndarray) -> np.ndarray:
    """Lay upright characters that stand one below another side by side, as the recogniser knows them."""
    grey = column if column.ndim == 2 else cv2.cvtColor(column, cv2.COLOR_RGB2GRAY)
    side = column.shape[1]
    middle = grey[:, side // 8 : side - side // 8]  # Table borders run along the edges.
    ink = np.abs(middle - np.median(grey)).sum(axis=1)
    inked = np.flatnonzero(ink > ink.min() + 0.06 * np.ptp(ink))
    cells = []
    while inked.size:
        # A character is about as high as the column's ink is wide: cut at the faintest row near there.
        top = int(inked[0])
        near = slice(top + max(1, round(0.68 * side)), top + side + 1)
        bottom = near.start + int(ink[near].argmin()) if near.start < len(ink) else len(ink)
        bottom = int(inked[inked < bottom][-1]) + 1
        spare = side - (bottom - top)
        cells.append(np.full((side, *column.shape[1:]), np.median(grey), np.uint8))
        cells[-1][spare // 2 : spare // 2 + bottom - top] = column[top:bottom]
        inked = inked[inked >= bottom]
    return np.hstack(cells) if cells else column
