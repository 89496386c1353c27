"""Reading some of a call's pages in worker processes, which do not share Python's global lock.

A worker only ever gives a page. What it cannot read is read again here, so errors are those of threads.
"""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from functools import partial

from PIL import Image

from glyphline.core.result import Page
from glyphline.inputs.memory import HUGE_PIXELS
from glyphline.inputs.origin import Origin
from glyphline.inputs.page import PendingPage
from glyphline.page_reader import Job, PageReader
from glyphline.workers.sharing import Sharing
from glyphline.workers.steps import Steps
from glyphline.workers.threads import Workers
from glyphline.workers.tuning import own_process

_SPARE_PAGES = 12  # That may be done behind a slow one before any core has to wait.
_MOST_SENT_BYTES = 4_000_000  # A file that is in memory goes along with each of its pages.


def in_processes(
    reader: PageReader, jobs: Iterator[Job], cores: int, processes: int, new_reader: Callable[[], PageReader]
) -> Generator[Future[Page], None, None]:
    with closing(Sharing(cores, processes, partial(_PageSteps, new_reader))) as sharing:
        workers = Workers(sharing.threads, sharing.threads + _SPARE_PAGES)

        def read(origin: Origin, pending: PendingPage) -> Page:
            arguments = (origin, pending.number) if _can_be_sent(origin) else None
            page = sharing.run(partial(reader.read, origin, pending, workers), "read", arguments)
            return replace(page, origin=origin)

        yield from workers.in_order(partial(read, *job) for job in jobs)


def _can_be_sent(origin: Origin) -> bool:
    if isinstance(origin.content, bytes):
        return len(origin.content) <= _MOST_SENT_BYTES
    return not isinstance(origin.content, Image.Image)  # Its pickle loses the format and the orientation.


class _PageSteps(Steps):
    def __init__(self, new_reader: Callable[[], PageReader]) -> None:
        self._new_reader, self._workers = new_reader, Workers(1)
        self._index: int | None = None  # Of the source that is open,
        self._pages: dict[int, PendingPage] = {}  # and its pages.

    def start(self) -> None:
        own_process(HUGE_PIXELS)  # Larger pages are left to the main process, where they wait for room.
        self._reader = self._new_reader()

    def read(self, origin: Origin, number: int) -> Page:
        if origin.index != self._index:
            self._pages.clear()
            self._index, self._pages = origin.index, {page.number: page for page in self._reader.open(origin)}
        return self._reader.read(origin, self._pages.pop(number), self._workers)

    def failure(self, error: Exception) -> None:
        return None
