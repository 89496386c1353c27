"""The reader: images in, pages of text out."""

import os
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from glyphline.core.errors import ChangedError, InputError, failing_alone
from glyphline.core.geometry import as_tuples, clipped
from glyphline.core.result import NO_MATCH, Box, Line, Page, Quad
from glyphline.document import Document
from glyphline.inputs.memory import keeping_room
from glyphline.inputs.opening import open_pages
from glyphline.inputs.origin import Origin, Source
from glyphline.inputs.page import PendingPage
from glyphline.inputs.region import Region
from glyphline.models.devices import Device
from glyphline.models.store import find_model, lasting_name
from glyphline.options import ReaderOptions, ReadOptions
from glyphline.pipeline.debug import save_stages
from glyphline.pipeline.networks import load_networks, load_recognizer
from glyphline.pipeline.page import read_line, read_page
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.trace import Trace
from glyphline.workers.threads import Workers, allowed_cores

if TYPE_CHECKING:
    from glyphline.pipeline.search import Searcher


class _Call(NamedTuple):
    options: ReadOptions
    searcher: "Searcher | None"
    detector_threads: int = 1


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
        **changes: Any,
    ) -> Iterator[Page]:
        """The pages of many sources, in order, read several at a time.

        A source or page that cannot be read raises InputError or, given `on_error`, is passed to it and
        skipped. The other keywords are the fields of `ReadOptions`.
        """
        if isinstance(sources, str | bytes):
            raise TypeError("read_pages takes a list of sources; use read for one")
        call = self._call(replace(options or ReadOptions(), **changes))
        origins = (call.options.origin(source, index) for index, source in enumerate(sources))
        pending = ((origin, page) for origin in origins for page in self._open(origin, call.options))
        first = list(islice(pending, 2))
        if len(first) == 1:  # A lone page has the cores to itself, so its detection is spread over them too.
            call = call._replace(detector_threads=self.threads)
        read = partial(self._read_or_fail_page, call)
        changed: set[str] = set()  # Every page in flight meets the same change.
        for future in self._workers.in_order(partial(read, *job) for job in chain(first, pending)):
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
        origin, boxes = options.origin(source), []
        for pending in self._open(origin, options):
            name = f"{origin.name}: page {pending.number}"
            with failing_alone(name), keeping_room():
                part, corner = pending.load().part(options.region, name)
                found = self._networks.detector.detect(part.pixels, self.threads)
            quads = (clipped(quad, part.pixels.shape) + corner for quad in (*found.quads, *found.headlines))
            boxes += [Box(as_tuples(quad), pending.number) for quad in quads]
        return sorted(boxes, key=lambda box: (box.page, box.bbox[1], box.bbox[0]))

    def _call(self, options: ReadOptions) -> _Call:
        if not (options.decoding or self._others):
            return _Call(options, None)
        from glyphline.pipeline.search import Searcher

        return _Call(options, Searcher(options.decoding, [self._networks.recognizer, *self._others]))

    def _open(self, origin: Origin, options: ReadOptions) -> Iterator[PendingPage]:
        return open_pages(origin, self._needs_colour or options.single_line, options.pages)

    def _read_or_fail_page(self, call: _Call, origin: Origin, pending: PendingPage) -> Page:
        try:
            with failing_alone(f"{origin.name}: page {pending.number}"):
                return self._read_page(call, origin, pending)
        except InputError as error:
            error.source_index, error.page_number = origin.index, pending.number or None
            raise

    @keeping_room()
    def _read_page(self, call: _Call, origin: Origin, pending: PendingPage) -> Page:
        options, loaded = call.options, pending.load()
        height, width = loaded.pixels.shape[:2]
        loaded, corner = loaded.part(options.region, f"{origin.name}: page {pending.number}")
        trace = Trace()
        if options.single_line:
            text = read_line(loaded, self._networks.recognizer, trace)
        else:
            text = read_page(loaded, self._networks, self._workers, trace, call.detector_threads)
        if options.debug:
            name = f"{Path(origin.name).name}-page{pending.number}"
            save_stages(Path(options.debug), name, loaded.pixels, trace)
        size = loaded.pixels.shape[1], loaded.pixels.shape[0]
        page = Page(
            origin.name, pending.number, *size, text.lines, text.angle, loaded.dpi, text.notes, origin
        )
        if call.searcher:
            page = self._searched(page, text.readings, call.searcher, options.single_line)
        return _on_whole_page(page, corner, width, height) if options.region else page

    def _searched(
        self, page: Page, readings: dict[tuple[str, Quad], Reading], searcher: "Searcher", single_line: bool
    ) -> Page:
        """The free reading gives the order, so that a value and its label keep their shared row."""
        search = searcher.whole if single_line else searcher.within

        def pieces(line: Line) -> list[tuple[Line, bool]]:
            if line.embedded:
                return searcher.within_embedded(line)
            found = search(readings[line.text, line.quad], (page.height, page.width))
            return [
                (replace(piece, row=line.row, paragraph=line.paragraph), is_result)
                for piece, is_result in found
            ]

        every = list(chain.from_iterable(self._workers.map(pieces, page.lines)))
        lines = tuple(line for line, is_result in every if is_result)
        unmatched = tuple(line for line, is_result in every if not is_result)
        notes = (*page.notes, NO_MATCH) if searcher.decoding.is_constrained and not lines else page.notes
        return replace(page, lines=lines, unmatched=unmatched, notes=notes)


def _on_whole_page(part: Page, corner: tuple[int, int], width: int, height: int) -> Page:
    lines = tuple(line.moved(*corner) for line in part.lines)
    unmatched = tuple(line.moved(*corner) for line in part.unmatched)
    return replace(part, width=width, height=height, lines=lines, unmatched=unmatched)


@lru_cache(2)
def _unpickled(options: ReaderOptions, identity: bytes) -> Reader:
    """A process pool sends its reader with every task, and the networks should load only once."""
    return Reader.of(options)
