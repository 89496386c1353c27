"""The result, as plain data: a page has lines, and a line has words."""

from dataclasses import InitVar, dataclass, replace
from itertools import groupby, pairwise
from typing import Any, Protocol, Self

Point = tuple[float, float]
Quad = tuple[Point, Point, Point, Point]  # Clockwise from the text's own top left, in the page's pixels.
NO_MATCH = "no match"  # The note of a page on which nothing meets the constraints.
_SHOWN_CHARACTERS = 40


class _Placed:
    __slots__ = ()
    quad: Quad

    @property
    def bbox(self) -> tuple[float, float, float, float]:
        """The left, top, right and bottom of the upright box around `quad`."""
        xs, ys = zip(*self.quad, strict=True)
        return min(xs), min(ys), max(xs), max(ys)


@dataclass(frozen=True, slots=True)
class Box(_Placed):
    """Text that was found and not read."""

    quad: Quad
    page: int = 1


@dataclass(frozen=True, slots=True)
class Character(_Placed):
    text: str
    quad: Quad


@dataclass(frozen=True, slots=True)
class Word(_Placed):
    text: str
    confidence: float  # The chance that the whole word is right.
    quad: Quad
    cuts: tuple[float, ...] = ()  # Its characters' edges in the text's order, as fractions of its width.

    def __repr__(self) -> str:
        return f"<Word {self.text!r}, confidence {self.confidence:.2f}, bbox {self.bbox}>"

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
class Line(_Placed):
    text: str
    confidence: float  # The mean of its characters' probabilities.
    quad: Quad
    words: tuple[Word, ...]
    row: int = 0  # Lines that stand side by side, such as the cells of a table row, share this number.
    paragraph: int = 0
    embedded: bool = False  # Taken from a PDF's own text, not recognised.
    vertical: bool = False  # Upright characters, one below another.
    alternatives: tuple[Alternative, ...] = ()  # The n best readings, if asked for. `text` is the first.

    def __repr__(self) -> str:
        return f"<Line {shortened(self.text)}, confidence {self.confidence:.2f}, bbox {self.bbox}>"

    def moved(self, x: float, y: float) -> "Line":
        words = tuple(replace(word, quad=_moved(word.quad, x, y)) for word in self.words)
        return replace(self, quad=_moved(self.quad, x, y), words=words)


@dataclass(frozen=True, slots=True)
class Paragraph:
    lines: tuple[Line, ...]

    def __repr__(self) -> str:
        return f"<Paragraph {shortened(self.text)}>"

    @property
    def text(self) -> str:
        rows = groupby(self.lines, key=lambda line: line.row)
        return "\n".join(" ".join(line.text for line in row) for _, row in rows)


class Reopenable(Protocol):
    """The way back to a page's input, for the outputs that show its pixels."""

    @property
    def index(self) -> int | None: ...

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

    def __repr__(self) -> str:
        return (
            f"<Page {self.number} of {self.source!r}, {self.width} x {self.height}, {shortened(self.text)}>"
        )

    @property
    def source_index(self) -> int | None:
        """The place of its source, from 0, in the list that `read_pages` was given."""
        origin = vars(self)["origin"]
        return origin and origin.index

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


def shortened(text: str) -> str:
    """The start of a text, quoted, for a `repr`."""
    return repr(text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…")


def _moved(quad: Quad, x: float, y: float) -> Quad:
    a, b, c, d = ((round(across + x, 1), round(down + y, 1)) for across, down in quad)
    return a, b, c, d


def _along(start: Point, end: Point, fraction: float) -> Point:
    return round(start[0] + (end[0] - start[0]) * fraction, 1), round(
        start[1] + (end[1] - start[1]) * fraction, 1
    )
