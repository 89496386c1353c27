"""From any colour mode and orientation to upright 8-bit grey or RGB."""

import math
from collections.abc import Iterator

import cv2
import numpy as np
from PIL import ExifTags, Image

from glyphline.inputs.backdrop import backdrop_for
from glyphline.inputs.guard import DAMAGE
from glyphline.inputs.hues import show_hidden_letters

Raster = Image.Image | np.ndarray

_WHOLE_PIXELS = 20_000_000  # Larger images are converted in strips, since every step makes a copy.
_STRIP_PIXELS = 1_000_000
_SAMPLE_PIXELS = 1_000_000


def size_of(raster: Raster) -> tuple[int, int]:
    return raster.size if isinstance(raster, Image.Image) else (raster.shape[1], raster.shape[0])


def to_pixels(raster: Raster, colour: bool) -> np.ndarray:
    width, height = size_of(raster)
    mode = "RGB" if colour else "L"
    kind = Image.fromarray(raster[:1, :1]) if isinstance(raster, np.ndarray) else raster
    levels = _levels(raster) if kind.mode.startswith(("I", "F")) else None
    backdrop = None
    if kind.has_transparency_data:
        step = math.ceil(math.sqrt(width * height / _SAMPLE_PIXELS))
        tone, alpha = _eight_bit(_sample(raster, step), levels).convert("LA").split()
        backdrop = backdrop_for(np.asarray(tone), np.asarray(alpha), step)
    strips = (_flat(_eight_bit(strip, levels), mode, backdrop) for strip in _strips(raster))
    if width * height <= _WHOLE_PIXELS:
        return next(strips)
    pixels = np.empty((height, width, 3) if colour else (height, width), np.uint8)
    top = 0
    for strip in strips:
        pixels[top : top + len(strip)] = strip
        top += len(strip)
    return pixels


def orientation_of(image: Image.Image) -> int:
    """The EXIF orientation, 1 to 8. Viewers show an image as it is stored if its EXIF data is damaged."""
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    except DAMAGE:
        return 1
    return int(orientation) if orientation in range(1, 9) else 1


def upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    if orientation >= 5:
        pixels = cv2.transpose(pixels)
    axis = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}.get(orientation)
    return pixels if axis is None else cv2.flip(pixels, axis, pixels if orientation >= 5 else None)


def _strips(raster: Raster) -> Iterator[Image.Image]:
    width, height = size_of(raster)
    rows = height if width * height <= _WHOLE_PIXELS else max(1, _STRIP_PIXELS // width)
    for top in range(0, height, rows):
        if isinstance(raster, np.ndarray):
            yield Image.fromarray(raster[top : top + rows])
        else:
            yield raster if rows == height else raster.crop((0, top, width, min(top + rows, height)))


def _sample(raster: Raster, step: int) -> Image.Image:
    if isinstance(raster, np.ndarray):
        return Image.fromarray(raster[::step, ::step])
    size = math.ceil(raster.width / step), math.ceil(raster.height / step)
    return raster.resize(size, Image.Resampling.NEAREST)


def _levels(raster: Raster) -> tuple[float, float]:
    """Black and white in a deep grey image. Scanners put 10 to 14 bits in 16, so the mode does not tell."""
    black = white = 0.0
    for strip in _strips(raster):
        values = np.asarray(strip)
        finite = np.isfinite(values) if strip.mode == "F" else True
        black = min(black, float(values.min(initial=0, where=finite)))
        white = max(white, float(values.max(initial=0, where=finite)))
    return black, (white or 1.0) if strip.mode == "F" else 2 ** max(1, int(white).bit_length()) - 1


def _eight_bit(image: Image.Image, levels: tuple[float, float] | None) -> Image.Image:
    """In a mode that Pillow can turn into both grey and RGB, with any transparency as an alpha channel."""
    if levels:  # Pillow would clip these to 255, not scale them.
        black, white = levels
        values = np.asarray(image)
        scaled = (values.astype(np.float32) - black) * (255 / (white - black)) + 0.5
        grey = Image.fromarray(np.nan_to_num(scaled, copy=False, nan=255).clip(0, 255).astype(np.uint8))
        if "transparency" in image.info:
            grey.putalpha(Image.fromarray(values != image.info["transparency"]))
        return grey
    if image.mode in ("LA", "RGBA"):
        return image
    if image.has_transparency_data:
        return image.convert("LA" if image.mode == "La" else "RGBA")
    return image if image.mode in ("1", "L", "P", "RGB") else image.convert("RGB")


def _flat(image: Image.Image, mode: str, backdrop: int | None) -> np.ndarray:
    flat = image if image.mode == mode else image.convert(mode)
    if mode == "L" and image.mode in ("P", "RGB", "RGBA"):
        show_hidden_letters(flat, image)
    if backdrop is not None and (alpha := image.getchannel("A")).getextrema() != (255, 255):
        flat = Image.composite(flat, Image.new(mode, image.size, (backdrop,) * len(mode)), alpha)
    return np.asarray(flat)
