"""Leaving out ruby: small kana that give the sound of Japanese words, above a row or right of a column."""

import re
from collections.abc import Sequence

import numpy as np

from glyphline.core.alphabets import is_han
from glyphline.core.result import Line

_HIRAGANA = re.compile("[ぁ-ゖ]")
_SURE, _LONGEST_MISREAD = 0.9, 6
# In heights of the line that it stands beside. Ruby is set at half size, but its box has wider margins.
_LARGEST, _FARTHEST, _OVERHANG = 0.72, 0.3, 0.8


def without_ruby(lines: Sequence[Line]) -> tuple[Line, ...]:
    """The other lines, in the same order."""
    if not any(line.script == "Jpan" for line in lines):
        return tuple(lines)
    corners = np.array([line.quad for line in lines]) @ np.array([1, 1j])
    may_be, is_ruby = np.array([_may_be_ruby(line) for line in lines]), np.zeros(len(lines), bool)
    for line, (a, b, _, d) in zip(lines, corners, strict=True):
        if any(map(is_han, line.text)) and a != b and a != d:
            # A column's first side is its right one, so in both cases ruby lies above that side.
            placed, length = (corners - a) * abs(b - a) / (b - a) / abs(d - a), abs(b - a) / abs(d - a)
            top, bottom = placed.imag.min(1), placed.imag.max(1)
            is_beside = (bottom > -_FARTHEST) & (top + bottom < 0.5) & (bottom - top < _LARGEST)
            is_along = (placed.real.min(1) > -_OVERHANG) & (placed.real.max(1) < length + _OVERHANG)
            is_ruby |= may_be & is_beside & is_along
    return tuple(line for line, dropped in zip(lines, is_ruby, strict=True) if not dropped)


def _may_be_ruby(line: Line) -> bool:
    """Katakana are not: on a form, they give the sound of a name as an entry of its own."""
    text = line.text.replace(" ", "")
    if not line.embedded and line.confidence < _SURE and len(text) <= _LONGEST_MISREAD:
        return not any(map(str.isdecimal, text))  # Kana so small are often read as anything.
    is_hiragana = 2 * len(_HIRAGANA.findall(text)) >= len(text) and not any(map(is_han, text))
    return is_hiragana and not text.endswith(("。", "、", "」"))
