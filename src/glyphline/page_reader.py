"""From an input's pages to their results, with the options of one call."""

from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from glyphline.core.errors import InputError, failing_alone
from glyphline.core.geometry import as_tuples, clipped
from glyphline.core.result import NO_MATCH, Box, Line, Page, Quad
from glyphline.inputs.memory import keeping_room
from glyphline.inputs.opening import open_pages
from glyphline.inputs.origin import Origin
from glyphline.inputs.page import PendingPage
from glyphline.options import ReadOptions
from glyphline.pipeline.debug import save_stages
from glyphline.pipeline.networks import Networks
from glyphline.pipeline.page import read_line, read_page
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.recognize.recognizer import Recognizer
from glyphline.pipeline.trace import Trace
from glyphline.pipeline.view import View
from glyphline.workers.threads import Workers

if TYPE_CHECKING:
    from glyphline.pipeline.search import Searcher

Job = tuple[Origin, PendingPage]


class PageReader:
    def __init__(
        self, networks: Networks, ensemble: Sequence[Recognizer], colour: bool, options: ReadOptions
    ) -> None:
        """Raises DataError for constraints that the model cannot meet."""
        self._networks, self._colour, self._options = networks, colour or options.single_line, options
        self._searcher: Searcher | None = None
        if options.decoding or ensemble:
            from glyphline.pipeline import search

            self._searcher = search.Searcher(
                options.decoding, [networks.recognizer, *ensemble], networks.other_scripts
            )
            keeps_scores = self._searcher.needs_only_likely and not options.single_line
            recognizer = networks.recognizer.keeping_scores if keeps_scores else networks.recognizer
            self._networks = replace(networks, recognizer=recognizer, is_for_search=True)

    def open(self, origin: Origin) -> Iterator[PendingPage]:
        return open_pages(origin, self._colour, self._options.pages)

    def in_threads(self, jobs: Iterator[Job], workers: Workers) -> Generator[Future[Page], None, None]:
        first = list(islice(jobs, 2))
        # A lone page has the cores to itself, so its detection is spread over them too.
        threads = workers.threads if len(first) == 1 else 1
        yield from workers.in_order(partial(self.read, *job, workers, threads) for job in chain(first, jobs))

    def read(self, origin: Origin, pending: PendingPage, workers: Workers, threads: int = 1) -> Page:
        """`threads` are the detector's. Raises InputError."""
        options, trace = self._options, Trace()
        with _one_page(origin, pending) as name:
            loaded = pending.load()
            height, width = loaded.pixels.shape[:2]
            loaded, corner = loaded.part(options.region, name)
            if options.single_line:
                text = read_line(loaded, self._networks, trace)
            else:
                text = read_page(loaded, self._networks, workers, trace, threads)
            if options.debug:
                stem = f"{Path(origin.name).name}-page{pending.number}"
                save_stages(Path(options.debug), stem, loaded.pixels, trace)
            size = loaded.pixels.shape[1], loaded.pixels.shape[0]
            page = Page(
                origin.name,
                pending.number,
                *size,
                text.lines,
                text.angle,
                loaded.dpi,
                text.notes,
                origin,
                layout=text.layout,
            )
            if self._searcher:
                view = View(loaded.pixels, loaded.pixels, self._networks, workers)
                page = _searched(page, text.readings, self._searcher, options.single_line, view)
            return _on_whole_page(page, corner, width, height) if options.region else page

    def detect(self, origin: Origin, pending: PendingPage, threads: int) -> list[Box]:
        """From top to bottom. Raises InputError."""
        with _one_page(origin, pending) as name:
            part, corner = pending.load().part(self._options.region, name)
            found = self._networks.detector.detect(part.pixels, threads)
        quads = (clipped(quad, part.pixels.shape) + corner for quad in found.distinct())
        boxes = (Box(as_tuples(quad), pending.number) for quad in quads)
        return sorted(boxes, key=lambda box: (box.bbox[1], box.bbox[0]))


@contextmanager
def _one_page(origin: Origin, pending: PendingPage) -> Iterator[str]:
    """Yields its name. Any fault becomes an InputError that says which page it is of."""
    name = f"{origin.name}: page {pending.number}"
    try:
        with failing_alone(name), keeping_room():
            yield name
    except InputError as error:
        error.source_index, error.page_number = origin.index, pending.number or None
        raise


def _searched(
    page: Page,
    readings: dict[tuple[str, Quad], Reading],
    searcher: "Searcher",
    single_line: bool,
    view: View,
) -> Page:
    """The free reading gives the order, so that a value and its label keep their shared row."""
    search = searcher.whole if single_line else searcher.within

    def pieces(line: Line) -> list[tuple[Line, bool]]:
        if line.embedded:
            return searcher.within_embedded(line)
        # A line that was cut between cells has no reading of its own yet.
        reading = readings.get((line.text, line.quad)) or view.read(np.array(line.quad, np.float32))
        found = search(reading, (page.height, page.width)) if reading.text else []
        placed = partial(replace, row=line.row, paragraph=line.paragraph, cell=line.cell)
        return [(placed(piece), is_result) for piece, is_result in found] or [
            (line, not searcher.decoding.is_constrained)
        ]

    every = list(chain.from_iterable(view.workers.map(pieces, page.lines)))
    lines = tuple(line for line, is_result in every if is_result)
    unmatched = tuple(line for line, is_result in every if not is_result)
    notes = (*page.notes, NO_MATCH) if searcher.decoding.is_constrained and not lines else page.notes
    return replace(page, lines=lines, unmatched=unmatched, notes=notes)


def _on_whole_page(part: Page, corner: tuple[int, int], width: int, height: int) -> Page:
    lines = tuple(line.moved(*corner) for line in part.lines)
    unmatched = tuple(line.moved(*corner) for line in part.unmatched)
    layout = tuple(region.moved(*corner) for region in part.layout)
    return replace(part, width=width, height=height, lines=lines, unmatched=unmatched, layout=layout)
