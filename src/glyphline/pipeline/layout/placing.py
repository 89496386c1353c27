"""Where lines would stand if their page lay straight: turned level, and without a photo's perspective."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from glyphline.core.alphabets import is_wide
from glyphline.core.result import Line
from glyphline.pipeline.detect.skew import fitted_skew

_SAME_WAY = math.cos(math.radians(30))
_LEAST_PROSE, _MOST_COMPARED = 12, 100  # Lines.
_LEAST_SLANT, _LIKE_SLANT, _MOST_SLANT = 0.008, 0.02, 0.2


class Item(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    is_prose: bool
    line: Line

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def placed(lines: Sequence[Line]) -> tuple[list[Item], float]:
    """Each line's extent, and the page's angle in radians."""
    corners = np.array([line.quad for line in lines]) @ np.array([1, 1j])
    angle = _direction(corners[:, 1] - corners[:, 0], lines)
    corners = _unfanned(corners * np.exp(-1j * angle))
    # The middles of the sides, so that a line's own slant does not make it taller.
    ys = (corners.imag + np.roll(corners.imag, 1, axis=1)) / 2
    extents = np.stack([corners.real.min(1), ys.min(1), corners.real.max(1), ys.max(1)], 1).tolist()
    items = [
        Item(a, b, c, d, _is_prose(line.text), line)
        for (a, b, c, d), line in zip(extents, lines, strict=True)
    ]
    return _unslanted(items), angle


def _direction(runs: np.ndarray, lines: Sequence[Line]) -> float:
    """The way that most text runs. Within that, the median by length: long lines show the skew best."""
    turns = np.exp(1j * np.angle(runs))
    most = turns[0]
    if ((turns / most).real <= _SAME_WAY).any():
        votes = [_votes(line, turn.real > _SAME_WAY) for line, turn in zip(lines, turns, strict=True)]
        choices = turns[:: 1 + len(turns) // _MOST_COMPARED]
        most = choices[(votes @ ((turns[:, None] / choices).real > _SAME_WAY)).argmax()]
    runs = runs[(turns / most).real > _SAME_WAY]
    rough = runs.sum() or 1
    offsets = np.angle(runs / rough)
    by_offset = offsets.argsort()
    lengths = np.abs(runs)[by_offset].cumsum()
    return float(np.angle(rough) + offsets[by_offset[lengths.searchsorted(lengths[-1] / 2)]])


def _votes(line: Line, is_upright: bool) -> float:
    """A chart's turned labels may outnumber its title, so they count for less."""
    wide = sum(map(is_wide, line.text))
    is_label = not (is_upright or _is_prose(line.text) or (line.vertical and wide))
    return (len(line.text) + wide) / (3 if is_label else 1)


def _unfanned(corners: np.ndarray) -> np.ndarray:
    """Lines' corners, as complex numbers, moved up or down so that rows that fan out run level."""
    runs, centres = corners[:, 1] - corners[:, 0], corners.mean(1)
    skew = fitted_skew(np.angle(runs, deg=True), centres.imag, np.abs(runs))
    if not skew or not skew.growth:
        return corners
    across = corners.real - centres.real.mean()
    slope, growth = np.radians([skew.degrees, skew.growth])
    below = (corners.imag - skew.middle - across * slope) / np.maximum(1 + across * growth, 0.2)
    return corners.real + 1j * (skew.middle + below)


def _unslanted(items: list[Item]) -> list[Item]:
    """In a photo, the edges of columns lean and converge. The starts of nearby lines of prose show how."""
    prose = [item for item in items if item.is_prose]
    prose = prose[:: 1 + len(prose) // _MOST_COMPARED]
    if len(prose) < _LEAST_PROSE:
        return items
    lefts, middles, heights = np.array([(item.left, item.middle, item.bottom - item.top) for item in prose]).T
    across, down = lefts - lefts[:, None], middles - middles[:, None]
    is_pair = (down > 3 * heights) & (down < 20 * heights) & (np.abs(across) < _MOST_SLANT * down)
    places, slants = lefts[is_pair.nonzero()[0]], across[is_pair] / down[is_pair]
    if len(slants) < 2 * len(prose):
        return items
    centre = places.mean().clip(places.min(), places.max())  # Rounding can put it beside equal places.
    halves = (places <= centre, places >= centre)
    (left, left_slant), (right, right_slant) = (
        (median(places[half].tolist()), median(slants[half].tolist())) for half in halves
    )
    is_one_column = right - left < 8 * heights.mean()
    agree = np.abs(slants - np.where(halves[0], left_slant, right_slant)) < _LIKE_SLANT
    if is_one_column or agree.mean() < 0.5 or max(abs(left_slant), abs(right_slant)) < _LEAST_SLANT:
        return items
    middle = float(middles.mean())

    def upright(x: float, y: float) -> float:
        return x - (y - middle) * (left_slant + (right_slant - left_slant) * (x - left) / (right - left))

    return [
        item._replace(left=upright(item.left, item.middle), right=upright(item.right, item.middle))
        for item in items
    ]


def _is_prose(text: str) -> bool:
    if sum(map(str.isalpha, text)) < 0.6 * len(text):
        return False
    return (len(text) >= 18 and text.count(" ") >= 2) or sum(map(is_wide, text)) >= 10
