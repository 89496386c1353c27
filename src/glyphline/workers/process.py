"""A worker in a process of its own, which can be killed."""

import asyncio
import atexit
import ctypes
import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import Any

from glyphline.workers.pool import WorkerDied
from glyphline.workers.signals import ending_signals
from glyphline.workers.steps import Steps

PR_SET_PDEATHSIG = 1


class ProcessWorker:
    """A plain process. In a ProcessPoolExecutor one death fails every task, and a hang cannot be ended."""

    def __init__(self, new_steps: Callable[[], Steps]) -> None:
        """`new_steps` is called in the process."""
        # As an argument of the process, a large lexicon would hold us up until that had imported all.
        self._unsent: bytes | None = pickle.dumps(new_steps)
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end,), daemon=True)
        with _signals_held():
            self._process.start()
            atexit.register(self._process.kill)  # Else Python would send SIGTERM, and wait for ever.
        far_end.close()
        self._sending, self._receiving = threading.Lock(), threading.Lock()
        self._waiter = ThreadPoolExecutor(1)

    async def run(self, step: str, arguments: tuple[Any, ...]) -> Any:
        return await asyncio.wrap_future(self._waiter.submit(self.call, step, arguments))

    def call(self, step: str, arguments: tuple[Any, ...]) -> Any:
        """The step's result. A second thread may send its step while the first waits. Raises WorkerDied."""
        try:
            with ExitStack() as turn:
                with self._sending:
                    if self._unsent:
                        self._pipe.send_bytes(self._unsent)
                        self._unsent = None
                    self._pipe.send((step, arguments))
                    turn.enter_context(self._receiving)
                return self._pipe.recv()
        except (EOFError, OSError) as error:
            with self._receiving:  # Of two threads that wait for a process, only one learns its exit code.
                self._process.join(5)
            code = self._process.exitcode or 0
            raise WorkerDied(signal.strsignal(-code) if code < 0 else f"exit code {code}") from error

    def kill(self) -> None:
        self._process.kill()
        atexit.unregister(self._process.kill)
        self._process.join(5)  # A process stuck on a dead network disk outlasts even this signal.
        self._waiter.shutdown(wait=False)


@contextmanager
def _signals_held() -> Iterator[None]:
    """A new process inherits this. Else Ctrl-C would get a traceback from each that is still importing."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Its start lets the signals through again.
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, *ending_signals()])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def _serve(pipe: Connection) -> None:
    # A terminal or a service manager signals the whole group. That is for the parent, which ends its workers.
    for number in (signal.SIGINT, *ending_signals()):
        signal.signal(number, signal.SIG_IGN)
    if sys.platform == "linux":  # Unlike the thread, this works while native code hangs with the GIL.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, int(signal.SIGKILL))
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        steps = pipe.recv()()
        gc.freeze()  # Else the collector walks all that was imported.
        while True:
            pipe.send(steps.run(*pipe.recv()))
    except (EOFError, ConnectionError):
        return


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
