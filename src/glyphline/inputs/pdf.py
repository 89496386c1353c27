"""Rendering a PDF's pages, with the text that they already have."""

import logging
import threading
import weakref
from collections.abc import Container, Iterator
from contextlib import ExitStack
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import cast

import pikepdf
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from glyphline.core.errors import InputError
from glyphline.inputs.limits import MAX_DECODING_BYTES, check_pixels
from glyphline.inputs.memory import room_for
from glyphline.inputs.origin import Origin
from glyphline.inputs.page import LoadedPage, PendingPage
from glyphline.inputs.pdf_characters import characters
from glyphline.inputs.pdf_clusters import text_page
from glyphline.inputs.pdf_content import Content, pixel_size, survey
from glyphline.inputs.pdf_damage import Inspector
from glyphline.inputs.pdf_file import DamageError, entries, named_damage, opened_pages
from glyphline.inputs.pdf_lines import OwnText
from glyphline.inputs.pdf_rendering import pixel_matrix, rendered
from glyphline.inputs.pdf_shaped import as_seen
from glyphline.inputs.pdf_visibility import View, without_hidden
from glyphline.inputs.pixels import to_pixels

# PDFium allows one thread at a time, across all documents. Re-entrant, as the garbage collector may close
# one document in the middle of another's page.
_PDFIUM = threading.RLock()
# PDFium keeps all that it has read until the document is closed, so it is opened anew after this much.
_BYTES_AN_OPENING = 8_000_000
_MOST_PAGES_AN_OPENING = 64
_RENDERING_BYTES_A_PIXEL = 6  # Of a colour scan, beside its compressed data.
_HUES_BYTES_A_PIXEL = 4  # More, for a page that is rendered in colour on its way to grey.
_TEXT_ANNOTATIONS = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP)


def pdf_pages(origin: Origin, colour: bool, numbers: Container[int] | None) -> Iterator[PendingPage]:
    document = _Document(origin)
    for number in range(1, document.count + 1):
        if numbers is None or number in numbers:
            yield PendingPage(number, partial(document.load, number, colour))


def pdf_page_count(origin: Origin) -> int:
    with opened_pages(origin) as (_, _, pages):
        return len(pages)


class _Document:
    """Open for as long as one of its pages is pending."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._turn = threading.Lock()
        self._structure_stack, self._renderer_stack = ExitStack(), ExitStack()
        weakref.finalize(self, _close, self._renderer_stack, self._structure_stack)
        pdf, self._password, self._entries = self._structure_stack.enter_context(opened_pages(origin))
        with named_damage(origin.name):
            _refuse_placeholder(origin.name, pdf.Root)
        self._has_layers = "/OCProperties" in pdf.Root
        self._inspector = Inspector()
        self.count = len(self._entries)
        content = cast(Path | bytes, origin.content)
        size = content.stat().st_size if isinstance(content, Path) else len(content)
        self._bytes_a_page = size // max(1, self.count)
        self._pages_an_opening = min(1 + _BYTES_AN_OPENING * self.count // size, _MOST_PAGES_AN_OPENING)
        with _PDFIUM:
            self._reopen()

    def load(self, number: int, colour: bool) -> LoadedPage:
        name = f"{self._origin.name}: page {number}"
        with self._turn, named_damage(name), ExitStack() as pages:
            structure, resources = self._entries[number - 1]
            if structure is None:
                raise DamageError("the page is lost")
            with _PDFIUM:
                if not self._pages_left:
                    self._reopen()
                self._pages_left -= 1
                page = self._page(number, name, pages)
                content, (width, height) = survey(page, resources), page.get_size()
            for picture in content.pictures:
                check_pixels(name, *picture.size)
            lacks_objects = self._inspector.check(structure, resources)
            units_an_inch = 72 / _user_unit(structure)
            size = pixel_size(content, width, height, units_an_inch)
            check_pixels(name, *size)
            area = size[0] * size[1]
            has_room = area * (_RENDERING_BYTES_A_PIXEL + _HUES_BYTES_A_PIXEL) <= MAX_DECODING_BYTES
            shows_hues = content.has_coloured_art and has_room and not colour
            rendering_bytes = area * (_RENDERING_BYTES_A_PIXEL + shows_hues * _HUES_BYTES_A_PIXEL)
            # In this order, so that a page that waits for room does not hold up the page that has it.
            with room_for(area, rendering_bytes + self._bytes_a_page), _PDFIUM:
                pixels = rendered(page, size, colour or shows_hues)
                if pixels.min() == pixels.max():
                    _check_truly_blank(content, lacks_objects)
                found = None
                if not self._origin.force_ocr:
                    matrix = pixel_matrix(page, size)
                    if is_flattened := _flatten_annotations(page):
                        pages.close()
                        page = self._page(number, name, pages)
                    with text_page(page) as text:
                        same = None if is_flattened else pixels
                        view = View(page, text.handle, size, matrix, same, content.is_scan, self._has_layers)
                        found = characters(text, matrix, self._origin.redo, content.is_scan)
                        found = without_hidden(found, view)
                        if found and text.is_shaped:
                            found = as_seen(found, text, matrix, pixels)
                pages.close()  # With its decoded images, before another page is rendered.
                if not self._pages_left:
                    self._renderer_stack.close()
        if shows_hues:
            pixels = to_pixels(pixels, colour=False)
        dpi = max(size) / max(width, height) * units_an_inch
        return LoadedPage(pixels, round(dpi, 1), OwnText.of(found, size) if found else None)

    def _reopen(self) -> None:
        self._renderer_stack.close()
        try:
            self._renderer = pdfium.PdfDocument(self._origin.content, self._password)
            self._renderer_stack.callback(self._renderer.close)
            _init_forms(self._renderer)
        except FileNotFoundError as error:
            raise InputError(f"{self._origin.name}: the file was removed while it was read") from error
        except pdfium.PdfiumError as error:
            raise InputError(f"{self._origin.name}: the PDF is damaged: {error}") from error
        if len(self._renderer) != self.count:
            claim = f"it claims {len(self._renderer)} pages and holds {self.count}"
            raise InputError(f"{self._origin.name}: the PDF is damaged: {claim}")
        self._pages_left = self._pages_an_opening

    def _page(self, number: int, name: str, pages: ExitStack) -> pdfium.PdfPage:
        try:
            page = self._renderer[number - 1]
        except pdfium.PdfiumError as error:
            raise InputError(f"{name}: the PDF is damaged: the page cannot be loaded") from error
        pages.callback(_close, page)
        if not min(page.get_size()) > 0:
            raise InputError(f"{name}: the PDF is damaged: the page's crop box lies outside it")
        return page


def _close(*things: ExitStack | pdfium.PdfPage) -> None:
    with _PDFIUM:
        for thing in things:
            thing.close()


def _refuse_placeholder(name: str, catalog: pikepdf.Object) -> None:
    """The pages of such files only ask for another viewer."""
    form, names = catalog.get("/AcroForm"), catalog.get("/Names")
    if "/XFA" in entries(form) and catalog.get("/NeedsRendering") is True:
        raise InputError(
            f"{name}: a dynamic XFA form, whose pages are only a placeholder; print it to a new PDF"
            " from Adobe Reader or Firefox, and read that"
        )
    if "/Collection" in catalog and "/EmbeddedFiles" in entries(names):
        raise InputError(
            f"{name}: a PDF portfolio, whose pages are only a cover; save the files in it from a viewer"
            " or with `pdfdetach -saveall`, and read those"
        )


def _init_forms(renderer: pdfium.PdfDocument) -> None:
    """A static XFA form has ordinary fields too, so pypdfium2's advice to rebuild it would mislead."""
    logger = logging.getLogger(pdfium.PdfDocument.__module__)
    was_disabled, logger.disabled = logger.disabled, True
    try:
        renderer.init_forms()
    finally:
        logger.disabled = was_disabled


def _user_unit(structure: pikepdf.Dictionary) -> float:
    """The size of the page's unit in points, which PDFium ignores."""
    unit = structure.get("/UserUnit")
    return float(unit) if isinstance(unit, int | Decimal) and unit > 0 else 1.0


def _check_truly_blank(content: Content, lacks_objects: bool) -> None:
    """Faults that are harmless on a page that shows something. Raises DamageError."""
    if lacks_objects:
        raise DamageError("an image or form is lost")
    for picture in content.pictures:
        if not (bitmap := raw.FPDFImageObj_GetBitmap(picture.handle)):
            raise DamageError("an image cannot be decoded")
        raw.FPDFBitmap_Destroy(bitmap)


def _flatten_annotations(page: pdfium.PdfPage) -> bool:
    """Make filled fields and typed notes part of the page's text, in memory and from its next loading on."""
    has_text = False
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        is_text = raw.FPDFAnnot_GetSubtype(annotation) in _TEXT_ANNOTATIONS
        is_unseen = raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_NOVIEW
        # Flattening knows only this flag, and no layers. If its layer is on, the recogniser reads it.
        if is_unseen or (raw.FPDFAnnot_HasKey(annotation, b"OC") and is_text):
            raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
        has_text |= is_text
        raw.FPDFPage_CloseAnnot(annotation)
    if has_text:
        page.set_mediabox(*page.get_bbox())  # Flattening takes an inherited box for US Letter.
    return has_text and raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY) == raw.FLATTEN_SUCCESS
