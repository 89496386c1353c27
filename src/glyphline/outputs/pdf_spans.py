"""Long skewed lines, set so that Poppler takes them for level while their glyphs stay on their ink.

Poppler ends a line where the baseline has moved by half the font's size. But it places the /ActualText of a
span by the matrix and the font that hold when the span ends. So each word is a span that, after its glyphs,
moves to a level baseline and selects a font that is tall enough to reach from there to the ink. The text of
a span is that of its glyphs, so to every other reader this is an ordinary word.
"""

import math
import statistics
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from glyphline.outputs.pdf_font import ASCENT, DESCENT, InvisibleFont, actual_text, tall_name, width
from glyphline.outputs.pdf_setting import Piece, Setting

_LEAST_REACH, _MOST_REACH = 6, 29  # Tenths of the font's size. Poppler ignores an ascent or a descent of 3.
_SAME_LEAN = 0.05
_ONE_ROW = 0.5  # Of the font's size. Poppler takes cells whose baselines are closer for one row.
_MOST_GROWTH = 1.75  # Of the size that Poppler sees. Beyond it, it would mix neighbouring lines.
_UNITS = 20  # To a line's font size, so that places are short whole numbers.
_MIDDLE = (ASCENT - DESCENT) / 2000
_OVER = 0.2  # How far a box reaches past the middle of its ink. Poppler shuffles blocks that overlap.


class Levelling(NamedTuple):
    """What Poppler is shown of a page, in pixels."""

    baselines: dict[int, float]  # By the line's index.
    size: float  # One for all lines, or Poppler would part them into blocks and sort those.
    reach: int  # Above and below the baseline, in tenths of that size.


def levelling(settings: list[Setting]) -> Levelling | None:
    """None unless the skew would shuffle several lines or rows: the price is tall highlights in Poppler."""
    lines = {index: each for index, each in enumerate(settings) if _can_be_spans(each)}
    if not lines:
        return None
    lean = statistics.median_low(each.lean for each in lines.values() for _ in each.pieces)
    lines = {index: each for index, each in lines.items() if abs(each.lean - lean) < _SAME_LEAN}
    broken_rows = sum(_is_row_broken(*pair, lean) for pair in pairwise(lines.values()))
    if broken_rows + sum(each.is_broken for each in lines.values()) < 2:
        return None
    ends = {index: _ends(each) for index, each in lines.items()}
    places = [end.real for pair in ends.values() for end in pair]
    # Where each line would cross the middle of the page: that keeps their order, and a table's rows.
    middle = (min(places) + max(places)) / 2
    baselines = {
        index: (a + b).imag / 2 + lean * (middle - (a + b).real / 2) for index, (a, b) in ends.items()
    }
    farthest = max(
        abs(end.imag - baselines[index]) + _OVER * abs(lines[index].along)
        for index, pair in ends.items()
        for end in pair
    )
    usual = statistics.median(abs(each.along) for each in lines.values())
    if (size := max(usual, 10 * farthest / _MOST_REACH)) > _MOST_GROWTH * usual:
        return None
    return Levelling(baselines, size, min(_MOST_REACH, max(_LEAST_REACH, math.ceil(10 * farthest / size))))


def _can_be_spans(setting: Setting) -> bool:
    """PDFium spreads a span's text from left to right, whatever it is, and drops what lies beyond U+FFFF."""
    text = "".join(piece.text for piece in setting.pieces)
    runs_right = setting.along.imag == 0 and setting.along.real > 0
    return runs_right and max(text) < "\ufffd" and not setting.has_leftward


def _is_row_broken(cell: Setting, following: Setting, lean: float) -> bool:
    """Whether the two lie in one row, but for the skew would not be taken so."""
    step = (following.origin - cell.origin) / cell.along
    return abs(step.imag - lean * step.real) < _ONE_ROW <= abs(step.imag)


def _ends(setting: Setting) -> tuple[complex, complex]:
    first, last = setting.pieces[0], setting.pieces[-1]
    return setting.point(0, first.rise + _MIDDLE), setting.point(last.end, last.rise + _MIDDLE)


def as_spans(
    setting: Setting,
    following: Setting | None,
    baseline: float,
    page: Levelling,
    font: InvisibleFont,
    tolerance: float,
) -> bytes:
    """Operators for outside BT and ET."""
    unit, origin, scale = abs(setting.along) / _UNITS, setting.origin, page.size / abs(setting.along)
    begin = b"BT %d 0 %g %d 0 0 Tm" % (_UNITS, round(setting.lean * _UNITS, 2) + 0, _UNITS)
    tall = b"%b %.2f Tf()Tj" % (
        tall_name(page.reach).unparse(),
        scale,
    )  # Poppler heeds a font once it is used.
    level = round((origin.imag - baseline) / unit)
    parts = [b"q %g 0 0 %g %d %d cm 50 Tz" % (unit, -unit, round(origin.real), round(origin.imag))]
    x = y = 0
    for text, start, end, rise, is_spaced in _spans(setting, setting.gap * scale, tolerance):
        left, up = round(_UNITS * (start + setting.lean * rise)), round(_UNITS * rise)
        length = max(1, round(_UNITS * (end + setting.lean * rise)) - left) / _UNITS
        parts.append(b"1 0 0 1 %d %d cm" % (left - x, up - y))
        if is_spaced:
            parts.append(b"%b -.18 0 Td%bTj ET" % (begin, font.literal(" ")))
        glyphs = b"%d Tz%bTj" % (round(100 * length / sum(map(width, text))), font.literal(text))
        parts.append(
            b"q/Span%bBDC %b %b%b ET 1 0 0 1 0 %d cm EMC Q"
            % (actual_text(text), begin, glyphs, tall, level - up)
        )
        x, y = left, up
    if away := setting.parting(setting.point(end, y / _UNITS), following, 1):
        parts.append(b"%b %.1f %.1f Td%bTj ET" % (begin, length, away, font.literal(" ")))
    return b" ".join([*parts, b"Q"])


def _spans(setting: Setting, gap: float, tolerance: float) -> Iterator[tuple[str, float, float, float, bool]]:
    """The text, start, end and rise of each, and whether a space precedes it."""
    pieces, first = setting.pieces, 0
    while first < len(pieces):
        start, last = pieces[first - 1].end if first else 0.0, first
        for index in range(first + 1, len(pieces)):
            if pieces[index].text != " ":
                if not _are_even(pieces[first : index + 1], start, tolerance):
                    break
                last = index
        end = pieces[last].end
        if has_space := last + 1 < len(pieces) and pieces[last + 1].text == " ":
            end = min(end, pieces[last + 1].end - gap)
        text = "".join(piece.text for piece in pieces[first : last + 1])
        yield text, start, end, (pieces[first].rise + pieces[last].rise) / 2, pieces[first - 1].text == " "
        first = last + 1 + has_space


def _are_even(pieces: list[Piece], start: float, tolerance: float) -> bool:
    """Whether they stay in place as one span, whose characters share its width evenly."""
    counts = list(accumulate(len(piece.text) for piece in pieces))
    pitch = (pieces[-1].end - start) / counts[-1]
    return abs(pieces[-1].rise - pieces[0].rise) <= tolerance and all(
        abs(start + pitch * count - piece.end) <= tolerance
        for piece, count in zip(pieces, counts, strict=True)
    )
