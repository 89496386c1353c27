"""Text on a grid of character cells, so that columns and tables look as they do on the page."""

import cmath
import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import fmean, median
from typing import NamedTuple

from rich.cells import cell_len

from glyphline.core.blocks import rows_of
from glyphline.core.result import Line, Page
from glyphline.decoding.bidirectional import mostly_leftward
from glyphline.outputs.formats import WriteOptions
from glyphline.outputs.parts import words
from glyphline.outputs.text import one_line, with_headings

_MOST_CELLS = 2000  # Across and down: specks far apart must not make megabytes of spaces.


class _Run(NamedTuple):
    """Words with plain spaces between them, placed as on the levelled page, or on its mirror image."""

    left: float
    right: float
    middle: float
    height: float
    text: str


def render(pages: Iterable[Page], options: WriteOptions) -> Iterator[str]:
    for count, (heading, page) in enumerate(with_headings(pages, options.many_sources)):
        yield ("\f\n" if count else "") + heading + "".join(f"{row}\n" for row in _text_rows(page))


def _text_rows(page: Page) -> Iterator[str]:
    rows = _rows(page)
    if not rows:
        return
    columns = _columns(rows)
    gaps = [_middle(below) - _middle(above) for above, below in pairwise(rows)]
    height = median(run.height for row in rows for run in row)
    usual = sorted(gaps)[len(gaps) // 3] if gaps else 0
    pitch = max(min(usual, 2 * height), height, sum(gaps) / _MOST_CELLS, 1)
    for row, gap in zip(rows, [0, *gaps], strict=True):
        yield from [""] * (round(gap / pitch) - 1)
        text = ""
        for run in row:
            text += " " * max(columns[run] - cell_len(text), bool(text)) + run.text
        yield text


def _rows(page: Page) -> list[list[_Run]]:
    """The reader's rows, joined where they stand side by side, as the lines of two columns do."""
    level = cmath.rect(1, -math.radians(page.angle))
    way = -1 if mostly_leftward(line.text for line in page.lines) else 1
    pieces = [
        [run for line in lines for run in _runs(line, level, way)]
        for row in rows_of(page.lines)
        for lines in ([[line] for line in row] if _has_wrapped_cell(row) else [row])
    ]
    rows: list[list[_Run]] = []
    for piece in sorted(pieces, key=_middle):
        if rows and _stands_beside(piece, rows[-1]):
            rows[-1] += piece
        else:
            rows.append(piece)
    return [sorted(row) for row in rows]


def _has_wrapped_cell(row: list[Line]) -> bool:
    """Such a table row is several rows of print."""
    return any(a.cell is not None and a.cell == b.cell for a, b in pairwise(row))


def _runs(line: Line, level: complex, way: int) -> list[_Run]:
    a, b, c, d = (complex(*point) * level for point in line.quad)
    middle, height = (a + b + c + d).imag / 4, abs(d - a)
    runs: list[_Run] = []
    for word in words(line):
        xs = [way * (complex(*point) * level).real for point in word.quad]
        left, right, text = min(xs), max(xs), one_line(word.text)
        # A phrase that runs against its line starts at its far end, and closes the gap with its last word.
        while runs and max(left - runs[-1].right, runs[-1].left - right) < height:
            last = runs.pop()
            left, right, text = min(left, last.left), max(right, last.right), f"{last.text} {text}"
        runs.append(_Run(left, right, middle, height, text))
    return runs


def _middle(runs: list[_Run]) -> float:
    return fmean(run.middle for run in runs)


def _stands_beside(piece: list[_Run], row: list[_Run]) -> bool:
    if _middle(piece) - _middle(row) > 0.6 * min(piece[0].height, row[0].height):
        return False
    return all(a.right <= b.left or b.right <= a.left for a in piece for b in row)


def _columns(rows: list[list[_Run]]) -> dict[_Run, int]:
    """The cell in which each run starts. Figures that share a right edge end in the same cell."""
    runs = [run for row in rows for run in row]
    cell = _cell_width(rows)
    lefts, rights = _shared([run.left for run in runs], cell), _shared([run.right for run in runs], cell)
    margin = min(lefts)
    columns = {}
    for run in runs:
        starts, ends = lefts[run.left], rights[run.right]
        if len(ends) > len(starts) and any(map(str.isdigit, run.text[-3:])):
            columns[run] = round((ends[0] - margin) / cell) - cell_len(run.text)
        else:
            columns[run] = round((starts[0] - margin) / cell)
    return columns


def _cell_width(rows: list[list[_Run]]) -> float:
    """A usual character's width, made narrower where a run would push its neighbour out of line."""
    runs = [run for row in rows for run in row]
    usual = median((run.right - run.left) / max(cell_len(run.text), 1) for run in runs)
    fitting = [(b.left - a.left) / (cell_len(a.text) + 2) for row in rows for a, b in pairwise(row)]
    span = max(run.right for run in runs) - min(runs).left
    return max(min([usual, *fitting]), 0.6 * usual, span / _MOST_CELLS, 1)


def _shared(edges: list[float], cell: float) -> dict[float, list[float]]:
    """For each edge, the group of edges that differ only by the jitter of their boxes."""
    groups = {}
    group: list[float] = []
    for edge in sorted(edges):
        if group and edge - group[0] > 0.7 * cell:
            group = []
        group.append(edge)
        groups[edge] = group
    return groups
