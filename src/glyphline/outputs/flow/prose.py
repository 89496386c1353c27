"""Which ends of rows are the author's, and which paragraphs run on into the next column or page."""

import re
from collections.abc import Container
from itertools import pairwise

from glyphline.core.alphabets import is_unspaced, is_wide
from glyphline.core.unwrapping import ends_broken, unwrapped
from glyphline.outputs.flow.rows import Row, usual_height

_SENTENCE_END = re.compile(r"""[.!?:…。！？：؟۔।॥]["'’”»)\]）」』]*(\d{1,3}|[⁰¹²³⁴-⁹*†]+)?$""")
_NUMBER = re.compile(r"\d[.:]\d+$")
_ENTRY_END = re.compile(r"(\d[.,]\d\d.{0,3}|\. ?\. ?\. ?\d+)$")  # A price, or a page in a table of contents.
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_NARROW = 15  # Heights of a row: about 35 letters.


def words_of(text: str) -> set[str]:
    """Its words, and each two that a hyphen joins, as `unwrapped` takes them."""
    found: set[str] = set()
    for word in _WORD.findall(text.lower()):
        if not is_wide(word[0]):
            parts = word.split("-")
            found.update(parts, map("-".join, pairwise(parts)))
    return found


def kept_breaks(rows: list[Row]) -> list[bool]:
    """For each row but the last, whether it ends where it does by design."""
    entries = sum(bool(_ENTRY_END.search(row.text[-12:])) for row in rows)
    if entries > 1 and 2 * entries > len(rows):
        return [True] * (len(rows) - 1)
    pairs, right = list(pairwise(rows)), max(row.right for row in rows)
    roomy = [_has_room(above, below, right) for above, below in pairs]
    afresh = [not below.text[0].islower() for _, below in pairs]
    is_listing = 3 * sum(row.is_split for row in rows) >= len(rows) or (
        2 * sum(afresh) >= len(pairs) and (3 * sum(roomy) >= len(pairs) or _is_label(rows))
    )

    def is_kept(above: Row, below: Row, is_short: bool, starts: bool) -> bool:
        is_split = above.is_split or below.is_split
        if starts:
            return is_listing or is_split or (is_short and _ends_sentence(above))
        is_own_row = is_short or is_split or len(below.words) == 1  # Such as a web address.
        return is_listing and is_own_row and not ends_broken(above.text)

    return list(map(is_kept, rows, rows[1:], roomy, afresh))


def as_lines(rows: list[str], breaks: list[bool], words: Container[str]) -> list[str]:
    """The rows joined, except at the breaks."""
    ends = [0, *(index + 1 for index, is_kept in enumerate(breaks) if is_kept), len(rows)]
    return [unwrapped(rows[start:end], words) for start, end in pairwise(ends)]


def is_elsewhere(above: list[Row], below: list[Row]) -> bool:
    """Whether the second block of a page starts another column."""
    return below[0].middle < above[-1].middle + above[-1].height / 2


def runs_on(above: list[Row], below: list[Row], is_interrupted: bool) -> bool:
    """Whether two blocks are one paragraph. A float, or the end of a column or a page, interrupts."""
    last, first = above[-1], below[0]
    is_lower = first.text[0].islower()
    if ends_broken(last.text) and is_lower:
        return True
    sizes = usual_height(above), usual_height(below)
    if not is_interrupted or _ends_sentence(last) or last.is_split or max(sizes) > 1.3 * min(sizes):
        return False
    width = max(row.width for row in (above if above[1:] else above + below))
    if _has_room(last, first, min(row.left for row in above) + width) or _is_listing(above):
        return False
    if is_lower:
        return bool(above[1:]) or last.width > _NARROW * last.height
    is_indented = first.left - min(row.left for row in below) > 0.7 * first.height
    is_prose = not _is_listing(below) and (bool(below[1:]) or _ends_sentence(first))
    return is_prose and not is_indented and (bool(above[2:]) or last.width > _NARROW * last.height)


def _is_listing(rows: list[Row]) -> bool:
    return 2 * sum(kept_breaks(rows)) >= len(rows)


def _ends_sentence(row: Row) -> bool:
    end = row.text[-12:]
    return bool(_SENTENCE_END.search(end) and not _NUMBER.search(end))


def _has_room(above: Row, below: Row, right: float) -> bool:
    """Whether the next word would have fitted with ease."""
    word = below.words[0]
    needed = word.right - word.left
    if is_unspaced(word.text[0]):  # Han may be broken anywhere, and Thai between the words of a phrase.
        needed = below.height if is_wide(word.text[0]) else min(needed, 3 * below.height)
    return right - above.right > needed + 1.5 * above.height


def _is_label(rows: list[Row]) -> bool:
    """Whether it is as narrow as an address, and neither justified nor a sentence."""
    height, rights = usual_height(rows), [row.right for row in rows[:-1]]
    is_justified = len(rights) > 1 and max(rights) - min(rights) < height / 2
    is_narrow = max(row.width for row in rows) < _NARROW * height
    return is_narrow and not is_justified and not _ends_sentence(rows[-1])
