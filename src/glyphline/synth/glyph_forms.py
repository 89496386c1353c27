"""Forms of letters that book faces have and few font files do, made from the ordinary glyphs."""

import cv2
import numpy as np

from glyphline.synth.fonts import Face, Glyph


def small_capital(face: Face, letter: str, height: float) -> Glyph | None:
    capital = face.glyph(letter.upper())
    return capital and scaled(capital, height * 1.1, height)


def old_style_figure(face: Face, digit: str) -> Glyph | None:
    """0, 1 and 2 are as low as an x, the 1 like a Roman one; 3, 4, 5, 7 and 9 hang below the line."""
    glyph, x = face.glyph(digit), face.glyph("x")
    if glyph is None or x is None or glyph.top >= 0:
        return glyph
    if digit in "012":
        shape = (digit == "1" and face.glyph("I")) or glyph
        return scaled(shape, 0.95, x.top / glyph.top)._replace(advance=(shape.advance + glyph.advance) / 2)
    return glyph._replace(top=x.top) if digit in "34579" else glyph


def joined(face: Face, letters: str) -> Glyph | None:
    """A ligature: the hook of each f touches the next letter, and takes the place of a dot."""
    f = face.glyph("f")
    rest = joined(face, letters[1:]) if len(letters) > 2 else face.glyph(letters[1].replace("i", "ı"))
    if f is None or rest is None:
        return None
    advance = f.advance * 0.88
    shift, top = round(advance) + rest.left - f.left, min(f.top, rest.top)
    if shift < 0:
        return None
    parts = [(0, f.top - top, f.ink), (shift, rest.top - top, rest.ink)]
    shape = max(y + len(part) for _, y, part in parts), max(x + part.shape[1] for x, _, part in parts)
    ink = np.zeros(shape, np.uint8)
    for x, y, part in parts:
        target = ink[y : y + len(part), x : x + part.shape[1]]
        np.maximum(target, part, out=target)
    return Glyph(ink, f.left, top, advance + rest.advance)


def scaled(glyph: Glyph, across: float, down: float) -> Glyph:
    if across == down == 1:
        return glyph
    height, width = glyph.ink.shape
    size = (max(1, round(width * across)), max(1, round(height * down)))
    ink = cv2.resize(glyph.ink, size, interpolation=cv2.INTER_AREA)
    return Glyph(ink, round(glyph.left * across), round(glyph.top * down), glyph.advance * across)
