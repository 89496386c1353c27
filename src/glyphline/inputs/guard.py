"""Calling the decoders under our own limits, with their failures as one-line errors."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from PIL import Image

from glyphline.core.errors import InputError
from glyphline.inputs.limits import check_pixels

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

_name: ContextVar[str | None] = ContextVar("name", default=None)
_pillow_check = Image._decompression_bomb_check


@contextmanager
def guarded(name: str) -> Iterator[None]:
    token = _name.set(name)
    try:
        yield
    except MemoryError as error:
        raise InputError(f"{name}: not enough memory to decode it") from error
    except Image.UnidentifiedImageError as error:
        raise InputError(f"{name}: the image's header is damaged or truncated") from error
    except DAMAGE as error:
        detail = " ".join(str(error).split())
        cause = getattr(error, "strerror", None) or f"damaged, truncated or unsupported ({detail})"
        raise InputError(f"{name}: {cause}") from error
    finally:
        _name.reset(token)


def _check_size(size: tuple[int, int], **options: Any) -> None:
    if (name := _name.get()) is None:
        _pillow_check(size, **options)
    else:
        check_pixels(name, *size)


# Pillow's limit is one number for the whole process. Raising it would expose the program that imports us,
# so our limit takes its place only inside `guarded`, and only on that thread.
Image._decompression_bomb_check = _check_size

# Many cameras and scanners write faulty metadata beside sound pixels. Appended, so any other filter wins.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.(Tiff|Jpeg)ImagePlugin", append=True)
