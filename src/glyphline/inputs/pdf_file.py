"""Opening a PDF's structure, for reading and for writing alike, and saying why when that fails."""

import mmap
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import pikepdf

from glyphline.errors import InputError
from glyphline.inputs.guard import guarded
from glyphline.inputs.limits import check_bytes, check_pages
from glyphline.inputs.origin import Origin


class PasswordError(InputError):
    """The password is missing or wrong."""


@contextmanager
def opened_pdf(origin: Origin) -> Iterator[tuple[pikepdf.Pdf, str]]:
    """The PDF, and the password that opened it. Streams stay on disk until they are asked for."""
    with _file(origin) as file:
        with named_damage(origin.name):
            pdf, password = _unlocked(file, origin)
            count = len(pdf.pages)
        with pdf:
            if not count:
                raise InputError(f"{origin.name}: the PDF has no pages")
            check_pages(origin.name, count)
            yield pdf, password


@contextmanager
def named_damage(name: str) -> Iterator[None]:
    try:
        yield
    except pikepdf.PikepdfError as error:
        cause = re.sub(r"^stream <.*>[ :]*", "", str(error)).partition("\n")[0]
        raise InputError(f"{name}: the PDF is damaged: {cause}") from error


def _file(origin: Origin) -> BinaryIO:
    with guarded(origin.name):
        if isinstance(origin.content, bytes):
            _check_whole(origin.name, origin.content)
        else:
            with origin.open() as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as view:
                _check_whole(origin.name, view)
        return origin.open()


def _check_whole(name: str, content: bytes | mmap.mmap) -> None:
    check_bytes(name, len(content))
    # Both libraries would mend such a file in silence, and show what is lost as blank pages.
    end = content.rfind(b"startxref")
    if end < 0 or content.find(b"endobj", end) >= 0:
        raise InputError(f"{name}: the PDF is truncated: its end is missing")


def _unlocked(file: BinaryIO, origin: Origin) -> tuple[pikepdf.Pdf, str]:
    # The empty password comes first, as one --password may stand for a folder of mixed files.
    for password in dict.fromkeys(["", origin.password or ""]):
        # AES-256 hashes a password as UTF-8, and the older ciphers as one byte a character.
        for encoded in dict.fromkeys(password.encode(codec, "replace") for codec in ("utf-8", "latin-1")):
            try:
                file.seek(0)
                return pikepdf.open(file, password=encoded), password
            except pikepdf.PasswordError:
                continue
    cause = "the password is wrong" if origin.password else "give its password with --password"
    raise PasswordError(f"{origin.name}: the PDF is encrypted; {cause}")
