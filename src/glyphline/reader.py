"""The reader: images in, pages of text out."""

import os
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from glyphline.core.errors import ChangedError, InputError, failing_alone
from glyphline.core.result import NO_MATCH, Line, Page, Quad
from glyphline.document import Document
from glyphline.inputs.memory import keeping_room
from glyphline.inputs.opening import open_pages
from glyphline.inputs.origin import Origin, Source
from glyphline.inputs.page import PendingPage
from glyphline.models.devices import Device
from glyphline.models.store import find_model
from glyphline.pipeline.debug import save_stages
from glyphline.pipeline.networks import load_networks, load_recognizer
from glyphline.pipeline.page import read_line, read_page
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.trace import Trace
from glyphline.workers.threads import Workers, allowed_cores

if TYPE_CHECKING:
    from glyphline.decoding.options import Decoding
    from glyphline.pipeline.search import Searcher


class _Options(NamedTuple):
    single_line: bool
    debug: Path | None
    detector_threads: int
    searcher: "Searcher | None"


class Reader:
    """Load once and reuse. One reader may be called from many threads.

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
        others = [find_model(other) for other in ensemble]
        self._needs_colour = any(one.needs_colour for one in (self.model, *others))
        self.threads = threads or allowed_cores()
        self._workers = Workers(self.threads)
        self._networks = load_networks(self.model, self.device)
        self._others = [load_recognizer(other, self.device) for other in others]

    def read(
        self,
        source: Source,
        *,
        single_line: bool = False,
        pages: Container[int] | None = None,
        password: str | None = None,
        redo: bool = False,
        force_ocr: bool = False,
        debug: str | os.PathLike[str] | None = None,
        decoding: "Decoding | None" = None,
    ) -> Document:
        """Read a path, bytes, a stream, a PIL image or an RGB array. `read_pages` explains the options."""
        found = self.read_pages(
            [source],
            single_line=single_line,
            pages=pages,
            password=password,
            redo=redo,
            force_ocr=force_ocr,
            debug=debug,
            decoding=decoding,
        )
        return Document(tuple(found))

    def read_pages(
        self,
        sources: Iterable[Source | Origin],
        *,
        single_line: bool = False,
        pages: Container[int] | None = None,
        password: str | None = None,
        redo: bool = False,
        force_ocr: bool = False,
        debug: str | os.PathLike[str] | None = None,
        decoding: "Decoding | None" = None,
        on_error: Callable[[InputError], None] | None = None,
    ) -> Iterator[Page]:
        """The pages of many sources, in order, read several at a time.

        `single_line` takes each image for one line. `pages` are the numbers, from 1, of the pages to read
        of each source. `password` opens PDFs, `redo` sets their old OCR layer aside, and `force_ocr` all
        their own text. `debug` is a folder for what each stage saw. `decoding` searches with what is known
        of the text, in place of reading greedily. A source or page that cannot be read raises InputError
        or, given `on_error`, is passed to it and skipped.
        """
        if isinstance(sources, str | bytes):
            raise TypeError("read_pages takes a list of sources; use read for one")
        searcher = None
        if decoding or self._others:
            from glyphline.pipeline.search import Searcher

            searcher = Searcher(decoding, [self._networks.recognizer, *self._others])
        origins = (Origin.of(source, password, redo, force_ocr) for source in sources)
        colour = self._needs_colour or single_line
        pending = ((origin, page) for origin in origins for page in open_pages(origin, colour, pages))
        first = list(islice(pending, 2))
        # A lone page has the cores to itself, so its detection is spread over them too.
        options = _Options(
            single_line, Path(debug) if debug else None, self.threads if len(first) == 1 else 1, searcher
        )
        read = partial(self._read_or_fail_page, options)
        changes: set[str] = set()  # Every page in flight meets the same one.
        for future in self._workers.in_order(partial(read, *job) for job in chain(first, pending)):
            try:
                yield future.result()
            except InputError as error:
                if on_error is None:
                    raise
                if str(error) not in changes:
                    on_error(error)
                if isinstance(error, ChangedError):
                    changes.add(str(error))

    def _read_or_fail_page(self, options: _Options, origin: Origin, pending: PendingPage) -> Page:
        with failing_alone(f"{origin.name}: page {pending.number}"):
            return self._read_page(options, origin, pending)

    @keeping_room()
    def _read_page(self, options: _Options, origin: Origin, pending: PendingPage) -> Page:
        loaded = pending.load()
        trace = Trace()
        if options.single_line:
            text = read_line(loaded, self._networks.recognizer, trace)
        else:
            text = read_page(loaded, self._networks, self._workers, trace, options.detector_threads)
        if options.debug:
            save_stages(options.debug, f"{Path(origin.name).name}-page{pending.number}", loaded.pixels, trace)
        height, width = loaded.pixels.shape[:2]
        page = Page(
            origin.name, pending.number, width, height, text.lines, text.angle, loaded.dpi, text.notes, origin
        )
        if options.searcher:
            return self._searched(page, text.readings, options.searcher, options.single_line)
        return page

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
