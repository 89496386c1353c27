"""Straightening a word that runs through its image on an arc or a slope, as on a badge or a wall."""

from collections.abc import Iterator

import cv2
import numpy as np

from glyphline.pipeline.prepare import resized

_LONGEST = 5  # In heights. A longer image has little room for a word to bend in.
_SEEN_HEIGHT, _BAND_HEIGHT = 96, 32
# The parts of the image's height that the middle line bulges by, and falls by.
_PATHS = [(0.3, 0), (0.55, 0), (0, 0.3), (0, 0.55), (0.2, 0.4), (0.2, -0.4)]


def straightened_bands(image: np.ndarray) -> Iterator[np.ndarray]:
    """Crops along paths that such a word may take, if the image is cut closely around it."""
    rows, columns = image.shape[:2]
    if not 0.5 * rows < columns < _LONGEST * rows:
        return
    seen = resized(image, round(columns * _SEEN_HEIGHT / rows), _SEEN_HEIGHT)
    for bulge, fall in _PATHS:
        yield from (_band(seen, sign * bulge, sign * fall) for sign in (1, -1))


def _band(image: np.ndarray, bulge: float, fall: float) -> np.ndarray:
    height, width = image.shape[:2]
    along = np.linspace(-1, 1, 64)
    drops = height * (bulge * along**2 + fall * along / 2)
    thickness = height - np.ptp(drops)
    # Where the ends lean, their outer corners touch the image's sides.
    slopes = np.array([fall / 2 - 2 * bulge, fall / 2 + 2 * bulge]) * 2 * height / width
    left, right = np.minimum(thickness / 2 * np.abs(np.sin(np.arctan(slopes))), width / 4) * 0.7
    path = np.linspace(left, width - right, 64) + 1j * (drops - drops.min() + thickness / 2)
    distances = np.append(0, np.abs(np.diff(path)).cumsum())
    steps = np.linspace(0, distances[-1], round(distances[-1] * _BAND_HEIGHT / thickness))
    middles = np.interp(steps, distances, path)
    normals = 1j * np.exp(1j * np.angle(np.gradient(middles)))
    points = middles + np.linspace(-0.5, 0.5, _BAND_HEIGHT)[:, None] * thickness * normals
    x, y = (part.astype(np.float32) for part in (points.real, points.imag))
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
