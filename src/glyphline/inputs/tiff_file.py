"""A TIFF file's structure: where its pages are, and any one of them as a file of its own."""

import io
import struct
from typing import BinaryIO, NamedTuple

from PIL.ExifTags import Base as Tag

from glyphline.inputs.limits import check_pages

_REDUCED_OR_MASK = 0b101  # Bits of NewSubfileType.
_REDUCED = 2  # A value of the older SubfileType.
_MOST_TAGS = 4096  # As in libtiff.
_OLD_JPEG = 6
_LONG = 4
_INTEGER_TYPES = {1: "B", 3: "H", 4: "L", 8: "h", 9: "l", 13: "L", 16: "Q", 17: "q"}
_TYPES = _INTEGER_TYPES | {2: "c", 5: "2L", 6: "b", 7: "c", 10: "2l", 11: "f", 12: "d"}
_OFFSET_TAGS = (
    *(Tag.StripOffsets, Tag.TileOffsets),
    *(Tag.JpegIFOffset, Tag.JpegQTables, Tag.JpegDCTables, Tag.JpegACTables),
)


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


class _Field(NamedTuple):
    kind: int
    number: int  # Of values.
    content: bytes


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


class OnePage:
    """The page at `offset` as a classic TIFF: a new header, then the file from the page's first strip on.

    Pillow and libtiff would both walk all the pages to open each, and Pillow cannot parse big-endian BigTIFF.
    """

    def __init__(self, file: BinaryIO, offset: int) -> None:
        layout = _Layout.of(file)
        self._file, self._order = file, layout.order
        self._fields = _fields(file, layout, offset)
        self._file_size = file.seek(0, io.SEEK_END)
        starts = self._integers(Tag.StripOffsets) or self._integers(Tag.TileOffsets)
        lengths = self._integers(Tag.StripByteCounts) or self._integers(Tag.TileByteCounts)
        self.strips = [strip for strip in zip(starts, lengths, strict=False) if all(strip)]  # Or tiles.
        self._start, self._end = 0, self._file_size
        # Otherwise the page's data may lie anywhere.
        if self.strips and len(starts) == len(lengths) and self._integers(Tag.Compression) != (_OLD_JPEG,):
            self._start, self._end = min(filter(None, starts)), max(map(sum, self.strips))
        self._header = self._new_header(len(self._new_header(self._start)))
        self._position = 0
        self.close = file.close

    @property
    def is_whole(self) -> bool:
        return self._end <= self._file_size

    @property
    def data_bytes(self) -> int:
        return max(self._end - self._start, sum(length for _, length in self.strips))

    def fileno(self) -> int:
        """Refused as by any stream in memory: through a descriptor, Pillow would see the whole file."""
        raise io.UnsupportedOperation("fileno")

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        size = len(self._header) + max(0, self._file_size - self._start)
        self._position = offset + (0, self._position, size)[whence]
        return self._position

    def read(self, size: int) -> bytes:
        content = self._header[self._position : self._position + size]
        if len(content) < size:
            self._file.seek(self._start + max(0, self._position - len(self._header)))
            content += self._file.read(size - len(content))
        self._position += len(content)
        return content

    def getvalue(self) -> bytearray:
        """What Pillow hands to libtiff: all up to the end of the page's last strip."""
        content = bytearray(len(self._header) + self._end - self._start)
        content[: len(self._header)] = self._header
        self._file.seek(self._start)
        self._file.readinto(memoryview(content)[len(self._header) :])  # type: ignore[attr-defined]
        return content

    def _integers(self, tag: int) -> tuple[int, ...]:
        field = self._fields.get(tag)
        if field is None or field.kind not in _INTEGER_TYPES:
            return ()
        return struct.unpack(f"{self._order}{field.number}{_INTEGER_TYPES[field.kind]}", field.content)

    def _new_header(self, data_at: int) -> bytes:
        """For a file in which the page's data starts at `data_at`."""
        order = self._order
        entries, values = bytearray(), bytearray()
        values_at = 14 + 12 * len(self._fields)
        for tag, (kind, number, content) in sorted(self._fields.items()):
            if tag in _OFFSET_TAGS and (offsets := self._integers(tag)):
                moved = (at + data_at - self._start if at >= max(1, self._start) else 0 for at in offsets)
                kind, content = _LONG, struct.pack(f"{order}{number}L", *moved)
            if len(content) > 4:
                place = struct.pack(order + "L", values_at + len(values))
                values += content + bytes(len(content) % 2)
                content = place
            entries += struct.pack(order + "HHL4s", tag, kind, number, content)
        start = (b"II" if order == "<" else b"MM") + struct.pack(order + "HLH", 42, 8, len(self._fields))
        return start + entries + bytes(4) + values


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


def _fields(file: BinaryIO, layout: _Layout, offset: int) -> dict[int, _Field]:
    """By tag, those that say how to decode and show the page. As in libtiff, faulty ones are left out."""
    entries, _ = _directory(file, layout, offset)
    end = unread = file.seek(0, io.SEEK_END)  # Many fields may point at the same bytes.
    fields = {}
    for tag, kind, number, content in layout.entry.iter_unpack(entries):
        if tag > Tag.XMLPacket or tag == Tag.SubIFDs or kind not in _TYPES:
            continue
        size = number * struct.calcsize(layout.order + _TYPES[kind])
        if size > len(content):
            (place,) = layout.offset.unpack(content)
            if place + size > end or size > unread:
                continue
            file.seek(place)
            content = file.read(size)
            unread -= size
        fields[tag] = _Field(kind, number, content[:size])
    return fields


def _is_preview(entries: bytes, layout: _Layout) -> bool:
    for tag, kind, _, field in layout.entry.iter_unpack(entries):
        if tag in (Tag.NewSubfileType, Tag.SubfileType):
            (value,) = struct.unpack_from(layout.order + ("H" if kind == 3 else "L"), field)
            return bool(value & _REDUCED_OR_MASK) if tag == Tag.NewSubfileType else value == _REDUCED
    return False
