"""Lines with Arabic or Hebrew. A PDF holds them as they are seen, and each reader turns them back.

No reader does that by Unicode's rules. Where one would misplace a bracket or the sign beside a number, the
glyph gets an /ActualText that comes out right. Letters never get one.
"""

import unicodedata
from itertools import groupby
from typing import NamedTuple

from glyphline.decoding.bidirectional import Cluster, is_attached, reordered, runs_leftward
from glyphline.outputs.pdf_font import actual_text

# PDFium cuts a line into runs of four kinds: left to right, right to left, weak, and the neutral rest.
_KINDS = {"L": "L", "R": "R", "AL": "R", **dict.fromkeys(("EN", "AN", "CS", "ES", "ET", "NSM", "BN"), "W")}


class Seen(NamedTuple):
    """Two texts of one length, from left to right."""

    glyphs: str  # A bracket is the one that is read, not the one that it looks like.
    actual: str


def as_seen(text: str, leftward: bool) -> Seen:
    """With `leftward`, the line is known to run that way."""
    order = [index for cluster in reordered(text, leftward) for index in _indices(cluster)]
    places = {index: place for place, index in enumerate(order)}
    glyphs = [text[index] for index in order]
    actual, is_after_leftward = glyphs.copy(), leftward or runs_leftward(text)
    for kind, run in groupby(range(len(text)), lambda index: _kind(text[index])):
        indices = [index for index in run if not is_attached(text[index])]
        if kind in "LR":
            is_after_leftward = kind == "R"
        elif (own := sorted(places[index] for index in indices)) and own[-1] - own[0] < len(own):
            given = "".join(text[index] for index in indices)
            if kind == "N" and is_after_leftward:
                # PDFium mirrors such a run, and reverses it unless it begins with an /ActualText.
                given = Cluster(0, given, True).mirrored
                given = given[::-1] if given[-1] == glyphs[own[0]] else given
            actual[own[0] : own[-1] + 1] = given
    return Seen("".join(glyphs), "".join(actual))


def marked(operators: bytes, actual: str) -> bytes:
    """As content that stands for `actual`. Poppler heeds only a span, and needs help only with numbers."""
    tag = b"/Span" if all(_kind(char) == "W" for char in actual) else b"/Punctuation"
    return b"%b%bBDC %b EMC" % (tag, actual_text(actual), operators)


def _kind(char: str) -> str:
    return _KINDS.get(unicodedata.bidirectional(char), "N")


def _indices(cluster: Cluster) -> list[int]:
    """Readers reverse a letter with its marks, but PDFium not the marks among themselves."""
    base, *marks = range(cluster.start, cluster.start + len(cluster.text))
    return [*marks, base] if cluster.leftward else [base, *marks]
