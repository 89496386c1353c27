"""The reader: images in, pages of text out."""

import os
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from glyphline.document import NO_MATCH, Document, Line, Page, Quad
from glyphline.errors import ChangedError, InputError, failing_alone
from glyphline.inputs.memory import keeping_room
from glyphline.inputs.opening import open_pages
from glyphline.inputs.origin import Origin, Source
from glyphline.inputs.page import LoadedPage, PendingPage
from glyphline.models.devices import Device
from glyphline.models.store import find_model
from glyphline.parallel import Workers, allowed_cores
from glyphline.stages import scripts
from glyphline.stages.debug import save_stages
from glyphline.stages.detect import Detector
from glyphline.stages.erasing import erased
from glyphline.stages.han_context import in_context
from glyphline.stages.order import in_reading_order
from glyphline.stages.orient import Orienter
from glyphline.stages.overlaps import joined_where_doubled, without_known
from glyphline.stages.parting import parted
from glyphline.stages.recognize import Reading, Recognizer
from glyphline.stages.select import select
from glyphline.stages.show_through import without_show_through
from glyphline.stages.single_line import read_single_line
from glyphline.stages.words import build_line

if TYPE_CHECKING:
    from glyphline.decoding.options import Decoding
    from glyphline.stages.search import Searcher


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
        self._detector = Detector(self.model, self.device)
        self._recognizer = Recognizer(self.model, self.device)
        self._others = [Recognizer(other, self.device) for other in others]
        self._orienter = Orienter(self.model, self._recognizer, self._workers, self.device)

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
            from glyphline.stages.search import Searcher

            searcher = Searcher(decoding, [self._recognizer, *self._others])
        origins = (Origin.of(source, password, redo, force_ocr) for source in sources)
        colour = self._needs_colour or single_line
        pending = ((origin, page) for origin in origins for page in open_pages(origin, colour, pages))
        first = list(islice(pending, 2))
        # A lone page has the cores to itself, so its detection is spread over them too.
        options = _Options(
            single_line, Path(debug) if debug else None, self.threads if len(first) == 1 else 1, searcher
        )
        read_page = partial(self._read_or_fail_page, options)
        changes: set[str] = set()  # Every page in flight meets the same one.
        for future in self._workers.in_order(partial(read_page, *job) for job in chain(first, pending)):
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
        image, detection = loaded.pixels, None
        embedded = () if options.single_line else self._own_lines(loaded)
        if options.single_line:
            every = readings = [read_single_line(self._recognizer, image)]
            kept = [reading for reading in readings if reading.text and not scripts.is_foreign(reading)]
        else:
            unread = erased(image, [np.array(line.quad, np.float32) for line in embedded])
            detection = self._detector.detect(unread, options.detector_threads, self._orienter.is_text)
            by_box = self._orienter.read(image, [*detection.quads, *detection.headlines])
            count = len(detection.quads)
            ordinary, headlines = list(chain(*by_box[:count])), list(chain(*by_box[count:]))
            ordinary = list(parted(unread, ordinary, headlines, self._detector, self._orienter))
            every = ordinary + headlines
            ordinary = without_show_through(ordinary, self._recognizer)
            readings = ordinary + headlines
            kept = select(ordinary, headlines, self._recognizer.spec.least_confidence)
            kept = joined_where_doubled(kept, partial(self._orienter.read_as_is, image))
            kept = without_known(kept, embedded)
        if options.debug:
            name = f"{Path(origin.name).name}-page{pending.number}"
            save_stages(options.debug, name, image, detection, every, kept)
        notes = (scripts.NOTE,) if scripts.lacks_script(readings, kept) else ()
        kept = in_context(kept, self._recognizer)
        lines = [build_line(reading, image.shape) for reading in kept]
        ordered, angle = in_reading_order([*lines, *embedded])
        height, width = image.shape[:2]
        page = Page(origin.name, pending.number, width, height, ordered, angle, loaded.dpi, notes, origin)
        if options.searcher:
            sources = {(line.text, line.quad): reading for line, reading in zip(lines, kept, strict=True)}
            return self._searched(page, sources, options.searcher, options.single_line)
        return page

    def _own_lines(self, loaded: LoadedPage) -> tuple[Line, ...]:
        """A PDF's own text, as far as its pixels bear it out."""
        if loaded.own_text:
            from glyphline.stages.own_text import check_own_text

            check_own_text(loaded.own_text, loaded.pixels, self._recognizer)
        return loaded.embedded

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
