"""The part of a page that is to be read."""

import math
from collections.abc import Iterable
from numbers import Real

Region = tuple[float, float, float, float]  # x, y, width and height, in the page's pixels.


def checked_region(given: Iterable[float]) -> Region:
    """The whole pixels that it touches. Raises ValueError."""
    values = list(given) if isinstance(given, Iterable) else []
    if len(values) != 4 or not all(isinstance(value, Real) and math.isfinite(value) for value in values):
        raise ValueError(f"a region is four numbers, x, y, width and height, not {given!r}")
    x, y, width, height = values
    if width <= 0 or height <= 0:
        raise ValueError(f"a region's width and height must be over 0, not {width:g} and {height:g}")
    left, top = math.floor(x), math.floor(y)
    return left, top, math.ceil(x + width) - left, math.ceil(y + height) - top


def parse_region(text: str) -> Region:
    """From `X,Y,W,H`. Raises ValueError."""
    try:
        x, y, width, height = map(float, text.split(","))
    except ValueError:
        raise ValueError(f"{text!r} is not X,Y,W,H in pixels; write, for example, 40,100,600,80") from None
    return checked_region((x, y, width, height))
