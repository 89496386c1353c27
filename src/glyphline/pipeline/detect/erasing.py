"""Hiding lines from the detector: those that a PDF already has, and small ones beside a headline."""

from collections.abc import Sequence

import cv2
import numpy as np

from glyphline.core import geometry


def erased(image: np.ndarray, quads: Sequence[np.ndarray]) -> np.ndarray:
    """A copy with each line painted over in the shade around it."""
    if not quads:
        return image
    corners = np.array([_padded(quad) for quad in quads]).round().astype(np.int32)
    xs, ys = np.clip(corners, 0, [image.shape[1] - 1, image.shape[0] - 1]).transpose(2, 0, 1)
    shades = np.sort(image[ys, xs], axis=1)[:, 1:3].mean(1)  # The median of the four.
    result = image.copy()
    for polygon, shade in zip(corners, shades.reshape(len(quads), -1).tolist(), strict=True):
        cv2.fillConvexPoly(result, polygon, shade)
    return result


def _padded(quad: np.ndarray) -> np.ndarray:
    width, height = geometry.size(quad)
    padding = 0.1 * min(width, height)
    across, down = padding / width, padding / height
    return geometry.part(quad, -across, -down, 1 + across, 1 + down)
