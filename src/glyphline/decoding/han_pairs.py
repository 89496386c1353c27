"""Which Han characters follow one another in Chinese words, in either form."""

import lzma
from functools import cache
from pathlib import Path

# The first two rows have Traditional characters, and their Simplified forms. Each other row has a
# character, then those that follow it, and after a space a digit for each of those: the pair's affinity.
PAIRS_FILE = Path(__file__).with_name("han_pairs.xz")


def affinity(first: str, second: str) -> int:
    """The logarithm of how much more often they meet than by chance, up to 9; 0 if in no common word."""
    simplified, rows = _table()
    followers, grades = rows.get(simplified.get(first, first), ("", ""))
    place = followers.find(simplified.get(second, second))
    return int(grades[place]) if place >= 0 else 0


@cache
def _table() -> tuple[dict[str, str], dict[str, list[str]]]:
    traditional, simplified, *rows = lzma.decompress(PAIRS_FILE.read_bytes()).decode().splitlines()
    return dict(zip(traditional, simplified, strict=True)), {row[0]: row[1:].split() for row in rows}
