"""Image pages, written to disk as they come. pikepdf would hold every new stream in memory until the end."""

import hashlib
import zlib
from typing import BinaryIO

from pikepdf import Dictionary, Name

from glyphline.outputs.pdf_images import StoredImage

_DPI_IF_UNKNOWN = 200
_SIDES = (3, 14_400)  # The shortest and longest page that viewers accept, in points.
_PROFILE_CHANNELS = {(b"GRAY", "/DeviceGray"): 1, (b"RGB ", "/DeviceRGB"): 3, (b"CMYK", "/DeviceCMYK"): 4}
# For each EXIF orientation, the matrix that turns the unit square upright.
_UPRIGHT = {
    1: b"1 0 0 1 0 0",
    2: b"-1 0 0 1 1 0",
    3: b"-1 0 0 -1 1 1",
    4: b"1 0 0 -1 0 1",
    5: b"0 -1 -1 0 1 1",
    6: b"0 -1 1 0 0 1",
    7: b"0 1 1 0 0 0",
    8: b"0 1 -1 0 1 0",
}


class Spool:
    """Once finished, `file` is a PDF of the pages that were added."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self._offsets = [0, 0]  # The catalogue and the page tree are objects 1 and 2, and are written last.
        self._profiles: dict[bytes, bytes] = {}
        file.write(b"%PDF-1.5\n")

    def add_page(self, image: StoredImage, dpi: float | None) -> bytes:
        """Returns a reference to it, for `finish`."""
        columns, rows = image.shown_size
        scale = max(72 / (dpi or _DPI_IF_UNKNOWN), _SIDES[0] / min(columns, rows))
        scale = min(scale, _SIDES[1] / max(columns, rows))
        width, height = columns * scale, rows * scale
        drawing = b"q %.4f 0 0 %.4f 0 0 cm %b cm /Scan Do Q" % (width, height, _UPRIGHT[image.orientation])
        return self._add(
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 %.4f %.4f]" % (width, height),
            b"/Resources << /XObject << /Scan %b >> >>" % self._add_image(image),
            b"/Contents %b >>" % self._add_stream(b"", drawing),
        )

    def finish(self, pages: list[bytes]) -> None:
        tree = b"<< /Type /Pages /Count %d /Kids [%b] >>" % (len(pages), b" ".join(pages))
        for number, body in ((1, b"<< /Type /Catalog /Pages 2 0 R >>"), (2, tree)):
            self._write(number, body)
        start, count = self.file.tell(), len(self._offsets) + 1
        self.file.write(b"xref\n0 %d\n0000000000 65535 f \n" % count)
        self.file.writelines(b"%010d 00000 n \n" % offset for offset in self._offsets)
        self.file.write(b"trailer << /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (count, start))
        self.file.seek(0)

    def _add_image(self, image: StoredImage) -> bytes:
        entries = Dictionary(Subtype=Name.Image, Width=image.size[0], Height=image.size[1], **image.entries)
        space = b""
        if channels := _PROFILE_CHANNELS.get((image.profile[16:20], str(image.entries.get("ColorSpace")))):
            del entries.ColorSpace
            space = b"/ColorSpace [/ICCBased %b]" % self._add_profile(image.profile, channels)
        return self._add_stream(entries.unparse()[2:-2] + space, image.data)

    def _add_profile(self, profile: bytes, channels: int) -> bytes:
        key = hashlib.sha256(profile).digest()
        if key not in self._profiles:
            self._profiles[key] = self._add_stream(
                b"/N %d /Filter /FlateDecode" % channels, zlib.compress(profile)
            )
        return self._profiles[key]

    def _add_stream(self, entries: bytes, data: bytes) -> bytes:
        return self._add(b"<< %b /Length %d >>\nstream\n" % (entries, len(data)), data, b"\nendstream")

    def _add(self, *parts: bytes) -> bytes:
        self._offsets.append(0)
        self._write(len(self._offsets), *parts)
        return b"%d 0 R" % len(self._offsets)

    def _write(self, number: int, *parts: bytes) -> None:
        self._offsets[number - 1] = self.file.tell()
        self.file.writelines([b"%d 0 obj\n" % number, *parts, b"\nendobj\n"])
