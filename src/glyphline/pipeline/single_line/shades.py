"""Other ways from colour to grey, for letters that differ from their ground more in hue than in lightness."""

import cv2
import numpy as np

_MOST_SAMPLES = 20_000
_LEAST_HUE_SPREAD = 2.0  # In levels. Less is a scanner's or JPEG's noise.


def other_shades(image: np.ndarray) -> list[np.ndarray]:
    """The image along the axis on which its colours differ most, and the same for its hues alone."""
    if image.ndim == 2:
        return []
    every = image.reshape(-1, 3)
    colours = every[:: 1 + len(every) // _MOST_SAMPLES].astype(np.float32)
    lightness = colours.mean(1)
    hues = colours - lightness[:, None]
    if hues.std(0).max() < _LEAST_HUE_SPREAD:
        return []
    shades = []
    for samples in (colours, hues):
        centred = samples - samples.mean(0)
        axis = np.linalg.eigh(centred.T @ centred).eigenvectors[:, -1]
        axis = -axis if (centred @ axis) @ lightness < 0 else axis  # Dark letters stay dark.
        along = colours @ axis
        scale = 255 / max(float(np.ptp(along)), 1)
        shades.append(cv2.transform(image, scale * np.array([[*axis, -along.min()]])))
    return shades
