"""The result, as plain data: a page has lines and the regions that they stand in, and a line has words."""

from copy import copy
from dataclasses import InitVar, dataclass, field, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any, Literal, Protocol, Self, get_args
from unicodedata import bidirectional

from glyphline.core.blocks import Block, Table, blocks_of, text_of
from glyphline.core.messages import shortened
from glyphline.core.placed import Placed, along, moved
from glyphline.core.placed import Point as Point
from glyphline.core.placed import Quad as Quad
from glyphline.core.script_codes import NO_LETTERS, script_of, scripts_on_one_page

NO_MATCH = "no match"  # The note of a page on which nothing meets the constraints.
Kind = Literal[
    "title", "heading", "paragraph", "list_item", "table", "figure",
    "caption", "footnote", "formula", "code", "header", "footer",
]  # fmt: skip
KINDS: tuple[Kind, ...] = get_args(Kind)
RUNNING: tuple[Kind, ...] = ("header", "footer")  # Running heads and feet.


@dataclass(frozen=True, slots=True)
class Box(Placed):
    """Text that was found and not read."""

    quad: Quad
    page: int = 1


@dataclass(frozen=True, slots=True)
class Character(Placed):
    text: str
    quad: Quad


@dataclass(frozen=True, slots=True)
class Word(Placed):
    text: str
    confidence: float  # The chance that the whole word is right.
    quad: Quad
    cuts: tuple[float, ...] = ()  # Its characters' edges in the text's order, as fractions of its width.

    def __repr__(self) -> str:
        return f"<Word {self.text!r}, confidence {self.confidence:.2f}, bbox {self.bbox}>"

    @property
    def characters(self) -> tuple[Character, ...]:
        """Without `cuts`, the characters share the word's width evenly."""
        way = -1 if any(bidirectional(char) in ("R", "AL") for char in self.text) else 1
        cuts = self.cuts or [index / len(self.text) for index in range(len(self.text) + 1)][::way]
        a, b, c, d = self.quad
        return tuple(
            Character(char, (along(a, b, left), along(a, b, right), along(d, c, right), along(d, c, left)))
            for char, (left, right) in zip(self.text, map(sorted, pairwise(cuts)), strict=True)
        )


@dataclass(frozen=True, slots=True)
class Alternative:
    text: str
    probability: float  # By the image alone.


@dataclass(frozen=True, slots=True)
class Line(Placed):
    text: str
    confidence: float  # The mean of its characters' probabilities.
    quad: Quad
    words: tuple[Word, ...]
    row: int = 0  # Lines that stand side by side, such as the cells of a table row, share this number.
    paragraph: int = 0  # The index of its region in the page's `layout`, and of its block.
    embedded: bool = False  # Taken from a PDF's own text, not recognised.
    vertical: bool = False  # Upright characters, one below another.
    alternatives: tuple[Alternative, ...] = ()  # The n best readings, if asked for. `text` is the first.
    cell: int | None = None  # In a table, the index of its cell.
    # Its code in ISO 15924. It follows from the text, and for Han from the page's other lines too.
    script: str = field(default=NO_LETTERS, init=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "script", script_of(self.text))

    def __repr__(self) -> str:
        return f"<Line {shortened(self.text)}, confidence {self.confidence:.2f}, bbox {self.bbox}>"

    def moved(self, x: float, y: float) -> "Line":
        words = tuple(replace(word, quad=moved(word.quad, x, y)) for word in self.words)
        return replace(self, quad=moved(self.quad, x, y), words=words)


@dataclass(frozen=True, slots=True)
class GridCell(Placed):
    """A cell's place in its table. Rows and columns count from 0."""

    row: int
    column: int
    row_span: int
    column_span: int
    quad: Quad
    is_header: bool = False


@dataclass(frozen=True, slots=True)
class Region(Placed):
    """A block without its text. A table's cells tile their grid."""

    kind: Kind
    quad: Quad
    cells: tuple[GridCell, ...] = ()

    def moved(self, x: float, y: float) -> "Region":
        cells = tuple(replace(cell, quad=moved(cell.quad, x, y)) for cell in self.cells)
        return replace(self, quad=moved(self.quad, x, y), cells=cells)


@dataclass(frozen=True, slots=True)
class Paragraph:
    lines: tuple[Line, ...]

    def __repr__(self) -> str:
        return f"<Paragraph {shortened(self.text)}>"

    @property
    def text(self) -> str:
        return text_of(self.lines)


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
    layout: tuple[Region, ...] = ()  # In reading order.

    def __post_init__(self, origin: Reopenable | None) -> None:
        vars(self)["origin"] = origin
        every = (*self.lines, *self.unmatched)
        if any(line.script in ("Jpan", "Kore") for line in every):
            settled = tuple(map(_in_script, every, scripts_on_one_page([line.text for line in every])))
            vars(self).update(lines=settled[: len(self.lines)], unmatched=settled[len(self.lines) :])

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "blocks"}
        return {**state, "origin": state["origin"] and state["origin"].portable()}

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

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        """One for each region of `layout`. Without a layout, each paragraph is a block."""
        return blocks_of(self)

    @property
    def tables(self) -> tuple[Table, ...]:
        return tuple(block for block in self.blocks if isinstance(block, Table))

    @property
    def paragraphs(self) -> tuple[Paragraph, ...]:
        groups = groupby(self.lines, key=lambda line: line.paragraph)
        return tuple(Paragraph(tuple(lines)) for _, lines in groups)

    @property
    def text(self) -> str:
        return text_of(self.lines)


def _in_script(line: Line, script: str) -> Line:
    if line.script != script:
        line = copy(line)
        object.__setattr__(line, "script", script)
    return line
