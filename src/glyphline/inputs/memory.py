"""Large pages wait for room, so that many threads need no more memory than the largest page alone."""

import ctypes
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

from glyphline.inputs.limits import MAX_DECODING_BYTES, MAX_PAGE_PIXELS

_ORDINARY_SHARE = 0.08  # 20 million pixels. Smaller pages never wait.
_TRIMMED_PIXELS = 4_000_000

_kept: ContextVar[ExitStack | None] = ContextVar("kept", default=None)
_shares: list[float] = []
_freed = threading.Condition()
_queue = threading.Lock()  # Held while waiting, so that smaller pages cannot overtake for ever.


@contextmanager
def room_for(pixels: int, decoding_bytes: int = 0) -> Iterator[None]:
    """Around the decoding of a page. Waits until it fits beside the other large pages of this process."""
    share = min(1.0, max(pixels / MAX_PAGE_PIXELS, decoding_bytes / MAX_DECODING_BYTES))
    with ExitStack() as decoding:
        if share > _ORDINARY_SHARE:
            with _queue, _freed:
                _freed.wait_for(lambda: sum(_shares) + share <= 1)
                _shares.append(share)
            (_kept.get() or decoding).callback(_give_back, share)
        if pixels > _TRIMMED_PIXELS:
            _release_freed_memory()
        yield


@contextmanager
def keeping_room() -> Iterator[None]:
    """Around the loading and reading of one page: its room stays taken until the reading ends."""
    with ExitStack() as reading:
        reading.callback(_kept.reset, _kept.set(reading))
        yield


def _release_freed_memory() -> None:
    """glibc keeps what smaller pages freed, in pieces that a large page cannot use."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _give_back(share: float) -> None:
    with _freed:
        _shares.remove(share)
        _freed.notify_all()
