"""The characters that a PDF page already has, placed in the pixels of its rendering."""

import cmath
import ctypes
import math
import unicodedata
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

_NOT_TEXT = ("Cc", "Co", "Cs")  # Control codes, private use and lone surrogates.
_MOST_UNMAPPED = 0.3  # In a font with more than this, the other characters are right by accident at best.


@dataclass(slots=True)
class Glyph:
    """Points are complex numbers; dividing by `direction` turns the page so that the glyph stands upright."""

    text: str  # Empty if it maps to no real character.
    direction: complex
    left: float
    top: float
    right: float
    bottom: float
    space: (
        str  # Before it: " " as printed, "?" as guessed by PDFium, "\n" for its guess at a new line, or "".
    )

    @property
    def height(self) -> float:
        return self.bottom - self.top


class _Style(NamedTuple):
    direction: complex
    size: float  # In pixels.
    font: int | None
    is_wanted: bool
    is_tesseract: bool


def characters(page: pdfium.PdfPage, to_pixels: pdfium.PdfMatrix, redo: bool, is_scan: bool) -> list[Glyph]:
    """In the order of the page's content. `redo` leaves out invisible text."""
    styles: dict[int, _Style] = {}
    glyphs: list[Glyph] = []
    fonts: list[int | None] = []
    space, high_surrogate = "", ""
    style: _Style | None = None
    with closing(page.get_textpage()) as owner:
        text = owner.raw
        for index in range(raw.FPDFText_CountChars(text)):
            char = _character(text, index)
            if char.isspace():
                guess = "\n" if char in "\r\n" else "?"
                space = (space or guess) if raw.FPDFText_IsGenerated(text, index) else " "
                if (
                    style
                    and style.is_wanted
                    and style.is_tesseract
                    and style is styles.get(_owner(text, index))
                ):
                    # Tesseract fits a word and the space after it into the word's ink.
                    glyphs[-1].right = max(glyphs[-1].right, _box(text, index, style, to_pixels)[2])
                continue
            if "\ud800" <= char < "\udc00":
                high_surrogate = char
                continue
            char = (high_surrogate + char).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            high_surrogate = ""
            if not (key := _owner(text, index)):
                continue
            if key not in styles:
                styles[key] = _style(text, index, to_pixels, redo, is_scan)
            style = styles[key]
            if style.is_wanted:
                is_real = "\ufffd" not in char and unicodedata.category(char) not in _NOT_TEXT
                box = _box(text, index, style, to_pixels)
                glyphs.append(Glyph(char if is_real else "", style.direction, *box, space))
                fonts.append(style.font)
                space = ""
    _blank_garbled_fonts(glyphs, fonts)
    return glyphs


def _owner(text: Any, index: int) -> int:
    """The address of the character's text object, or 0."""
    handle = raw.FPDFText_GetTextObject(text, index)
    return ctypes.addressof(handle.contents) if handle else 0


def _character(text: Any, index: int) -> str:
    code = raw.FPDFText_GetUnicode(text, index)
    if code == 0xAD or (code == 2 and raw.FPDFText_IsHyphen(text, index)):
        return "-"
    if code > 0x10FFFF or (code != 32 and raw.FPDFText_HasUnicodeMapError(text, index)):
        return "\ufffd"
    # Many fonts map a Han character to the Kangxi radical that looks the same.
    return unicodedata.normalize("NFKC", chr(code)) if 0x2F00 <= code <= 0x2FD5 else chr(code)


def _style(text: Any, index: int, to_pixels: pdfium.PdfMatrix, redo: bool, is_scan: bool) -> _Style:
    handle, matrix = raw.FPDFText_GetTextObject(text, index), raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, index, matrix)
    a, b, c, d, _, _ = pdfium.PdfMatrix.from_raw(matrix).multiply(to_pixels).get()
    size = raw.FPDFText_GetFontSize(text, index)
    degrees = round(math.degrees(cmath.phase(complex(a, b) * size)), 1)
    if raw.FPDFTextObj_GetTextRenderMode(handle) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
        is_wanted = not redo
    else:
        # Painting over a watermark would wipe out the scanned text under it.
        is_wanted = not (is_scan and (10 < degrees % 90 < 80 or _is_translucent(handle)))
    font = ctypes.cast(raw.FPDFTextObj_GetFont(handle), ctypes.c_void_p).value
    name = ctypes.create_string_buffer(64)
    raw.FPDFText_GetFontInfo(text, index, name, len(name), None)
    direction = cmath.rect(1, math.radians(degrees))
    return _Style(direction, abs(size) * math.hypot(c, d), font, is_wanted, b"GlyphLessFont" in name.value)


def _is_translucent(handle: Any) -> bool:
    red, green, blue, alpha = (ctypes.c_uint(255) for _ in range(4))
    raw.FPDFPageObj_GetFillColor(handle, red, green, blue, alpha)
    return 0 < alpha.value < 255


def _box(
    text: Any, index: int, style: _Style, to_pixels: pdfium.PdfMatrix
) -> tuple[float, float, float, float]:
    """Left, top, right and bottom, with the glyph upright."""

    def upright(x: float, y: float) -> complex:
        return complex(*to_pixels.on_point(x, y)) / style.direction

    box = raw.FS_RECTF()
    raw.FPDFText_GetLooseCharBox(text, index, box)
    start, end = upright(box.left, box.top), upright(box.right, box.bottom)
    if abs(style.direction.real * style.direction.imag) > 0.001:
        # PDFium's box is level, around the slanted one. They share a centre, half an advance from the origin.
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        origin = upright(x.value, y.value)
        advance = (start + end).real - 2 * origin.real
        start, end = origin - 0.95j * style.size, origin + advance + 0.25j * style.size
    elif abs(end.imag - start.imag) > 2 * style.size:  # Mathematical fonts claim room for their integrals.
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        raw.FPDFText_GetCharBox(text, index, left, right, bottom, top)
        start, end = upright(left.value, top.value), upright(right.value, bottom.value)
    (x0, x1), (y0, y1) = sorted((start.real, end.real)), sorted((start.imag, end.imag))
    if style.is_tesseract:  # Its font ends at the baseline, above the descenders on the page.
        y1 = max(y1, y0 + 1.25 * style.size)
    return x0, y0, x1, y1


def _blank_garbled_fonts(glyphs: list[Glyph], fonts: list[int | None]) -> None:
    used = Counter(fonts)
    unmapped = Counter(font for glyph, font in zip(glyphs, fonts, strict=True) if not glyph.text)
    for glyph, font in zip(glyphs, fonts, strict=True):
        if unmapped[font] > _MOST_UNMAPPED * used[font]:
            glyph.text = ""
