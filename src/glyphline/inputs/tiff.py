"""A TIFF file's pages, each opened alone: in any order, on any thread, whatever its neighbours hold."""

import io
import mmap
import struct
from typing import BinaryIO, NamedTuple

from PIL import TiffImagePlugin
from PIL.ExifTags import Base as Tag

from glyphline.inputs.limits import check_pages
from glyphline.inputs.pixels import orientation_of

_REDUCED_OR_MASK = 0b101  # Bits of NewSubfileType.
_REDUCED = 2  # A value of the older SubfileType.
_MOST_TAGS = 4096  # As in libtiff.
_OLD_JPEG = 6


class _Layout(NamedTuple):
    """Classic TIFF or BigTIFF, in either byte order."""

    order: str
    offset: struct.Struct
    length: struct.Struct  # The number of entries in a directory.
    entry: struct.Struct  # Tag, type, number of values, value.

    @classmethod
    def of(cls, file: BinaryIO) -> "_Layout":
        """Leaves the file at the offset of the first directory."""
        file.seek(0)
        magic = file.read(4)
        order = "<" if magic.startswith(b"II") else ">"
        fields = ("Q", "Q", "HHQ8s") if b"+" in magic else ("L", "H", "HHL4s")
        layout = cls(order, *(struct.Struct(order + field) for field in fields))
        file.seek(layout.offset.size)
        return layout


def page_offsets(name: str, file: BinaryIO) -> list[int]:
    """Where each page's directory is. If the chain breaks, the last one is a page that will fail to open.

    Pillow's own walk ends at a page that it cannot decode, and takes a truncated file for a shorter one.
    """
    layout = _Layout.of(file)
    is_page: dict[int, bool] = {}
    (offset,) = layout.offset.unpack(file.read(layout.offset.size))
    while offset and offset not in is_page:
        try:
            entries, following = _directory(file, layout, offset)
        except EOFError:
            entries, following = b"", 0
        is_page[offset] = not _is_preview(entries, layout)
        check_pages(name, len(is_page))
        offset = following
    if not is_page:
        raise EOFError("no pages")
    return [offset for offset, wanted in is_page.items() if wanted] or list(is_page)


class TiffPage(TiffImagePlugin.TiffImageFile):
    """The page at `offset`, as it is stored: its orientation is left to the caller."""

    def __init__(self, file: BinaryIO, offset: int) -> None:
        self._view = _OnePage(file, offset)
        super().__init__(self._view)  # type: ignore[arg-type]
        self._size = self.tag_v2[Tag.ImageWidth], self.tag_v2[Tag.ImageLength]
        if self.use_load_libtiff:
            self._view.parts += self._strips()

    def load_end(self) -> None:
        """Pillow would turn the page here, in full colour, at twice the memory."""
        orientation_of(self)  # Pillow keeps the answer, and is about to let go of the file.

    @property
    def buffer_bytes(self) -> int:
        """The compressed page, and one strip or tile of it decompressed. A page may be a single strip."""
        if not self.use_load_libtiff:
            return 0
        tags = self.tag_v2
        rows = tags.get(Tag.TileLength) or min(tags.get(Tag.RowsPerStrip, self.height), self.height)
        bits = max(tags.get(Tag.BitsPerSample, (1,))) * tags.get(Tag.SamplesPerPixel, 1)
        compressed = sum(length for _, length in self._view.parts)
        return compressed + rows * tags.get(Tag.TileWidth, self.width) * bits // 8

    @property
    def is_negative(self) -> bool:
        """Pillow heeds "white is zero" only up to 8 bits."""
        return self.mode.startswith(("I", "F")) and self.tag_v2.get(Tag.PhotometricInterpretation) == 0

    def _strips(self) -> list[tuple[int, int]]:
        tags = self.tag_v2
        starts = tags.get(Tag.StripOffsets) or tags.get(Tag.TileOffsets, ())
        lengths = tags.get(Tag.StripByteCounts) or tags.get(Tag.TileByteCounts, ())
        if tags.get(Tag.Compression) == _OLD_JPEG or not any(lengths):  # Their data may lie anywhere.
            return [(0, self._view.size)]
        strips = list(zip(starts, lengths, strict=False))
        if max(map(sum, strips)) > self._view.size:  # libtiff would pass a fax page that ends early.
            raise EOFError("the file ends inside the page")
        return strips


class _OnePage:
    """The file as if it had no other page. Else Pillow and libtiff both walk all the pages to open each."""

    def __init__(self, file: BinaryIO, offset: int) -> None:
        layout = _Layout.of(file)
        _directory(file, layout, offset)
        link = layout.offset
        self._patches = {link.size: link.pack(offset), file.tell() - link.size: link.pack(0)}
        self._file = file
        self.seek, self.tell, self.close = file.seek, file.tell, file.close
        self.size = file.seek(0, io.SEEK_END)
        self.parts: list[tuple[int, int]] = []  # The start and length of all that belongs to the page.
        file.seek(0)

    def read(self, size: int) -> bytes:
        start = self._file.tell()
        content = self._file.read(size)
        self.parts.append((start, len(content)))
        for place, patch in self._patches.items():
            if start <= place <= start + len(content) - len(patch):
                content = content[: place - start] + patch + content[place - start + len(patch) :]
        return content

    def getvalue(self) -> mmap.mmap:
        """What Pillow hands to libtiff: the page's parts in their places. The gaps take no memory."""
        sparse = mmap.mmap(-1, self.size, access=mmap.ACCESS_COPY)
        for start, length in self.parts:
            self._file.seek(start)
            self._file.readinto(memoryview(sparse)[start : start + length])  # type: ignore[attr-defined]
        for place, patch in self._patches.items():
            sparse[place : place + len(patch)] = patch
        return sparse


def _directory(file: BinaryIO, layout: _Layout, offset: int) -> tuple[bytes, int]:
    """Its entries, and the offset of the next directory."""
    end = file.seek(0, io.SEEK_END)
    if offset + layout.length.size <= end:
        file.seek(offset)
        (count,) = layout.length.unpack(file.read(layout.length.size))
        size = count * layout.entry.size
        if 0 < count <= _MOST_TAGS and file.tell() + size + layout.offset.size <= end:
            return file.read(size), layout.offset.unpack(file.read(layout.offset.size))[0]
    raise EOFError("the page's header is missing, and any further pages with it")


def _is_preview(entries: bytes, layout: _Layout) -> bool:
    for tag, kind, _, field in layout.entry.iter_unpack(entries):
        if tag in (Tag.NewSubfileType, Tag.SubfileType):
            (value,) = struct.unpack_from(layout.order + ("H" if kind == 3 else "L"), field)
            return bool(value & _REDUCED_OR_MASK) if tag == Tag.NewSubfileType else value == _REDUCED
    return False
