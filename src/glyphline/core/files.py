"""Reading text files, and writing files and folders so that nobody sees half of one."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from glyphline.core.errors import DataError

_WRITING_FAILED = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path beside `path`; the file or folder made there takes its place on success.

    An OSError of the writing names `path`.
    """
    place = real_path(path)
    temporary = hidden_beside(place, "partial")
    with _blamed_on(path):
        place.parent.mkdir(parents=True, exist_ok=True)
    try:
        with naming_errors(path, temporary):
            yield temporary
        with _blamed_on(path):
            _move(temporary, place)
    finally:
        remove(temporary)


def _move(temporary: Path, place: Path) -> None:
    if temporary.is_file():
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        if place.is_file():
            shutil.copymode(place, temporary)
    elif temporary.is_dir() and place.is_dir():
        place.rmdir()  # Windows moves nothing onto a folder, even an empty one.
    temporary.replace(place)


def hidden_beside(path: Path, kind: str) -> Path:
    """A new name, and a short one, as Windows allows a path 259 characters."""
    return path.parent / f".{os.urandom(6).hex()}.{kind}"


def remove(path: Path) -> None:
    """A file or a folder, if there is one. A read-only disk refuses even to remove what is not there."""
    if path.is_dir():
        shutil.rmtree(path)
    elif path.exists():
        path.unlink()


def real_path(path: Path) -> Path:
    """The path without links. A loop of them raises OSError, which with `resolve` it does not."""
    with suppress(FileNotFoundError):
        path.stat()
    return Path(os.path.realpath(path))


def check_writable(path: Path, into: bool = False) -> None:
    """Raises OSError unless `path` can be made or replaced or, with `into`, filled.

    Called before the work, so that a mistake costs none.
    """
    place = real_path(path)
    with _blamed_on(path):
        folder = next(filter(os.path.lexists, [place] * into + list(place.parents)), place)
        probe = hidden_beside(
            folder / "probe", "partial"
        )  # On Windows, `tempfile` retries a refusal for ever.
        try:
            probe.touch()
        finally:
            remove(probe)
        if sys.platform == "win32" and place.is_file():
            place.open("rb+").close()
            place.replace(place)  # Refused while another program has it open.


@contextmanager
def naming_errors(name: Path | str, temporary: Path | None = None) -> Iterator[None]:
    """Give `name` to the errors of writing to a stream, which have none, and to those about `temporary`."""
    try:
        yield
    except OSError as error:
        if error.filename is None and error.errno in _WRITING_FAILED:
            raise _named(error, name) from error
        paths = (str(path) for path in (error.filename, error.filename2))
        if temporary and any(temporary.name in path for path in paths):
            raise _named(error, name) from error
        raise


@contextmanager
def _blamed_on(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _named(error, path) from error


def _named(error: OSError, name: Path | str) -> OSError:
    cause = error.strerror
    if sys.platform == "win32" and isinstance(error, PermissionError) and Path(name).is_file():
        cause = "it is open in another program, or read-only"
    return OSError(error.errno, cause, str(name))


def is_taken(folder: Path) -> bool:
    """Whether a new folder here would replace something. An empty folder does not count."""
    return folder.exists() and (not folder.is_dir() or any(folder.iterdir()))


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(text, "utf-8")


def read_text(path: Path) -> str:
    """A user's UTF-8 text file, with or without a byte-order mark."""
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DataError(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from error
