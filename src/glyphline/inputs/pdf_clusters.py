"""Letters that are drawn with several glyphs, as in Arabic, Devanagari and Thai, and spelt by /ActualText.

PDFium puts that text on the ink of the first glyph, which may be a dot, and often again on the others.
So on a page with such a script it is taken from PDFium, which then gives each glyph as it stands.
"""

import ctypes
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import pikepdf
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from glyphline.decoding.bidirectional import is_attached, reordered
from glyphline.inputs.pdf_content import Leaf, address, leaves, matrix_of
from glyphline.inputs.pdf_glyphs import Glyphs
from glyphline.inputs.pdf_settings import OUR_FONT
from glyphline.inputs.pdf_spelling import plain
from glyphline.inputs.pdf_text_page import code_units

# Where ranges begin and end, by turns: accents; Hebrew to Burmese; Khmer; presentation forms.
_SHAPED = np.array([0x300, 0x370, 0x590, 0x10A0, 0x1780, 0x1800, 0xFB1D, 0xFE00, 0xFE70, 0xFEFD])
NON_JOINER = "\u200c"
_KEY = b"ActualText"
_SAME_LINE = 0.8  # Of the font's size, by which a mark's baseline may be shifted.


class Span(NamedTuple):
    """Marked content that has an /ActualText."""

    mark: int  # Its address.
    text: str


class TextPage(NamedTuple):
    handle: Any
    units: np.ndarray
    is_shaped: bool = False  # It has such a script.
    spans: Mapping[int, Span] = MappingProxyType({})  # By the address of each text object in them.
    non_joiners: tuple[tuple[float, float], ...] = ()  # Their places. Without ink, they give no glyph.
    ours: tuple[int, ...] = ()  # The addresses of the text objects of our own layer, in the content's order.


@contextmanager
def text_page(page: pdfium.PdfPage) -> Iterator[TextPage]:
    """It may change the page, in memory."""
    with closing(page.get_textpage()) as text:
        units = code_units(text.raw)
        is_shaped = bool((_SHAPED.searchsorted(units, "right") % 2).any())
        objects = [leaf for leaf in leaves(page) if leaf.kind == raw.FPDF_PAGEOBJ_TEXT] if is_shaped else []
        ours = tuple(address(leaf.handle) for leaf in objects if _is_ours(leaf))
        if not (taken := _take_spans(objects)):
            yield TextPage(text.raw, units, is_shaped, ours=ours)
            return
    taken = [(leaf, span) for leaf, span in taken if not _is_ours(leaf)]  # Our spans only steer viewers.
    spans = {address(leaf.handle): span for leaf, span in reversed(taken)}  # The outermost counts.
    alone = (leaf for leaf, span in taken if span.text == NON_JOINER)
    places = tuple(matrix_of(leaf.handle).multiply(leaf.outer).on_point(0, 0) for leaf in alone)
    with closing(page.get_textpage()) as text:
        yield TextPage(text.raw, code_units(text.raw), True, spans, places, ours)


def _take_spans(objects: list[Leaf]) -> list[tuple[Leaf, Span]]:
    """Each text object with each span that it is in, whose /ActualText is then removed."""
    marks = (
        (leaf, raw.FPDFPageObj_GetMark(leaf.handle, number))
        for leaf in objects
        for number in range(raw.FPDFPageObj_CountMarks(leaf.handle))
    )
    found = [(leaf, mark, text) for leaf, mark in marks if (text := _actual_text(mark))]
    for leaf, mark, _ in found:
        raw.FPDFPageObjMark_RemoveParam(leaf.handle, mark, _KEY)
    return [(leaf, Span(address(mark), text)) for leaf, mark, text in found]


def _is_ours(text_object: Leaf) -> bool:
    name = ctypes.create_string_buffer(64)
    raw.FPDFFont_GetBaseFontName(raw.FPDFTextObj_GetFont(text_object.handle), name, len(name))
    return OUR_FONT in name.value


def _actual_text(mark: Any) -> str:
    length = ctypes.c_ulong()
    if not raw.FPDFPageObjMark_GetParamBlobValue(mark, _KEY, None, 0, length):
        return ""
    content = (ctypes.c_ubyte * length.value)()
    raw.FPDFPageObjMark_GetParamBlobValue(mark, _KEY, content, length.value, length)
    return str(pikepdf.String(bytes(content)))


def with_spans_spelt(glyphs: Glyphs, spans: Mapping[int, Span]) -> Glyphs:
    """Each span's glyphs give way to one for each of its letters with their marks, from left to right."""
    members = defaultdict(list)
    for place, owner in enumerate(glyphs.style.owner.tolist()):
        if span := spans.get(owner):
            members[span].append(place)
    is_spare, letters = np.zeros(len(glyphs), bool), {}
    for span, places in members.items():
        base = _widened_base(glyphs, places) if places[1:] else places[0]
        is_one = is_attached(span.text[0])  # Such as a Thai tone mark, with the vowel that it stands on.
        letters[base] = [span.text] if is_one else [cluster.mirrored for cluster in reordered(span.text)]
        is_spare[places] = True
        is_spare[base] = span.text.isspace()
    kept = np.flatnonzero(~is_spare).tolist()
    return _parted(glyphs.closed_up(is_spare), {n: letters[at] for n, at in enumerate(kept) if at in letters})


def _widened_base(glyphs: Glyphs, places: list[int]) -> int:
    """The place of the glyph that stands on the line, which is given the width of them all."""
    widths = (glyphs.right[places] - glyphs.left[places]).tolist()
    # A letter comes before a glyph without text, and that before a mark.
    ranks = [0 if not text else -1 if is_attached(text[0]) else 1 for text in glyphs.text[places]]
    base, baseline = max(zip(ranks, widths, places, strict=True))[2], glyphs.style.baseline
    near = [n for n in places if abs(baseline[n] - baseline[base]) <= _SAME_LINE * glyphs.style.size[base]]
    glyphs.left[base], glyphs.right[base] = glyphs.left[near].min(), glyphs.right[near].max()
    return base


def _parted(glyphs: Glyphs, letters: dict[int, list[str]]) -> Glyphs:
    """With the glyph at each of these places shared evenly among its letters."""
    counts = np.ones(len(glyphs), int)
    counts[list(letters)] = [len(some) for some in letters.values()]
    parted, firsts = glyphs[np.arange(len(glyphs)).repeat(counts)], counts.cumsum() - counts
    is_space = np.zeros(len(parted), bool)
    for place, some in letters.items():
        own = slice(firsts[place], firsts[place] + len(some))
        parted.text[own], is_space[own] = list(map(plain, some)), list(map(str.isspace, some))
        if some[1:]:
            edges = np.linspace(glyphs.left[place], glyphs.right[place], len(some) + 1)
            parted.left[own], parted.right[own] = edges[:-1], edges[1:]
            parted.space[own][1:] = ""
    parted.space[is_space] = " "
    return parted.closed_up(is_space)
