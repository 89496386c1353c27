"""From any input to its pages."""

from collections.abc import Container, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from glyphline.errors import InputError
from glyphline.inputs.images import image_page_count, image_pages
from glyphline.inputs.origin import Origin
from glyphline.inputs.page import LoadedPage, PendingPage


def open_pages(
    origin: Origin, colour: bool = False, numbers: Container[int] | None = None
) -> Iterator[PendingPage]:
    """The pages with these `numbers`, or all. An input that cannot be opened gives a page whose `load` raises."""
    try:
        if is_pdf(origin):
            from glyphline.inputs.pdf import pdf_pages

            yield from pdf_pages(origin, colour, numbers)
        else:
            yield from image_pages(origin, colour, numbers)
    except InputError as error:
        yield PendingPage(0, partial(_raise, error))


def page_count(origin: Origin) -> int:
    """Raises InputError."""
    if is_pdf(origin):
        from glyphline.inputs.pdf import pdf_page_count

        return pdf_page_count(origin)
    return image_page_count(origin)


def is_pdf(origin: Origin) -> bool:
    """By content, whatever the name."""
    content = origin.content
    if isinstance(content, Path) and content.is_file():
        with content.open("rb") as file:
            content = file.read(1024)
    return isinstance(content, bytes) and b"%PDF-" in content[:1024]


def load_image(path: Path) -> np.ndarray:
    """The first page, in grey."""
    return next(open_pages(Origin.of(path))).load().pixels


def _raise(error: InputError) -> LoadedPage:
    raise error
