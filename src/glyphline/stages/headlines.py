"""Telling very large text, in a shrunken copy of the page, from the small lines around it."""

from typing import NamedTuple

import cv2
import numpy as np

from glyphline import geometry

_LINE, _LONG_LINE = 3, 5  # In heights. A piece of a large letter may pass the first, but not the second.
_LOW = 0.55  # Of a headline's height.


class LongLine(NamedTuple):
    quad: np.ndarray
    height: float
    length: float


def long_lines(quads: list[np.ndarray]) -> list[LongLine]:
    lines = (LongLine(quad, *sorted(geometry.size(quad))) for quad in quads)
    return [line for line in lines if line.length > _LINE * line.height]


def is_headline(quad: np.ndarray, least_height: float, lines: list[LongLine]) -> bool:
    """It is high enough, and no paragraph of `lines`. A lone digit is higher than wide."""
    short, long = sorted(geometry.size(quad))
    if (long if long < 2 * short else short) <= least_height:
        return False
    low = (line for line in lines if line.height < min(_LOW * short, line.length / _LONG_LINE))
    return sum(cv2.pointPolygonTest(quad, line.quad.mean(0).tolist(), False) > 0 for line in low) < 2
