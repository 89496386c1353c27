"""From any input to its pages."""

from collections.abc import Container, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from glyphline.errors import InputError
from glyphline.inputs.images import image_pages
from glyphline.inputs.origin import Origin
from glyphline.inputs.page import LoadedPage, PendingPage


def open_pages(
    origin: Origin, colour: bool = False, numbers: Container[int] | None = None
) -> Iterator[PendingPage]:
    """The pages with these `numbers`, or all. An input that cannot be opened gives a page whose `load` raises."""
    try:
        yield from image_pages(origin, colour, numbers)
    except InputError as error:
        yield PendingPage(0, partial(_raise, error))


def load_image(path: Path) -> np.ndarray:
    """The first page, in grey."""
    return next(open_pages(Origin.of(path))).load().pixels


def _raise(error: InputError) -> LoadedPage:
    raise error
