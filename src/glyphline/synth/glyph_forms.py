"""Forms of letters that print has and few font files do, made from the ordinary glyphs."""

import unicodedata

import cv2
import numpy as np

from glyphline.core.alphabets import LOWERED, RAISED
from glyphline.synth.fonts import EM, Face, Glyph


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


def boxy(ink: np.ndarray, amount: float) -> np.ndarray:
    """A round letter pushed towards the corners of its box, which it fills at an `amount` of 1."""
    height, width = ink.shape
    x, y = np.meshgrid(*(np.linspace(-1, 1, side, dtype=np.float32) for side in (width, height)))
    x, y = x * np.sqrt(1 - amount * y * y / 2), y * np.sqrt(1 - amount * x * x / 2)
    return cv2.remap(ink, (x + 1) * ((width - 1) / 2), (y + 1) * ((height - 1) / 2), cv2.INTER_LINEAR)


def joined(face: Face, letters: str) -> Glyph | None:
    """A ligature: the hook of each f touches the next letter, and takes the place of a dot."""
    f = face.glyph("f")
    rest = joined(face, letters[1:]) if len(letters) > 2 else face.glyph(letters[1].replace("i", "ı"))
    if f is None or rest is None:
        return None
    return _side_by_side(f._replace(advance=f.advance * 0.88), rest)


def small_figures(face: Face, char: str, size: float) -> Glyph | None:
    """A raised or lowered figure, or a fraction, made from the full figures."""
    plain = unicodedata.normalize("NFKC", char).replace("⁄", "/").replace("−", "–")
    glyphs = list(filter(None, map(face.glyph, plain)))
    if len(glyphs) < len(plain):
        return None
    if char in RAISED + LOWERED:
        return _small(glyphs[0], size, 0.48 - 0.2 * size if char in RAISED else -0.15)
    size = min(size, 0.62)
    above, below = _small(glyphs[0], size, 0.7 * (1 - size)), _small(glyphs[2], size, 0)
    bar = scaled(glyphs[1], 1.3, 0.9)
    bar = bar._replace(left=bar.left - round(0.3 * bar.advance), advance=0.45 * bar.advance)
    return _side_by_side(_side_by_side(above, bar), below)


def _small(glyph: Glyph, size: float, rise: float) -> Glyph:
    glyph = scaled(glyph, size, size)
    return glyph._replace(top=glyph.top - round(rise * EM))


def _side_by_side(first: Glyph, second: Glyph) -> Glyph:
    parts = [first, second._replace(left=second.left + round(first.advance))]
    left, top = min(part.left for part in parts), min(part.top for part in parts)
    bottom = max(part.top + len(part.ink) for part in parts)
    ink = np.zeros((bottom - top, max(part.left + part.ink.shape[1] for part in parts) - left), np.uint8)
    for part in parts:
        target = ink[part.top - top :, part.left - left :][: len(part.ink), : part.ink.shape[1]]
        np.maximum(target, part.ink, out=target)
    return Glyph(ink, left, top, first.advance + second.advance)


def scaled(glyph: Glyph, across: float, down: float) -> Glyph:
    if across == down == 1:
        return glyph
    height, width = glyph.ink.shape
    size = (max(1, round(width * across)), max(1, round(height * down)))
    ink = cv2.resize(glyph.ink, size, interpolation=cv2.INTER_AREA)
    return Glyph(ink, round(glyph.left * across), round(glyph.top * down), glyph.advance * across)
