"""Opening a file under our own limit on its size, while Pillow's lower one goes on holding for the host.

Pillow checks a JPEG or a TIFF as it parses the header, against a setting that all threads share.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from PIL import Image

_is_lifted = ContextVar("is_lifted", default=False)
_pillows_check = Image._decompression_bomb_check


def _check(size: tuple[int, int], **options: Any) -> None:
    if not _is_lifted.get():
        _pillows_check(size, **options)


Image._decompression_bomb_check = _check


@contextmanager
def lifted() -> Iterator[None]:
    """For this thread alone. The caller checks the size."""
    token = _is_lifted.set(True)
    try:
        yield
    finally:
        _is_lifted.reset(token)
