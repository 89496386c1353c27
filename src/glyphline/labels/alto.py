"""ALTO XML, versions 1 to 4."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from glyphline.core.errors import DataError
from glyphline.labels.markup import Outline, Sheet


def alto_sheet(path: Path, root: Element) -> Sheet:
    pages = root.findall("Layout/Page")
    if len(pages) != 1:
        raise DataError(f"{path}: the file has {len(pages)} pages; labels need one file for each page")
    [page] = pages
    size = page.get("WIDTH", "0"), page.get("HEIGHT", "0")
    in_pixels = root.findtext("Description/MeasurementUnit", "").strip() == "pixel"
    image = root.findtext("Description/sourceImageInformation/fileName", "")
    return Sheet(page, image, None if in_pixels and "0" in size else size, list(_outlines(page)))


def _outlines(page: Element) -> Iterator[Outline]:
    for block in page.iter("TextBlock"):
        degrees = block.get("ROTATION") or page.get("ROTATION", "")
        for line in block.iterfind("TextLine"):
            points = _points(line) or " ".join(map(_points, line.iterfind("String")))
            yield Outline(line, _text(line), points, line.get("BASELINE", ""), degrees)
        if block.find("TextLine") is None and _points(block):
            yield Outline(block, "", _points(block))


def _text(line: Element) -> str:
    """As printed: a broken word keeps its hyphen, and SUBS_CONTENT, the whole word, is not used."""
    marks_spaces = line.find("SP") is not None
    text = ""
    for part in line:
        content = part.get("CONTENT", "")
        if part.tag == "SP":
            text += " "
        elif part.tag == "HYP":
            hyphen = content.replace("\N{SOFT HYPHEN}", "-") or "-"
            text = text.rstrip().removesuffix(hyphen) + hyphen
        elif part.tag == "String":
            text += content if marks_spaces or _are_wide(text[-1:] + content[:1]) else f" {content}"
    return text


def _are_wide(characters: str) -> bool:
    return all(unicodedata.east_asian_width(char) in ("W", "F") for char in characters)


def _points(element: Element) -> str:
    polygon = element.find("Shape/Polygon")
    if polygon is not None and (points := polygon.get("POINTS")):
        return points
    try:
        left, top, width, height = (float(element.attrib[key]) for key in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
    except (KeyError, ValueError):
        return ""  # Reported as a line with no outline.
    return f"{left},{top} {left + width},{top} {left + width},{top + height} {left},{top + height}"
