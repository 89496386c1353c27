"""Large pages wait for room, so that many threads need little more memory than the largest page alone."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

from glyphline.inputs.heap import returning_blocks
from glyphline.inputs.limits import MAX_DECODING_BYTES, MAX_PAGE_PIXELS
from glyphline.parallel import allowed_cores

_SMALL_PIXELS = 4_000_000  # Such a page never waits.
_BYTES_A_CORE, _AT_PIXELS = 50_000_000, 10_000_000  # Larger pages get more, in proportion.
_READING_BYTES_A_PIXEL = 3
# Smaller blocks are reused: while a page is read, the networks'; while one is decoded, its strips.
_READING_BLOCK, _DECODING_BLOCK = 8 * 2**20, 2 * 2**20
_HUGE_SHARE = 0.08  # 20 million pixels.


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
                stack.callback(self._give_back, share)

    def _give_back(self, share: float) -> None:
        with self._freed:
            self._shares.remove(share)
            self._freed.notify_all()


_of_the_process, _of_the_cores = _Allowance(), _Allowance()
_kept: ContextVar[ExitStack | None] = ContextVar("kept", default=None)


@contextmanager
def room_for(pixels: int, decoding_bytes: int = 0) -> Iterator[None]:
    """Around the decoding of a page. Waits until it fits beside the other large pages of this process."""
    with ExitStack() as decoding:
        reading = _kept.get() or decoding
        if (share := max(pixels / MAX_PAGE_PIXELS, decoding_bytes / MAX_DECODING_BYTES)) > _HUGE_SHARE:
            _of_the_process.take((share, reading))
        if pixels > _SMALL_PIXELS:
            room = max(2, allowed_cores()) * _BYTES_A_CORE * max(1, pixels / _AT_PIXELS)
            reading_bytes = _READING_BYTES_A_PIXEL * pixels
            beyond = max(0, decoding_bytes - reading_bytes)
            reading.enter_context(returning_blocks(_READING_BLOCK))
            if beyond:
                decoding.enter_context(returning_blocks(_DECODING_BLOCK))
            _of_the_cores.take((reading_bytes / room, reading), (beyond / room, decoding))
        yield


@contextmanager
def keeping_room() -> Iterator[None]:
    """Around the loading and reading of one page: its room stays taken until the reading ends."""
    with ExitStack() as reading:
        reading.callback(_kept.reset, _kept.set(reading))
        yield
