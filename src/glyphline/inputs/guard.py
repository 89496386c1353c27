"""Calling the decoders, with their failures as one-line errors."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from PIL import Image, ImageFile

from glyphline.core.errors import InputError
from glyphline.inputs.limits import LimitError

# Pillow and libheif have no exception of their own for a damaged file.
DAMAGE = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    LookupError,
    TypeError,
    ArithmeticError,
    RuntimeError,
    struct.error,
)


@contextmanager
def guarded(name: str) -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        raise InputError(f"{name}: not enough memory to decode it") from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise LimitError(f"{name}: over the limit of PIL.Image.MAX_IMAGE_PIXELS; {error}") from error
    except Image.UnidentifiedImageError as error:
        raise InputError(f"{name}: the image's header is damaged or truncated") from error
    except DAMAGE as error:
        detail = " ".join(str(error).split())
        cause = getattr(error, "strerror", None) or f"damaged, truncated or unsupported ({detail})"
        raise InputError(f"{name}: {cause}") from error


def open_image(file: BinaryIO, format: str) -> ImageFile.ImageFile:
    """As `Image.open`, but the caller checks the size: Pillow's limit is lower than ours, and the host's."""
    Image.preinit()
    if format not in Image.OPEN:
        Image.init()
    decoder, accepts = Image.OPEN[format]
    file.seek(0)
    if accepts and isinstance(lack := accepts(file.read(16)), str):  # Pillow was built without it.
        raise OSError(lack)
    file.seek(0)
    try:
        return decoder(file, "")
    except SyntaxError as error:
        raise Image.UnidentifiedImageError from error
