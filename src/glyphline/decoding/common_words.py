"""The common words of the Latin-script languages, in lower case and without accents."""

import lzma
from bisect import bisect_left
from functools import cache
from pathlib import Path

from glyphline.core.alphabets import plain_letters

# Sorted rows, each of a word and one digit: its Zipf frequency, the logarithm of its count in a billion.
WORDS_FILE = Path(__file__).with_name("common_words.xz")


def zipf(word: str) -> int:
    """From 2 for a rare word to 8 for "the"; 0 for what is not in the list."""
    row = _row_from(key := plain_letters(word))
    return int(row[-1]) if key and row[:-1] == key else 0


def can_begin(text: str) -> bool:
    return _row_from(key := plain_letters(text))[:-1].startswith(key)


def _row_from(key: str) -> str:
    """The first that does not sort before it."""
    rows = _rows()
    place = bisect_left(rows, key)
    return rows[place] if place < len(rows) else ""


@cache
def _rows() -> list[str]:
    return lzma.decompress(WORDS_FILE.read_bytes()).decode().split()
