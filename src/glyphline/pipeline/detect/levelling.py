"""Turning a sideways or skewed page level for the detector, which boxes level text best."""

import cmath
import math

import cv2
import numpy as np

from glyphline.core import geometry
from glyphline.pipeline.prepare import border_shade

_LEVEL_ENOUGH = 3.0  # Degrees.
_LEAST_LINES, _MANY_BOXES = 5, 25
_AGREEMENT = 0.7


def tilt_of(quads: list[np.ndarray]) -> float:
    """Degrees from level, up to 90, at which most long lines run; 0 if they are level or disagree."""
    runs = []
    aspect = 2.5 if len(quads) > _MANY_BOXES else 3  # Among many, a table's short cells can be trusted too.
    for quad in quads:
        width, height = geometry.size(quad)
        if max(width, height) > aspect * min(width, height):
            runs.append(complex(*(quad[1 if width > height else 3] - quad[0]).tolist()))
    # On a steep page, columns of amounts are boxed as lines. With angles times four, rows and columns agree.
    length, grid = sum(map(abs, runs)), sum(run**4 / abs(run) ** 3 for run in runs)
    if len(runs) < 2 or abs(grid) < _AGREEMENT * length:
        return 0.0
    degrees = math.degrees(cmath.phase(grid)) / 4
    crosswise = [run for run in runs if math.cos(2 * (cmath.phase(run) - math.radians(degrees))) < 0]
    if abs(degrees) < _LEVEL_ENOUGH:
        return 90.0 if sum(map(abs, crosswise)) > _AGREEMENT * length else 0.0
    if len(runs) < _LEAST_LINES:  # Enough to show that a page is sideways, but not by how much it is skewed.
        return 0.0
    return degrees - math.copysign(90, degrees) if 2 * len(crosswise) > len(runs) else degrees


def is_sideways(quads: list[np.ndarray]) -> bool:
    """By the length of the long lines, however few."""
    sizes = [size for size in map(geometry.size, quads) if max(size) > 3 * min(size)]
    return sum(height - width for width, height in sizes) > 0


def levelled(image: np.ndarray, degrees: float) -> tuple[np.ndarray, np.ndarray]:
    """The image turned back by `degrees`, and the affine map from it to the image."""
    warp = cv2.getRotationMatrix2D((0, 0), degrees, 1)
    corners = geometry.rectangle(0, 0, image.shape[1], image.shape[0]) @ warp[:, :2].T
    warp[:, 2] -= corners.min(axis=0)
    size = np.ptp(corners, axis=0).round().astype(int).tolist()
    by_centres = warp.copy()  # OpenCV counts from pixel centres.
    by_centres[:, 2] += warp[:, :2].sum(axis=1) / 2 - 0.5
    turned = cv2.warpAffine(image, by_centres, size, flags=cv2.INTER_CUBIC, borderValue=border_shade(image))
    return turned, cv2.invertAffineTransform(warp)


def mapped_back(quad: np.ndarray, back: np.ndarray) -> np.ndarray:
    """Like every quad from the detector, its first side is the one nearest to level."""
    quad = cv2.transform(quad[None], back)[0]
    run = quad[1] - quad[0]
    return geometry.turned(quad, -round(math.atan2(run[1], run[0]) / (math.pi / 2)))
