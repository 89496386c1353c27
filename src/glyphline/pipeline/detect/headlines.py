"""Telling very large text, in a shrunken copy of the page, from the small lines around it."""

from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from glyphline.core import geometry

_LINE, _LONG_LINE = 3, 5  # In heights. A piece of a large letter may pass the first, but not the second.
_BODY_LINES, _LIKE_THEM = 8, 1.5
_MOST_SUBTITLES = 4
_LOW = 0.55  # Of a headline's height.


class Text(NamedTuple):
    quad: np.ndarray
    height: float
    length: float


def ordinary_text(quads: list[np.ndarray]) -> list[Text]:
    """The boxes that are no pieces of large letters: long ones and, on a page of lines, those as low."""
    boxes = [Text(quad, *sorted(geometry.size(quad))) for quad in quads]
    heights = [box.height for box in boxes if box.length > _LINE * box.height]
    low = _LIKE_THEM * median(heights) if len(heights) >= _BODY_LINES else 0
    return [box for box in boxes if box.length > _LINE * box.height or box.height < low]


def is_headline(quad: np.ndarray, least_height: float, shown: list[Text], erased: list[Text]) -> bool:
    """It is high enough, and no paragraph or form. A lone digit is higher than wide."""
    width, height = geometry.size(quad)
    height = height if height < 2 * width else width
    if height <= least_height:
        return False
    lines = [text for text in shown if text.height < min(_LOW * height, text.length / _LONG_LINE)]
    return _count_within(quad, lines) < 2 and _count_within(quad, erased) <= _MOST_SUBTITLES


def _count_within(quad: np.ndarray, texts: list[Text]) -> int:
    middles = ((text.quad[0] + text.quad[2]) / 2 for text in texts)
    return sum(cv2.pointPolygonTest(quad, middle.tolist(), False) > 0 for middle in middles)
