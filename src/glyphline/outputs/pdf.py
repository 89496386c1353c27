"""Searchable PDF: the original pages, with the recognised text lying invisibly on its ink."""

import io
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import pikepdf
from pikepdf import Dictionary, Name

from glyphline.core.errors import GlyphlineError, InputError
from glyphline.core.result import Page
from glyphline.inputs.opening import is_pdf
from glyphline.inputs.origin import Origin, origin_of
from glyphline.inputs.pdf_file import named_damage, opened_pdf
from glyphline.outputs import pdf_claims
from glyphline.outputs.pdf_font import InvisibleFont
from glyphline.outputs.pdf_images import stored_images
from glyphline.outputs.pdf_layer import text_layer
from glyphline.outputs.pdf_muting import Muter
from glyphline.outputs.pdf_page import Layer, add_layer, turn_back
from glyphline.outputs.pdf_redo import remove_invisible_text
from glyphline.outputs.pdf_sink import errors_deferred
from glyphline.outputs.pdf_spool import Spool
from glyphline.outputs.upright import page_turn

_FIRST_PIKEPDF_TO_JOIN = (10, 18)  # Before it, hidden layers would show, and fields and bookmarks be lost.


@dataclass
class _Input:
    origin: Origin
    is_pdf: bool
    layers: dict[int, Layer] = field(default_factory=dict)  # By page number.


def check_can_write(origin: Origin) -> None:
    """Refuse a PDF that would lose something. Any other fault of it is left for reading to report."""
    is_signed = loses_text = False
    with suppress(InputError):
        if is_pdf(origin):
            loses_text = origin.region is not None and (origin.redo or origin.force_ocr)
            with opened_pdf(origin) as (pdf, _), named_damage(origin.name):
                is_signed = _is_signed(pdf)
    if loses_text:
        raise InputError(
            f"{origin.name}: the text of whole pages would give way to that of the region; "
            "read whole pages, or choose another format"
        )
    if is_signed:
        raise InputError(
            f"{origin.name}: the PDF is signed, and a text layer would break that; choose another format"
        )


def write_pdf(
    pages: Iterable[Page], stream: BinaryIO, *, upright: bool = False, in_memory: bool = False
) -> list[str]:
    """Returns notes on the claims that no longer hold. A PDF input comes out whole, also its unread pages."""
    font = InvisibleFont()
    with io.BytesIO() if in_memory else tempfile.TemporaryFile() as file:
        spool, inputs, image_pages = Spool(file), [], []
        for each in _inputs(pages, font, upright):
            inputs.append(each)
            if not each.is_pdf:
                image_pages += _spooled(each, spool)
        if not inputs:
            raise GlyphlineError("there are no pages to write, and a PDF needs one")
        if len(inputs) == 1 and inputs[0].is_pdf:
            with opened_pdf(inputs[0].origin) as (pdf, _), named_damage(inputs[0].origin.name):
                notes = pdf_claims.remove_usage_rights(pdf)
                if _add_layers(pdf, dict(enumerate(pdf.pages, 1)), inputs[0], font.embed(pdf)):
                    notes += pdf_claims.remove_accessibility_claims(pdf)
                _save(pdf, stream)
            return [f"{inputs[0].origin.name}: {note}" for note in notes]
        spool.finish(image_pages)
        with pikepdf.open(file) as pdf:
            version, notes = _join(pdf, inputs, font.embed(pdf))
            _save(pdf, stream, version)
        return notes


def write_text_only(page: Page, stream: BinaryIO) -> None:
    """A PDF of the page's size that holds its invisible text and nothing else, in the font /F1."""
    font, pdf, points = InvisibleFont(in_ranges=False), pikepdf.new(), 72 / (page.dpi or 72)
    # OCRmyPDF moves this into a form, and PDFium would not move the text of spans along.
    layer = text_layer(page, font)._replace(spans=b"")
    sheet, embedded = pdf.add_blank_page(), font.embed(pdf)
    sheet.obj.MediaBox = [0, 0, page.width * points, page.height * points]
    sheet.obj.Resources = Dictionary(Font=Dictionary(F1=embedded))
    add_layer(pdf, sheet, layer, embedded, page.source)
    sheet.contents_coalesce()
    _save(pdf, stream)


def _inputs(pages: Iterable[Page], font: InvisibleFont, upright: bool) -> Iterator[_Input]:
    """Each input once its last page has come."""
    current: _Input | None = None
    for page in pages:
        origin = origin_of(page) or Origin.of(page.source)
        if current is None or not _is_same(current.origin, origin) or page.number in current.layers:
            check_can_write(origin)
            if current is not None:
                _check_can_join(current.origin)
                _check_can_join(origin)
                yield current
            current = _Input(origin, is_pdf(origin))
        turn = page_turn(page.lines, page.angle).degrees if upright else 0
        current.layers[page.number] = text_layer(page, font, turn)
    if current is not None:
        yield current


def _is_same(a: Origin, b: Origin) -> bool:
    return a.content is b.content or (
        isinstance(b.content, Path) and a.name == b.name and a.content == b.content
    )


def _is_signed(pdf: pikepdf.Pdf) -> bool:
    """Walks the fields itself: pikepdf's list of them leaves out a signature that has no widget."""
    fields, seen = list(pdf.Root.get("/AcroForm", Dictionary()).get("/Fields", [])), set()
    while fields:
        each = fields.pop()
        if not isinstance(each, Dictionary) or (each.is_indirect and each.objgen in seen):
            continue
        seen.add(each.objgen)
        if isinstance(value := each.get("/V"), Dictionary) and Name.ByteRange in value:
            return True
        fields.extend(each.get("/Kids", []))
    return False


def _check_can_join(origin: Origin) -> None:
    if is_pdf(origin):
        with opened_pdf(origin) as (pdf, _):
            if pdf.is_encrypted:
                raise InputError(
                    f"{origin.name}: the PDF is encrypted, and joined with other inputs it would lose its"
                    " protection; write it to a PDF of its own"
                )
        if tuple(map(int, pikepdf.__version__.split(".")[:2])) < _FIRST_PIKEPDF_TO_JOIN:
            raise InputError(
                f"{origin.name}: joining a PDF with other inputs needs a newer pikepdf,"
                " which on a Mac needs Apple silicon and macOS 15; write it to a PDF of its own"
            )


def _spooled(image: _Input, spool: Spool) -> list[bytes]:
    sizes = {number: layer.size for number, layer in image.layers.items()}
    references = {
        number: spool.add_page(stored, image.layers[number].dpi)
        for number, stored in stored_images(image.origin, sizes)
    }
    return [references[number] for number in image.layers]


def _join(pdf: pikepdf.Pdf, inputs: list[_Input], font: pikepdf.Object) -> tuple[str, list[str]]:
    """Returns the PDF version that the pages need, and notes. `pdf` starts with the images' pages only."""
    version, notes = pdf.pdf_version, []
    image_pages = iter(list(pdf.pages))
    if is_mixed := any(each.is_pdf for each in inputs):
        del pdf.pages[:]
    for each in inputs:
        if each.is_pdf:
            start = len(pdf.pages)
            with opened_pdf(each.origin) as (source, _), named_damage(each.origin.name):
                version = max(version, source.pdf_version)
                lost = pdf_claims.remove_usage_rights(source) + pdf_claims.remove_all_claims(source)
                notes += [f"{each.origin.name}: {note}" for note in lost]
                _copy_metadata(source, pdf)
                pdf.add_pages_from(source)
                _add_layers(pdf, dict(enumerate(pdf.pages[start:], 1)), each, font)
        else:
            pages = {number: next(image_pages) for number in each.layers}
            _add_layers(pdf, pages, each, font)
            for page in pages.values() if is_mixed else ():
                pdf.pages.append(page)
    return version, notes


def _copy_metadata(source: pikepdf.Pdf, target: pikepdf.Pdf) -> None:
    """That of the first input to have any."""
    if Name.Info not in target.trailer and Name.Metadata not in target.Root:
        for old, new, key in (
            (source.trailer, target.trailer, Name.Info),
            (source.Root, target.Root, Name.Metadata),
        ):
            if isinstance(value := old.get(key), Dictionary | pikepdf.Stream):
                new[key] = target.copy_foreign(source.make_indirect(value))


def _add_layers(pdf: pikepdf.Pdf, pages: dict[int, pikepdf.Page], read: _Input, font: pikepdf.Object) -> bool:
    """Returns whether they replace text that the pages had."""
    muter, replaces = Muter(pdf), read.origin.force_ocr
    for number, layer in read.layers.items():
        name = f"{read.origin.name}: page {number}"
        if number not in pages:
            raise InputError(f"{name} has changed since it was read")
        if read.origin.redo or read.origin.force_ocr:
            replaces |= remove_invisible_text(pdf, pages[number])
        if read.origin.force_ocr:
            muter.mute(pages[number])
        if layer.operators:
            add_layer(pdf, pages[number], layer, font, name)
        if layer.turn:
            turn_back(pages[number], layer.turn)
    return replaces


def _save(pdf: pikepdf.Pdf, stream: BinaryIO, least_version: str = "") -> None:
    encrypted = pdf.is_encrypted  # True keeps the passwords and permissions.
    with errors_deferred(stream) as sink:
        pdf.save(
            sink,
            min_version=least_version,
            encryption=encrypted,
            deterministic_id=not encrypted,
            fix_metadata_version=False,
        )
