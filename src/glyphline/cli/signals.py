"""How the commands that write models end when they are told to."""

import signal
import sys


def clean_up_on_sigterm() -> None:
    """By default SIGTERM skips the clean-up, which would leave samples of the user's images behind."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
