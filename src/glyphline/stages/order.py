"""Reading order: prose column by column, everything else row by row."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from glyphline.alphabets import is_wide
from glyphline.document import Line
from glyphline.stages.skew import unfanned

_LEAST_COLUMN_LINES = 2  # The last column of an article may be this short,
_LEAST_LINES = 6  # if both together have this many.
_SAME_WAY = math.cos(math.radians(30))
_UPRIGHT_VOTES = 3  # For each character. A chart's turned labels may outnumber its title.
_BOX_MARGIN = 0.4  # In heights. By so much, boxes may reach over a narrow gutter.
_MOST_COMPARED = 100
_LEAST_SLANT, _MOST_SLANT = 0.008, 0.2


class _Item(NamedTuple):
    """A line's extent once the page is turned so that its text runs level."""

    left: float
    top: float
    right: float
    bottom: float
    is_prose: bool
    line: Line

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def in_reading_order(lines: Sequence[Line]) -> tuple[tuple[Line, ...], float]:
    """The lines with their rows and paragraphs numbered, and the page's angle in degrees."""
    if not lines:
        return (), 0.0
    corners = np.array([line.quad for line in lines]) @ np.array([1, 1j])
    angle = _direction(corners[:, 1] - corners[:, 0], [len(line.text) for line in lines])
    ordered: list[Line] = []
    row_number = paragraph_number = -1
    body, margin = _without_margin_notes(
        _unslanted(_levelled(lines, unfanned(corners * np.exp(-1j * angle))))
    )
    for block in (*_blocks(body), *([note] for note in margin)):
        rows = _rows(block)
        for row, starts_paragraph in zip(rows, _paragraph_starts(rows), strict=True):
            row_number += 1
            paragraph_number += starts_paragraph
            ordered += [replace(item.line, row=row_number, paragraph=paragraph_number) for item in row]
    return tuple(ordered), round(180 - (180 - round(math.degrees(angle), 1)) % 360, 1)


def _direction(runs: np.ndarray, counts: list[int]) -> float:
    """The way that most characters run. Within that, the median by length: long lines show the skew best."""
    turns = np.exp(1j * np.angle(runs))
    votes = np.where(turns.real > _SAME_WAY, _UPRIGHT_VOTES, 1) * counts
    most = turns[(votes @ ((turns[:, None] / turns[:_MOST_COMPARED]).real > _SAME_WAY)).argmax()]
    runs = runs[(turns / most).real > _SAME_WAY]
    rough = runs.sum() or 1
    offsets = np.angle(runs / rough)
    by_offset = offsets.argsort()
    lengths = np.abs(runs)[by_offset].cumsum()
    return float(np.angle(rough) + offsets[by_offset[lengths.searchsorted(lengths[-1] / 2)]])


def _levelled(lines: Sequence[Line], corners: np.ndarray) -> list[_Item]:
    # The middles of the sides, so that a line's own slant does not make it taller.
    ys = (corners.imag + np.roll(corners.imag, 1, axis=1)) / 2
    extents = np.stack([corners.real.min(1), ys.min(1), corners.real.max(1), ys.max(1)], 1).tolist()
    return [
        _Item(a, b, c, d, _is_prose(line.text), line)
        for (a, b, c, d), line in zip(extents, lines, strict=True)
    ]


def _unslanted(items: list[_Item]) -> list[_Item]:
    """In a photo, the edges of columns lean and converge. The starts of nearby lines of prose show how."""
    prose = [item for item in items if item.is_prose]
    prose = prose[:: 1 + len(prose) // _MOST_COMPARED]
    if len(prose) < 2 * _LEAST_LINES:
        return items
    lefts, middles, heights = np.array([(item.left, item.middle, item.bottom - item.top) for item in prose]).T
    across, down = lefts - lefts[:, None], middles - middles[:, None]
    is_pair = (down > 3 * heights) & (down < 20 * heights) & (np.abs(across) < _MOST_SLANT * down)
    places, slants = lefts[is_pair.nonzero()[0]], across[is_pair] / down[is_pair]
    if len(slants) < 2 * len(prose):
        return items
    halves = (places <= places.mean(), places >= places.mean())
    (left, left_slant), (right, right_slant) = (
        (median(places[half].tolist()), median(slants[half].tolist())) for half in halves
    )
    is_one_column = right - left < 8 * heights.mean()
    if is_one_column or max(abs(left_slant), abs(right_slant)) < _LEAST_SLANT:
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


def _without_margin_notes(items: list[_Item]) -> tuple[list[_Item], list[_Item]]:
    """Lines that run up or down beside all the others, such as stamps, belong to no sentence."""
    level = [item for item in items if item.bottom - item.top < 3 * (item.right - item.left)] or items
    left, right = min(item.left for item in level), max(item.right for item in level)
    beside = [item.right < left or item.left > right for item in items]
    return [item for item, out in zip(items, beside, strict=True) if not out], list(compress(items, beside))


def _blocks(items: list[_Item]) -> Iterator[list[_Item]]:
    waiting = [items]
    while waiting:
        block = waiting.pop()
        if parts := _split_at_gutter(block):
            waiting += [part for part in parts[::-1] if part]
        else:
            yield block


def _split_at_gutter(items: list[_Item]) -> list[list[_Item]]:
    """What is above, left of, right of and below the best gutter between two columns of prose, if any."""
    prose = [item for item in items if item.is_prose]
    if len(prose) < _LEAST_LINES:
        return []
    height = median(item.bottom - item.top for item in prose)  # NumPy's imports numpy.ma, which is slow.
    items = sorted(items, key=lambda item: item.middle)
    best, parts = 0, []
    slack = _BOX_MARGIN * height
    for gutter in sorted({(item.left // (height / 2)) * (height / 2) for item in prose})[1:]:
        across = (n for n, item in enumerate(items) if item.left + slack < gutter < item.right - slack)
        crossing = [-1, *across, len(items)]
        for start, end in pairwise(crossing):
            if end - start <= _LEAST_LINES:
                continue
            start, end = _without_running_heads(items, start + 1, end, height)
            left = [item for item in items[start:end] if item.left + slack < gutter]
            right = [item for item in items[start:end] if item.left + slack >= gutter]
            if (support := _column_support(left, right, gutter, height)) > best:
                best, parts = support, [items[:start], left, right, items[end:]]
    return parts


def _without_running_heads(items: list[_Item], start: int, end: int, height: float) -> tuple[int, int]:
    """Narrow a stretch of lines by footnotes, and by a first or last row or two that stand well apart."""
    top, bottom = items[start].middle, items[end - 1].middle
    for index in range(start + 1, end):
        above, below = items[index - 1], items[index]
        if below.top - above.bottom > 1.3 * height:
            if above.middle - top < 2 * height:
                start = index
            elif bottom - below.middle < 2 * height or _are_footnotes(items[index:end], height):
                return start, index
    return start, end


def _are_footnotes(items: list[_Item], height: float) -> bool:
    is_small = median(item.bottom - item.top for item in items) < 0.85 * height
    return is_small and items[-1].middle - items[0].middle < 10 * height


def _column_support(left: list[_Item], right: list[_Item], gutter: float, height: float) -> int:
    """How many lines of prose face each other across the gutter; 0 for a table or a form."""
    ending = [item for item in left if gutter - item.right < 0.5 * (item.right - item.left) + 2 * height]
    starting = [item for item in right if item.left - gutter < 3 * height]
    counts = []
    for side, facing in ((left, ending), (right, starting)):
        middles = np.array([item.middle for item in facing if item.is_prose])
        close = int((np.diff(middles) < 2.1 * height).sum()) + 1  # A paragraph's lines follow closely.
        if close < _LEAST_COLUMN_LINES or sum(item.is_prose for item in side) < 0.55 * len(side):
            return 0
        counts.append(close)
    # Running text breaks in mid-sentence, whereas a table's cells start afresh and hold few words.
    texts = [item.line.text for item in (*ending, *starting)]
    running = sum(text[0].isalpha() and not text[0].isupper() for text in texts) >= 0.25 * len(texts)
    wordy = sum(len(text.split()) >= 5 for text in texts) >= 0.6 * len(texts)
    return min(counts) if sum(counts) >= _LEAST_LINES and (running or wordy) else 0


def _rows(items: list[_Item]) -> list[list[_Item]]:
    """Each line joins the row whose nearest member it is level with, so rows follow a page's curl."""
    rows: list[list[_Item]] = []
    for item in sorted(items, key=lambda item: item.middle):
        fit, row = max(
            ((_fit(item, row), row) for row in rows[-3:]), key=lambda pair: pair[0], default=(0, [])
        )
        if fit > 0.45:
            row.append(item)
        else:
            rows.append([item])
    return [sorted(row, key=lambda item: item.left) for row in rows]


def _fit(item: _Item, row: list[_Item]) -> float:
    nearest = min(row, key=lambda other: max(other.left - item.right, item.left - other.right))
    heights = (item.bottom - item.top, nearest.bottom - nearest.top)
    beside = min(nearest.right, item.right) - max(nearest.left, item.left) < max(
        0.5 * min(item.right - item.left, nearest.right - nearest.left), 0
    )
    shared = min(item.bottom, nearest.bottom) - max(item.top, nearest.top)
    return shared / max(min(heights), max(heights) / 2, 1) if beside else 0


def _paragraph_starts(rows: list[list[_Item]]) -> list[bool]:
    """A paragraph starts after a wider gap than usual, at a change of size, or with an indent."""
    gaps = [below[0].middle - above[0].middle for above, below in pairwise(rows)]
    usual = sorted(gaps)[len(gaps) // 3] if gaps else 0
    starts = [True]
    for (above, below), gap in zip(pairwise(rows), gaps, strict=True):
        lower, higher = sorted(row[0].bottom - row[0].top for row in (above, below))
        shift, shortfall = below[0].left - above[0].left, below[-1].right - above[-1].right
        indented = below[0].is_prose and 0.5 * lower < shift < 4 * lower and shortfall > -lower
        starts.append(gap > min(1.4 * usual, 2.4 * higher) or higher > 1.6 * lower or indented)
    return starts
