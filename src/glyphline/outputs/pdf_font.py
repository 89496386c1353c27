"""A font that draws nothing. Its codes are Unicode code points, and its widths roughly those of print."""

import struct
from copy import copy
from functools import cache

import pikepdf
from pikepdf import Array, Dictionary, Name

from glyphline.core.errors import GlyphlineError

# In thousandths of the font's size.
ASCENT, DESCENT = 950, 250
_NARROW = {
    **dict.fromkeys(map(chr, range(0x250)), 550),
    **dict.fromkeys("ABCDEFGHKLNOPQRSTUVXYZ", 680),
    **dict.fromkeys(" frt-()[]/", 350),
    **dict.fromkeys("ijlI.,:;'!|", 270),
    **dict.fromkeys("mwMW%@", 850),
}
_WIDTHS = (550, 270, 350, 680, 850, 1000)  # One glyph for each, after the .notdef glyph.
_DATES = (2_082_844_800,) * 2  # 1970, in seconds from 1904. Validators warn of earlier ones.
_FIRST_FULL_WIDTH = 0x2E80
_SPARE_CODES = range(0xD800, 0xF900)  # Surrogates and private use: lent to the characters beyond U+FFFF.


def width(char: str) -> float:
    return _NARROW.get(char, 1000 if ord(char) >= _FIRST_FULL_WIDTH else 550) / 1000


def actual_text(text: str) -> bytes:
    """The properties of marked content that stands for this text."""
    return b"<</ActualText%b>>" % _string(f"\ufeff{text}".encode("utf-16-be"))


def _string(data: bytes) -> bytes:
    escaped = data.replace(b"\\", b"\\\\").replace(b"(", b"\\(").replace(b")", b"\\)")
    return b"(" + escaped.replace(b"\r", b"\\r") + b")"


def tall_name(reach: int) -> Name:
    return Name(f"/GlyphlineTall{reach}")


def tall_font(pdf: pikepdf.Pdf, font: pikepdf.Object, reach: int) -> pikepdf.Object:
    """A copy whose ascent and descent are `reach` tenths of its size. No glyph is set in it."""
    tall, descendant = copy(font), copy(font.DescendantFonts[0])
    descriptor = copy(descendant.FontDescriptor)
    descriptor.Ascent, descriptor.Descent = 100 * reach, -100 * reach
    descendant.FontDescriptor = pdf.make_indirect(descriptor)
    tall.DescendantFonts = [pdf.make_indirect(descendant)]
    return pdf.make_indirect(tall)


class InvisibleFont:
    """One for a document: it learns which characters are used, and is embedded after the last page."""

    def __init__(self, in_ranges: bool = True) -> None:
        """Ranges keep the map to Unicode small, but Ghostscript 10.0 garbles those above U+00FF."""
        self._in_ranges = in_ranges
        self._codes: dict[str, int] = {}
        self._spare = iter(_SPARE_CODES)

    def literal(self, text: str) -> bytes:
        """The text as a PDF string."""
        for char in dict.fromkeys(text):
            if char not in self._codes:
                self._codes[char] = self._new_code(char)
        return _string(b"".join(self._codes[char].to_bytes(2) for char in text))

    def _new_code(self, char: str) -> int:
        if ord(char) <= 0xFFFF and ord(char) not in _SPARE_CODES:
            return ord(char)
        if (code := next(self._spare, None)) is None:
            raise GlyphlineError(f"one PDF holds at most {len(_SPARE_CODES):,} different rare characters")
        return code

    def embed(self, pdf: pikepdf.Pdf) -> pikepdf.Object:
        name = Name.GlyphlineInvisible
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=name,
            Flags=4,
            FontBBox=[0, -DESCENT, 1000, ASCENT],
            ItalicAngle=0,
            Ascent=ASCENT,
            Descent=-DESCENT,
            CapHeight=700,
            StemV=80,
            FontFile2=pdf.make_stream(_true_type(), Length1=len(_true_type())),
        )
        narrow = [_NARROW[chr(code)] for code in range(0x80)]
        widths = narrow + [550] * (_FIRST_FULL_WIDTH - 0x80) + [1000] * (0x10000 - _FIRST_FULL_WIDTH)
        glyphs = {each: number.to_bytes(2) for number, each in enumerate(_WIDTHS, 1)}
        descendant = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=name,
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
            FontDescriptor=pdf.make_indirect(descriptor),
            DW=1000,
            W=pdf.make_indirect(Array([0, narrow, 0x80, _FIRST_FULL_WIDTH - 1, 550])),
            CIDToGIDMap=pdf.make_stream(b"".join(map(glyphs.__getitem__, widths))),
        )
        font = Dictionary(
            Type=Name.Font,
            Subtype=Name.Type0,
            BaseFont=name,
            Encoding=Name("/Identity-H"),
            DescendantFonts=[pdf.make_indirect(descendant)],
            ToUnicode=pdf.make_stream(self._to_unicode()),
        )
        return pdf.make_indirect(font)

    def _to_unicode(self) -> bytes:
        # A range may vary only in its last byte, and a section holds at most 100.
        ranged = {code for code in self._codes.values() if self._in_ranges and code not in _SPARE_CODES}
        blocks = sorted({code >> 8 for code in ranged})
        ranges = [f"<{block:02X}00> <{block:02X}FF> <{block:02X}00>" for block in blocks]
        singles = [
            f"<{code:04X}> <{char.encode('utf-16-be', 'replace').hex()}>"
            for char, code in self._codes.items()
            if code not in ranged
        ]
        lines = [
            "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
            "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
            "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
            "1 begincodespacerange <0000> <FFFF> endcodespacerange",
        ]
        for kind, entries in (("bfrange", ranges), ("bfchar", singles)):
            for start in range(0, len(entries), 100):
                section = entries[start : start + 100]
                lines += [f"{len(section)} begin{kind}", *section, f"end{kind}"]
        return "\n".join([*lines, "endcmap CMapName currentdict /CMap defineresource pop end end\n"]).encode()


@cache
def _true_type() -> bytes:
    """The tables that PDF asks of a TrueType font, laid out as the OpenType specification has them."""
    advances = (1000, *_WIDTHS)
    count, box = len(advances), (0, -DESCENT, 1000, ASCENT)
    glyphs = [_glyph(advance) for advance in advances]
    tables = {
        b"glyf": b"".join(glyphs),
        b"head": struct.pack(
            ">4I2H2Q4h5H", 0x10000, 0x10000, 0, 0x5F0F3CF5, 3, 1000, *_DATES, *box, 0, 3, 2, 0, 0
        ),
        b"hhea": struct.pack(">I9h12xH", 0x10000, ASCENT, -DESCENT, 0, 1000, 0, 0, 1000, 1, 0, count),
        b"hmtx": b"".join(struct.pack(">Hh", advance, 0) for advance in advances),
        b"loca": b"".join((index * len(glyphs[0]) // 2).to_bytes(2) for index in range(count + 1)),
        b"maxp": struct.pack(">I6H16x", 0x10000, count, 2, 2, 0, 0, 2),
    }
    directory, body = struct.pack(">I4H", 0x10000, len(tables), 64, 2, 16 * len(tables) - 64), b""
    start = 12 + 16 * len(tables)
    for tag, table in tables.items():
        padded = table + bytes(-len(table) % 4)
        directory += struct.pack(">4s3I", tag, _checksum(padded), start + len(body), len(table))
        body += padded
    font = bytearray(directory + body)
    adjustment = (0xB1B0AFBA - _checksum(font)) % 2**32
    struct.pack_into(">I", font, start + len(tables[b"glyf"]) + 8, adjustment)
    return bytes(font)


def _glyph(advance: int) -> bytes:
    """Two contours of one point each, at opposite corners: no ink, but an extent for viewers to select."""
    header = struct.pack(">5h3H", 2, 0, -DESCENT, advance, ASCENT, 0, 1, 0)
    return header + struct.pack(">2B4h2x", 1, 1, 0, advance, -DESCENT, ASCENT + DESCENT)


def _checksum(data: bytes | bytearray) -> int:
    return sum(struct.unpack(f">{len(data) // 4}I", data)) % 2**32
