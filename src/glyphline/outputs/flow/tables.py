"""Tables as plain grids, each whole however many pages it runs over."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from glyphline.core.alphabets import is_wide
from glyphline.core.blocks import Block, Table
from glyphline.core.errors import NothingFoundError
from glyphline.core.result import RUNNING, Page, Quad
from glyphline.outputs.parts import follows
from glyphline.outputs.text import one_line

_ASIDE = (*RUNNING, "footnote")
_CONTINUED = re.compile(r"\b(continued|cont['’]?d|cont\.|fortsetzung|continuación)|\(suite\)|[续續]", re.I)
_PAGE_NUMBER = re.compile(
    r"\b(page|seite|página|sheet) ?\d+( ?(of|von|de|sur|/) ?\d+)?|第 ?\d+ ?[页頁]", re.I
)
_LONGEST_NOTE = 80  # Characters of a block that only says that the table goes on.


class Entry(NamedTuple):
    column: int
    text: str
    row_span: int
    column_span: int
    is_header: bool


@dataclass
class Grid:
    rows: list[tuple[str, ...]] = field(default_factory=list)
    spans: dict[tuple[int, int], tuple[int, int]] = field(default_factory=dict)  # (0, 0) if it is covered.
    headers: set[tuple[int, int]] = field(default_factory=set)
    header_rows: int = 0
    several_figures: set[tuple[int, int]] = field(default_factory=set)  # With digits in more than one line.
    right_to_left: bool = False  # Column 0 is shown on the right.

    def entries(self, row: int) -> Iterator[Entry]:
        """The cells that start in a row."""
        for column, text in enumerate(self.rows[row]):
            down, across = self.spans.get((row, column), (1, 1))
            if down:
                yield Entry(column, text, down, across, (row, column) in self.headers)

    def extend(self, table: Table, first_row: int = 0) -> None:
        """Only the first part of a table has header rows."""
        shift, header_rows = len(self.rows) - first_row, _header_rows(table)
        self.header_rows = self.header_rows if self.rows else header_rows
        for cell in (cell for cell in table.cells if cell.row >= first_row):
            row, column = place = cell.row + shift, cell.column
            if cell.is_header and (not self.rows or cell.row >= header_rows):
                self.headers.add(place)
            if sum(any(map(str.isdigit, line.text)) for line in cell.lines) > 1:
                self.several_figures.add(place)
            if (span := (cell.row_span, cell.column_span)) != (1, 1):
                self.spans |= {(row + r, column + c): (0, 0) for r in range(span[0]) for c in range(span[1])}
                self.spans[place] = span
        self.rows += [tuple(one_line(text).strip() for text in row) for row in table.rows[first_row:]]


class Joiner:
    """Takes pages in order."""

    def __init__(self) -> None:
        self._page: Page | None = None
        self._grids: dict[int, Grid] = {}

    def add(self, page: Page) -> dict[int, Grid]:
        """The grid of each of its tables, by the block's index. One may be an earlier page's, now longer."""
        grids = {}
        if self._page and self._grids and page.tables and follows(self._page, page):
            last, first = _body(self._page, page)[-1], _body(page, self._page)[0]
            above, below = self._page.blocks[last], page.blocks[first]
            if isinstance(above, Table) and isinstance(below, Table) and last in self._grids:
                start = _continues_from(self._grids[last], above, below)
                if start is None and (widened := _widened(above, below)):
                    start, below = 0, widened
                if start is not None:
                    grids[first] = self._grids[last]
                    grids[first].extend(below, start)
        for index, block in enumerate(page.blocks):
            if isinstance(block, Table) and block.lines and index not in grids:
                grids[index] = Grid(right_to_left=block.right_to_left)
                grids[index].extend(block)
        self._page, self._grids = page, dict(sorted(grids.items()))
        return self._grids


def whole_tables(pages: Iterable[Page], format: str) -> Iterator[Grid]:
    """Each as soon as it is known to have ended. Raises NothingFoundError if there is none."""
    joiner, sources, is_empty = Joiner(), set(), True
    waiting: dict[int, Grid] = {}
    for page in pages:
        sources.add(page.source)
        current = {id(grid): grid for grid in joiner.add(page).values()}
        waiting |= current
        while waiting and (first := next(iter(waiting))) not in current:
            yield waiting.pop(first)
        is_empty = is_empty and not current
    yield from waiting.values()
    if is_empty:
        name = f"{sources.pop()}: " if len(sources) == 1 else ""
        raise NothingFoundError(f"{name}no table was found, and `{format}` holds only tables")


def _body(page: Page, neighbour: Page) -> list[int]:
    """The indices of its blocks, without a letterhead or the like that both pages have."""
    repeated = {_gist(block) for block in neighbour.blocks}
    own = [
        index
        for index, block in enumerate(page.blocks)
        if block.kind not in _ASIDE and not _is_note(block) and _gist(block) not in repeated
    ]
    return own or [index for index, block in enumerate(page.blocks) if isinstance(block, Table)]


def _gist(block: Block) -> str:
    return re.sub(r"\W", "", _PAGE_NUMBER.sub("", block.text)).casefold()


def _is_note(block: Block) -> bool:
    if block.kind == "table":
        return False
    text = block.text
    is_short = block.kind == "caption" or len(text) < _LONGEST_NOTE
    return bool(_PAGE_NUMBER.fullmatch(text) or (is_short and _CONTINUED.search(text)))


def _continues_from(grid: Grid, above: Table, below: Table) -> int | None:
    """The first row of `below` that is not a repeated header, or None if it is another table."""
    if len(below.rows[0]) != len(above.rows[0]):
        return None
    for count in dict.fromkeys((grid.header_rows or 1, 1)):
        is_cut = any(cell.row < count < cell.row + cell.row_span for cell in below.cells)
        is_header = grid.header_rows or not any(map(_is_figure, grid.rows[0]))
        if is_header and not is_cut and _are_alike(grid.rows[:count], below.rows[:count]):
            return count
    # A first row may be taken for a header only because it is the first.
    columns = zip(grid.rows[0], grid.rows[-1], below.rows[0], strict=True)
    is_data = any(_is_figure(last) and _is_figure(new) and not _is_figure(top) for top, last, new in columns)
    return 0 if (is_data or not _header_rows(below)) and _share_columns(above, below) else None


def _widened(above: Table, below: Table) -> Table | None:
    """A part without a header, whose text is in only some of the columns above, with the others put in."""
    count, ours = len(above.rows[0]), _columns(above)
    is_plain = all(cell.column_span == 1 for cell in below.cells) and any(map(_is_figure, below.rows[0]))
    if not (is_plain and len(below.rows[0]) < count and _are_as_wide(above, below)):
        return None
    places: dict[int, set[int]] = {column: set() for column in range(len(below.rows[0]))}
    for cell in below.cells:
        for line in cell.lines:
            middle = sum(_along(below, line.quad)) / 2
            places[cell.column].add(next((at for at, (a, b) in ours.items() if a <= middle <= b), -1))
    columns = [found.pop() if len(found) == 1 else -1 for found in places.values()]
    if not all(a < b for a, b in pairwise([-1, *columns])):
        return None
    rows = (dict(zip(columns, row, strict=True)) for row in below.rows)
    return replace(
        below,
        cells=tuple(replace(cell, column=columns[cell.column]) for cell in below.cells),
        rows=tuple(tuple(row.get(column, "") for column in range(count)) for row in rows),
    )


def _are_alike(ours: Sequence[Sequence[str]], theirs: Sequence[Sequence[str]]) -> bool:
    """A letter may have been misread, but `Debit` and `Credit`, or `A` and `B`, head different tables."""
    a, b = (
        re.findall(r"\d|[^\W\d]+", " ".join(text for row in rows for text in row).casefold())
        for rows in (ours, theirs)
    )
    return bool(a) and ("".join(a) == "".join(b) or (len(a) == len(b) and all(map(_is_same_word, a, b))))


def _is_same_word(a: str, b: str) -> bool:
    is_long = max(len(a), len(b)) > 3 and not is_wide(a[0])
    return Levenshtein.distance(a, b) <= is_long


def _is_figure(text: str) -> bool:
    return 2 * sum(map(str.isdigit, text)) > len(text)


def _header_rows(table: Table) -> int:
    """How many rows at the top have only header cells, or empty ones beside those."""
    body = min(
        (cell.row for cell in table.cells if cell.text and not cell.is_header), default=len(table.rows)
    )
    return min(body, max((cell.row + cell.row_span for cell in table.cells if cell.is_header), default=0))


def _are_as_wide(above: Table, below: Table) -> bool:
    widths = [math.dist(*table.quad[:2]) for table in (above, below)]
    return max(widths) <= 1.25 * min(widths)


def _share_columns(above: Table, below: Table) -> bool:
    if not _are_as_wide(above, below):
        return False
    ours, theirs = _columns(above), _columns(below)
    return all(ours[at][0] <= sum(theirs[at]) / 2 <= ours[at][1] for at in ours.keys() & theirs.keys())


def _columns(table: Table) -> dict[int, tuple[float, float]]:
    """Where each begins and ends, as fractions of the table's width."""
    columns: dict[int, tuple[float, float]] = {}
    for cell in table.cells:
        if cell.column_span == 1 and cell.column not in columns:
            columns[cell.column] = _along(table, cell.quad)
    return columns


def _along(table: Table, quad: Quad) -> tuple[float, float]:
    start, end = (complex(*point) for point in table.quad[:2])
    left, right = (((complex(*point) - start) / (end - start or 1)).real for point in quad[:2])
    return left, right
