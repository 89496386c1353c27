"""From any colour mode and orientation to upright 8-bit grey or RGB."""

import math
from collections.abc import Iterator

import cv2
import numpy as np
from PIL import ExifTags, Image

from glyphline.inputs.backdrop import backdrop_for
from glyphline.inputs.guard import DAMAGE
from glyphline.inputs.hues import may_hide_letters, show_hidden_letters
from glyphline.inputs.strips import Box, strips

Raster = Image.Image | np.ndarray

_STRIP_PIXELS = 250_000  # Its copies stay in the CPU's cache.
_SAMPLE_PIXELS = 1_000_000


def size_of(raster: Raster) -> tuple[int, int]:
    return raster.size if isinstance(raster, Image.Image) else (raster.shape[1], raster.shape[0])


def to_pixels(raster: Raster, colour: bool) -> np.ndarray:
    width, height = size_of(raster)
    kind = Image.fromarray(raster[:1, :1]) if isinstance(raster, np.ndarray) else raster
    levels = _levels(raster) if kind.mode.startswith(("I", "F")) else None
    backdrop = None
    if kind.has_transparency_data:
        step = math.ceil(math.sqrt(width * height / _SAMPLE_PIXELS))
        tone, alpha = _eight_bit(_sample(raster, step), levels).convert("LA").split()
        backdrop = backdrop_for(np.asarray(tone), np.asarray(alpha), step)

    def rgb_of(box: Box) -> Image.Image:
        return _flat(_eight_bit(_part(raster, box), levels), "RGB", backdrop)

    pixels = np.empty((height, width, 3) if colour else (height, width), np.uint8)
    coloured = []
    for strip in _strips(raster):
        part = _eight_bit(_part(raster, strip), levels)
        pixels[strip.window] = np.asarray(_flat(part, "RGB" if colour else "L", backdrop))
        if not colour and may_hide_letters(part):
            coloured.append(strip)
    show_hidden_letters(pixels, coloured, rgb_of)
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


def _strips(raster: Raster) -> Iterator[Box]:
    return strips(Box(0, 0, *size_of(raster)), _STRIP_PIXELS)


def _part(raster: Raster, box: Box) -> Image.Image:
    return Image.fromarray(raster[box.window]) if isinstance(raster, np.ndarray) else raster.crop(box)


def _sample(raster: Raster, step: int) -> Image.Image:
    if isinstance(raster, np.ndarray):
        return Image.fromarray(raster[::step, ::step])
    size = math.ceil(raster.width / step), math.ceil(raster.height / step)
    return raster.resize(size, Image.Resampling.NEAREST)


def _levels(raster: Raster) -> tuple[float, float]:
    """Black and white in a deep grey image. Scanners put 10 to 14 bits in 16, so the mode does not tell."""
    black = white = 0.0
    for box in _strips(raster):
        strip = _part(raster, box)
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


def _flat(image: Image.Image, mode: str, backdrop: int | None) -> Image.Image:
    flat = image if image.mode == mode else image.convert(mode)
    if backdrop is not None and (alpha := image.getchannel("A")).getextrema() != (255, 255):
        return Image.composite(flat, Image.new(mode, image.size, (backdrop,) * len(mode)), alpha)
    return flat
