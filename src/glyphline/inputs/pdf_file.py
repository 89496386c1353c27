"""Opening a PDF's structure, for reading and for writing alike, and saying why when that fails."""

import mmap
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, NamedTuple

import pikepdf
from pikepdf import Array, Dictionary

from glyphline.core.errors import InputError
from glyphline.inputs.guard import guarded
from glyphline.inputs.limits import check_bytes, check_pages
from glyphline.inputs.origin import Origin
from glyphline.inputs.pdf_support import PasswordError

FONT_FILES = ("/FontFile", "/FontFile2", "/FontFile3")
# Older versions of pikepdf have no common base for them.
_LIBRARY_ERRORS = (getattr(pikepdf, "PikepdfError", pikepdf.PdfError), pikepdf.DataDecodingError)
_OBJECT = re.compile(rb"\d\s+obj\b|endobj")


class DamageError(Exception):
    """The cause alone; `named_damage` adds the file and the page."""


class PageEntry(NamedTuple):
    page: Dictionary | None  # None if it is lost.
    resources: Any  # Its own, or inherited.


@contextmanager
def opened_pdf(origin: Origin) -> Iterator[tuple[pikepdf.Pdf, str]]:
    """The PDF to be written anew, and the password that opened it. None of its pages may be lost."""
    with opened_pages(origin) as (_, _, pages):
        # The later pages would move up, and get each other's text.
        if lost := [number for number, entry in enumerate(pages, 1) if entry.page is None]:
            raise InputError(f"{origin.name}: page {lost[0]}: the PDF is damaged: the page is lost")
    with _opened(origin, inherit=True) as opened:
        yield opened


@contextmanager
def opened_pages(origin: Origin) -> Iterator[tuple[pikepdf.Pdf, str, list[PageEntry]]]:
    """The PDF, the password that opened it, and its pages. Streams stay on disk until they are asked for."""
    with _opened(origin, inherit=False) as (pdf, password):
        with named_damage(origin.name):
            pages = _pages(origin.name, pdf)
        if not pages:
            raise InputError(f"{origin.name}: the PDF has no pages")
        yield pdf, password, pages


@contextmanager
def _opened(origin: Origin, inherit: bool) -> Iterator[tuple[pikepdf.Pdf, str]]:
    """`inherit` copies to each page what it inherits, and drops the pages that are lost."""
    with _file(origin) as file:
        with named_damage(origin.name):
            pdf, password = _unlocked(file, origin, inherit)
        with pdf:
            yield pdf, password


@contextmanager
def named_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (DamageError, *_LIBRARY_ERRORS) as error:
        cause = re.sub(r"^stream <.*>[ :]*", "", str(error)).partition("\n")[0]
        raise InputError(f"{name}: the PDF is damaged: {cause}") from error


def entries(dictionary: Any) -> dict[str, Any]:
    """Unlike in pikepdf's own lookup, an entry whose object is lost is there, as None."""
    return dict(dictionary.items()) if isinstance(dictionary, Dictionary) else {}


def listed(value: Any) -> list[Any]:
    """The items of an array, or else the one value."""
    return list(value.as_list()) if isinstance(value, Array) else [value]


def _pages(name: str, pdf: pikepdf.Pdf) -> list[PageEntry]:
    """pikepdf's own list closes up where a page is lost, and so gives the rest wrong numbers."""
    pages: list[PageEntry] = []
    waiting: list[tuple[Any, Any]] = [(pdf.Root.get("/Pages"), None)]
    branches = set()
    while waiting:
        node, resources = waiting.pop()
        if not isinstance(node, Dictionary):
            pages.append(PageEntry(None, None))
        elif "/Kids" not in node:
            pages.append(PageEntry(node, node.get("/Resources", resources)))
        elif node.is_indirect and node.objgen in branches:
            raise DamageError("its list of pages has a loop")
        else:
            branches.add(node.objgen)
            waiting += [(kid, node.get("/Resources", resources)) for kid in reversed(listed(node.Kids))]
        check_pages(name, len(pages))
    return pages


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
    if end < 0 or _OBJECT.search(content, end):
        raise InputError(f"{name}: the PDF is truncated: its end is missing")


def _unlocked(file: BinaryIO, origin: Origin, inherit: bool) -> tuple[pikepdf.Pdf, str]:
    # The empty password comes first, as one --password may stand for a folder of mixed files.
    for password in dict.fromkeys(["", origin.password or ""]):
        # AES-256 hashes a password as UTF-8, and the older ciphers as one byte a character.
        for encoded in dict.fromkeys(password.encode(codec, "replace") for codec in ("utf-8", "latin-1")):
            try:
                file.seek(0)
                return pikepdf.open(file, password=encoded, inherit_page_attributes=inherit), password
            except pikepdf.PasswordError:
                continue
    cause = "the password is wrong" if origin.password else "give its password with --password"
    raise PasswordError(f"{origin.name}: the PDF is encrypted; {cause}")
