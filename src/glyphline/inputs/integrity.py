"""Finding the damage that the decoders pass in silence. Each check raises ValueError or EOFError."""

import io
import zlib
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from glyphline.inputs.containers import boxes, png_chunks
from glyphline.inputs.limits import MAX_DECODING_BYTES

_BLOCK = 2**18
_BITS_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def check_boxes(file: BinaryIO) -> None:
    """A phone's HEIC is a grid of tiles, and libheif leaves those of a truncated file blank."""
    end = file.seek(0, io.SEEK_END)
    if any(box.kind in (b"meta", b"mdat") and box.end > end for box in boxes(file)):
        raise EOFError("the file ends inside the image")


def check_png(file: BinaryIO) -> None:
    """Pillow skips the checksums of the pixels."""
    for chunk in png_chunks(file):
        if chunk.kind == b"IDAT":
            checksum = zlib.crc32(chunk.kind)
            for block in _blocks(file, chunk.start, chunk.end - chunk.start):
                checksum = zlib.crc32(block, checksum)
            if file.read(4) != checksum.to_bytes(4):
                raise ValueError("the pixels do not match their checksum")


def check_deflate(file: BinaryIO, strips: Iterable[tuple[int, int]], is_reversed: bool) -> None:
    """libtiff stops once it has a strip's pixels, before their checksum. Strips are starts and lengths."""
    room = 2 * MAX_DECODING_BYTES  # More than any page holds, with the padding of its tiles.
    for start, length in strips:
        inflater = zlib.decompressobj()
        for block in _blocks(file, start, length):
            block = block.translate(_BITS_REVERSED) if is_reversed else block
            while block and room > 0 and not inflater.eof:
                try:
                    room -= len(inflater.decompress(block, _BLOCK))
                except zlib.error as error:
                    raise ValueError(str(error)) from error
                block = inflater.unconsumed_tail
        if not inflater.eof:
            raise EOFError("the Deflate data does not end with its checksum")


def _blocks(file: BinaryIO, start: int, length: int) -> Iterator[bytes]:
    file.seek(start)
    while length > 0 and (block := file.read(min(length, _BLOCK))):
        length -= len(block)
        yield block
