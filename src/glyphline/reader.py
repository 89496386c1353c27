"""The reader: images in, pages of text out."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice

from glyphline.document import Document, Page
from glyphline.errors import InputError, ModelError
from glyphline.inputs.images import PageLoader, Source, name_of, open_pages
from glyphline.models.store import find_model
from glyphline.parallel import Workers, allowed_cores
from glyphline.stages.detect import Detector
from glyphline.stages.order import in_reading_order
from glyphline.stages.orient import Orienter
from glyphline.stages.recognize import Recognizer


class Reader:
    """Load once and reuse. One reader may be called from many threads."""

    def __init__(
        self, model: str | os.PathLike[str] = "default", threads: int | None = None, device: str = "cpu"
    ) -> None:
        if threads is not None and threads < 1:
            raise ValueError(f"threads must be at least 1, not {threads}")
        if device != "cpu":
            raise ModelError(f"device {device!r} is not supported; use 'cpu'")
        self.model = find_model(model)
        self.threads = threads or allowed_cores()
        self._workers = Workers(self.threads)
        self._detector = Detector(self.model)
        self._recognizer = Recognizer(self.model)
        self._orienter = Orienter(self.model, self._recognizer, self._workers)

    def read(self, source: Source, *, single_line: bool = False) -> Document:
        """Read a path, bytes, a stream, a PIL image or an RGB array. `single_line` skips detection."""
        return Document(tuple(self.read_pages([source], single_line=single_line)))

    def read_pages(
        self,
        sources: Iterable[Source],
        *,
        single_line: bool = False,
        on_error: Callable[[InputError], None] | None = None,
    ) -> Iterator[Page]:
        """The pages of many sources, in order, read several at a time.

        A source that cannot be read raises InputError or, given `on_error`, is passed to it and skipped.
        """
        if isinstance(sources, str | bytes):
            raise TypeError("read_pages takes a list of sources; use read for one")
        pages = (
            (name_of(source), number, load)
            for source in sources
            for number, load in enumerate(open_pages(source, self.model.needs_colour), 1)
        )
        first = list(islice(pages, 2))
        detector_threads = self.threads if len(first) == 1 else 1
        jobs = (
            partial(self._read_page, *page, single_line, detector_threads) for page in chain(first, pages)
        )
        for future in self._workers.in_order(jobs):
            try:
                yield future.result()
            except InputError as error:
                if on_error is None:
                    raise
                on_error(error)

    def _read_page(
        self, name: str, number: int, load: PageLoader, single_line: bool, detector_threads: int
    ) -> Page:
        image = load()
        if single_line:
            readings = [self._recognizer.read_whole(image)]
        else:
            found = self._orienter.read(image, self._detector.detect(image, detector_threads))
            readings = [reading for reading in found if self._recognizer.trusts(reading)]
        lines = in_reading_order([reading for reading in readings if reading.text], image.shape)
        return Page(name, number, image.shape[1], image.shape[0], lines)
