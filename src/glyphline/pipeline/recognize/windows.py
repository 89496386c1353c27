"""Scoring a long line a window at a time: the scores of all classes take 30 kB or more a frame."""

from collections.abc import Callable, Iterator

import numpy as np

_OVERLAP = 12  # In line heights.


def in_windows(
    line: np.ndarray, length: int, score: Callable[[np.ndarray], np.ndarray]
) -> Iterator[np.ndarray]:
    """Consecutive stretches of the scores of a network's input line, each as (frame, class).

    `length` is a window's, in line heights. A line that fits in one gives one stretch.
    """
    height, width = line.shape[-2:]
    window, overlap = length * height, _OVERLAP * height
    scores, seam = score(line[..., :window]), 0
    shared = len(scores) * _OVERLAP // length
    for start in range(window - overlap, width - overlap, window - overlap):
        tail = scores[-shared:].copy()
        yield scores[seam:-shared]
        del scores
        scores = score(line[..., start : start + window])
        seam = _seam(tail.argmax(1), scores[:shared].argmax(1))
        yield tail[:seam]
    yield scores[seam:]


def _seam(before: np.ndarray, after: np.ndarray) -> int:
    """The frame nearest the middle around which two windows agree, so no character is lost or doubled."""
    disputes = np.convolve(before != after, np.ones(5), "same")
    off_middle = np.abs(np.linspace(-1, 1, len(before)))
    return int((disputes + off_middle).argmin())
