"""Decoding images into upright 8-bit pages."""

import io
import struct
from collections.abc import Container, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from glyphline.errors import InputError
from glyphline.inputs.origin import Origin
from glyphline.inputs.page import LoadedPage, PendingPage

# Pillow opens more, but some of those formats start other programs.
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "PPM")
SUFFIXES = frozenset(".jpg .jpeg .jpe .jfif .png .tif .tiff .webp .bmp .gif .pbm .pgm .ppm .pnm".split())  # noqa: SIM905


def image_pages(origin: Origin, colour: bool, numbers: Container[int] | None) -> Iterator[PendingPage]:
    content = origin.content
    with _named_errors(origin.name):
        if isinstance(content, np.ndarray | Image.Image):
            image = _from_array(content) if isinstance(content, np.ndarray) else content
        else:
            image = Image.open(io.BytesIO(_content(content)), formats=FORMATS)
        # The further frames of other formats are animations or previews, not pages.
        frames = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        for number in range(1, frames + 1):
            if numbers is None or number in numbers:
                image.seek(number - 1)
                yield PendingPage(
                    number, partial(_decode, origin.name, image.copy() if frames > 1 else image, colour)
                )


def image_page_count(origin: Origin) -> int:
    return sum(1 for _ in image_pages(origin, False, None))


def _decode(name: str, image: Image.Image, colour: bool) -> LoadedPage:
    with _named_errors(name):
        return LoadedPage(_pixels(image, colour))


@contextmanager
def _named_errors(name: str) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError as error:
        raise InputError(f"{name}: not an image, or its header is damaged") from error
    except (OSError, ValueError, SyntaxError, EOFError, struct.error, Image.DecompressionBombError) as error:
        raise InputError(f"{name}: {getattr(error, 'strerror', None) or error}") from error


def _content(source: Path | bytes) -> bytes:
    content = source.read_bytes() if isinstance(source, Path) else source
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
