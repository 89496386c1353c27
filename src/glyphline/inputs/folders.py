"""Expanding folders into the images and PDFs below them."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from glyphline.errors import InputError
from glyphline.inputs.images import SUFFIXES

DOCUMENT_SUFFIXES = SUFFIXES | {".pdf"}


def expand(inputs: Iterable[str], on_error: Callable[[InputError], None]) -> Iterator[str]:
    """Files as given; for a folder, its images and PDFs at any depth in natural order, bar hidden ones."""
    for name in inputs:
        if not Path(name).is_dir():
            yield name
        elif files := sorted(_files_below(name, on_error), key=natural):
            yield from files
        else:
            on_error(InputError(f"{name}: the folder holds no images or PDFs"))


def _files_below(folder: str, on_error: Callable[[InputError], None]) -> Iterator[str]:
    def report(error: OSError) -> None:
        on_error(InputError(f"{error.filename}: {error.strerror}"))

    for parent, folders, files in os.walk(folder, onerror=report):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in files:
            path = Path(parent, name)
            wanted = not name.startswith(".") and path.suffix.lower() in DOCUMENT_SUFFIXES
            if wanted and not _is_pipe(path):
                yield str(path)


def _is_pipe(path: Path) -> bool:
    """Opening one would wait for a writer for ever."""
    try:
        return path.is_fifo()
    except OSError:
        return False  # Reported when the file is read.


def natural(path: str) -> list[str | int]:
    """page2 before page10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", path))]
