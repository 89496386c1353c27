"""Zip files: unpacked to a temporary folder, whose images the labels then hold as bytes."""

import os
import shutil
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath, PureWindowsPath
from tempfile import TemporaryDirectory

from glyphline.core.errors import DataError
from glyphline.labels.images import as_path
from glyphline.labels.label import MAX_HELD_BYTES, Label, refuse_bad_rows

MAX_MEMBERS = 500_000
MAX_EXPANSION = 200  # Times the file's size, for what unpacks to more than _ALWAYS_ALLOWED.
_ALWAYS_ALLOWED = 64 * 2**20
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


def read_zip(path: Path, inner: Path, read: Callable[[Path], list[Label]]) -> list[Label]:
    """`read` is given the file or folder `inner`, unpacked."""
    with TemporaryDirectory(prefix="glyphline-") as temporary:
        root = Path(temporary).resolve() / path.stem
        guessed = _unpack(path, root)
        try:
            labels = read(root / inner)
            refuse_bad_rows(
                [
                    f"{label.place}: the image lies outside the zip file"
                    for label in labels
                    if isinstance(label.image, Path) and not label.image.resolve().is_relative_to(root)
                ]
            )
        except DataError as error:
            problems = [str(error).replace(str(root), str(path))]
            if guessed:
                problems.append(
                    f"{path}: it does not say how its names are encoded, so {guessed[0]} may be garbled; "
                    "unzip it on the system that made it, and name the folder"
                )
            raise DataError("\n".join(problems)) from error
        content = cache(lambda image: image.read_bytes() if isinstance(image, Path) else image)
        return [
            replace(label, image=content(label.image), place=label.place.replace(str(root), str(path)))
            for label in labels
        ]


def _unpack(path: Path, root: Path) -> list[str]:
    """The names that are not UTF-8. The format makes them code page 437, but Windows writes its own."""
    root.mkdir()
    try:
        with zipfile.ZipFile(path) as archive:
            _check(path, archive.infolist())
            for member in archive.infolist():
                if not member.filename.endswith(("/", "\\")):
                    target = root / _place(member)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with archive.open(member) as packed, target.open("xb") as file:
                        shutil.copyfileobj(packed, file)
            return [member.filename for member in archive.infolist() if _utf8_name(member) is None]
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise DataError(f"{path}: damaged, or not a zip file ({error})") from error
    except (FileExistsError, NotADirectoryError) as error:
        raise DataError(f"{path}: it holds {os.path.relpath(error.filename, root)} twice") from error


def _check(path: Path, members: list[zipfile.ZipInfo]) -> None:
    """Before anything is unpacked. zipfile never gives more of a member than its declared size."""
    most = min(MAX_HELD_BYTES, max(_ALWAYS_ALLOWED, MAX_EXPANSION * path.stat().st_size))
    advice = "unzip it yourself and name the folder"
    if len(members) > MAX_MEMBERS:
        raise DataError(f"{path}: more files than the limit of {MAX_MEMBERS:,}; {advice}")
    if sum(member.file_size for member in members) > most:
        raise DataError(f"{path}: it unpacks to more than its limit of {most / 2**20:,.0f} MiB; {advice}")
    for member in members:
        place = _place(member)
        # On Windows, a part such as D:x starts afresh on that drive.
        if place.is_absolute() or any(part == ".." or PureWindowsPath(part).drive for part in place.parts):
            raise DataError(f"{path}: the path {member.filename} leads out of the zip file")
        if member.flag_bits & _ENCRYPTED:
            raise DataError(f"{path}: it needs a password; {advice}")
        # The other methods are not unpacked in bounded steps.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise DataError(f"{path}: it is not compressed with Deflate; {advice}")


def _place(member: zipfile.ZipInfo) -> PurePosixPath:
    return as_path(_utf8_name(member) or member.filename)


def _utf8_name(member: zipfile.ZipInfo) -> str | None:
    """macOS writes names in UTF-8 without saying so."""
    if member.flag_bits & _UTF8_NAME:
        return member.filename
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeEncodeError:  # From Python 3.12, zipfile takes the name from a Unicode Path field.
        return member.filename
    except UnicodeDecodeError:
        return None
