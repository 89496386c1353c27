"""Making glibc give back the memory of large pages.

Left alone, it keeps up to 64 MB for each thread, in pieces that another thread or a larger page cannot use.
"""

import ctypes
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_ANY_BLOCK = 100_000  # Freeing so many bytes makes glibc look at the end of the thread's heap.

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_lock = threading.Lock()
_thresholds = [32 * 2**20]  # The first is where glibc's own ends up, once a program has freed large blocks.


@contextmanager
def returning_blocks(least_bytes: int) -> Iterator[None]:
    """Only for so long, since fresh memory is slow and the setting holds for the whole process."""
    with _lock:
        _thresholds.append(least_bytes)
        _set_threshold()
    if _glibc:
        bytearray(_ANY_BLOCK)
        _glibc.malloc_trim(0)
    try:
        yield
    finally:
        with _lock:
            _thresholds.remove(least_bytes)
            _set_threshold()


def _set_threshold() -> None:
    if _glibc:
        _glibc.mallopt(_M_MMAP_THRESHOLD, min(_thresholds))
        _glibc.mallopt(_M_TRIM_THRESHOLD, 2 * min(_thresholds))
