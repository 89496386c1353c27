"""DB's post-processing: from a map of text probability to quadrilaterals."""

import cv2
import numpy as np

from glyphline import geometry
from glyphline.models.manifest import DetectorSpec

_THINNEST_KERNEL = 2.0


def text_levels(probability: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A detector's map as uint8 at its input's `shape`. Interpolating places edges between the map's cells."""
    levels = cv2.convertScaleAbs(probability, alpha=255)
    return cv2.resize(levels, (shape[1], shape[0]), interpolation=cv2.INTER_LINEAR)


def find_boxes(levels: np.ndarray, spec: DetectorSpec) -> list[np.ndarray]:
    _, mask = cv2.threshold(levels, spec.threshold * 255, 1, cv2.THRESH_BINARY)
    # Two levels: text inside a ring of text is an outline of its own, and holes are not.
    contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    quads = []
    for number, contour in enumerate(contours):
        (x, y), (width, height), degrees = cv2.minAreaRect(contour)
        if hierarchy[0, number, 3] >= 0 or min(width, height) < _THINNEST_KERNEL:
            continue
        if _mean_inside(levels, contour) < spec.box_threshold * 255:
            continue
        growth = width * height * spec.unclip_ratio / (width + height)
        quads.append(geometry.rotated_rectangle(x + 0.5, y + 0.5, width + growth, height + growth, degrees))
    return quads


def _mean_inside(levels: np.ndarray, contour: np.ndarray) -> float:
    left, top, width, height = cv2.boundingRect(contour)
    inside = np.zeros((height, width), np.uint8)
    cv2.fillPoly(inside, [contour], 1, offset=(-left, -top))
    return float(cv2.mean(levels[top : top + height, left : left + width], inside)[0])
