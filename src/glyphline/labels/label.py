"""What every format is read into."""

import logging
import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from glyphline.core.errors import DataError

UNREADABLE = "###"
MAX_HELD_BYTES = 2 * 2**30  # The images of a zip file or an LMDB are kept in memory.
_LISTED_PROBLEMS = 20
# Direction marks, zero-width spaces and byte-order marks come with pasted text, and no image shows them.
_INVISIBLE = re.compile("[\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")

logger = logging.getLogger("glyphline.labels")


@dataclass(frozen=True, eq=False)
class Box:
    text: str
    points: np.ndarray  # float32. Four run clockwise from the text's top left; more outline level text.

    @property
    def ignored(self) -> bool:
        return self.text == UNREADABLE

    @cached_property
    def bounds(self) -> list[float]:
        """Left, top, right, bottom."""
        return [*self.points.min(axis=0).tolist(), *self.points.max(axis=0).tolist()]


@dataclass(frozen=True)
class Label:
    image: Path | bytes = field(repr=False)  # A file, or its content.
    place: str  # "file:line", for messages.
    text: str = ""
    boxes: list[Box] | None = None  # None for a line's label.


def refuse_bad_rows(problems: list[str]) -> None:
    more = len(problems) - _LISTED_PROBLEMS
    if problems:
        raise DataError("\n".join(problems[:_LISTED_PROBLEMS] + [f"and {more} more bad rows"] * (more > 0)))


def some_of(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def line_text(text: str) -> str:
    """Raises ValueError."""
    if "\n" in text.strip():
        raise ValueError("the label has several lines, but its image should show one")
    if "\0" in text:
        raise ValueError("not UTF-8 text; save the file as UTF-8")
    return tidy(text)
