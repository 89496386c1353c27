"""Large pages wait for room, so that many threads need little more memory than the largest page alone."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

from glyphline.inputs.heap import returning_blocks
from glyphline.inputs.limits import MAX_DECODING_BYTES, MAX_PAGE_PIXELS
from glyphline.workers.threads import allowed_cores

_HUGE_SHARE = 0.08  # Of what the largest page may take: 20 million pixels, or 140 MB to decode.
_SMALL_PIXELS, _ORDINARY_PIXELS = 4_000_000, 11_000_000
_BYTES_A_CORE = 47_000_000  # For the pages between those sizes. Two cores then stay within 250 MB.
_READING_BYTES_A_PIXEL = 3
# Smaller blocks are reused: while a page is read, the networks'; while one is decoded, its strips.
_READING_BLOCK, _DECODING_BLOCK = 6 * 2**20, 2**20


class _Allowance:
    """Shared by the threads of a process. What is more than the whole is given it alone."""

    def __init__(self) -> None:
        self._clear()
        if hasattr(os, "register_at_fork"):  # The threads that hold shares are gone after a fork.
            os.register_at_fork(after_in_child=self._clear)

    def _clear(self) -> None:
        self._shares: list[float] = []
        self._freed = threading.Condition()
        self._queue = threading.Lock()  # Held while waiting, so that small shares cannot overtake for ever.

    def take(self, *shares: tuple[float, ExitStack]) -> None:
        """All at once, and each until its stack closes."""
        wanted = sum(share for share, _ in shares)
        with self._queue, self._freed:
            self._freed.wait_for(lambda: not self._shares or sum(self._shares) + wanted <= 1)
            for share, stack in shares:
                self._shares.append(share)
                stack.callback(self._give_back, self._shares, share)

    def _give_back(self, shares: list[float], share: float) -> None:
        """To the list that it was taken from, which a fork replaces."""
        with self._freed:
            shares.remove(share)
            self._freed.notify_all()


_for_huge_pages, _for_ordinary_pages = _Allowance(), _Allowance()
_kept: ContextVar[ExitStack | None] = ContextVar("kept", default=None)


@contextmanager
def room_for(pixels: int, decoding_bytes: int = 0) -> Iterator[None]:
    """Around the decoding of a page. Waits until it fits beside the other large pages of this process."""
    share_of_the_limits = max(pixels / MAX_PAGE_PIXELS, decoding_bytes / MAX_DECODING_BYTES)
    reading_bytes = _READING_BYTES_A_PIXEL * pixels
    further_bytes = max(0, decoding_bytes - reading_bytes)
    with ExitStack() as decoding:
        reading = _kept.get() or decoding
        if pixels > _SMALL_PIXELS:
            reading.enter_context(returning_blocks(_READING_BLOCK))
        if _SMALL_PIXELS < pixels <= _ORDINARY_PIXELS:
            room = max(2, allowed_cores()) * _BYTES_A_CORE
            _for_ordinary_pages.take((reading_bytes / room, reading), (further_bytes / room, decoding))
        elif share_of_the_limits > _HUGE_SHARE:
            _for_huge_pages.take((share_of_the_limits, reading))
        if pixels > _SMALL_PIXELS and further_bytes:  # After the wait, during which others freed more.
            decoding.enter_context(returning_blocks(_DECODING_BLOCK))
        yield


@contextmanager
def keeping_room() -> Iterator[None]:
    """Around the loading and reading of one page: its room stays taken until the reading ends."""
    with ExitStack() as reading:
        reading.callback(_kept.reset, _kept.set(reading))
        yield
