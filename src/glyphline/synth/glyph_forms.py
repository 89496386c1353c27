"""Forms of letters that book faces have and few font files do, made from the ordinary glyphs."""

import cv2
import numpy as np

from glyphline.synth.fonts import Face, Glyph

_SMALL_CAPITAL = 0.76  # Of a capital's height.


def small_capital(face: Face, letter: str) -> Glyph | None:
    capital = face.glyph(letter.upper())
    return capital and _scaled(capital, _SMALL_CAPITAL * 1.08, _SMALL_CAPITAL)


def old_style_figure(face: Face, digit: str) -> Glyph | None:
    """0, 1 and 2 are as low as an x, the 1 like a Roman one; 3, 4, 5, 7 and 9 hang below the line."""
    glyph, x = face.glyph(digit), face.glyph("x")
    if glyph is None or x is None or glyph.top >= 0:
        return glyph
    if digit in "012":
        shape = (digit == "1" and face.glyph("I")) or glyph
        return _scaled(shape, 0.95, x.top / glyph.top)._replace(advance=(shape.advance + glyph.advance) / 2)
    return glyph._replace(top=x.top) if digit in "34579" else glyph


def joined_fi(face: Face) -> Glyph | None:
    """The hook of the f takes the place of the dot."""
    f, i = face.glyph("f"), face.glyph("ı")
    if f is None or i is None:
        return None
    shift = round(f.advance * 0.93) + i.left - f.left
    down = i.top - f.top
    if shift < 0 or down < 0:
        return None
    height, width = i.ink.shape
    ink = np.zeros((max(len(f.ink), down + height), max(f.ink.shape[1], shift + width)), np.uint8)
    ink[: len(f.ink), : f.ink.shape[1]] = f.ink
    stem = ink[down : down + height, shift : shift + width]
    np.maximum(stem, i.ink, out=stem)
    return Glyph(ink, f.left, f.top, f.advance * 0.93 + i.advance)


def _scaled(glyph: Glyph, across: float, down: float) -> Glyph:
    height, width = glyph.ink.shape
    size = (max(1, round(width * across)), max(1, round(height * down)))
    ink = cv2.resize(glyph.ink, size, interpolation=cv2.INTER_AREA)
    return Glyph(ink, round(glyph.left * across), round(glyph.top * down), glyph.advance * across)
