"""Traces in a page's pixels of text that the detector did not box."""

import cv2
import numpy as np

from glyphline.core import geometry
from glyphline.pipeline.prepare import as_grey, contrast_with_border

_LEAST_EDGE = 12  # Grey levels between neighbours.
_LEAST_RUN = 14
_LEAST_INK = 0.05


def small_print_spots(image: np.ndarray, quads: list[np.ndarray]) -> list[np.ndarray]:
    """Quads on the unboxed streaks of fine detail, longest first: shrunken small print looks so."""
    grey = as_grey(image)
    if min(grey.shape) < _LEAST_RUN:
        return []
    _, edges = cv2.threshold(cv2.absdiff(grey[:, 1:], grey[:, :-1]), _LEAST_EDGE, 1, cv2.THRESH_BINARY)
    for quad in quads:
        cv2.fillConvexPoly(edges, quad.round().astype(np.int32), 0)
    # Letters close up into streaks. Level rules have no such edges, and upright ones stay narrow.
    streaks = cv2.erode(cv2.dilate(edges, np.ones((1, 4), np.uint8)), np.ones((2, _LEAST_RUN), np.uint8))
    contours, _ = cv2.findContours(streaks, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    low = [box for box in map(cv2.boundingRect, contours) if box[3] < _LEAST_RUN]
    low.sort(key=lambda box: -box[2])
    return [geometry.rectangle(x, y, x + width, y + height) for x, y, width, height in low]


def is_full_of_ink(image: np.ndarray) -> bool:
    """As a tight crop of one word is, and a blank or ruled page is not."""
    contrast = contrast_with_border(as_grey(image))
    return bool((contrast > max(_LEAST_EDGE, contrast.max() // 2)).mean() > _LEAST_INK)
