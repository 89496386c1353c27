"""Expanding folders into the images and PDFs below them."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from glyphline.core.errors import InputError
from glyphline.inputs.images import SUFFIXES

DOCUMENT_SUFFIXES = SUFFIXES | {".pdf"}
_KINDS_NAMED = 5


class PassedOver:
    """Picks a folder's images and PDFs by their extension, and counts the other files."""

    def __init__(self) -> None:
        self._kinds: Counter[str] = Counter()

    def keeps(self, path: Path) -> bool:
        if (suffix := path.suffix.lower()) not in DOCUMENT_SUFFIXES:
            self._kinds[suffix or "with no extension"] += 1
        return suffix in DOCUMENT_SUFFIXES

    def tell(self, say: Callable[[str], None]) -> None:
        """In one message, if there were any."""
        if total := self._kinds.total():
            commonest = sorted(self._kinds.items(), key=lambda item: (-item[1], item[0]))[:_KINDS_NAMED]
            kinds = [f"{count:,} {kind}" for kind, count in commonest] + ["..."] * (
                len(self._kinds) > _KINDS_NAMED
            )
            files = "1 file that is" if total == 1 else f"{total:,} files that are"
            say(f"passed over {files} not named as an image or PDF ({', '.join(kinds)})")


def expand(
    inputs: Iterable[str], on_error: Callable[[InputError], None], passed_over: PassedOver | None = None
) -> Iterator[str]:
    """Files as given; for a folder, its images and PDFs at any depth in natural order, bar hidden ones."""
    for name in inputs:
        if not Path(name).is_dir():
            yield name
        elif files := sorted(_files_below(name, on_error, passed_over or PassedOver()), key=natural):
            yield from files
        else:
            on_error(InputError(f"{name}: the folder holds no images or PDFs"))


def _files_below(
    folder: str, on_error: Callable[[InputError], None], passed_over: PassedOver
) -> Iterator[str]:
    def report(error: OSError) -> None:
        on_error(InputError(f"{error.filename}: {error.strerror}"))

    for parent, folders, files in os.walk(folder, onerror=report):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in files:
            path = Path(parent, name)
            if not name.startswith(".") and passed_over.keeps(path) and not _is_pipe(path):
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
