"""Walking the parts of an image file: PNG's chunks, and the boxes of HEIC, AVIF and JPEG 2000."""

import io
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple


class Part(NamedTuple):
    """Where its content lies. In a truncated file, `end` is past the file's."""

    kind: bytes
    start: int
    end: int


def png_chunks(file: BinaryIO) -> Iterator[Part]:
    """Up to IEND. The caller may move in the file meanwhile."""
    file.seek(position := 8)
    while len(header := file.read(8)) == 8 and header[4:] != b"IEND":
        chunk = Part(header[4:], position + 8, position + 8 + int.from_bytes(header[:4]))
        yield chunk
        file.seek(position := chunk.end + 4)


def boxes(file: BinaryIO) -> Iterator[Part]:
    """Those of the top level. The caller may move in the file meanwhile."""
    position, end = 0, file.seek(0, io.SEEK_END)
    while position + 8 <= end:
        file.seek(position)
        header = file.read(16)
        size = int.from_bytes(header[:4])
        size, header_size = (int.from_bytes(header[8:]), 16) if size == 1 else (size, 8)
        box = Part(header[4:8], position + header_size, position + size if size >= header_size else end)
        yield box
        position = box.end
