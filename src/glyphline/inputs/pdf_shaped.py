"""A PDF's lines in Arabic, Hebrew and the scripts of India and South-East Asia, as a recogniser gives them.

PDFium reverses some stretches and mirrors some brackets, and producers differ too, so only places count.
"""

import re
import unicodedata
from functools import cache

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from glyphline.decoding.bidirectional import CLOSING, OPENING, has_right_to_left, is_attached, reordered
from glyphline.inputs.pdf_clusters import NON_JOINER, TextPage, with_spans_spelt
from glyphline.inputs.pdf_glyphs import Glyphs, Showing, changes, spans
from glyphline.inputs.pdf_runs import row_beginnings
from glyphline.inputs.pdf_spelling import DIRECTION_MARKS
from glyphline.inputs.pdf_text_page import asked, ink_boxes, loose_boxes, origins

_NARROWEST_SPACE = 0.13  # Of the font's size. Arabic fonts claim far more height than they use.
_LEAST_TRACKED = 8  # Gaps. Fewer do not tell whether the letters are spaced out.
_BRAHMIC = re.compile("[\u0900-\u109f\u1780-\u17ff]")
_HOLAM, _HOLAM_SHIFT = "\u05b9", 0.15  # It stands so far to the left of its letter.
_SARA_AM = "\u0e33"  # It has a ring over the letter before it, to which a mark on that ring belongs.
_PAIRS = {char: pair for pair in zip(OPENING, CLOSING, strict=True) for char in pair}
_ACROSS, _DOWN = np.linspace(0, 1, 16), np.linspace(0, 1, 48)[:, None]
_NEAR = 200  # Glyphs. A mark's letter is sought among so many on either side.


def as_seen(glyphs: Glyphs, text: TextPage, to_pixels: pdfium.PdfMatrix, pixels: np.ndarray) -> Glyphs:
    """Each such line from left to right, with marks in their letters' texts, and brackets as they look."""
    _order_our_layer(glyphs, text.ours)
    starts = (_in_pixels(origins(text.handle, glyphs.index), to_pixels) / glyphs.direction).real
    # A tail may reach across the space beside its word.
    overhangs = (glyphs.left < starts) & (2 * starts < glyphs.left + glyphs.right)
    glyphs.left[overhangs] = starts[overhangs]
    glyphs = with_spans_spelt(glyphs, text.spans)
    glyphs = _with_marks_joined(glyphs.closed_up(glyphs.among(DIRECTION_MARKS)), text, to_pixels)
    spaces = _printed_spaces(text, to_pixels)
    non_joiners = _in_pixels(np.reshape(text.non_joiners, (-1, 2)).T, to_pixels)
    for span in spans(row_beginnings(glyphs)) if glyphs else ():
        row, letters = glyphs[span.start : span.stop], "".join(glyphs.letters(span))
        if row.style.is_backwards.any():
            _order_tesseract_words(row)
            _name_brackets(row, pixels)
        elif has_right_to_left(letters):
            _turn_ligatures(row)
            row[:] = row[np.argsort(row.left + row.right, kind="stable")]
            _set_spaces(row, spaces)
            _name_brackets(row, pixels)
            for place in np.flatnonzero(row.text[:-1] == NON_JOINER):  # It follows the letter on its right.
                row.text[[place, place + 1]] = row.text[[place + 1, place]]
            row.text[_to_the_right_of(row, non_joiners)] += NON_JOINER
        elif _BRAHMIC.search(letters) and row.showing[0] == Showing.DRAWN:
            _set_spaces(row, spaces)
    return glyphs


def _order_our_layer(glyphs: Glyphs, ours: tuple[int, ...]) -> None:
    """As it was set: line by line, each from left to right. In PDFium's order, skewed lines would mix."""
    numbers = {owner: number for number, owner in enumerate(ours)}
    places = np.flatnonzero(np.isin(glyphs.style.owner, ours))
    own = glyphs[places]
    lines = np.array([numbers[owner] for owner in own.style.owner.tolist()], int)
    glyphs[places] = own[np.lexsort((own.left, lines))]


def _in_pixels(points: np.ndarray, to_pixels: pdfium.PdfMatrix) -> np.ndarray:
    """From the xs and the ys to complex numbers."""
    a, b, c, d, e, f = to_pixels.get()
    return np.asarray(points[0] * complex(a, b) + points[1] * complex(c, d) + complex(e, f))


def _middles(boxes: np.ndarray, to_pixels: pdfium.PdfMatrix) -> np.ndarray:
    return _in_pixels((boxes[:2] + boxes[2:]) / 2, to_pixels)


def _printed_spaces(text: TextPage, to_pixels: pdfium.PdfMatrix) -> np.ndarray:
    """Their middles. Those that PDFium guesses are mere points, and some of ours stand outside their line."""
    spaces = np.flatnonzero((text.units == ord(" ")) | (text.units == 0xA0))
    owners = asked(raw.FPDFText_GetTextObject, text.handle, spaces)
    spaces = spaces[~np.isin(owners, [*text.spans, *text.ours])]
    boxes = loose_boxes(text.handle, spaces)
    return _middles(boxes[:, (boxes[:2] != boxes[2:]).any(0)], to_pixels)


def _with_marks_joined(glyphs: Glyphs, text: TextPage, to_pixels: pdfium.PdfMatrix) -> Glyphs:
    """PDFium sorts a mark that is drawn by itself to wherever it likes, so its ink has to tell its letter."""
    texts = {one for one in set(glyphs.text) if one and all(map(_stands_on_a_letter, one))}
    is_brahmic = glyphs.among(set(filter(_BRAHMIC.match, texts)))
    is_mark = glyphs.among(set(filter(has_right_to_left, texts)))
    is_mark |= is_brahmic & (glyphs.showing == Showing.DRAWN)
    marks, bases = np.flatnonzero(is_mark), np.flatnonzero(~is_mark)
    if not (len(marks) and len(bases)):
        return glyphs
    points = _middles(ink_boxes(text.handle, glyphs.index[marks]), to_pixels)
    for mark, point, place in zip(marks, points, bases.searchsorted(marks), strict=True):
        near, size = bases[max(0, place - _NEAR) : place + _NEAR], glyphs.style.size[mark]
        left, right = glyphs.left[near], glyphs.right[near]
        x = (point / glyphs.direction[mark]).real + _HOLAM_SHIFT * size * (glyphs.text[mark] == _HOLAM)
        beyond = 20 if glyphs.style.is_invisible[mark] else 3  # A mark is seldom to the right of its letter.
        costs = np.maximum(left - x, beyond * (x - right)).clip(0) + 0.01 * abs(left + right - 2 * x)
        costs += 10 * (abs(glyphs.style.baseline[near] - glyphs.style.baseline[mark]) - size / 2).clip(0)
        if is_brahmic[mark] and place:  # One on a vowel sign reaches over the consonant before that.
            costs[min(place, _NEAR) - 1] -= 0.2 * size
        costs[glyphs.text[near] == _SARA_AM] = np.inf
        base = near[costs.argmin()]
        if glyphs.text[base]:
            glyphs.text[base] += glyphs.text[mark]
        if glyphs.style.is_invisible[mark]:  # In an OCR layer it stands beside its letter.
            glyphs.left[base] = min(glyphs.left[base], glyphs.left[mark])
    return glyphs.closed_up(is_mark)


def _stands_on_a_letter(char: str) -> bool:
    return unicodedata.category(char) == "Mn"


def _turn_ligatures(row: Glyphs) -> None:
    """PDFium gives the letters of one glyph from left to right, unless it maps to a presentation form."""
    for span in spans(changes(row.left, row.right)):
        letters = row.letters(span)
        if len(span) > 1 and "".join(letters) in _ligatures() and "".join(letters[::-1]) not in _ligatures():
            row.text[span] = letters[::-1]


def _order_tesseract_words(row: Glyphs) -> None:
    """Each is an object, and may overlap the next. A mirrored one runs leftwards even in its figures."""
    words, middles = np.unique(row.style.owner, return_inverse=True)[1], row.left + row.right
    row[:] = row[np.lexsort((middles, (np.bincount(words, middles) / np.bincount(words))[words]))]
    row.space[:] = np.where(begins := changes(row.style.owner), " ", "")
    for word in spans(begins):
        if row.style.is_backwards[word.start] and all(logical := row.letters(word)[::-1]):
            bases = "".join("א" if is_attached(text[0]) else text[0] for text in logical)
            # Between two Hebrew letters, it is taken for part of a line that runs leftwards.
            row.text[word] = [logical[cluster.start - 1] for cluster in reordered(f"א{bases}א")[1:-1]]


@cache
def _ligatures() -> set[str]:
    codes = (0xFB4F, *range(0xFC00, 0xFDFA), *range(0xFEF5, 0xFEFD))
    return {unicodedata.normalize("NFKC", chr(code)) for code in codes}


def _set_spaces(row: Glyphs, printed: np.ndarray) -> None:
    """Before each glyph that has a gap or a printed space on its left."""
    gaps = row.left[1:] - np.maximum.accumulate(row.right)[:-1]
    gaps += (abs(row.style.skew) * row.height)[1:]  # The box of a leaning glyph is wider by that.
    tracking = max(0, np.sort(gaps)[len(gaps) // 4]) if len(gaps) >= _LEAST_TRACKED else 0
    row.space[1:] = np.where(gaps - tracking > _NARROWEST_SPACE * row.style.size[1:], " ", "")
    row.space[[0, *_to_the_right_of(row, printed)]] = " "


def _to_the_right_of(row: Glyphs, points: np.ndarray) -> np.ndarray:
    """For each of the points that lie in the row, the place of the next glyph."""
    points = points / row.direction[0]
    places = (row.left + row.right).searchsorted(2 * points.real)
    is_within = (places > 0) & (places < len(row))
    ys, places = points.imag[is_within], places[is_within]
    return np.asarray(places[(row.top[places] < ys) & (ys < row.bottom[places])])


def _name_brackets(row: Glyphs, pixels: np.ndarray) -> None:
    for place in np.flatnonzero(row.among(_PAIRS)).tolist():
        is_drawn = row.showing[place] == Showing.DRAWN
        lean = _ink_lean(row, place, pixels) if is_drawn else _word_lean(row, place)
        if lean:
            row.text[place] = _PAIRS[row.text[place]][lean < 0]


def _ink_lean(row: Glyphs, place: int, pixels: np.ndarray) -> float:
    """Above 0 if a glyph's ends lie to the right of its middle, as those of ( and < do."""
    across = row.left[place] + _ACROSS * (row.right[place] - row.left[place])
    points = (across + 1j * (row.top[place] + _DOWN * row.height[place])) * row.direction[place]
    ys, xs = (part.astype(int) for part in (points.imag, points.real))
    seen = pixels[ys.clip(0, pixels.shape[0] - 1), xs.clip(0, pixels.shape[1] - 1)]
    grey = seen.reshape(*points.shape, -1).mean(2)
    ink = abs(grey - np.median(grey))
    ink = ink[ink.max(1) > ink.max() / 3]
    if len(ink) < 3:
        return 0.0
    upper, middle, lower = (part @ _ACROSS for part in np.array_split(ink / ink.sum(1)[:, None], 3))
    return float(upper.mean() + lower.mean() - 2 * middle.mean())


def _word_lean(row: Glyphs, place: int) -> float:
    """Above 0 if a bracket leans on a word to its right, as ( does. An OCR layer has no ink to look at."""

    def touches(other: int) -> int:
        if not 0 <= other < len(row) or row.space[max(place, other)] == " ":
            return 0
        return 1 + row.text[other][:1].isalnum()

    return touches(place + 1) - touches(place - 1)
