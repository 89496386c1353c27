"""Making glibc give back the memory of large pages.

Left alone, it keeps up to 64 MB for each thread, in pieces that another thread or a larger page cannot use.
"""

import ctypes
import os
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_ANY_BLOCK = 100_000  # Freeing so many bytes makes glibc look at the end of the thread's heap.
_USUAL_THRESHOLD = 32 * 2**20  # Where glibc's own ends up, once a program has freed large blocks.
_TUNING = ("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_", "GLIBC_TUNABLES")

_lock = threading.Lock()
_thresholds: list[int] = []


@contextmanager
def returning_blocks(least_bytes: int) -> Iterator[None]:
    """Only for so long, since fresh memory is slow and the setting holds for the whole process."""
    thresholds = _thresholds
    with _lock:
        thresholds.append(least_bytes)
        _set_threshold()
    if glibc := _glibc():
        bytearray(_ANY_BLOCK)
        glibc.malloc_trim(0)
    try:
        yield
    finally:
        with _lock:
            thresholds.remove(least_bytes)
            _set_threshold()


def _set_threshold() -> None:
    if glibc := _glibc():
        threshold = min(_thresholds, default=_USUAL_THRESHOLD)
        glibc.mallopt(_M_MMAP_THRESHOLD, threshold)
        glibc.mallopt(_M_TRIM_THRESHOLD, 2 * threshold)


@cache
def _glibc() -> ctypes.CDLL | None:
    """Not at import: without glibc, `libc_ver` searches the whole interpreter's file."""
    is_ours_to_tune = platform.libc_ver()[0] == "glibc" and not any(name in os.environ for name in _TUNING)
    return ctypes.CDLL(None) if is_ours_to_tune else None


def _forget_other_threads() -> None:
    global _lock, _thresholds
    _lock, _thresholds = threading.Lock(), []


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_other_threads)
