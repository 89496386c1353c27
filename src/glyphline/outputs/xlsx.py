"""The tables as an Excel workbook, a sheet for each."""

import io
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

from rich.cells import cell_len
from xlsxwriter import Workbook

from glyphline.core.errors import GlyphlineError
from glyphline.core.result import Page
from glyphline.outputs.flow.tables import Grid, whole_tables
from glyphline.outputs.formats import WriteOptions
from glyphline.outputs.numbers import Numbers

_NARROWEST, _WIDEST = 8, 60  # Characters of a column.


def render(pages: Iterable[Page], _: WriteOptions) -> Iterator[bytes]:
    content = io.BytesIO()
    book = Workbook(content, {"in_memory": True})  # Else the server would leave an upload's text on disk.

    @cache
    def style(number_format: str | None, is_header: bool) -> Any:
        # The prefix keeps text as text even when somebody edits the cell.
        own = {"num_format": number_format} if number_format else {"quote_prefix": True, "text_wrap": True}
        return book.add_format({**own, "bold": is_header, "valign": "top"})

    for number, grid in enumerate(whole_tables(pages, "xlsx"), 1):
        _fill(book.add_worksheet(f"Table {number}"), grid, style)
    book.close()
    yield content.getvalue()


def _fill(sheet: Any, grid: Grid, style: Callable[[str | None, bool], Any]) -> None:
    numbers, widths = Numbers(grid.rows[grid.header_rows :]), [_NARROWEST] * len(grid.rows[0])
    if grid.right_to_left:
        sheet.right_to_left()
    for row in range(len(grid.rows)):
        for column, text, down, across, is_header in grid.entries(row):
            is_text = row < grid.header_rows or (row, column) in grid.several_figures
            number = None if is_text else numbers.of(text, column)
            own = style(number.format if number else None, is_header)
            if (down, across) != (1, 1):
                sheet.merge_range(row, column, row + down - 1, column + across - 1, "", own)
            if across == 1:
                widths[column] = max(widths[column], cell_len(text) + 2)
            if number:
                is_refused = sheet.write_number(row, column, number.value, own)
            else:
                is_refused = text and sheet.write_string(row, column, text, own)
            if is_refused:
                raise GlyphlineError(f"{sheet.name} or one of its cells is too large for Excel; use `csv`")
    for column, width in enumerate(widths):
        sheet.set_column(column, column, min(width, _WIDEST))
    if 0 < grid.header_rows < len(grid.rows):
        sheet.freeze_panes(grid.header_rows, 0)
