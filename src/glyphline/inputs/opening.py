"""From any input to its pages."""

from collections.abc import Callable, Container, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from glyphline.core.errors import InputError, failing_alone
from glyphline.inputs.guard import guarded
from glyphline.inputs.images import image_format, image_page_count, image_pages
from glyphline.inputs.origin import Origin
from glyphline.inputs.page import LoadedPage, PendingPage
from glyphline.inputs.pdf_support import check_pdf_support

_PDF_HEADER_WITHIN = 1024  # Viewers accept this much before it.


def open_pages(
    origin: Origin, colour: bool = False, numbers: Container[int] | None = None
) -> Iterator[PendingPage]:
    """The pages with these `numbers`, or all. A bad input gives a page whose `load` raises.

    Once the file has changed, `load` raises ChangedError and no further pages come.
    """
    try:
        try:
            with failing_alone(origin.name):
                for page in _pages(origin, colour, numbers):
                    origin.check_unchanged()
                    yield page._replace(load=partial(_load_unchanged, origin, page.load))
        except Exception:
            origin.check_unchanged()  # A change looks like any kind of damage.
            raise
    except InputError as error:
        yield PendingPage(0, partial(_raise, error))


def _load_unchanged(origin: Origin, load: Callable[[], LoadedPage]) -> LoadedPage:
    try:
        return load()
    finally:
        origin.check_unchanged()


def _pages(origin: Origin, colour: bool, numbers: Container[int] | None) -> Iterator[PendingPage]:
    format = format_of(origin)
    if format == "PDF":
        from glyphline.inputs.pdf import pdf_pages

        pages = pdf_pages(origin, colour, numbers)
    else:
        pages = image_pages(origin, format, colour, numbers)
    first = next(pages, None)
    if first is None:
        count = page_count(origin)
        raise InputError(f"{origin.name}: no such page; it has {count:,} page{'s' * (count != 1)}")
    yield first
    yield from pages


def page_count(origin: Origin) -> int:
    """Raises InputError."""
    format = format_of(origin)
    with failing_alone(origin.name):
        if format == "PDF":
            from glyphline.inputs.pdf import pdf_page_count

            return pdf_page_count(origin)
        return image_page_count(origin, format)


def format_of(origin: Origin) -> str | None:
    """PDF, JPEG and so on, by content and not by name; None for a PIL image or array. Raises InputError."""
    if origin.problem:
        raise InputError(origin.problem)
    if not isinstance(origin.content, Path | bytes):
        return None
    with guarded(origin.name), origin.open() as file:
        start = file.read(_PDF_HEADER_WITHIN)
    if not start:
        raise InputError(f"{origin.name}: the file is empty")
    format = image_format(start) or ("PDF" if b"%PDF-" in start else None)
    if format is None:
        raise InputError(
            f"{origin.name}: not a PDF, nor a PNG, JPEG, TIFF, WebP, BMP, GIF, HEIC, AVIF or JPEG 2000 image"
        )
    if format == "PDF":
        check_pdf_support(origin.name)
    return format


def is_pdf(origin: Origin) -> bool:
    """Raises InputError."""
    return format_of(origin) == "PDF"


def load_image(source: Path | bytes) -> np.ndarray:
    """The first page, in grey."""
    return next(open_pages(Origin.of(source))).load().pixels


def _raise(error: InputError) -> LoadedPage:
    raise error
