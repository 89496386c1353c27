"""Building XML in which any text stays text."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from glyphline.outputs.text import one_line

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def element(parent: Element | None, tag: str, text: str = "", **attributes: object) -> Element:
    """A new last child of `parent`. Attributes that are None are left out, and `class_` is `class`."""
    values = {key.rstrip("_"): one_line(str(value)) for key, value in attributes.items() if value is not None}
    child = Element(tag, values)
    child.text = one_line(text)
    if parent is not None:
        parent.append(child)
    return child


def serialised(root: Element, level: int = 0, short_empty_elements: bool = True) -> str:
    ElementTree.indent(root, " ", level)
    text = ElementTree.tostring(root, "unicode", short_empty_elements=short_empty_elements)
    return " " * level + text + "\n"
