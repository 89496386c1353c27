"""Decoding images into upright 8-bit pages."""

import re
from collections.abc import Callable, Container, Iterator
from contextlib import closing
from functools import partial
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageFile, JpegImagePlugin

from glyphline.core.errors import InputError, missing_extra
from glyphline.inputs import pillow_limit
from glyphline.inputs.decoding_cost import heic_bytes, pillow_bytes, webp_bytes
from glyphline.inputs.deep_colour import is_deep_colour, load_deep_colour
from glyphline.inputs.guard import guarded, open_image
from glyphline.inputs.integrity import check_boxes, check_png
from glyphline.inputs.limits import MAX_DECODING_BYTES, check_decoding_bytes, check_pixels
from glyphline.inputs.memory import room_for
from glyphline.inputs.origin import Origin
from glyphline.inputs.page import LoadedPage, PendingPage
from glyphline.inputs.pixels import orientation_of, size_of, to_pixels, upright
from glyphline.inputs.tiff import TiffPage
from glyphline.inputs.tiff_file import page_offsets

# Pillow opens more, but some of those formats start other programs.
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "WEBP": rb"RIFF....WEBP",
    "BMP": rb"BM.{12}.\0\0\0",
    "GIF": rb"GIF8[79]a",
    "PPM": rb"P[1-6]\s",
    "JPEG2000": rb"\0\0\0\x0cjP  \r\n\x87\n|\xff\x4f\xff\x51",
    "AVIF": rb"....ftyp(avi[fs]|(mif1|msf1)(....){1,8}avi[fs])",  # As its main brand, or a compatible one.
    "HEIC": rb"....ftyp(hei[cxms]|hev[cxms]|mif1|msf1)",
}
SUFFIXES = frozenset(
    ".jpg .jpeg .jpe .jfif .png .tif .tiff .webp .bmp .gif .heic .heif .hif .avif "  # noqa: SIM905
    ".jp2 .jpx .jpf .j2k .j2c .pbm .pgm .ppm .pnm".split()
)

_MOST_JPEG_BYTES = 10  # For each pixel, in RGB and with several scans.
_ANIMATION_FLAG = 0b10
_LEAST_DPI, _MOST_DPI = 50, 10_000
_PLACEHOLDER_DPI = (72, 96)  # What cameras and editors write when they do not know.
_SQUARE_ENOUGH = 1.1  # A fine fax, at 204 x 196, keeps its pixels.


def image_format(start: bytes) -> str | None:
    """From a file's first bytes."""
    return next((name for name, magic in _SIGNATURES.items() if re.match(magic, start, re.DOTALL)), None)


def image_pages(
    origin: Origin, format: str | None, colour: bool, numbers: Container[int] | None
) -> Iterator[PendingPage]:
    """`format` is None for a PIL image or an array."""
    for number, load in enumerate(_loaders(origin, format, colour), 1):
        if numbers is None or number in numbers:
            yield PendingPage(number, load)


def image_page_count(origin: Origin, format: str | None) -> int:
    return sum(1 for _ in _loaders(origin, format, False))


def _loaders(origin: Origin, format: str | None, colour: bool) -> Iterator[Callable[[], LoadedPage]]:
    if format is None:
        yield partial(_load_decoded, origin, colour)
    elif format == "HEIC":
        yield partial(_load_heic, origin, colour)
    elif format == "WEBP" and not _is_animation(origin):
        yield partial(_load_webp, origin, colour)
    elif format == "TIFF":
        with guarded(origin.name), origin.open() as file:
            offsets = page_offsets(origin.name, file)
        for number, offset in enumerate(offsets, 1):
            name = f"{origin.name}: page {number}" if len(offsets) > 1 else origin.name
            yield partial(_load_file, origin, name, partial(TiffPage, offset=offset), colour)
    else:  # The further frames of these formats are animations or previews, not pages.
        opener = _Jpeg if format == "JPEG" else partial(open_image, format=format)
        yield partial(_load_file, origin, origin.name, opener, colour)


class _Jpeg(JpegImagePlugin.JpegImageFile):
    """Some cameras and scanners leave out the end marker, and libjpeg reads a little past the last block."""

    # Eight bytes of ones, which is no code: enough to look ahead, and too little to stand in for lost rows.
    _padding = b"\xff\x00" * 8

    def _open(self) -> None:
        pillow_limit.open_jpeg(self)

    def load_read(self, read_bytes: int) -> bytes:
        if content := super().load_read(read_bytes):
            return content
        padding, self._padding = self._padding, b""
        return padding


def _load_file(
    origin: Origin, name: str, opener: Callable[[BinaryIO], ImageFile.ImageFile], colour: bool
) -> LoadedPage:
    with guarded(name), origin.open() as file:
        image = opener(file)
        if not colour and image.width * image.height * _MOST_JPEG_BYTES > MAX_DECODING_BYTES:
            image.draft("L", None)  # A JPEG then skips its colour planes.
        size, dpi = _shown_size(image)
        check_pixels(name, *size)
        decoding_bytes = pillow_bytes(image, file)
        check_decoding_bytes(name, decoding_bytes)
        if image.format == "PNG":
            check_png(file)
        with room_for(size[0] * size[1], decoding_bytes):
            with closing(image):
                loaded = _loaded(image, partial(opener, file))
                orientation = orientation_of(image)
                pixels = to_pixels(loaded, colour)
            if isinstance(image, TiffPage) and image.is_negative:
                pixels = ~pixels
            del image, loaded  # A closed WebP or AVIF image still holds its decoder's buffers.
            pixels = _stretched(pixels, size)
            return LoadedPage(upright(pixels, orientation), dpi)


def _loaded(image: ImageFile.ImageFile, reopen: Callable[[], ImageFile.ImageFile]) -> Image.Image:
    if is_deep_colour(image):
        return load_deep_colour(image, reopen)
    image.load()
    return image


def _is_animation(webp: Origin) -> bool:
    with guarded(webp.name), webp.open() as file:
        header = file.read(21)
    return header[12:-5] == b"VP8X" and bool(header[-1] & _ANIMATION_FLAG)


def _load_webp(origin: Origin, colour: bool) -> LoadedPage:
    """By OpenCV. Pillow takes every WebP for an animation, and needs two to three times the memory."""
    with guarded(origin.name), origin.open() as file:
        image = open_image(file, "WEBP")
        (width, height), orientation = image.size, orientation_of(image)
        decoding_bytes = webp_bytes(image, file)
        del image  # It holds a copy of the file.
        check_pixels(origin.name, width, height)
        check_decoding_bytes(origin.name, decoding_bytes)
        with room_for(width * height, decoding_bytes):
            file.seek(0)
            raster = cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_UNCHANGED)
            if raster is None:
                raise ValueError("the WebP data cannot be decoded")
            cv2.cvtColor(raster, cv2.COLOR_BGR2RGB if raster.shape[2] == 3 else cv2.COLOR_BGRA2RGBA, raster)
            pixels = to_pixels(raster, colour)
            del raster
            return LoadedPage(upright(pixels, orientation))


def _load_heic(origin: Origin, colour: bool) -> LoadedPage:
    """libheif turns the image as its container says. The EXIF tag only repeats that."""
    try:
        import pillow_heif
    except ModuleNotFoundError as error:
        raise InputError(f"{origin.name}: reading HEIC {missing_extra('heic')}") from error

    with guarded(origin.name), origin.open() as file:
        check_boxes(file)
        container = pillow_heif.open_heif(file)
        image = container[container.primary_index]
        width, height = image.size
        check_pixels(origin.name, width, height)
        decoding_bytes = heic_bytes(image)
        check_decoding_bytes(origin.name, decoding_bytes)
        with room_for(width * height, decoding_bytes):
            return LoadedPage(to_pixels(np.asarray(image), colour))


def _load_decoded(origin: Origin, colour: bool) -> LoadedPage:
    raster = origin.content
    assert isinstance(raster, Image.Image | np.ndarray)
    with guarded(origin.name):
        size, dpi = _shown_size(raster) if isinstance(raster, Image.Image) else (size_of(raster), None)
        orientation = orientation_of(raster) if isinstance(raster, Image.Image) else 1
        check_pixels(origin.name, *size)
        with room_for(size[0] * size[1]):
            return LoadedPage(upright(_stretched(to_pixels(raster, colour), size), orientation), dpi)


def _shown_size(image: Image.Image) -> tuple[tuple[int, int], float | None]:
    """The size with square pixels, which a fax does not have, and the dots an inch if they are believable."""
    across, down = (round(float(value), 1) for value in image.info.get("dpi", (0, 0)))
    if not all(_LEAST_DPI <= value <= _MOST_DPI for value in (across, down)):
        return image.size, None
    dpi = max(across, down)
    if dpi / min(across, down) <= _SQUARE_ENOUGH:
        return image.size, None if dpi in _PLACEHOLDER_DPI else across
    if image.format != "TIFF":  # Viewers stretch no other format.
        return image.size, None
    return (round(image.width * dpi / across), round(image.height * dpi / down)), dpi


def _stretched(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return pixels if size == size_of(pixels) else cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR)
