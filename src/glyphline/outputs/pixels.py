"""Opening pages again, for the formats that show them."""

from collections.abc import Iterable, Iterator

import numpy as np

from glyphline.core.errors import InputError
from glyphline.core.result import Page
from glyphline.inputs.limits import MAX_PAGES
from glyphline.inputs.opening import open_pages
from glyphline.inputs.origin import Origin, origin_of
from glyphline.inputs.page import PendingPage
from glyphline.outputs.parts import starts_source

_MOST_COLOUR_PIXELS = 64_000_000  # Larger pages come in grey, which takes a third of the memory.


def with_pixels(pages: Iterable[Page]) -> Iterator[tuple[Page, np.ndarray]]:
    """A file is opened once for all its pages that follow each other."""
    previous: Page | None = None
    pending: Iterator[PendingPage] = iter(())
    for page in pages:
        if not (previous and _continues(previous, page)):
            origin = origin_of(page) or Origin.of(page.source)
            pending = open_pages(origin, _in_colour(page), range(page.number, MAX_PAGES + 1))
        yield page, _load(page, pending)
        previous = page


def _in_colour(page: Page) -> bool:
    return page.width * page.height <= _MOST_COLOUR_PIXELS


def _continues(previous: Page, page: Page) -> bool:
    same_file = origin_of(page) is origin_of(previous) and not starts_source(previous, page)
    return same_file and _in_colour(page) == _in_colour(previous)


def _load(page: Page, pending: Iterator[PendingPage]) -> np.ndarray:
    found = next((each for each in pending if each.number in (0, page.number)), None)  # 0 carries an error.
    pixels = found.load().pixels if found else None
    if pixels is None or pixels.shape[:2] != (page.height, page.width):
        raise InputError(f"{page.source}: page {page.number} has changed since it was read")
    return pixels
