"""A worker in a process of its own, which can be killed."""

import asyncio
import ctypes
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any

from glyphline.workers.pool import WorkerDied
from glyphline.workers.signals import ending_signals

PR_SET_PDEATHSIG = 1


class ProcessWorker:
    """A plain process. In a ProcessPoolExecutor one death fails every task, and a hang cannot be ended."""

    def __init__(self, new_steps: Callable[[], Any]) -> None:
        """`new_steps` is called in the process, and gives an object with `run(step, arguments)`."""
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(new_steps, far_end), daemon=True)
        self._process.start()
        far_end.close()
        self._waiter = ThreadPoolExecutor(1)

    async def run(self, step: str, arguments: tuple[Any, ...]) -> Any:
        try:
            return await asyncio.wrap_future(self._waiter.submit(self._exchange, step, arguments))
        except (EOFError, OSError) as error:
            self._process.join(5)
            code = self._process.exitcode or 0
            raise WorkerDied(signal.strsignal(-code) if code < 0 else f"exit code {code}") from error

    def _exchange(self, *message: object) -> Any:
        self._pipe.send(message)
        return self._pipe.recv()

    def kill(self) -> None:
        self._process.kill()
        self._process.join(5)  # A process stuck on a dead network disk outlasts even this signal.
        self._waiter.shutdown(wait=False)


def _serve(new_steps: Callable[[], Any], pipe: Connection) -> None:
    # A terminal or a service manager signals the whole group. That is for the parent, which ends its workers.
    for number in (signal.SIGINT, *ending_signals()):
        signal.signal(number, signal.SIG_IGN)
    if sys.platform == "linux":  # Unlike the thread, this works while native code hangs with the GIL.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, int(signal.SIGKILL))
    threading.Thread(target=_end_with_parent, daemon=True).start()
    steps = new_steps()
    try:
        while True:
            pipe.send(steps.run(*pipe.recv()))
    except (EOFError, ConnectionError):
        return


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
