"""Cutting a quadrilateral out of a page as an upright rectangle."""

from itertools import pairwise

import cv2
import numpy as np

from glyphline.core import geometry
from glyphline.pipeline.prepare import border_shade

_FLAT = 0.01  # Pixels from a parallelogram.
_LONGEST = 32_000  # OpenCV 4 refuses sources over 32,767 pixels long.


def rectify(image: np.ndarray, quad: np.ndarray, least_height: int = 0) -> np.ndarray:
    """The crop at the page's resolution, or enlarged to `least_height` so that it is resampled only once."""
    width, height = geometry.size(quad)
    scale = max(1.0, least_height / height)
    return warped(image, quad, round(width * scale), round(height * scale))


def warped(image: np.ndarray, quad: np.ndarray, width: int, height: int) -> np.ndarray:
    """The crop in this size. Only its surroundings are warped, and those of a very long quad in halves."""
    if width > max(height, _LONGEST):
        halves = pairwise((0, width // 2, width))
        return np.hstack(
            [warped(image, geometry.part(quad, a / width, 0, b / width, 1), b - a, height) for a, b in halves]
        )
    (xs, ys), (rows, columns) = quad.T.tolist(), image.shape[:2]
    left, top = min(max(int(min(xs)) - 2, 0), columns - 1), min(max(int(min(ys)) - 2, 0), rows - 1)
    surroundings = image[top : max(int(max(ys)) + 3, top + 1), left : max(int(max(xs)) + 3, left + 1)]
    # Beyond the page lies paper; repeating its edge would smear the ink that touches it.
    leaves_page = min(xs) < 1 or min(ys) < 1 or max(xs) > columns - 1 or max(ys) > rows - 1
    paper = border_shade(surroundings) if leaves_page else [0.0]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    (ax, bx, cx, dx), (ay, by, cy, dy) = xs, ys
    if abs(ax - bx + cx - dx) + abs(ay - by + cy - dy) < _FLAT:  # As our boxes are. This is twice as fast.
        ux, uy, vx, vy = (bx - ax) / width, (by - ay) / width, (dx - ax) / height, (dy - ay) / height
        x, y = ax - left + (ux + vx - 1) / 2, ay - top + (uy + vy - 1) / 2  # Of the first pixel's centre.
        warp = np.array([[ux, vx, x], [uy, vy, y]])
        return cv2.warpAffine(surroundings, warp, (width, height), flags=flags, borderValue=paper)
    corners = geometry.rectangle(-0.5, -0.5, width - 0.5, height - 0.5)  # OpenCV counts from pixel centres.
    warp = cv2.getPerspectiveTransform(corners, quad - np.array([left + 0.5, top + 0.5], np.float32))
    return cv2.warpPerspective(surroundings, warp, (width, height), flags=flags, borderValue=paper)
