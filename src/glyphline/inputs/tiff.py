"""A TIFF file's pages, each opened alone: in any order, on any thread, whatever its neighbours hold."""

from typing import Any, BinaryIO

from PIL import Image, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from glyphline.inputs import pillow_limit
from glyphline.inputs.integrity import check_deflate
from glyphline.inputs.pixels import orientation_of
from glyphline.inputs.tiff_file import OnePage

_UNCOMPRESSED, _LZW, _DEFLATE = 1, 5, (8, 32946)
_WHITE_IS_ZERO, _BLACK_IS_ZERO = 0, 1
_UNSIGNED, _SIGNED, _FLOAT = 1, 2, 3
_SEPARATE_PLANES = 2
_LOWEST_BIT_FIRST = 2
_ALPHA = ((1,), (2,))
# By samples a pixel, their format and their bits: the mode, and the raw mode of libtiff's output.
# Pillow's own table lacks several of these, and swaps the bytes of others twice.
_DEEP_GREY = {
    (1, _UNSIGNED, 16): ("I;16", "I;16N"),
    (1, _SIGNED, 16): ("I", "I;16NS"),
    (1, _SIGNED, 32): ("I", "I;32NS"),
    (1, _UNSIGNED, 32): ("F", "F;32N"),
    (1, _FLOAT, 32): ("F", "F;32NF"),
    (1, _FLOAT, 64): ("F", "F;64NF"),
    (2, _UNSIGNED, 16): ("RGBA", "RGBA"),  # No mode holds it, so each of its four bytes is a band.
}
# Uncompressed, Pillow reads these rightly, and with no copy of the file in memory.
_PLAIN_GREY = {(1, _UNSIGNED, 16), (1, _SIGNED, 16), (1, _SIGNED, 32), (1, _FLOAT, 32)}


class TiffPage(TiffImagePlugin.TiffImageFile):
    """The page at `offset`, as it is stored: its orientation is left to the caller."""

    is_negative = False  # Pillow heeds "white is zero" only up to 8 bits.
    is_split_grey = False  # Its bands are the low and high bytes of grey, then of a further channel.

    def __init__(self, file: BinaryIO, offset: int) -> None:
        self._file, self._view = file, OnePage(file, offset)
        super().__init__(self._view)  # type: ignore[arg-type]
        self._size = self.tag_v2[Tag.ImageWidth], self.tag_v2[Tag.ImageLength]
        if self.use_load_libtiff and not self._view.is_whole:  # libtiff would pass a fax that ends early.
            raise EOFError("the file ends inside the page")

    def _setup(self) -> None:
        tags = self.tag_v2
        bits = tags.get(Tag.BitsPerSample, (1,))[0]
        colours = tags.get(Tag.PhotometricInterpretation, _BLACK_IS_ZERO)
        samples = tags.get(Tag.SamplesPerPixel, 1), tags.get(Tag.SampleFormat, (_UNSIGNED,))[0], bits
        is_planar = samples[0] > 1 and tags.get(Tag.PlanarConfiguration) == _SEPARATE_PLANES
        is_uncompressed = tags.get(Tag.Compression, _UNCOMPRESSED) == _UNCOMPRESSED
        is_plain = is_uncompressed and colours == _BLACK_IS_ZERO and samples in _PLAIN_GREY
        is_grey = colours in (_WHITE_IS_ZERO, _BLACK_IS_ZERO)
        if is_grey and samples in _DEEP_GREY and not (is_planar or is_plain):
            eight_bits: dict[int, Any] = {
                Tag.SamplesPerPixel: 1,
                Tag.BitsPerSample: 8,
                Tag.SampleFormat: _UNSIGNED,
            }
            self._set_up_for_libtiff({**eight_bits, Tag.ExtraSamples: ()})
            self._mode, raw_mode = _DEEP_GREY[samples]
            self.tile = [tile._replace(args=(raw_mode, *tile.args[1:])) for tile in self.tile]  # type: ignore[index]
            self.is_negative, self.is_split_grey = colours == _WHITE_IS_ZERO, samples[0] == 2
        elif is_planar and bits > 8:  # Pillow's own decoder takes every plane for 8 bits.
            self._set_up_for_libtiff({})
        else:
            pillow_limit.set_up_tiff(self)

    def _set_up_for_libtiff(self, pretended: dict[int, Any]) -> None:
        """Pillow calls libtiff for compressed pages of a kind that it knows. libtiff reads the true tags."""
        true_tags = self.tag_v2
        self.tag_v2 = TiffImagePlugin.ImageFileDirectory_v2(prefix=true_tags.prefix)
        self.tag_v2._offset = true_tags.offset
        self.tag_v2._tags_v2 = dict(true_tags)
        self.tag_v2.update({**pretended, Tag.Compression: _LZW})
        try:
            pillow_limit.set_up_tiff(self)
        finally:
            self.tag_v2 = true_tags

    def load_prepare(self) -> None:
        if self.tag_v2.get(Tag.Compression) in _DEFLATE:
            check_deflate(self._file, self._view.strips, self.tag_v2.get(Tag.FillOrder) == _LOWEST_BIT_FIRST)
        if self._im is None:  # Else Pillow would apply its own limit on the size.
            self.im = Image.new(self.mode, self.size, None).im
        super().load_prepare()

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
        return self._view.data_bytes + rows * tags.get(Tag.TileWidth, self.width) * bits // 8

    def grey_bytes(self) -> tuple[Image.Image, Image.Image]:
        """The high and the low bytes of a page that `is_split_grey`, with its alpha if it has any."""
        if self.tag_v2.get(Tag.ExtraSamples) not in _ALPHA:
            return self.getchannel(1), self.getchannel(0)
        high, low = (Image.merge("LA", [self.getchannel(n), self.getchannel(n + 2)]) for n in (1, 0))
        return high, low
