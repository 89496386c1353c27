"""Hiding the text that a PDF already has from the detector, so that only the rest of the page is read."""

from collections.abc import Sequence

import cv2
import numpy as np

from glyphline import geometry
from glyphline.document import Line


def erased(image: np.ndarray, lines: Sequence[Line]) -> np.ndarray:
    """A copy with each line painted over in the shade around it."""
    if not lines:
        return image
    result = image.copy()
    for line in lines:
        quad = np.array(line.quad, np.float32)
        width, height = geometry.size(quad)
        side = 0.1 * height / max(width, 1)
        corners = geometry.part(quad, -side, -0.1, 1 + side, 1.1).round().astype(np.int32)
        xs, ys = np.clip(corners, 0, [image.shape[1] - 1, image.shape[0] - 1]).T
        cv2.fillConvexPoly(result, corners, np.atleast_1d(np.median(image[ys, xs], axis=0)).tolist())
    return result
