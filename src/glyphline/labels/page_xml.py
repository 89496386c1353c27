"""PAGE XML, from 2010 on."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from glyphline.core.errors import DataError
from glyphline.labels.markup import Outline, Sheet


def page_sheet(path: Path, root: Element) -> Sheet:
    if (page := root.find("Page")) is None:
        raise DataError(f"{path}: the file has no Page")
    size = page.get("imageWidth", "0"), page.get("imageHeight", "0")
    return Sheet(page, page.get("imageFilename", ""), None if "0" in size else size, list(_outlines(page)))


def _outlines(page: Element) -> Iterator[Outline]:
    for region in page.iter():  # Transkribus keeps lines in table cells too.
        # `orientation` is the clockwise turn that would level the text.
        degrees = region.get("orientation") or page.get("orientation", "")
        for line in region.iterfind("TextLine"):
            text = _text(line) or " ".join(map(_text, line.iterfind("Word")))
            yield Outline(line, text, _points(line, "Coords"), _points(line, "Baseline"), degrees)
        if region.tag == "TextRegion" and region.find(".//TextLine") is None and _points(region, "Coords"):
            yield Outline(region, "", _points(region, "Coords"))


def _text(element: Element) -> str:
    """Of several readings, the one with the lowest index is the main one."""
    readings = sorted(element.iterfind("TextEquiv"), key=lambda reading: reading.get("index", "").zfill(9))
    return (
        (readings[0].findtext("Unicode") or readings[0].findtext("PlainText", "")).strip() if readings else ""
    )


def _points(element: Element, tag: str) -> str:
    if (shape := element.find(tag)) is None:
        return ""
    return shape.get("points") or " ".join(f"{p.get('x')},{p.get('y')}" for p in shape.iterfind("Point"))
