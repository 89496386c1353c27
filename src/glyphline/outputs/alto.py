"""ALTO 4.2, measured in pixels."""

from collections.abc import Iterable, Iterator
from itertools import chain
from xml.etree.ElementTree import Element

from glyphline.core.blocks import Block, Cell, Table
from glyphline.core.errors import GlyphlineError
from glyphline.core.placed import Placed
from glyphline.core.result import KINDS, Line, Page
from glyphline.core.version import __version__
from glyphline.outputs.formats import WriteOptions
from glyphline.outputs.languages import language_tag
from glyphline.outputs.markup import DECLARATION, element, serialised
from glyphline.outputs.parts import bounds, numbered, points, shown_blocks, words

_NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
_ROOT = (
    f'<alto xmlns="{_NAMESPACE}" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" SCHEMAVERSION="4.2"'
    f' xsi:schemaLocation="{_NAMESPACE} http://www.loc.gov/standards/alto/v4/alto-4-2.xsd">\n'
)


def render(pages: Iterable[Page], options: WriteOptions) -> Iterator[str]:
    """A file can name one source only, so with `many_sources` it names none."""
    pages = iter(pages)
    if (first := next(pages, None)) is None:
        raise GlyphlineError("`alto` needs at least one page")
    description = _description(None if options.many_sources else first.source)
    yield DECLARATION + _ROOT + serialised(description, 1) + serialised(_tags(), 1) + " <Layout>\n"
    for number, page in numbered(chain([first], pages)):
        yield serialised(_page(number, page), 2)
    yield " </Layout>\n</alto>\n"


def _description(source: str | None) -> Element:
    root = element(None, "Description")
    element(root, "MeasurementUnit", "pixel")
    if source is not None:
        element(element(root, "sourceImageInformation"), "fileName", source)
    software = element(element(root, "Processing", ID="ocr"), "processingSoftware")
    element(software, "softwareName", "Glyphline")
    element(software, "softwareVersion", __version__)
    return root


def _tags() -> Element:
    root = element(None, "Tags")
    for label in (*KINDS, "cell", "header_cell"):
        element(root, "LayoutTag", ID=label, LABEL=label)
    return root


def _page(number: int, page: Page) -> Element:
    root = element(
        None, "Page", ID=f"page_{number}", PHYSICAL_IMG_NR=number, WIDTH=page.width, HEIGHT=page.height
    )
    space = element(root, "PrintSpace", HPOS=0, VPOS=0, WIDTH=page.width, HEIGHT=page.height)
    for index, block in enumerate(shown_blocks(page), 1):
        name = f"{number}_{index}"
        if block.kind == "figure":
            _add_box(space, "Illustration", f"figure_{name}", page, block, TAGREFS=block.kind)
        if isinstance(block, Table):
            _add_table(space, name, page, block)
        elif block.lines:
            _add_text(space, name, page, block, block.kind)
    return root


def _add_table(space: Element, name: str, page: Page, table: Table) -> None:
    """ALTO has no attributes for a cell's place, so its TYPE tells it."""
    parent = _add_box(space, "ComposedBlock", f"table_{name}", page, table, *table.lines, TYPE="table")
    parent.set("TAGREFS", "table")
    for index, cell in enumerate(table.cells, 1):
        place = " ".join(
            f"{key}={getattr(cell, key)}" for key in ("row", "column", "row_span", "column_span")
        )
        tag = "header_cell" if cell.is_header else "cell"
        box = _add_box(parent, "ComposedBlock", f"cell_{name}_{index}", page, cell, *cell.lines)
        box.attrib |= {"TYPE": f"cell {place}", "TAGREFS": tag}
        if cell.lines:
            _add_text(box, f"{name}_{index}", page, cell, tag)


def _add_text(parent: Element, name: str, page: Page, part: Block | Cell, tag: str) -> None:
    block = _add_box(parent, "TextBlock", f"block_{name}", page, part, *part.lines, TAGREFS=tag)
    if page.angle:
        block.set("ROTATION", f"{-page.angle % 360:g}")  # Anticlockwise.
    for number, line in enumerate(part.lines, 1):
        _add_line(block, f"{name}_{number}", page, line)


def _add_line(block: Element, name: str, page: Page, line: Line) -> None:
    parent = _add_box(block, "TextLine", f"line_{name}", page, line, LANG=language_tag(line.script))
    element(element(parent, "Shape"), "Polygon", POINTS=points(page, line.quad))
    for index, word in enumerate(words(line), 1):
        if index > 1:
            element(parent, "SP")
        name_of_word = f"word_{name}_{index}"
        _add_box(parent, "String", name_of_word, page, word, WC=word.confidence, CONTENT=word.text)


def _add_box(parent: Element, tag: str, name: str, page: Page, *parts: Placed, **more: object) -> Element:
    box = bounds(page, *parts)
    width, height = box.size
    return element(parent, tag, "", ID=name, HPOS=box.left, VPOS=box.top, WIDTH=width, HEIGHT=height, **more)
