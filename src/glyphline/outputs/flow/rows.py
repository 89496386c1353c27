"""A block's rows of print, measured along the way that its text runs."""

import cmath
import math
from statistics import fmean, median
from typing import NamedTuple

from glyphline.core.blocks import Block, rows_of
from glyphline.core.result import Line, Quad
from glyphline.decoding.bidirectional import runs_leftward
from glyphline.outputs.text import one_line


class Span(NamedTuple):
    """A word."""

    left: float
    right: float
    text: str


class Row(NamedTuple):
    text: str
    words: list[Span]
    left: float
    right: float
    middle: float
    height: float
    is_split: bool  # It holds several lines that stand well apart.

    @property
    def width(self) -> float:
        return self.right - self.left


def measured(block: Block, page_angle: float) -> list[Row]:
    """The rows that have text. Writing from right to left is mirrored, so every row starts at `left`."""
    lines = [line for line in block.lines if one_line(line.text).strip()]
    if not lines:
        return []
    start, end = (complex(*point) for point in max(lines, key=lambda line: len(line.text)).quad[:2])
    turns = round((math.degrees(cmath.phase(end - start)) - page_angle) / 90)
    level = cmath.rect(1, -math.radians(page_angle + 90 * turns))
    way = -1 if runs_leftward(block.text) else 1
    return [_row(row, level, way) for row in rows_of(lines)]


def usual_height(rows: list[Row]) -> float:
    return median(row.height for row in rows)


def _row(lines: list[Line], level: complex, way: int) -> Row:
    def span(quad: Quad, text: str) -> Span:
        xs = [way * (complex(*point) * level).real for point in quad]
        return Span(min(xs), max(xs), " ".join(one_line(text).split()))

    words: list[Span] = []
    widest_gap = 0.0
    for line in lines:
        is_current = " ".join(word.text for word in line.words) == line.text  # Else it has been corrected.
        spans = [span(part.quad, part.text) for part in (line.words if is_current else [line])]
        widest_gap = max(widest_gap, spans[0].left - words[-1].right) if words else 0
        words += [word for word in spans if word.text]
    height = max(1, median(math.dist(line.quad[0], line.quad[3]) for line in lines))
    middle = fmean((complex(*point) * level).imag for line in lines for point in line.quad)
    left, right = min(word.left for word in words), max(word.right for word in words)
    text = " ".join(word.text for word in words)
    return Row(text, words, left, right, middle, height, widest_gap > 2 * height)
