"""What the commands say."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from glyphline.core.errors import GlyphlineError, missing_extra
from glyphline.core.files import naming_errors
from glyphline.core.messages import complain
from glyphline.core.result import Page


@contextmanager
def writing_to_stdout() -> Iterator[None]:
    try:
        with naming_errors("standard output"):
            yield
    except OSError as error:
        if error.filename == "standard output":  # Else Python tries again as it exits, and says so again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def say(text: str, end: str = "\n") -> None:
    with writing_to_stdout():
        print(text, end=end, flush=True)  # A progress bar makes room for what is printed.


def tell_notes(page: Page) -> None:
    for note in page.notes:
        complain(f"{page.source}, page {page.number}: {note}")


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise GlyphlineError(f"{error.name} is missing: this command {missing_extra(extra)}") from error
