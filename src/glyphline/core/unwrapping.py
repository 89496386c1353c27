"""Rows of print joined into running text, with the words that were broken at their ends mended."""

import re
from collections.abc import Container, Iterable
from itertools import pairwise

from glyphline.core.alphabets import is_unspaced, is_wide

SOFT_HYPHEN = "\xad"
_HYPHENS = "-‐"
_HANGUL = re.compile("[가-힣]")
_LONGEST_WORD = 80
_HEAD = re.compile(r"[^\W\d_]+$")
_TAIL = re.compile(r"[^\W\d_]+")
_ADDRESS = re.compile(r"://|www\.|@")
# Halves that nearly always make a compound, and are hardly ever a syllable.
_FIRST_HALVES = re.compile(
    "self|well|non|cross|half|quasi|two|three|five|first|third|(twen|thir|for|fif|six|seven|eigh|nine)ty"
)
_SECOND_HALVES = re.compile(
    "based|specific|related|oriented|driven|known|level|term|scale|free|quality|friendly|aware|owned"
)
_PREFIX = re.compile("un|de|in|re|cor|inter|mid|sub|down|up|dis")  # As in "unknown" and "correlated".
_CONJUNCTIONS = frozenset(("and", "or", "und", "oder", "bzw", "och", "og"))  # As in "pre- and post-war".


def unwrapped(rows: Iterable[str], words: Container[str] = ()) -> str:
    """`words` are those that the document has unbroken, in lower case, with compounds as `a-b`."""
    texts = [text for row in rows if (text := row.strip())]
    pieces = [_ending(above, below, words) for above, below in pairwise(texts)]
    return "".join(pieces + texts[-1:])


def ends_broken(text: str) -> bool:
    """Whether it ends in the middle of a word."""
    return text[-1:] in tuple(_HYPHENS + SOFT_HYPHEN) and text[-2:-1].isalpha()


def _ending(above: str, below: str, words: Container[str]) -> str:
    """The upper row, ending as it must for the lower one to follow."""
    if above[-1] == SOFT_HYPHEN:
        return above[:-1]
    if _is_unspaced_between(above[-1], below[0]) or _is_broken_korean(above, below, words):
        return above
    if above[-1] not in _HYPHENS + "–—/־" or not above[-2:-1].strip():
        return above + " "
    if not (ends_broken(above) and (tail := _TAIL.match(below))):
        return above
    token = above[-_LONGEST_WORD:-1].rpartition(" ")[2]
    head = _HEAD.search(token)
    assert head
    first, second = head[0].lower(), tail[0].lower()
    if f"{first}-{second}" in words and first + second not in words:
        return above
    if first + second in words:
        return above[:-1]
    if second in _CONJUNCTIONS and below[tail.end() : tail.end() + 1] in (" ", "."):
        return above + " "
    is_chain = token[: head.start()].endswith("-") or below[tail.end() :].startswith("-")
    changes_case = tail[0][0].isupper() != head[0][-1].isupper() or head[0].isupper() != tail[0].isupper()
    is_known = not _PREFIX.fullmatch(first) and (
        _FIRST_HALVES.fullmatch(first) or _SECOND_HALVES.fullmatch(second)
    )
    is_caseless = first == first.upper()  # Such scripts do not break words.
    is_compound = is_chain or changes_case or is_known or is_caseless or min(len(first), len(second)) < 2
    return above if is_compound or _ADDRESS.search(token) else above[:-1]


def _is_broken_korean(above: str, below: str, words: Container[str]) -> bool:
    """Its words may be broken between any two syllables, with no sign of it."""
    if not (_HANGUL.match(above[-1]) and _HANGUL.match(below)):
        return False
    head, tail = _HEAD.search(above[-_LONGEST_WORD:]), _TAIL.match(below)
    assert head and tail
    return head[0] + tail[0] in words


def _is_unspaced_between(last: str, first: str) -> bool:
    """Korean has spaces even beside Han, and Thai has them beside Latin."""
    if is_wide(last) or is_wide(first):
        return not _HANGUL.search(last + first)
    return is_unspaced(last) and is_unspaced(first)
