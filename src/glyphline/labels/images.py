"""Finding the image that a label names."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path, PurePosixPath

from glyphline.inputs.images import SUFFIXES


def is_image_name(name: str) -> bool:
    return f".{name.strip().rpartition('.')[2].lower()}" in SUFFIXES and "." in name


def as_path(name: str) -> PurePosixPath:
    return PurePosixPath(name.strip().replace("\\", "/"))


def first_file(paths: Iterable[Path]) -> Path | None:
    """Names from macOS have their accents apart from their letters, so both spellings are tried."""
    # Unlike Path.is_file, this takes a name that is too long for a missing file.
    return next(filter(os.path.isfile, chain.from_iterable(map(_spellings, paths))), None)


def _spellings(path: Path) -> Iterator[Path]:
    yield path
    for form in ("NFC", "NFD"):
        yield path.parent / unicodedata.normalize(form, path.name)
        yield Path(unicodedata.normalize(form, str(path)))


def image_of_row(name: str, label_file: Path) -> Path:
    """Raises ValueError."""
    if not name.strip():
        raise ValueError("the image's path is missing")
    if image := first_file(_candidates(as_path(name), label_file)):
        return image
    raise ValueError(f"no image at {label_file.parent / as_path(name)}")


def _candidates(name: PurePosixPath, label_file: Path) -> Iterator[Path]:
    folder = label_file.parent
    yield folder / name
    own_name = folder.resolve().name
    for index, part in enumerate(name.parts[:-1]):
        if part == own_name:  # Written from further up, or on another machine.
            yield folder.joinpath(*name.parts[index + 1 :])
    if label_file.name == "Label.txt" and len(name.parts) == 2:  # PPOCRLabel's, in a folder since renamed.
        yield folder / name.name
    if len(name.parts) == 1:
        yield folder / "images" / name
