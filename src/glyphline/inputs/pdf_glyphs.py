"""The characters of a PDF's own text and how they are set, as arrays with an item for each."""

from collections.abc import Container
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, Self

import numpy as np


class Showing(IntEnum):
    DRAWN = 0
    LAYER = 1  # Not drawn, but it may stand for the ink of a scan.
    DOUBTFUL_LAYER = 2  # The same, where something else may have taken its place.


class Arrays:
    """A dataclass whose fields are indexed together. As in NumPy, a slice is a view."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, which: slice | np.ndarray) -> Self:
        return type(self)(*[array[which] for array in vars(self).values()])

    def __setitem__(self, which: slice | np.ndarray, other: Any) -> None:
        for name, array in vars(self).items():
            array[which] = getattr(other, name)


@dataclass(frozen=True, eq=False)
class Styles(Arrays):
    """What the glyphs of one text object share."""

    owner: np.ndarray  # The object's address, and the font's. They mean nothing beyond the page.
    font: np.ndarray
    size: np.ndarray  # In pixels.
    baseline: np.ndarray  # With the text upright.
    is_invisible: np.ndarray  # By its rendering mode.
    is_backwards: np.ndarray  # Mirrored, which is how Tesseract sets the words of a right-to-left line.
    to_page: np.ndarray  # The PdfMatrix from the coordinates in which PDFium gives its boxes.
    skew: np.ndarray  # Radians, clockwise. Our own layer sets skewed lines level, and they lean by this.


@dataclass(frozen=True, eq=False)
class Glyphs(Arrays):
    """Points are complex numbers; dividing by `direction` turns the page so that a glyph stands upright."""

    text: np.ndarray  # Of str. Empty if it maps to no real character, or to the wrong one.
    direction: np.ndarray
    left: np.ndarray
    top: np.ndarray
    right: np.ndarray
    bottom: np.ndarray
    # Before it: " " as printed, "?" as guessed by PDFium, "\n" for its guess at a new line, or "".
    space: np.ndarray
    style: Styles
    index: np.ndarray  # Among PDFium's characters.
    showing: np.ndarray
    in_column: np.ndarray  # Upright in a line that runs down, which `direction` and the box then follow.

    @property
    def height(self) -> np.ndarray:
        return np.asarray(self.bottom - self.top)

    @property
    def centre(self) -> np.ndarray:
        """On the page."""
        return np.asarray((self.left + self.right + 1j * (self.top + self.bottom)) / 2 * self.direction)

    def among(self, texts: Container[str]) -> np.ndarray:
        """Whether each is one of these."""
        return np.fromiter(map(texts.__contains__, self.text.tolist()), bool, len(self))

    def letters(self, span: range) -> list[str]:
        return list(self.text[span.start : span.stop].tolist())

    def moved(self, offset: complex) -> "Glyphs":
        """By so much on the page. The baselines stay."""
        x, y = (offset / self.direction).real, (offset / self.direction).imag
        return replace(
            self, left=self.left + x, top=self.top + y, right=self.right + x, bottom=self.bottom + y
        )

    def closed_up(self, removed: np.ndarray) -> "Glyphs":
        """Without the `removed`. The next glyph gets a space that was before them, or lets the gap decide."""
        if not removed.any():
            return self
        space = self.space.copy()
        for place in np.flatnonzero(removed[:-1]).tolist():
            space[place + 1] = " " if " " in (space[place], space[place + 1]) else "\n"
        return replace(self, space=space)[~removed]


def changes(*arrays: np.ndarray) -> np.ndarray:
    """Whether each item is the first, or differs from the one before in any of the arrays."""
    found = np.ones(len(arrays[0]), bool)
    found[1:] = np.logical_or.reduce([array[1:] != array[:-1] for array in arrays])
    return found


def spans(begins: np.ndarray) -> list[range]:
    """The places from each that `begins` marks up to the next."""
    starts = np.flatnonzero(begins).tolist()
    return list(map(range, starts, [*starts[1:], len(begins)]))
