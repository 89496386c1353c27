"""A page's blocks and tables: its regions, filled with its lines."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from glyphline.core.messages import shortened
from glyphline.core.placed import Placed, Quad, around
from glyphline.core.unwrapping import unwrapped

if TYPE_CHECKING:
    from glyphline.core.result import GridCell, Kind, Line, Page, Region


@dataclass(frozen=True, slots=True)
class Block(Placed):
    kind: "Kind"
    quad: Quad
    lines: tuple["Line", ...]

    def __repr__(self) -> str:
        return f"<Block {self.kind}, {shortened(self.text)}, bbox {self.bbox}>"

    @property
    def text(self) -> str:
        """Row by row, as in the page's `text`."""
        return text_of(self.lines)


@dataclass(frozen=True, slots=True)
class Cell(Placed):
    row: int  # From 0, as is `column`.
    column: int
    row_span: int
    column_span: int
    text: str  # Its lines, joined into running text.
    quad: Quad
    is_header: bool
    lines: tuple["Line", ...]

    def __repr__(self) -> str:
        return f"<Cell at row {self.row}, column {self.column}, {shortened(self.text)}>"


@dataclass(frozen=True, slots=True)
class Table(Block):
    cells: tuple[Cell, ...]
    rows: tuple[tuple[str, ...], ...]  # A cell that spans has its text in its first place alone.

    def __repr__(self) -> str:
        return f"<Table of {len(self.rows)} x {len(self.rows[0])}, {shortened(self.text)}, bbox {self.bbox}>"

    @property
    def right_to_left(self) -> bool:
        """Whether it has several columns, of which column 0 is the rightmost."""
        first, last = (pick(self.cells, key=lambda cell: cell.column) for pick in (min, max))
        step = complex(*last.quad[0]) - complex(*first.quad[0])
        across = complex(*self.quad[1]) - complex(*self.quad[0])
        return last.column > 0 and (step * across.conjugate()).real < 0


def rows_of(lines: Iterable["Line"]) -> list[list["Line"]]:
    return [list(row) for _, row in groupby(lines, key=lambda line: line.row)]


def text_of(lines: Iterable["Line"]) -> str:
    return "\n".join(" ".join(line.text for line in row) for row in rows_of(lines))


def blocks_of(page: "Page") -> tuple[Block, ...]:
    """A block for each region, and then a paragraph for the lines that name no region or no cell."""
    members: list[list[Line]] = [[] for _ in page.layout]
    others: list[Line] = []
    for line in page.lines:
        is_placed = 0 <= line.paragraph < len(page.layout) and _holds(page.layout[line.paragraph], line)
        (members[line.paragraph] if is_placed else others).append(line)
    paragraphs = [tuple(lines) for _, lines in groupby(others, key=lambda line: line.paragraph)]
    return (
        *map(_block, page.layout, map(tuple, members)),
        *(
            Block("paragraph", around((line.quad for line in lines), page.angle), lines)
            for lines in paragraphs
        ),
    )


def _holds(region: "Region", line: "Line") -> bool:
    return not region.cells or (line.cell is not None and 0 <= line.cell < len(region.cells))


def _block(region: "Region", lines: tuple["Line", ...]) -> Block:
    if not region.cells:
        return Block(region.kind, region.quad, lines)
    members: list[list[Line]] = [[] for _ in region.cells]
    for line in lines:
        members[line.cell or 0].append(line)
    cells = tuple(map(_cell, region.cells, members))
    return Table(region.kind, region.quad, lines, cells, _grid(cells))


def _cell(place: "GridCell", lines: list["Line"]) -> Cell:
    text = unwrapped(line.text for line in lines)
    return Cell(
        place.row,
        place.column,
        place.row_span,
        place.column_span,
        text,
        place.quad,
        place.is_header,
        (*lines,),
    )


def _grid(cells: Sequence[Cell]) -> tuple[tuple[str, ...], ...]:
    width = max(cell.column + cell.column_span for cell in cells)
    rows = [[""] * width for _ in range(max(cell.row + cell.row_span for cell in cells))]
    for cell in cells:
        rows[cell.row][cell.column] = cell.text
    return tuple(map(tuple, rows))
