"""The signals that end a process."""

import signal


def ending_signals() -> list[signal.Signals]:
    """Those, beside Ctrl-C, that ask a process to end here. One that is ignored, as by `nohup`, stays so."""
    known = (number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP", "SIGBREAK"))
    return [number for number in known if signal.getsignal(number) != signal.SIG_IGN]
