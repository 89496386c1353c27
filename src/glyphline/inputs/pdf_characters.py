"""The characters that a PDF page already has, placed in the pixels of its rendering."""

from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from glyphline.inputs.pdf_clusters import TextPage
from glyphline.inputs.pdf_glyphs import Glyphs, Showing, changes
from glyphline.inputs.pdf_settings import Settings, settings_of
from glyphline.inputs.pdf_spelling import DIRECTION_MARKS, RAISED, plain
from glyphline.inputs.pdf_text_page import asked, ink_boxes, loose_boxes, origins

_MOST_UNMAPPED = 0.3  # In a font with more than this, the other characters are right by accident at best.


@np.errstate(invalid="ignore")  # A matrix may overflow. Such glyphs lie on no page.
def characters(page: TextPage, to_pixels: pdfium.PdfMatrix, redo: bool, is_scan: bool) -> Glyphs:
    """Those of a text page, in the order of its content. `redo` leaves out invisible text."""
    text, units = page.handle, page.units
    spaces, indices, texts = _decoded(units)
    settings, objects = settings_of(text, indices, to_pixels, redo, is_scan)
    wanted = np.flatnonzero(settings.is_wanted[objects])
    indices, texts, settings = indices[wanted], texts[wanted], settings[objects[wanted]]
    figures = np.flatnonzero((units[indices] >= ord("0")) & (units[indices] <= ord("9")))
    raised = figures[_are_superior(text, indices[figures], settings[figures])]
    texts[raised] = [RAISED.get(figure, figure) for figure in texts[raised]]
    left, top, right, bottom = _boxes(text, indices, settings)
    before = _spaces_before(text, indices, spaces, units[spaces])
    showing, in_column = np.full(len(indices), Showing.DRAWN), np.zeros(len(indices), bool)
    glyphs = Glyphs(
        texts,
        settings.direction,
        left,
        top,
        right,
        bottom,
        before,
        settings.style,
        indices,
        showing,
        in_column,
    )
    if settings.is_tesseract.any():
        # Its codes are Unicode's, though PDFium rejects the map that says so.
        unmapped = np.flatnonzero(settings.is_tesseract & (glyphs.text == ""))
        codes = asked(raw.FPDFText_GetUnicode, text, indices[unmapped]).clip(0, 0xFFFF)
        glyphs.text[unmapped] = [plain(chr(code)) for code in codes.tolist()]
        _widen_by_spaces(glyphs, text, spaces, settings)
    _blank_garbled_fonts(glyphs, np.isin(glyphs.style.owner, list(page.spans)))
    return glyphs


def _decoded(units: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The indices of the spaces, those of the other characters, and the texts of the latter."""
    codes, kinds = np.unique(units, return_inverse=True)
    chars = list(map(chr, codes.tolist()))
    is_space = np.array([char.isspace() for char in chars], bool)[kinds]
    others = np.flatnonzero(~is_space)
    texts, units = np.array(list(map(plain, chars)), object)[kinds[others]], units[others]
    is_first_half = (units >= 0xD800) & (units < 0xDC00)
    for place in np.flatnonzero(is_first_half[:-1]).tolist():
        texts[place + 1] = plain(chr(units[place]) + chr(units[place + 1]))
    return np.flatnonzero(is_space), others[~is_first_half], texts[~is_first_half]


def _spaces_before(text: Any, indices: np.ndarray, spaces: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Of several in a row, a printed one counts, or else PDFium's first guess."""
    found, after = np.full(len(indices) + 1, "", "U1"), indices.searchsorted(spaces)
    guesses, is_first = np.where((units == ord("\r")) | (units == ord("\n")), "\n", "?"), changes(after)
    found[after[is_first]] = guesses[is_first]
    found[after[asked(raw.FPDFText_IsGenerated, text, spaces) == 0]] = " "
    return found[:-1]


def _boxes(text: Any, indices: np.ndarray, settings: Settings) -> np.ndarray:
    """The lefts, tops, rights and bottoms, with each glyph upright."""
    boxes, size = settings.upright(loose_boxes(text, indices)), settings.style.size
    # Mathematical fonts claim room for their integrals.
    if len(tall := np.flatnonzero((abs(boxes[3] - boxes[1]) > 2 * size) & ~settings.is_slanted)):
        boxes[:, tall] = settings[tall].upright(ink_boxes(text, indices[tall]))
    # PDFium's box is level, around the slanted one. They share a centre, half an advance from the origin.
    if len(slanted := np.flatnonzero(settings.is_slanted)):
        start, baseline = settings[slanted].upright(origins(text, indices[slanted]))
        end = boxes[0, slanted] + boxes[2, slanted] - start
        boxes[:, slanted] = start, baseline - 0.95 * size[slanted], end, baseline + 0.25 * size[slanted]
    (left, top), (right, bottom) = np.minimum(boxes[:2], boxes[2:]), np.maximum(boxes[:2], boxes[2:])
    # Tesseract's font ends at the baseline, above the descenders on the page.
    return np.array([left, top, right, np.maximum(bottom, top + 1.25 * size * settings.is_tesseract)])


def _widen_by_spaces(glyphs: Glyphs, text: Any, spaces: np.ndarray, settings: Settings) -> None:
    """Tesseract fits a word and the space after it into the word's ink."""
    order = np.lexsort((glyphs.left, glyphs.style.owner))
    order = order[~glyphs.among(DIRECTION_MARKS)[order]]
    owners = asked(raw.FPDFText_GetTextObject, text, spaces)
    starts, stops = (glyphs.style.owner[order].searchsorted(owners, side) for side in ("left", "right"))
    fits = np.flatnonzero(starts < stops)
    fits = fits[settings.is_tesseract[order[starts[fits]]]]
    firsts, lasts = order[starts[fits]], order[stops[fits] - 1]
    left, _, right, _ = _boxes(text, spaces[fits], settings[firsts])
    np.minimum.at(glyphs.left, firsts, left)
    np.maximum.at(glyphs.right, lasts, right)


def _are_superior(text: Any, indices: np.ndarray, settings: Settings) -> np.ndarray:
    """Whether each figure is small and raised by its own design, as OpenType's are, not by its setting."""
    upper, lower = np.sort(settings.upright(ink_boxes(text, indices)[[0, 3, 2, 1]])[1::2], axis=0)
    size, rise, height = settings.style.size, settings.style.baseline - lower, lower - upper
    is_raised = (0.2 * size < rise) & (rise < 0.5 * size)
    return np.asarray(~settings.is_slanted & is_raised & (0.25 * size < height) & (height < 0.55 * size))


def _blank_garbled_fonts(glyphs: Glyphs, needs_no_map: np.ndarray) -> None:
    is_unmapped, fonts = (glyphs.text == "") & ~needs_no_map, glyphs.style.font
    for font in set(fonts[is_unmapped].tolist()):
        if is_unmapped[fonts == font].sum() > _MOST_UNMAPPED * (fonts == font).sum():
            glyphs.text[fonts == font] = ""
