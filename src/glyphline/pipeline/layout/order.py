"""Reading order: prose column by column, everything else row by row."""

import math
from bisect import bisect, insort
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, pairwise
from operator import attrgetter
from statistics import median

import numpy as np

from glyphline.core.result import Line
from glyphline.pipeline.layout.placing import Item, placed

_LEAST_COLUMN_LINES = 2  # The last column of an article may be this short,
_LEAST_LINES = 6  # if both together have this many.
_NEIGHBOURS = 8  # On either side in a row, among which the nearest is sought.
_LEFT = attrgetter("left")


def in_reading_order(lines: Sequence[Line]) -> tuple[tuple[Line, ...], float]:
    """The lines with their rows and paragraphs numbered, and the page's angle in degrees."""
    if not lines:
        return (), 0.0
    items, angle = placed(lines)
    ordered: list[Line] = []
    row_number = paragraph_number = -1
    body, margin = _without_margin_notes(items)
    for block in (*_blocks(body), *([note] for note in margin)):
        rows = _rows(block)
        for row, starts_paragraph in zip(rows, _paragraph_starts(rows), strict=True):
            row_number += 1
            paragraph_number += starts_paragraph
            ordered += [replace(item.line, row=row_number, paragraph=paragraph_number) for item in row]
    return tuple(ordered), round(180 - (180 - round(math.degrees(angle), 1)) % 360, 1)


def _without_margin_notes(items: list[Item]) -> tuple[list[Item], list[Item]]:
    """Lines that run up or down beside all the others, such as stamps, belong to no sentence."""
    level = [item for item in items if item.bottom - item.top < 3 * (item.right - item.left)] or items
    left, right = min(item.left for item in level), max(item.right for item in level)
    beside = [item.right < left or item.left > right for item in items]
    return [item for item, out in zip(items, beside, strict=True) if not out], list(compress(items, beside))


def _blocks(items: list[Item]) -> Iterator[list[Item]]:
    waiting = [items]
    while waiting:
        block = waiting.pop()
        if parts := _split_at_gutter(block):
            waiting += [part for part in parts[::-1] if part]
        else:
            yield block


def _split_at_gutter(items: list[Item]) -> list[list[Item]]:
    """What is above, left of, right of and below the best gutter between two columns of prose, if any."""
    prose = [item for item in items if item.is_prose]
    if len(prose) < _LEAST_LINES:
        return []
    # NumPy's median imports numpy.ma, which is slow.
    height = max(1, median(item.bottom - item.top for item in prose))
    items = sorted(items, key=lambda item: item.middle)
    best, parts = 0, []
    spans = [_inner_span(item, height) for item in items]
    for gutter in sorted({(item.left // (height / 2)) * (height / 2) for item in prose})[1:]:
        across = (n for n, (start, end) in enumerate(spans) if start < gutter < end)
        crossing = [-1, *across, len(items)]
        for start, end in pairwise(crossing):
            if end - start <= _LEAST_LINES:
                continue
            start, end = _without_running_heads(items, start + 1, end, height)
            left = [item for item in items[start:end] if item.left + item.right < 2 * gutter]
            right = [item for item in items[start:end] if item.left + item.right >= 2 * gutter]
            if (support := _column_support(left, right, gutter, height)) > best:
                best, parts = support, [items[:start], left, right, items[end:]]
    return parts


def _inner_span(item: Item, height: float) -> tuple[float, float]:
    """A box may reach over a narrow gutter. A short mark that stands in the gutter must still block it."""
    overhang = min(height, (item.right - item.left) / 10)
    return item.left + 0.6 * overhang, item.right - overhang


def _without_running_heads(items: list[Item], start: int, end: int, height: float) -> tuple[int, int]:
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


def _are_footnotes(items: list[Item], height: float) -> bool:
    is_small = median(item.bottom - item.top for item in items) < 0.85 * height
    is_marked = any(not item.line.text[:1].isalpha() for item in items[:2])
    return is_small and is_marked and items[-1].middle - items[0].middle < 10 * height


def _column_support(left: list[Item], right: list[Item], gutter: float, height: float) -> int:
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


def _rows(items: list[Item]) -> list[list[Item]]:
    """Each line joins the row whose nearest member it is level with, so rows follow a page's curl."""
    rows: list[list[Item]] = []
    for item in sorted(items, key=lambda item: item.middle):
        fit, row = max(
            ((_fit(item, row), row) for row in rows[-3:]), key=lambda pair: pair[0], default=(0, [])
        )
        if fit > 0.45:
            insort(row, item, key=_LEFT)
        else:
            rows.append([item])
    return rows


def _fit(item: Item, row: list[Item]) -> float:
    place = bisect(row, item.left, key=_LEFT)
    around = row[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS]
    nearest = min(around, key=lambda other: max(other.left - item.right, item.left - other.right))
    heights = (item.bottom - item.top, nearest.bottom - nearest.top)
    beside = min(nearest.right, item.right) - max(nearest.left, item.left) < max(
        0.5 * min(item.right - item.left, nearest.right - nearest.left), 0
    )
    shared = min(item.bottom, nearest.bottom) - max(item.top, nearest.top)
    return shared / max(min(heights), max(heights) / 2, 1) if beside else 0


def _paragraph_starts(rows: list[list[Item]]) -> list[bool]:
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
