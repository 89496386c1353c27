"""Cutting a quadrilateral out of a page as an upright rectangle."""

import cv2
import numpy as np

from glyphline import geometry


def rectify(image: np.ndarray, quad: np.ndarray, least_height: int = 0) -> np.ndarray:
    """The crop at the page's resolution, or enlarged to `least_height` so that it is resampled only once."""
    width, height = geometry.size(quad)
    scale = max(1.0, least_height / max(height, 1))
    width, height = max(1, round(width * scale)), max(1, round(height * scale))
    # Only the surroundings are warped: OpenCV refuses sources over 32,767 pixels long.
    limit = np.array(image.shape[1::-1])
    low = np.clip(quad.min(axis=0).astype(int) - 2, 0, limit - 1)
    high = np.clip(quad.max(axis=0).astype(int) + 3, low + 1, limit)
    surroundings = image[low[1] : high[1], low[0] : high[0]]
    corners = geometry.rectangle(0, 0, width, height) - 0.5  # OpenCV counts from pixel centres.
    warp = cv2.getPerspectiveTransform(corners, (quad - low - 0.5).astype(np.float32))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(
        surroundings, warp, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )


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
