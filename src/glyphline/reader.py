"""The reader: images in, pages of text out."""

import os
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from glyphline.core.errors import ChangedError, InputError
from glyphline.core.result import Box, Page
from glyphline.document import Document
from glyphline.inputs.origin import Origin, Source
from glyphline.inputs.region import Region
from glyphline.models.devices import Device
from glyphline.models.store import find_model, lasting_name
from glyphline.options import ReaderOptions, ReadOptions
from glyphline.page_reader import PageReader
from glyphline.pipeline.networks import load_networks, load_recognizer
from glyphline.workers.threads import Workers, allowed_cores


class Reader:
    """Load once and reuse. One reader may be called from many threads, and pickled into other processes.

    The recognisers of the `ensemble` models read each line too, and all vote on its text.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = "default",
        threads: int | None = None,
        device: str = "cpu",
        *,
        ensemble: Sequence[str | os.PathLike[str]] = (),
    ) -> None:
        if threads is not None and threads < 1:
            raise ValueError(f"threads must be at least 1, not {threads}")
        if isinstance(ensemble, str):
            raise TypeError("ensemble takes a list of models")
        self.device = Device.named(device)
        self.model = find_model(model)
        self.ensemble = [find_model(other) for other in ensemble]
        self._needs_colour = any(one.needs_colour for one in (self.model, *self.ensemble))
        self.threads = threads or allowed_cores()
        self._workers = Workers(self.threads)
        self._networks = load_networks(self.model, self.device)
        self._others = [load_recognizer(other, self.device) for other in self.ensemble]
        others = tuple(map(lasting_name, ensemble, self.ensemble))
        self._options = ReaderOptions(lasting_name(model, self.model), threads, self.device, others)
        self._identity = os.urandom(16)

    @classmethod
    def of(cls, options: ReaderOptions) -> "Reader":
        return cls(options.model, options.threads, options.device, ensemble=options.ensemble)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._options, self._identity)

    def __repr__(self) -> str:
        return f"<Reader of {self._options.model!r} on {self.device}, threads={self.threads}>"

    def read(self, source: Source, options: ReadOptions | None = None, **changes: Any) -> Document:
        """The pages of a path, bytes, a stream, a PIL image or an RGB array. Raises InputError.

        The keywords are the fields of `ReadOptions`.
        """
        options = replace(options or ReadOptions(), **changes)
        return Document(tuple(self.read_pages([options.origin(source)], options=options)))

    def read_pages(
        self,
        sources: Iterable[Source | Origin],
        options: ReadOptions | None = None,
        *,
        on_error: Callable[[InputError], None] | None = None,
        processes: int = 0,
        **changes: Any,
    ) -> Iterator[Page]:
        """The pages of many sources, in order, read several at a time.

        A source or page that cannot be read raises InputError or, given `on_error`, is passed to it and
        skipped. Up to `processes` of the threads, but never all, become worker processes for this call.
        The other keywords are the fields of `ReadOptions`.
        """
        if isinstance(sources, str | bytes):
            raise TypeError("read_pages takes a list of sources; use read for one")
        if processes < 0:
            raise ValueError(f"processes must be at least 0, not {processes}")
        options = replace(options or ReadOptions(), **changes)
        reader = self._page_reader(options)
        origins = (options.origin(source, index) for index, source in enumerate(sources))
        jobs = ((origin, page) for origin in origins for page in reader.open(origin))
        if processes := min(processes, self.threads - 1):
            from glyphline.page_processes import in_processes

            new_reader = partial(_new_page_reader, replace(self._options, threads=1), options)
            futures = in_processes(reader, jobs, self.threads, processes, new_reader)
        else:
            futures = reader.in_threads(jobs, self._workers)
        changed: set[str] = set()  # Every page in flight meets the same change.
        with closing(futures):
            for future in futures:
                try:
                    yield future.result()
                except InputError as error:
                    if on_error is None:
                        raise
                    if str(error) not in changed:
                        on_error(error)
                    if isinstance(error, ChangedError):
                        changed.add(str(error))

    def detect(
        self,
        source: Source,
        *,
        pages: Container[int] | None = None,
        region: Region | None = None,
        password: str | None = None,
    ) -> list[Box]:
        """The boxes of a source's lines, unread: by page, and from top to bottom. Raises InputError."""
        options = ReadOptions(pages=pages, region=region, password=password, force_ocr=True)
        reader, origin = self._page_reader(options), options.origin(source)
        return [box for page in reader.open(origin) for box in reader.detect(origin, page, self.threads)]

    def _page_reader(self, options: ReadOptions) -> PageReader:
        return PageReader(self._networks, self._others, self._needs_colour, options)


def _new_page_reader(reader: ReaderOptions, options: ReadOptions) -> PageReader:
    return Reader.of(reader)._page_reader(options)


@lru_cache(2)
def _unpickled(options: ReaderOptions, identity: bytes) -> Reader:
    """A process pool sends its reader with every task, and the networks should load only once."""
    return Reader.of(options)
