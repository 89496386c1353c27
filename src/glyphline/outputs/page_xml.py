"""PAGE XML 2019-07-15, which holds one page a file."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from xml.etree.ElementTree import Element

from glyphline.core.blocks import Block, Cell, Table
from glyphline.core.placed import around
from glyphline.core.result import Line, Page, Word
from glyphline.core.version import __version__
from glyphline.decoding.bidirectional import runs_leftward
from glyphline.outputs.languages import page_script
from glyphline.outputs.markup import DECLARATION, element, serialised
from glyphline.outputs.parts import points, shown_blocks, words

_NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
_OUTER_REGIONS = {"table": "TableRegion", "figure": "ImageRegion", "formula": "MathsRegion"}
_NEAREST_TYPES = {
    "title": "heading",
    "list_item": "paragraph",
    "code": "other",
}  # The others have their names.


def files(pages: Iterable[Page]) -> Iterator[tuple[Page, bytes]]:
    return ((page, render_page(page).encode()) for page in pages)


def render_page(page: Page) -> str:
    root = element(None, "PcGts", xmlns=_NAMESPACE)
    root.set("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance")
    root.set("xsi:schemaLocation", f"{_NAMESPACE} {_NAMESPACE}/pagecontent.xsd")
    _add_metadata(root, page)
    sheet = element(
        root,
        "Page",
        imageFilename=page.source,
        imageWidth=page.width,
        imageHeight=page.height,
        imageXResolution=page.dpi,
        imageYResolution=page.dpi,
        imageResolutionUnit="PPI" if page.dpi else None,
        orientation=round(180 - (180 + page.angle) % 360, 1) or None,  # The clockwise turn that levels it.
    )
    if blocks := shown_blocks(page):
        order = element(element(sheet, "ReadingOrder"), "OrderedGroup", id="order")
        for number, block in enumerate(blocks, 1):
            _add_to_order(order, _add_block(sheet, str(number), page, block))
    return DECLARATION + serialised(root)


def _add_metadata(root: Element, page: Page) -> None:
    metadata = element(root, "Metadata")
    now = datetime.now(UTC).isoformat(timespec="seconds")
    element(metadata, "Creator", f"Glyphline {__version__}")
    element(metadata, "Created", now)
    element(metadata, "LastChange", now)
    element(metadata, "MetadataItem", type="imageProperties", name="page", value=page.number)


def _add_to_order(order: Element, region: Element) -> None:
    inner = region.findall("TextRegion")
    tag, name = ("OrderedGroupIndexed", f"order_{len(order) + 1}") if inner else ("RegionRefIndexed", None)
    entry = element(order, tag, id=name, index=len(order), regionRef=region.get("id"))
    for each in inner:
        _add_to_order(entry, each)


def _add_block(sheet: Element, name: str, page: Page, block: Block) -> Element:
    """Only a TextRegion holds lines, so the other kinds of region have such regions inside them."""
    region = _add_region(sheet, _OUTER_REGIONS.get(block.kind, "TextRegion"), name, page, block)
    region.set("custom", f"structure {{type:{block.kind};}}")  # Transkribus' way to name a kind.
    if isinstance(block, Table):
        region.attrib |= {"rows": str(len(block.rows)), "columns": str(len(block.rows[0]))}
        for number, cell in enumerate(block.cells, 1):
            _add_cell(region, f"{name}_{number}", page, cell)
    elif block.kind not in _OUTER_REGIONS:
        region.set("type", _NEAREST_TYPES.get(block.kind, block.kind))
        _add_lines(region, name, page, block.lines)
    elif block.lines:
        _add_lines(_add_region(region, "TextRegion", f"{name}_1", page, block), name, page, block.lines)
    return region


def _add_cell(table: Element, name: str, page: Page, cell: Cell) -> None:
    region = _add_region(table, "TextRegion", name, page, cell)
    element(
        element(region, "Roles"),
        "TableCellRole",
        rowIndex=cell.row,
        columnIndex=cell.column,
        rowSpan=cell.row_span,
        colSpan=cell.column_span,
        header=str(cell.is_header).lower(),
    )
    _add_lines(region, name, page, cell.lines)


def _add_region(parent: Element, tag: str, name: str, page: Page, part: Block | Cell) -> Element:
    region = element(parent, tag, id=f"region_{name}")
    outline = around([part.quad, *(line.quad for line in part.lines)], page.angle)
    element(region, "Coords", points=points(page, outline))
    return region


def _add_lines(region: Element, name: str, page: Page, lines: tuple[Line, ...]) -> None:
    for number, line in enumerate(lines, 1):
        parent = _add_outline(region, "TextLine", f"line_{name}_{number}", page, line)
        parent.attrib |= {"primaryScript": page_script(line.script), "readingDirection": _direction(line)}
        for index, word in enumerate(words(line), 1):
            _add_text(_add_outline(parent, "Word", f"word_{name}_{number}_{index}", page, word), word)
        _add_text(parent, line)
    texts = [line.findtext("TextEquiv/Unicode", "") for line in region.iterfind("TextLine")]
    element(element(region, "TextEquiv"), "Unicode").text = "\n".join(texts)


def _direction(line: Line) -> str:
    if line.vertical:
        return "top-to-bottom"
    return "right-to-left" if runs_leftward(line.text) else "left-to-right"


def _add_outline(parent: Element, tag: str, name: str, page: Page, part: Line | Word) -> Element:
    child = element(parent, tag, id=name)
    element(child, "Coords", points=points(page, part.quad))
    return child


def _add_text(parent: Element, part: Line | Word) -> None:
    element(element(parent, "TextEquiv", conf=part.confidence), "Unicode", part.text)
