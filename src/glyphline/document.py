"""The result tree: a document has pages, a page has lines, a line has words."""

from dataclasses import dataclass
from itertools import groupby

Point = tuple[float, float]
Quad = tuple[Point, Point, Point, Point]  # Clockwise from the text's own top left, in the page's pixels.


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    confidence: float  # The product of its characters' probabilities.
    quad: Quad


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    confidence: float  # The mean of its characters' probabilities.
    quad: Quad
    words: tuple[Word, ...]
    row: int = 0  # Lines that stand side by side, such as the cells of a table row, share this number.


@dataclass(frozen=True, slots=True)
class Page:
    source: str
    number: int  # From 1.
    width: int
    height: int
    lines: tuple[Line, ...]  # In reading order.

    @property
    def text(self) -> str:
        rows = groupby(self.lines, key=lambda line: line.row)
        return "\n".join(" ".join(line.text for line in row) for _, row in rows)


@dataclass(frozen=True, slots=True)
class Document:
    pages: tuple[Page, ...]

    @property
    def text(self) -> str:
        return "\n\n".join(page.text for page in self.pages)
