"""Expanding folders into the images below them."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from glyphline.errors import InputError
from glyphline.inputs.images import SUFFIXES


def expand(inputs: Iterable[str], on_error: Callable[[InputError], None]) -> Iterator[str]:
    """Files as given; for a folder, its images at any depth in natural order, without hidden ones."""
    for name in inputs:
        if not Path(name).is_dir():
            yield name
        elif files := sorted(_images_below(name, on_error), key=_natural):
            yield from files
        else:
            on_error(InputError(f"{name}: the folder holds no images"))


def _images_below(folder: str, on_error: Callable[[InputError], None]) -> Iterator[str]:
    def report(error: OSError) -> None:
        on_error(InputError(f"{error.filename}: {error.strerror}"))

    for parent, folders, files in os.walk(folder, onerror=report):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in files:
            if not name.startswith(".") and Path(name).suffix.lower() in SUFFIXES:
                yield str(Path(parent, name))


def _natural(path: str) -> list[str | int]:
    """page2 before page10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", path))]
