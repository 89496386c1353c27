"""Lending out workers, and replacing those that crash or hang."""

import asyncio
from collections.abc import Callable
from typing import Any, Protocol

from glyphline.core.errors import GlyphlineError, InputError

ATTEMPTS = 2  # One death may be the machine's doing; a second on the same step is the file's.


class WorkerDied(Exception):
    """The message says how."""


class Worker(Protocol):
    async def run(self, step: str, arguments: tuple[Any, ...]) -> Any:
        """`Steps.run` in another process. Raises WorkerDied."""

    def kill(self) -> None: ...


class Pool:
    def __init__(self, size: int, new_worker: Callable[[], Worker]) -> None:
        self.size = size
        self._new_worker = new_worker
        self._workers: set[Worker] = set()
        self._starting: set[asyncio.Task[None]] = set()
        self._wanted = 0
        self._idle: asyncio.Queue[Worker | GlyphlineError] = asyncio.Queue()

    def grow(self, wanted: int) -> None:
        """Start workers until there are this many, or `size`."""
        while self._wanted < min(wanted, self.size):
            self._wanted += 1
            self._start_later()

    async def take(self) -> Worker:
        worker = await self._idle.get()
        if isinstance(worker, GlyphlineError):
            self._wanted -= 1  # So that `grow` can try again.
            raise worker
        return worker

    async def take_living(self) -> Worker:
        """Whatever killed one worker, such as the loss of its node, may have killed idle ones too."""
        while True:
            worker = await self.take()
            try:
                await worker.run("answer", ())
                return worker
            except WorkerDied:
                self.replace(worker)

    def give_back(self, worker: Worker) -> None:
        self._idle.put_nowait(worker)

    def replace(self, worker: Worker) -> None:
        self._kill(worker)
        self._start_later()

    def close(self) -> None:
        for task in self._starting:
            task.cancel()
        for worker in list(self._workers):
            self._kill(worker)

    def _kill(self, worker: Worker) -> None:
        self._workers.remove(worker)
        worker.kill()

    def _start_later(self) -> None:
        """Nothing waits for this worker in particular: a cluster that has lost a node may never place it."""
        task = asyncio.create_task(self._start())
        self._starting.add(task)
        task.add_done_callback(self._starting.discard)

    async def _start(self, attempts: int = ATTEMPTS) -> None:
        try:
            worker = self._new_worker()
            self._workers.add(worker)
            self._idle.put_nowait(await worker.run("start", ()) or worker)
        except WorkerDied as death:
            self._kill(worker)
            if attempts > 1:
                await self._start(attempts - 1)
            else:
                self._idle.put_nowait(GlyphlineError(f"a worker could not start: {death}"))
        except Exception as error:
            self._idle.put_nowait(GlyphlineError(f"a worker could not start: {error}"))


class Lease:
    """The use of one worker for several steps in a row."""

    def __init__(self, pool: Pool, worker: Worker | None = None) -> None:
        self._pool = pool
        self._worker = worker

    def __enter__(self) -> "Lease":
        return self

    def __exit__(self, *_: object) -> None:
        if self._worker:
            self._pool.give_back(self._worker)

    async def run(self, step: Callable[..., Any], *arguments: object, doing: str, seconds: float) -> Any:
        """Run a method of `Steps`. Raises InputError for what is the file's fault."""
        for attempt in range(ATTEMPTS):
            take = self._pool.take_living if attempt else self._pool.take
            worker, self._worker = self._worker or await take(), None
            try:
                async with asyncio.timeout(seconds):
                    result = await worker.run(step.__name__, arguments)
            except TimeoutError:
                self._pool.replace(worker)
                raise InputError(f"{doing} took over {seconds:g} seconds; --timeout allows more") from None
            except WorkerDied as death:
                self._pool.replace(worker)
                cause = str(death)
            else:
                self._worker = worker
                if isinstance(result, GlyphlineError):
                    raise result
                return result
        raise InputError(f"{doing} crashed the worker ({cause})")
