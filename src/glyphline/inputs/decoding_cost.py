"""The memory that decoding an image will take, in bytes, from its header. The factors are as measured."""

import io
import struct
from typing import Any, BinaryIO

from PIL import Image, ImageFile, JpegImagePlugin

from glyphline.inputs.containers import boxes
from glyphline.inputs.deep_colour import is_deep_colour
from glyphline.inputs.tiff import TiffPage

_OPENJPEG_BUFFER = 2**20  # For reading the file.


def pillow_bytes(image: ImageFile.ImageFile, file: BinaryIO) -> int:
    """Pillow's image, and what the decoder holds beside it."""
    pixels = image.width * image.height
    own = pixels * (1 if image.mode in ("1", "L", "P") else 2 if image.mode.startswith("I;16") else 4)
    if is_deep_colour(image):
        own *= 2  # Its low bytes.
    if isinstance(image, TiffPage):
        return own + image.buffer_bytes + 6 * pixels * image.is_split_grey
    if isinstance(image, JpegImagePlugin.JpegImageFile) and image.info.get("progressive"):
        samples = [across * down for _, across, down, _ in image.layer]
        return own + 2 * pixels * sum(samples) // max(samples)  # Every coefficient, until the last scan.
    if image.format == "JPEG2000":
        return own + _jpeg_2000_tile_bytes(file)
    if image.format == "AVIF":  # The file, planes of up to 16 bits, and two copies of the pixels.
        return own + _size_of(file) + 4 * pixels * len(image.getbands())
    return 4 * own if image.format == "WEBP" else own  # An animation's two canvases, and a copy.


def webp_bytes(image: Image.Image, file: BinaryIO) -> int:
    """The file, and what OpenCV holds."""
    file.seek(0)
    content = file.read()
    is_lossless = b"VP8L" in content
    return len(content) + image.width * image.height * (
        8 if is_lossless or image.has_transparency_data else 6
    )


def heic_bytes(image: Any) -> int:
    """libheif's planes, and the RGB made of them."""
    width, height = image.size
    plain = 5 if image.info.get("chroma") == 420 else 9
    return width * height * (plain + 2 * image.has_alpha + 10 * (image.info["bit_depth"] > 8))


def _jpeg_2000_tile_bytes(file: BinaryIO) -> int:
    """The file, and one tile in OpenJPEG's 32 bits a sample and again in its own depth."""
    file.seek(0)
    is_bare = file.read(2) == b"\xff\x4f"
    start = 0 if is_bare else next((box.start for box in boxes(file) if box.kind == b"jp2c"), None)
    if start is None:
        raise EOFError("the file ends before the image")
    file.seek(start + 8)
    width, height, tile_width, tile_height, channels, depth = struct.unpack(">2L8x2L8xHB", file.read(35))
    sample_bytes = 6 + (depth & 0x7F) // 8
    tile = min(width, tile_width) * min(height, tile_height) * channels * sample_bytes
    return _size_of(file) + tile + _OPENJPEG_BUFFER


def _size_of(file: BinaryIO) -> int:
    return file.seek(0, io.SEEK_END)
