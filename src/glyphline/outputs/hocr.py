"""hOCR 1.2, as XHTML that an HTML parser reads the same."""

import os
from collections.abc import Iterable, Iterator
from urllib.parse import quote
from xml.etree.ElementTree import Element

from glyphline.core.blocks import Table
from glyphline.core.placed import Placed
from glyphline.core.result import Line, Page
from glyphline.core.version import __version__
from glyphline.decoding.bidirectional import runs_leftward
from glyphline.outputs.formats import WriteOptions
from glyphline.outputs.languages import language_tag
from glyphline.outputs.markup import DECLARATION, element, serialised
from glyphline.outputs.parts import anticlockwise_angle, bounds, numbered, shown_blocks, words

_CAPABILITIES = (
    "ocr_page ocr_carea ocr_image ocr_table ocr_par ocr_line ocrx_word ocrp_wconf ocrp_lang ocrp_dir"
)
_HEAD = f"""{DECLARATION}<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml">
 <head>
  <meta http-equiv="Content-Type" content="text/html; charset=utf-8"/>
  <title>Recognised text</title>
  <meta name="ocr-system" content="glyphline {__version__}"/>
  <meta name="ocr-capabilities" content="{_CAPABILITIES}"/>
 </head>
 <body>
"""


def render(pages: Iterable[Page], _: WriteOptions) -> Iterator[str]:
    yield _HEAD
    for number, page in numbered(pages):
        yield serialised(_page(number, page), 2, short_empty_elements=False)  # HTML has no <div/>.
    yield " </body>\n</html>\n"


def _page(number: int, page: Page) -> Element:
    name = page.source.replace(os.sep, "/")  # hOCR allows no Windows paths.
    # Properties have no escapes, so a name's own quotes and semicolons are written as in a URL.
    image = "".join(quote(char) if char in '";' else char for char in name)
    title = f'image "{image}"; bbox 0 0 {page.width} {page.height}; ppageno {number - 1}'
    if page.dpi:
        title += f"; scan_res {round(page.dpi)} {round(page.dpi)}"
    root = element(None, "div", class_="ocr_page", id=f"page_{number}", title=title)
    for index, block in enumerate(shown_blocks(page), 1):
        name, box = f"{number}_{index}", _bbox(page, block, *block.lines)
        if block.kind == "figure":
            element(root, "div", class_="ocr_image", id=f"image_{name}", title=box)
        if block.lines:
            # Not `ocr_header` or `ocr_caption`: readers take those for lines, as Tesseract's are.
            title = f"{box}; x_kind {block.kind}"
            area = element(root, "div", class_="ocr_carea", id=f"block_{name}", title=title)
            if isinstance(block, Table):
                _add_table(area, name, page, block)
            else:
                _add_paragraph(area, name, page, block.lines)
    return root


def _add_table(area: Element, name: str, page: Page, table: Table) -> None:
    box = _bbox(page, table, *table.lines)
    way = "rtl" if table.right_to_left else None
    body = element(
        element(area, "table", class_="ocr_table", id=f"table_{name}", title=box, dir=way), "tbody"
    )
    rows = [element(body, "tr") for _ in table.rows]
    for index, cell in enumerate(sorted(table.cells, key=lambda cell: (cell.row, cell.column)), 1):
        down, across = (span if span > 1 else None for span in (cell.row_span, cell.column_span))
        tag, box = "th" if cell.is_header else "td", _bbox(page, cell, *cell.lines)
        parent = element(rows[cell.row], tag, rowspan=down, colspan=across, title=box)
        if cell.lines:
            _add_paragraph(parent, f"{name}_{index}", page, cell.lines)


def _add_paragraph(parent: Element, name: str, page: Page, lines: tuple[Line, ...]) -> None:
    box, way = _bbox(page, *lines), _direction(" ".join(line.text for line in lines))
    paragraph = element(parent, "p", class_="ocr_par", id=f"par_{name}", title=box, dir=way)
    for number, line in enumerate(lines, 1):
        _add_line(paragraph, f"{name}_{number}", page, line)


def _add_line(parent: Element, name: str, page: Page, line: Line) -> None:
    title = _bbox(page, line)
    if angle := anticlockwise_angle(line.quad):
        title += f"; textangle {angle:g}"
    span = element(parent, "span", class_="ocr_line", id=f"line_{name}", title=title)
    span.set("lang", language_tag(line.script))
    if (way := _direction(line.text)) != parent.get("dir"):
        span.set("dir", way)
    for index, word in enumerate(words(line), 1):
        title = f"{_bbox(page, word)}; x_wconf {round(100 * word.confidence)}"
        element(span, "span", word.text, class_="ocrx_word", id=f"word_{name}_{index}", title=title)


def _direction(text: str) -> str:
    return "rtl" if runs_leftward(text) else "ltr"


def _bbox(page: Page, *parts: Placed) -> str:
    return "bbox " + " ".join(map(str, bounds(page, *parts)))
