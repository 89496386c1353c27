"""The result tree: a document has pages, a page has lines, a line has words."""

import io
import os
import warnings
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from pathlib import Path

from PIL import Image

from glyphline.inputs.origin import Origin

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
    cuts: tuple[
        float, ...
    ] = ()  # The edges of its characters in the text's order, as fractions of its width.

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


@dataclass(frozen=True, slots=True)
class Page:
    source: str
    number: int  # From 1.
    width: int
    height: int
    lines: tuple[Line, ...]  # In reading order.
    angle: float = 0.0  # Degrees by which the text is turned clockwise, above -180 and up to 180.
    dpi: float | None = None
    notes: tuple[str, ...] = ()  # What the user should know about this result.
    origin: Origin | None = field(
        default=None, compare=False, repr=False
    )  # For outputs that need the pixels.
    unmatched: tuple[Line, ...] = ()  # Under constraints, the rest of the text, as it reads without them.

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


@dataclass(frozen=True, slots=True)
class Document:
    pages: tuple[Page, ...]

    @property
    def text(self) -> str:
        return "\n\n".join(page.text for page in self.pages)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Document":
        """From a `jsonl` file. A bad row raises DataError, which names the file and the line."""
        from glyphline.outputs import jsonl

        return cls(tuple(jsonl.load(Path(path))))

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """In any format: by default, the one that the extension names."""
        from glyphline.outputs import Format, write

        chosen = Format(format) if format else Format.for_path(Path(path))
        _warn(write(chosen, self.pages, Path(path), many_sources=self._has_many_sources))

    def save_labels(self, folder: str | os.PathLike[str]) -> None:
        self.save(folder, "labels")

    def to_layout(self) -> str:
        return self._rendered("layout").decode()

    def to_jsonl(self) -> str:
        return self._rendered("jsonl").decode()

    def to_tsv(self) -> str:
        return self._rendered("tsv").decode()

    def to_hocr(self) -> str:
        return self._rendered("hocr").decode()

    def to_alto(self) -> str:
        return self._rendered("alto").decode()

    def to_pdf(self) -> bytes:
        return self._rendered("pdf")

    def to_page_xml(self) -> list[str]:
        """One for each page."""
        from glyphline.outputs.page_xml import render_page

        return [render_page(page) for page in self.pages]

    def to_overlays(self) -> list[Image.Image]:
        """One for each page."""
        from glyphline.outputs.overlay import draw_overlay
        from glyphline.outputs.pixels import with_pixels

        return [draw_overlay(page, pixels) for page, pixels in with_pixels(self.pages)]

    @property
    def _has_many_sources(self) -> bool:
        return len({page.source for page in self.pages}) > 1

    def _rendered(self, format: str) -> bytes:
        from glyphline.outputs import Format, write_stream

        stream = io.BytesIO()
        _warn(write_stream(Format(format), self.pages, stream, many_sources=self._has_many_sources))
        return stream.getvalue()


def _warn(notes: list[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)


def _along(start: Point, end: Point, fraction: float) -> Point:
    return round(start[0] + (end[0] - start[0]) * fraction, 1), round(
        start[1] + (end[1] - start[1]) * fraction, 1
    )
