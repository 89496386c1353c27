"""Huge pages wait for room, so that many threads need little more memory than the largest page alone."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

from glyphline.inputs.limits import MAX_DECODING_BYTES, MAX_PAGE_PIXELS

_HUGE_SHARE = 0.08  # Of what the largest page may take: 20 million pixels, or 140 MB to decode.
HUGE_PIXELS = round(_HUGE_SHARE * MAX_PAGE_PIXELS)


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

    def take(self, share: float, until: ExitStack) -> None:
        with self._queue, self._freed:
            self._freed.wait_for(lambda: not self._shares or sum(self._shares) + share <= 1)
            self._shares.append(share)
            until.callback(self._give_back, self._shares, share)

    def _give_back(self, shares: list[float], share: float) -> None:
        """To the list that it was taken from, which a fork replaces."""
        with self._freed:
            shares.remove(share)
            self._freed.notify_all()


_allowance = _Allowance()
_kept: ContextVar[ExitStack | None] = ContextVar("kept", default=None)


@contextmanager
def room_for(pixels: int, decoding_bytes: int = 0) -> Iterator[None]:
    """Around the decoding of a page. Waits until it fits beside the other huge pages of this process."""
    share = max(pixels / MAX_PAGE_PIXELS, decoding_bytes / MAX_DECODING_BYTES)
    with ExitStack() as decoding:
        if share > _HUGE_SHARE:
            _allowance.take(share, _kept.get() or decoding)
        yield


@contextmanager
def keeping_room() -> Iterator[None]:
    """Around the loading and reading of one page: its room stays taken until the reading ends."""
    with ExitStack() as reading:
        reading.callback(_kept.reset, _kept.set(reading))
        yield
