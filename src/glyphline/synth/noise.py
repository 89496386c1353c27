"""Random fields, cut from one stored sheet of noise because drawing fresh noise is slow."""

import math
import random

import cv2
import numpy as np

_SHEET = np.random.default_rng(0).standard_normal((1024, 2048), np.float32)


def grain(rng: random.Random, shape: tuple[int, ...]) -> np.ndarray:
    """Independent unit noise. The result is a view: do not write to it."""
    height, width = shape
    if height > _SHEET.shape[0] or width > _SHEET.shape[1]:
        return np.random.default_rng(rng.getrandbits(32)).standard_normal(shape, np.float32)
    y, x = rng.randint(0, _SHEET.shape[0] - height), rng.randint(0, _SHEET.shape[1] - width)
    return _SHEET[y : y + height, x : x + width]


def clouds(rng: random.Random, shape: tuple[int, ...], size: float) -> np.ndarray:
    """Smooth noise with blobs about `size` pixels across."""
    height, width = shape
    coarse = grain(rng, (int(height / size) + 2, int(width / size) + 2))
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_LINEAR)


def log_uniform(rng: random.Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))
