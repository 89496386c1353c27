"""Cutting boxes that run from one column into the next, over a gutter no wider than a wide space."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from glyphline.core import geometry
from glyphline.pipeline.rectify import rectify

_LEAST_STARTS = 4
# In line heights:
_LONG, _LEAST_PART, _ALIGNED, _NEARBY, _WIDEST_GUTTER = 8, 1.5, 0.4, 12, 1.5
_BLANK_BEFORE, _BLANK_AFTER = 0.45, 0.05  # Around the start of a column's boxes.
_BLANK = 0.35  # Of the contrast beside it.


def cut_at_gutters(quads: list[np.ndarray], image: np.ndarray) -> list[np.ndarray]:
    """A box is cut where it is blank if, above or below it, some lines end there and others start."""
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
    cuts: dict[int, list[float]] = defaultdict(lambda: [0.0])
    for starts in _aligned(lefts, _ALIGNED * height):
        x = lefts[starts[len(starts) // 2]]
        ends = np.abs(rights - x) < _WIDEST_GUTTER * height
        crosses = (lefts + _LEAST_PART * height < x) & (x < rights - _LEAST_PART * height)
        for row in np.flatnonzero(crosses & (heights[long] < 1.4 * height)).tolist():
            is_near = np.abs(middles - middles[row]) < _NEARBY * height
            at, step = np.array([x - lefts[row], height]) / (rights[row] - lefts[row])
            if (
                is_near[starts].sum() > 1
                and is_near[ends].any()
                and _is_blank(image, quads[long[row]], at, step)
            ):
                cuts[int(long[row])].append(at - _BLANK_BEFORE / 2 * step)
    return [
        piece
        for number, quad in enumerate(quads)
        for piece in (_pieces(quad, [*cuts[number], 1]) if number in cuts else [quad])
    ]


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


def _is_blank(image: np.ndarray, quad: np.ndarray, at: float, step: float) -> bool:
    """`at` is a fraction of the quad's length, and `step` is a line's height in that measure."""
    gap, before, after = (
        np.ptp(rectify(image, geometry.part(quad, at + start * step, 0.15, at + end * step, 0.9)))
        for start, end in ((-_BLANK_BEFORE, _BLANK_AFTER), (-2, 0), (0, 1.5))
    )
    return bool(gap < _BLANK * min(before, after))


def _pieces(quad: np.ndarray, edges: list[float]) -> list[np.ndarray]:
    return [geometry.part(quad, start, 0, end, 1) for start, end in pairwise(edges)]
