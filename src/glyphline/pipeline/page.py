"""The stages of reading one page, in order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from glyphline.core.result import Line, Quad, Region
from glyphline.decoding.bidirectional import mostly_leftward
from glyphline.inputs.page import LoadedPage
from glyphline.pipeline.detect.detector import Detection
from glyphline.pipeline.detect.erasing import erased
from glyphline.pipeline.direction import page_turns
from glyphline.pipeline.initials import with_initials_in_line
from glyphline.pipeline.layout.frame import fitted_frame
from glyphline.pipeline.layout.stage import lay_out
from glyphline.pipeline.layout.words import build_line
from glyphline.pipeline.networks import Networks
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.recognize.boxes import read_boxes
from glyphline.pipeline.recognize.recognizer import Recognizer
from glyphline.pipeline.refine.han_context import in_context
from glyphline.pipeline.refine.overlaps import joined_where_doubled, without_crossings, without_known
from glyphline.pipeline.refine.proposers import refine
from glyphline.pipeline.refine.ruby import without_ruby
from glyphline.pipeline.refine.show_through import without_show_through
from glyphline.pipeline.refine.word_context import with_common_words
from glyphline.pipeline.scripts.context import in_page_script
from glyphline.pipeline.scripts.spelling import respelt
from glyphline.pipeline.scripts.unknown import is_foreign, notes_on_lost_text
from glyphline.pipeline.select import select
from glyphline.pipeline.single_line.turns import read_single_line
from glyphline.pipeline.trace import Trace
from glyphline.pipeline.view import View
from glyphline.workers.threads import Workers


@dataclass(frozen=True)
class PageText:
    lines: tuple[Line, ...]
    notes: tuple[str, ...]
    readings: dict[tuple[str, Quad], Reading]  # By the text and quad of each recognised line, for a search.
    layout: tuple[Region, ...] = ()
    angle: float = 0.0


def read_page(
    page: LoadedPage, networks: Networks, workers: Workers, trace: Trace, threads: int = 1
) -> PageText:
    """The lines in reading order, and their blocks. `threads` are the detector's."""
    text = find_lines(page, networks, workers, trace, threads)
    layout = lay_out(without_ruby(text.lines), page.pixels, networks.layout)
    trace.finished("lay out")
    return replace(text, lines=layout.lines, layout=layout.regions, angle=layout.angle)


def find_lines(
    page: LoadedPage, networks: Networks, workers: Workers, trace: Trace, threads: int = 1, sample: int = 0
) -> PageText:
    """In no order. `threads` are the detector's. With `sample`, at most so many lines are read."""
    recognizer = networks.recognizer
    own = _own_lines(page, recognizer.alone)
    view = View(
        page.pixels, erased(page.pixels, [np.array(line.quad, np.float32) for line in own]), networks, workers
    )
    trace.finished("own text")

    found = trace.detection = _detect(view, threads)
    found = found.sampled(sample) if sample else found
    trace.finished("detect")

    turns = page_turns(view, [*found.quads, *found.headlines])
    trace.finished("direction")

    if not sample and (mended := with_initials_in_line(view, found.quads, turns)) is not view:
        view = mended
        found = trace.detection = _detect(view, threads)
    boxes = [*found.quads, *found.headlines]
    trace.finished("drop capitals")

    readings = read_boxes(view, boxes, turns)
    readings[len(found.quads) :] = [replace(one, headline=True) for one in readings[len(found.quads) :]]
    trace.finished("recognise")

    refined = refine(view, readings, boxes, turns)
    trace.finished("refine")

    trace.readings = in_page_script(view, refined, boxes, turns)
    trace.finished("script context")

    readings = without_show_through(trace.readings, recognizer)
    kept = select(readings, recognizer.spec)
    kept = without_known(without_crossings(joined_where_doubled(kept, view.read)), own)
    trace.finished("select")

    return _as_lines(page, readings, kept, own, networks, trace)


def read_line(page: LoadedPage, networks: Networks, trace: Trace) -> PageText:
    """For an image that is one line."""
    line = read_single_line(networks.recognizer, page.pixels, networks.other_scripts)
    readings = trace.readings = [respelt(line)]
    kept = [reading for reading in readings if reading.text and not is_foreign(reading)]
    trace.finished("recognise")
    text = _as_lines(page, readings, kept, (), networks, trace)
    return replace(text, angle=fitted_frame(text.lines, page.pixels.shape).degrees)


def _own_lines(page: LoadedPage, recognizer: Recognizer) -> tuple[Line, ...]:
    """A PDF's own text, as far as its pixels bear it out."""
    if page.own_text:
        from glyphline.pipeline.own_text import check_own_text

        check_own_text(page.own_text, page.pixels, recognizer)
    return page.embedded


def _detect(view: View, threads: int) -> Detection:
    return view.networks.detector.detect(view.unread, threads, partial(_is_text, view))


def _is_text(view: View, sample: np.ndarray, quad: np.ndarray) -> bool:
    """Whether a box in a sample of the page reads as more than a smudge."""
    view, least = replace(view, image=sample, unread=sample), view.networks.recognizer.spec.least_confidence
    [reading] = read_boxes(view, [quad], page_turns(view, [quad]))
    return len(reading.text.strip("-_.—–")) > 2 and reading.confidence > least


def _as_lines(
    page: LoadedPage,
    readings: Sequence[Reading],
    kept: list[Reading],
    own: Sequence[Line],
    networks: Networks,
    trace: Trace,
) -> PageText:
    recognizer = networks.recognizer
    notes = notes_on_lost_text(readings, kept, recognizer.spec, networks.other_scripts is not None)
    settled = in_context(kept, recognizer)
    if recognizer.spec.common_words and not networks.is_for_search:
        settled = with_common_words(settled, recognizer)
    changes = dict(zip(kept, settled, strict=True))
    trace.readings, trace.kept = [changes.get(one, one) for one in trace.readings], settled
    trace.finished("word context")

    leftward = mostly_leftward(reading.text for reading in settled)
    settled = [replace(reading, on_leftward_page=True) for reading in settled] if leftward else settled
    lines = [build_line(reading, page.pixels.shape) for reading in settled]
    trace.finished("words")
    sources = {(line.text, line.quad): reading for line, reading in zip(lines, settled, strict=True)}
    return PageText((*lines, *own), notes, sources)
