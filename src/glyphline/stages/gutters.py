"""Cutting boxes that run from one column into the next, over a gutter no wider than a wide space."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from glyphline import geometry
from glyphline.stages.rectify import rectify

_LEAST_STARTS = 4
# In line heights:
_LONG, _LEAST_PART, _ALIGNED, _NEARBY = 8, 1.5, 0.4, 12
_BEFORE, _AFTER = 0.45, 0.05  # The blank around the start of a column's boxes.
_BLANK = 0.35  # Of the contrast beside it.


def cut_at_gutters(quads: list[np.ndarray], image: np.ndarray) -> list[np.ndarray]:
    """A box is cut where it is blank, if the lines of a column start there above or below it."""
    if len(quads) < 2 * _LEAST_STARTS:
        return quads
    corners = np.stack(quads) @ np.array([1, 1j])
    runs, heights = corners[:, 1] - corners[:, 0], np.abs(corners[:, 3] - corners[:, 0])
    long = np.flatnonzero(np.abs(runs) > _LONG * heights)
    if len(long) < 2 * _LEAST_STARTS:
        return quads
    level = corners[long] * np.exp(-1j * np.angle(runs[long].sum()))
    lefts, rights, middles = level.real.min(1), level.real.max(1), level.imag.mean(1)
    height = float(np.sort(heights[long])[len(long) // 2])
    cuts: dict[int, list[float]] = {}
    for starts in _aligned(lefts, _ALIGNED * height):
        x = lefts[starts[len(starts) // 2]]
        crosses = (lefts + _LEAST_PART * height < x) & (x < rights - _LEAST_PART * height)
        for row in np.flatnonzero(crosses & (heights[long] < 1.4 * height)).tolist():
            length, quad = rights[row] - lefts[row], quads[long[row]]
            at, is_near = (x - lefts[row]) / length, np.abs(middles[starts] - middles[row]) < _NEARBY * height
            if is_near.sum() > 1 and _is_blank(image, quad, at, height / length):
                cuts.setdefault(int(long[row]), []).extend([at - _BEFORE * height / length, at])
    return [piece for number, quad in enumerate(quads) for piece in _pieces(quad, cuts.get(number))]


def _aligned(lefts: np.ndarray, reach: float) -> Iterator[np.ndarray]:
    """Groups of boxes that start at one place, from the left."""
    order = lefts.argsort()
    ends, first = lefts[order].searchsorted(lefts[order] + reach).tolist(), 0
    while first < len(order):
        if ends[first] - first >= _LEAST_STARTS:
            yield order[first : ends[first]]
            first = ends[first]
        else:
            first += 1


def _is_blank(image: np.ndarray, quad: np.ndarray, at: float, height: float) -> bool:
    """`at` and `height` are fractions of the quad's length."""
    gap, around = (
        np.ptp(rectify(image, geometry.part(quad, at - before * height, 0.2, at + after * height, 0.8)))
        for before, after in ((_BEFORE, _AFTER), (2, 2))
    )
    return bool(gap < _BLANK * around)


def _pieces(quad: np.ndarray, cuts: list[float] | None) -> list[np.ndarray]:
    if not cuts:
        return [quad]
    spans = list(pairwise([0, *cuts, 1]))[::2]
    return [geometry.part(quad, start, 0, end, 1) for start, end in spans if end > start]
