"""Measures of boxes, each of which is a left, a top, a right and a bottom."""

import numpy as np


def enclosing(boxes: np.ndarray) -> np.ndarray:
    return np.concatenate([boxes[:, :2].min(0), boxes[:, 2:].max(0)])


def mirrored(boxes: np.ndarray) -> np.ndarray:
    """With left and right swapped, about x = 0."""
    return np.asarray(boxes[..., [2, 1, 0, 3]] * np.array([-1, 1, -1, 1], boxes.dtype))


def usual_height(boxes: np.ndarray) -> float:
    """That of the body text, which is the unit of every distance."""
    sides = boxes[:, 2:] - boxes[:, :2]
    return max(float(usual(np.minimum(sides[:, 1], 2.5 * sides[:, 0]), sides[:, 0])), 2.0)


def usual(values: np.ndarray, weights: np.ndarray) -> float:
    """The weighted median."""
    if not len(values):
        return 0.0
    by_value = values.argsort()
    running = weights[by_value].cumsum()
    return float(values[by_value[running.searchsorted(running[-1] / 2)]])


def squashed(distances: np.ndarray) -> np.ndarray:
    """Distances in line heights as a network takes them: fine near zero, and coarse far from it."""
    return np.arcsinh(3 * distances.clip(-60, 60)) / 2
