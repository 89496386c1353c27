"""A page's recognised text as invisible PDF text, placed in the page's pixels."""

import cmath
import math
import zlib
from collections.abc import Iterator
from itertools import pairwise, zip_longest

from glyphline.core.result import Page
from glyphline.outputs.pdf_font import InvisibleFont, width
from glyphline.outputs.pdf_leftward import marked
from glyphline.outputs.pdf_page import Layer
from glyphline.outputs.pdf_setting import Setting, set_line
from glyphline.outputs.pdf_sideways import dividers, in_common_sizes
from glyphline.outputs.pdf_spans import Levelling, as_spans, levelling

_MOST_BYTES = 9_000  # Compressed. With the page's other objects, this keeps growth under 10 KB.

# All lengths below are in units of the line's font size.
_TOLERANCES = (0.06, 0.15, 0.4, 1.0, 3.0, 100.0)  # How far a word may stray: the first that fits is taken.
_SPAN_TOLERANCES = (0.06, 0.15, 0.3, 0.6)
_LEAST_STRETCH = 0.2
_LEAST_STEP = 0.12


def text_layer(page: Page, font: InvisibleFont, turn: int = 0) -> Layer:
    """The page will be shown turned back by `turn`."""
    shown = cmath.rect(1, math.radians(turn))
    settings = [set_line(line, shown) for line in page.lines if not line.embedded and line.text.strip()]
    settings = in_common_sizes(settings, shown)
    operators = _compressed(settings, None, shown, font) if settings else b""
    layer = Layer((page.width, page.height), page.dpi, operators, turn)
    if (level := levelling(settings)) and len(
        spans := _compressed(settings, level, shown, font)
    ) <= _MOST_BYTES:
        return layer._replace(spans=spans, reach=level.reach)
    return layer


def _compressed(
    settings: list[Setting], level: Levelling | None, shown: complex, font: InvisibleFont
) -> bytes:
    """Operators for inside BT and ET, as exact as `_MOST_BYTES` allows."""
    baselines = level.baselines if level else {}
    settings = [each if index in baselines else each.flattened() for index, each in enumerate(settings)]
    blanks = list(dividers(settings, shown, font))
    for tolerance in _SPAN_TOLERANCES if level else _TOLERANCES:
        lines = [
            b"ET %b BT" % as_spans(setting, following, baselines[index], level, font, tolerance)
            if level and index in baselines
            else _operators(setting, following, shown, font, tolerance)
            for index, (setting, following) in enumerate(zip_longest(settings, settings[1:]))
        ]
        if len(operators := zlib.compress(b"\n".join([*lines, *blanks]), 9)) <= _MOST_BYTES:
            break
    return operators


def _operators(
    setting: Setting, following: Setting | None, shown: complex, font: InvisibleFont, tolerance: float
) -> bytes:
    origin, along, up = setting.origin, setting.along, setting.point(0, 1) - setting.origin
    matrix = [round(value, 2) + 0 for value in (along.real, along.imag, up.real, up.imag)]
    parts = [b"%g %g %g %g %d %d Tm" % (*matrix, round(origin.real), round(origin.imag))]
    level, last = 0.0, origin
    if setting.is_whole:
        parts.append(_as_one_string(setting, font, tolerance))
    for text, actual, percent, rise, pen in () if setting.is_whole else _runs(setting, tolerance):
        if rise != level:
            parts.append(b"%g Ts" % (level := rise))
        glyphs = b"%d Tz%bTj" % (percent, font.literal(text))
        parts.append(marked(glyphs, actual) if actual else glyphs)
        last = setting.point(pen, rise)
    if away := setting.parting(last, following, shown):
        parts.append(b"%g Ts%bTj" % (level := round(level + away, 1), font.literal(" ")))
    return b" ".join([*parts, b"0 Ts"] if level else parts)


def _runs(setting: Setting, tolerance: float) -> Iterator[tuple[str, str, int, float, float]]:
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
            if end > start and (least > most or piece.actual or pieces[start].actual):
                break
            low, high, natural, end = least, max(least, most), longer, end + 1
        ideal = min(max(low, (pieces[end - 1].end - pen) / natural), high)
        percent = _roundest(ideal * 100, low * 100, high * 100)
        yield "".join(piece.text for piece in pieces[start:end]), pieces[start].actual, percent, rise, pen
        pen, start = pen + natural * percent / 100, end


def _roundest(ideal: float, low: float, high: float) -> int:
    """Round numbers repeat, and so compress."""
    nearby = (round(ideal / unit) * unit for unit in (10, 5))
    return next((value for value in nearby if low <= value <= high), round(ideal))


def _as_one_string(setting: Setting, font: InvisibleFont, tolerance: float) -> bytes:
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
