"""Smooth random distortion, which makes each copy of a letter differ as a hand's do."""

import random

import cv2
import numpy as np

from glyphline.synth.noise import grain


def wavering(rng: random.Random, image: np.ndarray, cell: float, reach: float, slant: float) -> np.ndarray:
    """Move pixels by about `reach`, alike within a `cell`, and lean the image about its middle row."""
    height, width = image.shape
    knots = (int(height / cell) + 2, int(width / cell) + 2)
    across, down = (
        cv2.resize(grain(rng, knots), (width, height), interpolation=cv2.INTER_CUBIC) * reach
        for _ in range(2)
    )
    rows = np.arange(height, dtype=np.float32)[:, None]
    across += np.arange(width, dtype=np.float32) + (rows - height / 2) * slant
    return cv2.remap(image, across, down + rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
