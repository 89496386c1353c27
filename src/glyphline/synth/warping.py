"""Smooth random distortion, which makes each copy of a letter differ as a hand's do."""

import random
from collections.abc import Sequence

import cv2
import numpy as np

from glyphline.synth.noise import clouds, grain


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


def reproportioned(rng: random.Random, image: np.ndarray, reach: float) -> np.ndarray:
    """Move whole rows up or down by about `reach`, as faces differ in the height of waists and bars."""
    height, width = image.shape
    shifts = cv2.resize(grain(rng, (height // 14, 1)), (1, height), interpolation=cv2.INTER_CUBIC)
    rows = np.arange(height, dtype=np.float32)[:, None] + np.clip(shifts, -1.5, 1.5) * reach
    columns, rows = np.meshgrid(np.arange(width, dtype=np.float32), rows)
    return cv2.remap(image, columns, rows, cv2.INTER_LINEAR)


def bulged(
    image: np.ndarray, spans: np.ndarray, rows: tuple[int, int], across: float, down: float
) -> np.ndarray:
    """Each character's middle grows at the cost of its edges, as in a poster face; below 0 it shrinks."""
    height, width = image.shape
    x, y = np.meshgrid(_bulging(width, spans.tolist(), across), _bulging(height, [rows], down))
    return cv2.remap(image, x, y, cv2.INTER_LINEAR)


def _bulging(length: int, spans: Sequence[Sequence[float]], amount: float) -> np.ndarray:
    places = np.arange(length, dtype=np.float32)
    for start, end in spans:
        part = places[round(start) : round(end)]
        part += np.sin(np.linspace(0, 2 * np.pi, len(part))) * amount * len(part) / (2 * np.pi)
    return places


def rounded(ink: np.ndarray, radius: float) -> np.ndarray:
    """Corners and crossings melt together, as in wet paint or a rounded face."""
    soft = cv2.GaussianBlur(ink, (0, 0), radius)
    return cv2.addWeighted(soft, 4, soft, 0, -4 * 125 + 128)


def fattened(rng: random.Random, ink: np.ndarray, reach: float) -> np.ndarray:
    """Strokes grow by about `reach`, evenly or as under a brush. As in a heavy face, thin gaps stay open."""
    away = cv2.distanceTransform(cv2.threshold(ink, 110, 1, cv2.THRESH_BINARY_INV)[1], cv2.DIST_L2, 3)
    room = cv2.dilate(away, np.ones((5, 5), np.uint8))
    growth = reach * (1 + clouds(rng, ink.shape, rng.uniform(6, 14)) * rng.choice([0, 0, 0.6]))
    grown = np.clip(np.minimum(growth + 1, room - 0.4) - away, 0, 1)
    return np.maximum(ink, cv2.convertScaleAbs(grown, alpha=255))


def monoline(rng: random.Random, ink: np.ndarray) -> np.ndarray:
    """Draw the middle of each stroke again with a round pen, so that thick and thin come out alike."""
    depth = cv2.distanceTransform(cv2.threshold(ink, 70, 1, cv2.THRESH_BINARY)[1], cv2.DIST_L2, 3)
    middle = (depth > 0) & (depth > cv2.dilate(depth, np.ones((3, 3), np.uint8)) - 0.9)
    away = cv2.distanceTransform(np.logical_not(middle).astype(np.uint8), cv2.DIST_L2, 3)
    return cv2.convertScaleAbs(np.clip(rng.uniform(1.2, 2.1) - away, 0, 1), alpha=255)
