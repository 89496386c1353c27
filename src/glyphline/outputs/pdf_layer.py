"""A page's recognised text as invisible PDF text, placed in the page's pixels."""

import cmath
import math
import re
import unicodedata
import zlib
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from glyphline.core.alphabets import is_wide
from glyphline.core.result import Line, Page, Word
from glyphline.outputs.pdf_font import ASCENT, DESCENT, InvisibleFont, width

_MOST_BYTES = 9_000  # Compressed. With the page's other objects, this keeps growth under 10 KB.

# All lengths below are in units of the line's font size.
_TOLERANCES = (0.06, 0.15, 0.4, 1.0, 3.0, 100.0)  # How far a word may stray: the first that fits is taken.
_LEAST_GAP = 0.18  # Poppler ignores a narrower space,
_LEAST_GAP_BETWEEN_LONE_CHARACTERS = 0.42  # and takes these for one letter-spaced word.
_MARGIN = 0.08  # Keeps apart the cells whose boxes touch.
_LEAST_STRETCH = 0.2
_LEAST_STEP = 0.12
_STEEPEST_WORD = 0.7


class _Piece(NamedTuple):
    """A word, a space or one character of Chinese, along its line's baseline."""

    text: str
    end: float
    rise: float

    @property
    def natural(self) -> float:
        return sum(map(width, self.text))


class _Setting(NamedTuple):
    origin: complex
    along: complex  # One unit of the baseline, in pixels.
    gap: float
    pieces: list[_Piece]


def text_layer(page: Page, font: InvisibleFont) -> bytes:
    """Compressed operators for inside BT and ET, or nothing."""
    settings = [_set(line) for line in page.lines if not line.embedded and line.text.strip()]
    layer = b""
    for tolerance in _TOLERANCES if settings else ():
        layer = zlib.compress(b"\n".join(_operators(setting, font, tolerance) for setting in settings), 9)
        if len(layer) <= _MOST_BYTES:
            break
    return layer


def _set(line: Line) -> _Setting:
    words = [word for word in line.words if word.text] or [Word(line.text, line.confidence, line.quad)]
    a, b, c, d = (complex(*corner) for corner in line.quad)
    angle = cmath.phase(b + c - a - d)
    height = abs(((d + c - a - b) / 2 / cmath.rect(1, angle)).imag)
    size = max(1, round(height * 1000 / (ASCENT + DESCENT)))
    # Poppler breaks slanted words in pieces, so a skewed line is set as level words, in steps.
    level = round(angle / (math.pi / 2)) * math.pi / 2
    longest = max(math.dist(*word.quad[:2]) for word in words)
    if longest * abs(angle - level) < _STEEPEST_WORD * size and abs(level) < math.pi:
        angle = level
    along = cmath.rect(size, angle)

    spans = sorted((_span(word, along) for word in words), key=lambda span: span[0].real)
    gap = _LEAST_GAP if any(len(word.text) > 1 for word in words) else _LEAST_GAP_BETWEEN_LONE_CHARACTERS
    edges = [edge.real for start, end, _ in spans for edge in (start, end)]
    margin = min(_MARGIN, (edges[-1] - edges[0]) / 10)
    edges[0], edges[-1] = edges[0] + margin, edges[-1] - margin
    for index in range(1, len(edges) - 1, 2):
        lack = max(0.0, gap - (edges[index + 1] - edges[index])) / 2
        edges[index], edges[index + 1] = edges[index] - lack, edges[index + 1] + lack

    middle = (spans[0][0] + spans[0][1]).imag / 2
    pieces: list[_Piece] = []
    for (start, end, word), left, right in zip(spans, edges[::2], edges[1::2], strict=True):
        rise = middle - (start + end).imag / 2
        pieces.append(_Piece(" ", left - edges[0], pieces[-1].rise if pieces else 0.0))
        pieces += [_Piece(text, left + (right - left) * cut - edges[0], rise) for text, cut in _parts(word)]
    return _Setting(complex(edges[0], middle + (ASCENT - DESCENT) / 2000) * along, along, gap, pieces[1:])


def _span(word: Word, along: complex) -> tuple[complex, complex, Word]:
    a, b, c, d = (complex(*corner) / along for corner in word.quad)
    return (a + d) / 2, (b + c) / 2, word


def _parts(word: Word) -> list[tuple[str, float]]:
    """Each with the fraction of the word's width at which it ends."""
    if any(unicodedata.bidirectional(char) in ("R", "AL") for char in word.text):
        # PDF holds text as it is seen, left to right, and viewers turn it back.
        return [("".join(reversed(re.findall(r"[\dA-Za-z]+(?:[.,:/-][\dA-Za-z]+)*|.", word.text))), 1.0)]
    if len(word.cuts) == len(word.text) + 1 and any(map(is_wide, word.text)):
        return list(zip(word.text, (*word.cuts[1:-1], 1.0), strict=True))
    return [(word.text, 1.0)]


def _operators(setting: _Setting, font: InvisibleFont, tolerance: float) -> bytes:
    origin, along = setting.origin, setting.along
    matrix = [round(value, 2) + 0 for value in (along.real, along.imag, along.imag, -along.real)]
    parts = [b"%g %g %g %g %d %d Tm" % (*matrix, round(origin.real), round(origin.imag))]
    # PDFium sorts the strings of a row from left to right, which would reverse an upside-down line.
    if along.real < -0.5 * abs(along):
        return b" ".join([*parts, _as_one_string(setting, font, tolerance)])
    level = 0.0
    for text, percent, rise in _runs(setting, tolerance):
        if rise != level:
            parts.append(b"%g Ts" % (level := rise))
        parts.append(b"%d Tz%bTj" % (percent, font.literal(text)))
    return b" ".join([*parts, b"0 Ts"] if level else parts)


def _runs(setting: _Setting, tolerance: float) -> Iterator[tuple[str, int, float]]:
    """The fewest runs of one stretch and rise that keep the end of each piece within the tolerance."""
    pieces = setting.pieces
    pen = rise = 0.0
    start = 0
    while start < len(pieces):
        step = max(_LEAST_STEP, min(tolerance, 0.4))
        if abs(pieces[start].rise - rise) > step:
            rise = round(pieces[start].rise, 1)
        low, high, natural, end = 0.0, math.inf, 0.0, start
        while end < len(pieces) and abs(pieces[end].rise - rise) <= step:
            piece = pieces[end]
            longer = natural + piece.natural
            floor = setting.gap / width(" ") if piece.text == " " else _LEAST_STRETCH
            least = max(low, floor, (piece.end - pen - tolerance) / longer)
            most = min(high, (piece.end - pen + tolerance) / longer)
            if least > most and end > start:
                break
            low, high, natural, end = least, max(least, most), longer, end + 1
        ideal = min(max(low, (pieces[end - 1].end - pen) / natural), high)
        percent = _roundest(ideal * 100, low * 100, high * 100)
        yield "".join(piece.text for piece in pieces[start:end]), percent, rise
        pen, start = pen + natural * percent / 100, end


def _roundest(ideal: float, low: float, high: float) -> int:
    """Round numbers repeat, and so compress."""
    nearby = (round(ideal / unit) * unit for unit in (10, 5))
    return next((value for value in nearby if low <= value <= high), round(ideal))


def _as_one_string(setting: _Setting, font: InvisibleFont, tolerance: float) -> bytes:
    """One stretch for the line, and its spaces widened or narrowed to centre each word on its ink."""
    pieces = setting.pieces
    spaces = [index for index, piece in enumerate(pieces) if piece.text == " "]
    words = [
        ("".join(p.text for p in pieces[a + 1 : b]), pieces[a].end if a >= 0 else 0.0, pieces[b - 1].end)
        for a, b in pairwise([-1, *spaces, len(pieces)])
    ]
    ink = sum(right - left for _, left, right in words)
    stretch = round(max(_LEAST_STRETCH, ink / sum(width(char) for text, *_ in words for char in text)), 2)
    parts: list[bytes] = []
    pen = 0.0
    for text, left, right in words:
        length = stretch * sum(map(width, text))
        if parts:
            pen += stretch * width(" ")
            shift = (left + right - length) / 2 - pen
            shift = max(shift if abs(shift) > tolerance else 0.0, setting.gap - stretch * width(" "))
            kern = 50 * math.ceil(shift / stretch * 20)
            parts.append(font.literal(" ") + (b"%d" % -kern if kern else b""))
            pen += kern / 1000 * stretch
        parts.append(font.literal(text))
        pen += length
    return b"%d Tz[%b]TJ" % (round(stretch * 100), b"".join(parts))
