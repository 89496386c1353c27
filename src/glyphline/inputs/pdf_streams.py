"""Checking the data of a PDF's streams: by the checksum where there is one, or else for wiped blocks."""

import io
import re
import zlib
from typing import Any

import pikepdf
from pikepdf import Array, Stream

from glyphline.inputs.guard import open_image
from glyphline.inputs.limits import MAX_PAGE_PIXELS
from glyphline.inputs.pdf_file import DamageError, listed

_DEFLATE = ("/FlateDecode", "/Fl")
_ASCII = ("/ASCII85Decode", "/A85", "/ASCIIHexDecode", "/AHx")
_JPEG = ("/DCTDecode", "/DCT")
_NEVER_ZEROS = ("/CCITTFaxDecode", "/CCF", "/JBIG2Decode", "/JPXDecode", "/LZWDecode", "/LZW")
_WIPED = bytes(512)  # A disk's sector.
_FLUSH = b"\0\0\xff\xff"  # Some writers end with this, and never finish the stream.
_CIPHER_BYTES = 32  # The most that encryption adds to a stream.
_BLOCK = 2**14  # Inflates to 17 MB at most.
_JPEG_SCAN, _JPEG_END = b"\xff\xda", b"\xff\xd9"
_JPEG_SLACK = 64  # More bytes than a decoder reads ahead.
_INLINE_IMAGE = re.compile(rb"\bID\s")


def check_content(stream: Stream) -> bytes:
    """The drawing instructions of a page or form. Raises DamageError."""
    what = "the page's content"
    check_stream(stream, what)
    content = stream.read_bytes(pikepdf.StreamDecodeLevel.specialized) if stream.read_raw_bytes() else b""
    if _WIPED in content.rstrip(b"\0") and not _INLINE_IMAGE.search(content):
        raise DamageError(f"{what} is partly wiped")
    return content


def check_stream(stream: Stream, what: str) -> None:
    """Raises DamageError."""
    filters = listed(stream.get("/Filter", Array()))
    data = stream.read_raw_bytes()
    # pikepdf looks for the end of a stream that is not where it should be, and failing that, empties it.
    is_misplaced = (
        isinstance(length := stream.get("/Length"), int) and abs(len(data) - length) > _CIPHER_BYTES
    )
    if is_misplaced and (not data or _WIPED in data):
        raise DamageError(f"{what} has lost its end")
    while len(filters) > 1 and str(filters[0]) in _ASCII:
        data = _decoded(data, filters.pop(0))
    first = str(filters[0]) if filters and data.strip() else None
    if first in _DEFLATE and not _is_whole_deflate(data):
        raise DamageError(f"{what} is corrupt: its compressed data fails its check")
    if (first in _JPEG and _is_wiped_jpeg(data)) or (first in _NEVER_ZEROS and _WIPED in data.strip(b"\0")):
        raise DamageError(f"{what} is partly wiped or cut short")


def _decoded(data: bytes, filter: Any) -> bytes:
    with pikepdf.new() as scratch:
        return scratch.make_stream(data, Filter=pikepdf.Name(str(filter))).read_bytes()


def _is_whole_deflate(data: bytes) -> bool:
    """A checksum must be right, but may be missing."""
    try:
        return _inflates_to_its_end(data, zlib.MAX_WBITS) or (
            _inflates_to_its_end(data[2:], -zlib.MAX_WBITS) or data.rstrip(b"\r\n").endswith(_FLUSH)
        )
    except zlib.error:
        return False


def _inflates_to_its_end(data: bytes, window_bits: int) -> bool:
    inflater = zlib.decompressobj(window_bits)
    for start in range(0, len(data), _BLOCK):
        inflater.decompress(data[start : start + _BLOCK])
        if inflater.eof:
            return True
    return False


def _is_wiped_jpeg(data: bytes) -> bool:
    """Blank paper can be coded as zeros too, but then the picture ends just where the data does."""
    scan, end, _ = data.rpartition(_JPEG_END)
    if not end or scan.rfind(_JPEG_SCAN) < data.rfind(_JPEG_SCAN):  # That end is a thumbnail's.
        scan = unpadded = data
    elif scan.find(_WIPED, scan.rfind(_JPEG_SCAN)) >= 0:
        unpadded = scan.rstrip(b"\0")
    else:
        return False
    if _needs_more(scan + bytes(_JPEG_SLACK)):
        return True
    return _WIPED in unpadded and _needs_more(unpadded[:-_JPEG_SLACK]) is False


def _needs_more(jpeg: bytes) -> bool | None:
    """Whether the data runs out before the picture's last row; None if that cannot be told."""
    try:
        image = open_image(io.BytesIO(jpeg), "JPEG")
    except OSError:
        return None
    if image.info.get("progressive") or image.width * image.height > MAX_PAGE_PIXELS:
        return None
    image.draft("L", (1, 1))
    try:
        image.load()
    except OSError:
        return True
    return False
