"""How the commands end when they are told to."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from glyphline.workers.signals import ending_signals

_SECONDS_TO_FINISH = 3


class Terminated(SystemExit):
    """Unwinds the command, so that it removes its unfinished files. They may hold the user's images."""


@contextmanager
def cleaning_up_on_signals() -> Iterator[None]:
    def terminate(number: int, _: object) -> None:
        for each in earlier:  # A closing terminal signals twice, and the second must not cut the clean-up.
            signal.signal(each, lambda *_: None)
        raise Terminated(128 + number)

    earlier = {number: signal.getsignal(number) for number in ending_signals()}
    for number in earlier:
        signal.signal(number, terminate)
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def exit_soon(ending: Terminated) -> None:
    """Python waits for the pages in flight before it exits, and one of them may never end."""
    timer = threading.Timer(_SECONDS_TO_FINISH, os._exit, [ending.code])
    timer.daemon = True
    timer.start()
