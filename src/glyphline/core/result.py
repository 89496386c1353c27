"""The result, as plain data: a page has lines, and a line has words."""

from dataclasses import InitVar, dataclass
from itertools import groupby, pairwise
from typing import Any, Protocol, Self

Point = tuple[float, float]
Quad = tuple[Point, Point, Point, Point]  # Clockwise from the text's own top left, in the page's pixels.
NO_MATCH = "no match"  # The note of a page on which nothing meets the constraints.


@dataclass(frozen=True, slots=True)
class Character:
    text: str
    quad: Quad


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    confidence: float  # The chance that the whole word is right.
    quad: Quad
    cuts: tuple[float, ...] = ()  # Its characters' edges in the text's order, as fractions of its width.

    @property
    def characters(self) -> tuple[Character, ...]:
        """Without `cuts`, the characters share the word's width evenly."""
        cuts = self.cuts or [index / len(self.text) for index in range(len(self.text) + 1)]
        a, b, c, d = self.quad
        return tuple(
            Character(
                char, (_along(a, b, left), _along(a, b, right), _along(d, c, right), _along(d, c, left))
            )
            for char, (left, right) in zip(self.text, map(sorted, pairwise(cuts)), strict=True)
        )


@dataclass(frozen=True, slots=True)
class Alternative:
    text: str
    probability: float  # By the image alone.


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    confidence: float  # The mean of its characters' probabilities.
    quad: Quad
    words: tuple[Word, ...]
    row: int = 0  # Lines that stand side by side, such as the cells of a table row, share this number.
    paragraph: int = 0
    embedded: bool = False  # Taken from a PDF's own text, not recognised.
    vertical: bool = False  # Upright characters, one below another.
    alternatives: tuple[Alternative, ...] = ()  # The n best readings, if asked for. `text` is the first.


@dataclass(frozen=True, slots=True)
class Paragraph:
    lines: tuple[Line, ...]

    @property
    def text(self) -> str:
        rows = groupby(self.lines, key=lambda line: line.row)
        return "\n".join(" ".join(line.text for line in row) for _, row in rows)


class Reopenable(Protocol):
    """The way back to a page's input, for the outputs that show its pixels."""

    def portable(self) -> Self:
        """The same, with nothing that is large or secret."""


@dataclass(frozen=True)
class Page:
    source: str
    number: int  # From 1.
    width: int
    height: int
    lines: tuple[Line, ...]  # In reading order.
    angle: float = 0.0  # Degrees by which the text is turned clockwise, above -180 and up to 180.
    dpi: float | None = None
    notes: tuple[str, ...] = ()  # What the user should know about this result.
    origin: InitVar[Reopenable | None] = None  # Not a field, so no part of the data. `replace` keeps it.
    unmatched: tuple[Line, ...] = ()  # Under constraints, the rest of the text, as it reads without them.

    def __post_init__(self, origin: Reopenable | None) -> None:
        vars(self)["origin"] = origin

    def __getstate__(self) -> dict[str, Any]:
        origin = vars(self)["origin"]
        return {**vars(self), "origin": origin and origin.portable()}

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, _: object) -> Self:
        return self  # Nothing in it can change, and a copy made as a pickle is would lose its input.

    @property
    def no_match(self) -> bool:
        return NO_MATCH in self.notes

    @property
    def paragraphs(self) -> tuple[Paragraph, ...]:
        groups = groupby(self.lines, key=lambda line: line.paragraph)
        return tuple(Paragraph(tuple(lines)) for _, lines in groups)

    @property
    def text(self) -> str:
        return Paragraph(self.lines).text


def _along(start: Point, end: Point, fraction: float) -> Point:
    return round(start[0] + (end[0] - start[0]) * fraction, 1), round(
        start[1] + (end[1] - start[1]) * fraction, 1
    )
