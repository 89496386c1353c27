"""The markers of list items, and how deep each item is nested."""

import re
from typing import NamedTuple

from glyphline.outputs.flow.rows import Row

# The private-use characters are the bullets of the Symbol and Wingdings fonts.
_BULLET = re.compile(r"[•●○◦▪▫■◆◇‣⁃∙·・►▶▸➢➤❖\uf0a7\uf0b7\uf0d8\uf076] ?|[-–—*o] ")
_NUMBER = re.compile(r"(0|[1-9][0-9]{0,3})([.)])(?![0-9]) ?")
_OTHER = re.compile(r"[(\[（]?(\w{1,4}|\d+(\.\d+)+)[.)\]）、] ?|[①-⑳□☐☑☒✓✔] ?|([٠-٩۰-۹]+|[ء-ي]) ?- ?")


class Marker(NamedTuple):
    """With no `number`, a bullet. Markers such as (a), which Markdown lacks, stay in the item's text."""

    length: int = 0  # The characters that are taken off the text.
    number: int | None = None
    delimiter: str = ""


def marker_of(text: str) -> Marker:
    match = _NUMBER.match(text) or _BULLET.match(text)
    if not match or match.end() == len(text):
        return Marker()
    return Marker(match.end(), int(match[1]), match[2]) if match.re is _NUMBER else Marker(match.end())


def printed_marker(text: str) -> str:
    """Of any kind; empty if there is none."""
    match = _BULLET.match(text) or _NUMBER.match(text) or _OTHER.match(text)
    return match[0].strip() if match else ""


def items_in(rows: list[Row]) -> list[list[Row]]:
    """A block's rows, parted wherever a marker stands below another of its kind."""
    items = [rows[:1]]
    for row in rows[1:]:
        first, level = _level(items[-1][0]), _level(row)
        if level.style and level.style == first.style and abs(level.left - first.left) < row.height / 2:
            items.append([])
        items[-1].append(row)
    return items


class _Level(NamedTuple):
    left: float
    text_left: float  # Numbers may be set flush right, and a bullet may not have been read.
    style: str


class Nesting:
    """Of one list."""

    def __init__(self) -> None:
        self._levels: list[_Level] = []

    def depth(self, row: Row, starts_column: bool) -> int:
        """Of the next item, from 0, given its first row."""
        item, slack, levels = _level(row), row.height / 2, self._levels
        if starts_column and levels:
            self._move_to(item, slack)
        while levels and _is_further_in(levels[-1], item, slack):
            levels.pop()
        if levels and not _is_further_in(item, levels[-1], slack):
            levels.pop()
        levels.append(item)
        return len(levels) - 1

    def _move_to(self, item: _Level, slack: float) -> None:
        """In another column or on another page the margin may differ, so the marker tells the level."""
        alike = [level for level in self._levels if level.style == item.style]
        if any(abs(level.left - item.left) < slack for level in alike):
            return
        shift = item.left - (alike or self._levels)[-1].left
        self._levels[:] = [_Level(a + shift, b + shift, style) for a, b, style in self._levels]


def _is_further_in(a: _Level, b: _Level, slack: float) -> bool:
    return a.left > b.left + slack and a.text_left > b.text_left + slack


def _level(row: Row) -> _Level:
    marker, word = printed_marker(row.text), row.words[0]
    if marker == word.text and row.words[1:]:
        text_left = row.words[1].left
    else:
        text_left = word.left + (word.right - word.left) * len(marker) / len(word.text)
    style = re.sub("[A-Z]+", "A", re.sub("[a-z]+", "a", re.sub(r"\d+", "1", marker)))
    return _Level(row.left if marker else row.left - row.height, text_left, style)
