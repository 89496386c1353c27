"""Other ways to read a box that read badly. Each yields candidates, and `choose` judges them all alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from statistics import median

import numpy as np

from glyphline.core import geometry
from glyphline.core.alphabets import is_han, is_wide
from glyphline.models.manifest import RecognizerSpec
from glyphline.pipeline.direction import may_be_flipped, page_turns
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.recognize.boxes import read_boxes
from glyphline.pipeline.recognize.columns import column_as_row, evenly_cut, whole_column
from glyphline.pipeline.recognize.recognizer import Recognizer
from glyphline.pipeline.recognize.refit import around_marks
from glyphline.pipeline.recognize.ruby_strip import without_strip
from glyphline.pipeline.rectify import rectify
from glyphline.pipeline.refine.choice import Candidate, choose, legibility
from glyphline.pipeline.refine.second_opinion import with_second_opinion
from glyphline.pipeline.view import View

TALL = 1.5  # Heights to the width.
_LARGEST_MARK = 200  # Pixels.
_LEAST_CELLS = 0.7  # Of the marks in a box.
_THICK = 1.4  # Times the page's usual line.
_TWO_LINES = 24  # Pixels. A lower box cannot hold two lines.
_LEAST_GROWTH = 0.25  # Of a column's width.
_FEW_LINES = 5  # Too few to tell what is usual.
_PRINTED = 20  # So many very sure lines make a document, which the larger recogniser reads no better.


class Context:
    """What the proposers know of the page."""

    def __init__(self, view: View, turns: int, readings: Sequence[Reading]) -> None:
        self.view, self.turns, self.readings = view, turns, readings
        self.spec = view.networks.recognizer.spec

    @cached_property
    def usual_height(self) -> float:
        heights = [geometry.size(reading.quad)[1] for reading in self.readings if not reading.headline]
        return median(heights) if len(heights) >= _FEW_LINES else 0


# Given the first reading, and its box as the image holds it.
Proposer = Callable[[Context, Reading, np.ndarray], Iterator[Candidate]]


def by_ink(page: Context, first: Reading, box: np.ndarray) -> Iterator[Candidate]:
    """A short box may fit its ink badly, or hold lone digits that are rows of a table."""
    upright = geometry.turned(box, page.turns)
    width, height = geometry.size(upright)
    marks = around_marks(page.view.image, upright) if width < min(2 * height, _LARGEST_MARK) else []
    if len(marks) == 1:
        yield [page.view.read(marks[0])]
    elif marks:
        yield _as_cells(page.view, marks)


def turned(page: Context, first: Reading, box: np.ndarray) -> Iterator[Candidate]:
    """A line may run otherwise than its page. One sure character proves little, unless it stands upright."""
    upright = geometry.turned(box, page.turns)
    width, height = geometry.size(upright)
    is_flipped = (
        width > height and may_be_flipped(first, page.spec) and page.view.seems_upside_down([upright])
    )
    for turns in (1, 3) if height > TALL * width else (2,) if is_flipped else ():
        reading = page.view.read(geometry.turned(upright, turns))
        if len(reading.text) > 1 and reading.confidence >= page.spec.legible:  # Clutter reads as something.
            yield [reading]
    if page.turns and 1 / TALL < width / height < TALL:  # A lone character among columns.
        yield [page.view.read(box)]


def as_column(page: Context, first: Reading, box: np.ndarray) -> Iterator[Candidate]:
    """Upright characters, one below another."""
    width, height = geometry.size(box)
    for as_row in (column_as_row, evenly_cut) if height > TALL * width else ():
        reading = read_column(page.view.networks.recognizer, page.view.image, box, as_row)
        if len(reading.text) > 1:
            yield [reading]


def split(page: Context, first: Reading, box: np.ndarray) -> Iterator[Candidate]:
    """A thick box may hold lines that are set too tightly to be parted from afar."""
    view, (width, height) = page.view, geometry.size(first.quad)
    is_lost = first.confidence < page.spec.least_confidence and height > _TWO_LINES
    is_stack = 0 < 2 * page.usual_height < min(width, height)  # Such as the amounts of a receipt.
    is_thick = width > 1.3 * height and (is_lost or height > _THICK * page.usual_height)
    if first.headline or not (is_thick or is_stack):
        return
    quads = view.networks.detector.lines_within(view.unread, first.quad)
    if sum(min(geometry.size(quad)) < 0.7 * min(width, height) for quad in quads) > 1:
        yield _read_lines(view, quads)


def under_ruby(view: View, reading: Reading) -> Iterator[Candidate]:
    """Ruby in a row's box makes its Han characters look like others."""
    if not reading.vertical and any(map(is_han, reading.text)):
        crop, quad = without_strip((reading.crop, reading.quad))
        if crop is not reading.crop:
            yield [view.networks.recognizer.read(crop, quad)]


def grown_column(view: View, piece: Reading, box: np.ndarray) -> Iterator[Reading]:
    """The detector breaks columns at punctuation. Like a headline, the whole may replace several boxes."""
    if piece.vertical and any(map(is_wide, piece.text)):
        whole, (width, height) = whole_column(view.image, box), geometry.size(box)
        if geometry.size(whole)[1] > height + _LEAST_GROWTH * width:
            yield read_column(view.networks.recognizer, view.image, whole, column_as_row)


def refine(
    view: View, readings: Sequence[Reading], boxes: Sequence[np.ndarray], turns: int, of_page: bool = True
) -> list[Candidate]:
    """The best readings of each box, of which `readings` are the first.

    Boxes that are not `of_page` were found within one of its boxes, and are neither split again nor voted on.
    """
    page, recognizer = Context(view, turns, readings), view.networks.recognizer
    spec = recognizer.spec
    # Cheap and likely ones first. The last finds new boxes, which get only the others.
    proposers: list[Proposer] = [by_ink, as_column, turned, *([split] if of_page else [])]
    may_ask = of_page and sum(one.confidence >= spec.very_sure for one in readings) < _PRINTED

    def refined(index: int) -> Candidate:
        first, box = readings[index], boxes[index]
        best: Candidate = [first]
        if (score := legibility(best, spec)) >= max(spec.sure, spec.very_sure):
            return [first]
        if score < spec.sure:
            best = choose(best, (one for propose in proposers for one in propose(page, first, box)), spec)
        if may_ask:
            best = [with_second_opinion(recognizer, one) if _may_gain(one, spec) else one for one in best]
        if legibility(best, spec) < spec.very_sure:  # Surer lines are mostly long, and gain little.
            best = [new for one in best for new in choose([one], under_ruby(view, one), spec)]
        best = [*best, *grown_column(view, best[0], box)]
        return [replace(one, headline=True) for one in best] if first.headline else best

    return list(view.workers.map(refined, range(len(readings))))


def _may_gain(reading: Reading, spec: RecognizerSpec) -> bool:
    """Whether it is unsure, but not so much that a vote would hardly ever save it."""
    return spec.least_confidence / 2 <= reading.confidence < spec.sure


def _read_lines(view: View, quads: list[np.ndarray]) -> list[Reading]:
    turns = page_turns(view, quads)
    lines = chain(*refine(view, read_boxes(view, quads, turns), quads, turns, of_page=False))
    spec = view.networks.recognizer.spec
    return [line for line in lines if legibility([line], spec)]  # A foreign one must not sink the others.


def read_column(
    recognizer: Recognizer, image: np.ndarray, quad: np.ndarray, as_row: Callable[[np.ndarray], np.ndarray]
) -> Reading:
    crop, quad = without_strip((np.rot90(rectify(image, quad)), geometry.turned(quad, 1)))
    row = as_row(np.ascontiguousarray(np.rot90(crop, -1)))
    return replace(recognizer.read(row, quad), vertical=True)


def _as_cells(view: View, marks: list[np.ndarray]) -> list[Reading]:
    """No readings, unless most of the marks are digits or dashes."""
    readings, misses, least = [], 0, view.networks.recognizer.spec.legible
    for mark in marks:
        readings.append(view.read(mark))
        misses += not _is_cell(readings[-1], least)
        if len(marks) - misses < _LEAST_CELLS * len(marks):
            return []
    return readings if any(_is_cell(one, least) and one.text.isdecimal() for one in readings) else []


def _is_cell(mark: Reading, least_confidence: float) -> bool:
    return mark.confidence > least_confidence and (mark.text.isdecimal() or mark.text in "-–—")
