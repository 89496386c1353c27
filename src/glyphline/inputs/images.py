"""Decoding images into upright 8-bit pages."""

import io
import os
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from glyphline.errors import InputError

Source = str | os.PathLike[str] | bytes | BinaryIO | Image.Image | np.ndarray
PageLoader = Callable[[], np.ndarray]

# Pillow opens more, but some of those formats start other programs.
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "PPM")
SUFFIXES = frozenset(".jpg .jpeg .jpe .jfif .png .tif .tiff .webp .bmp .gif .pbm .pgm .ppm .pnm".split())  # noqa: SIM905


def name_of(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    name = getattr(source, "filename", None) or getattr(source, "name", None)
    return name if isinstance(name, str) else f"<{type(source).__name__}>"


def open_pages(source: Source, colour: bool = False) -> Iterator[PageLoader]:
    """A loader for each page, which gives a grey array or, with `colour`, an RGB one.

    Decoding is left to the loaders, so that any thread can do it. Errors are raised by them too.
    """
    name = name_of(source)
    try:
        with _named_errors(name):
            if isinstance(source, np.ndarray | Image.Image):
                # Copied now: the caller may refill its buffer before the page is read.
                image = _from_array(source.copy()) if isinstance(source, np.ndarray) else source.copy()
                yield partial(_decode, name, image, colour)
                return
            image = Image.open(io.BytesIO(_content(source)), formats=FORMATS)
            # The further frames of other formats are animations or previews, not pages.
            frames = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
            for frame in range(frames):
                image.seek(frame)
                yield partial(_decode, name, image.copy() if frames > 1 else image, colour)
    except InputError as error:
        yield partial(_raise, error)


def load_image(source: Source) -> np.ndarray:
    """The first page, in grey."""
    return next(open_pages(source))()


def _raise(error: InputError) -> np.ndarray:
    raise error


def _decode(name: str, image: Image.Image, colour: bool) -> np.ndarray:
    with _named_errors(name):
        return _pixels(image, colour)


@contextmanager
def _named_errors(name: str) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError as error:
        raise InputError(f"{name}: not an image, or its header is damaged") from error
    except (OSError, ValueError, SyntaxError, EOFError, struct.error, Image.DecompressionBombError) as error:
        raise InputError(f"{name}: {getattr(error, 'strerror', None) or error}") from error


def _content(source: str | os.PathLike[str] | bytes | BinaryIO) -> bytes:
    if isinstance(source, str | os.PathLike):
        content = Path(source).read_bytes()
    else:
        content = source if isinstance(source, bytes) else source.read()
    if not content:
        raise ValueError("the file is empty")
    return content


def _from_array(array: np.ndarray) -> Image.Image:
    if array.dtype != np.uint8 or not array.size or array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)):
        raise ValueError(
            f"expected a uint8 grey, RGB or RGBA array, not {array.dtype} of shape {array.shape}"
        )
    return Image.fromarray(array)


def _pixels(image: Image.Image, colour: bool) -> np.ndarray:
    image.load()
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to 255, not scale them.
        values = np.asarray(image)
        image = Image.fromarray(
            (values * np.float32(255 / (values.max() or 1))).clip(0, 255).astype(np.uint8)
        )
    elif image.has_transparency_data:
        image = _flattened(image.convert("RGBA"))
    return np.asarray(image.convert("RGB" if colour else "L"))


def _flattened(image: Image.Image) -> Image.Image:
    """On white, unless what is drawn is itself light."""
    alpha = image.getchannel("A")
    tones = image.convert("L").histogram(mask=alpha.point(lambda value: 255 * (value > 127)))
    background = "black" if sum(tones[192:]) > sum(tones[:192]) else "white"
    return Image.alpha_composite(Image.new("RGBA", image.size, background), image)
