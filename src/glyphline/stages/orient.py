"""Deciding which way each line runs, and reading it that way.

The lines of a page vote on its direction. A line leaves that direction only if it reads badly in it and
clearly better in another, so "6099" and "SOS" on an upright page are never flipped.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, compress
from statistics import fmean

import numpy as np

from glyphline import geometry
from glyphline.alphabets import is_han
from glyphline.models.devices import Device
from glyphline.models.manifest import Model
from glyphline.models.runtime import load_network
from glyphline.parallel import Workers
from glyphline.stages.columns import column_as_row, whole_column
from glyphline.stages.prepare import direction_input
from glyphline.stages.recognize import Cut, Reading, Recognizer
from glyphline.stages.rectify import rectify
from glyphline.stages.refit import around_marks, with_whole_ends
from glyphline.stages.scripts import is_foreign

_VOTERS = 9
_JUDGES = 4  # Lines read both ways before a whole page is flipped.
_SURE, _SMUDGE = 0.9, 0.6
_CLEARLY_BETTER = 0.08
_LEGIBLE = 0.75  # Two letters that read so well stay as they are: upside down, `up` reads as `dn`.
_TALL = 1.5
_DIGIT = 2  # The width of a lone digit on its side, in heights, at most.
_LARGEST_MARK = 200  # Pixels.
_LEAST_CELLS = 0.7  # Of the marks in a box.
_JOB_LENGTH = 64  # In line heights.
_LEAST_JOBS = 4


class Orienter:
    def __init__(self, model: Model, recognizer: Recognizer, workers: Workers, device: Device) -> None:
        self._spec = model.manifest.classifier
        self._classifier = load_network(model.folder / self._spec.file, device) if self._spec else None
        self._recognizer, self._workers = recognizer, workers

    def read(self, image: np.ndarray, quads: list[np.ndarray]) -> list[list[Reading]]:
        """For each quad, in the same order, its reading; several for stacked table cells or a column."""
        if not quads:
            return []
        sizes = [geometry.size(quad) for quad in quads]
        # Lines of many characters vote best.
        by_length = sorted(range(len(quads)), key=lambda index: min(sizes[index]) / max(sizes[index]))
        aspects = np.divide(*np.array(sizes).T)
        turns = self._page_turns(image, [quads[index] for index in by_length], aspects[by_length])
        jobs = self._jobs([height / width if turns % 2 else width / height for width, height in sizes])
        found = self._workers.map(lambda job: self._read_boxes(image, turns, [quads[n] for n in job]), jobs)
        readings = dict(zip(chain(*jobs), chain(*found), strict=True))
        return [readings[index] for index in range(len(quads))]

    def is_text(self, image: np.ndarray, quad: np.ndarray) -> bool:
        readings = self.read(image, [quad])[0]
        return any(len(one.text.strip("-_.—–")) > 2 and one.confidence > _SMUDGE for one in readings)

    def _jobs(self, aspects: list[float]) -> list[list[int]]:
        """Lines of like shape. Sharing a call sways INT8 rounding, so jobs must not depend on threads."""
        most = math.inf if self._recognizer.device.is_gpu else min(_JOB_LENGTH, sum(aspects) / _LEAST_JOBS)
        jobs: list[list[int]] = [[]]
        length = 0.0
        for index in sorted(range(len(aspects)), key=aspects.__getitem__, reverse=True):
            if length >= most:
                jobs.append([])
                length = 0
            jobs[-1].append(index)
            length += aspects[index]
        return jobs

    def _page_turns(self, image: np.ndarray, quads: list[np.ndarray], aspects: np.ndarray) -> int:
        sideways = int((1 / aspects[aspects < 0.4]).sum() > aspects[aspects > _DIGIT].sum())
        along = [quad for quad, aspect in zip(quads, aspects, strict=True) if (aspect < 1) == sideways]
        voters = [geometry.turned(quad, sideways) for quad in along[:_VOTERS]]
        turns = sideways + 2 * self._is_flipped(image, voters)
        cells = list(compress(quads, (aspects > 1 / _DIGIT) & (aspects < _DIGIT)))
        if not sideways or len(cells) < len(quads) / 2:
            return turns
        # Either a table of short numbers lies on its side, or only its headings do.
        judges = cells[:: 1 + len(cells) // (2 * _JUDGES)]
        return max(turns, 0, key=lambda choice: self._mean_legibility(image, judges, choice))

    def _is_flipped(self, image: np.ndarray, voters: list[np.ndarray]) -> bool:
        if not voters or self._upside_down(image, voters).mean() <= 0.5:
            return False
        if len(voters) == 1 and _stays(self.read_as_is(image, voters[0])):
            return False
        as_is, flipped = (self._mean_legibility(image, voters[:_JUDGES], turns) for turns in (0, 2))
        return flipped > max(as_is + _CLEARLY_BETTER / 2, 0.6)

    def _mean_legibility(self, image: np.ndarray, quads: list[np.ndarray], turns: int) -> float:
        return fmean(_legibility(self.read_as_is(image, geometry.turned(quad, turns))) for quad in quads)

    def _read_boxes(self, image: np.ndarray, page_turns: int, quads: list[np.ndarray]) -> list[list[Reading]]:
        uprights = [geometry.turned(quad, page_turns) for quad in quads]
        readings = self._recognizer.read_many([self._cut_line(image, upright) for upright in uprights])
        return [
            self._reconsidered(image, first, quad, upright) if _is_doubtful(first, upright) else [first]
            for first, quad, upright in zip(readings, quads, uprights, strict=True)
        ]

    def _cut_line(self, image: np.ndarray, quad: np.ndarray) -> Cut:
        width, height = geometry.size(quad)
        least_height = self._recognizer.spec.height
        if width > height:
            return with_whole_ends(image, quad, least_height)
        return rectify(image, quad, least_height), quad

    def _reconsidered(
        self, image: np.ndarray, first: Reading, level: np.ndarray, upright: np.ndarray
    ) -> list[Reading]:
        """A doubtful box may fit its ink badly, hold several cells, or run another way."""
        best, marks = first, _marks(image, upright)
        if len(marks) > 1 and (cells := self._as_cells(image, marks)):
            return cells
        if len(marks) == 1 and _legibility(refitted := self.read_as_is(image, marks[0])) > first.confidence:
            best = refitted
            if best.confidence >= _SURE:
                return [best]
        bar = min(best.confidence, 0.8) if _is_suspect(first, upright) else best.confidence + _CLEARLY_BETTER
        for reading in self._other_readings(image, level, upright, may_flip=not _stays(first)):
            # One sure character proves little, unless it stands as the image holds it.
            if (len(reading.text) > 1 or reading.quad is level) and _legibility(reading) > bar:
                best, bar = reading, reading.confidence
        if best.vertical and any(map(is_han, best.text)):
            return [best, self._read_column(image, whole_column(image, level))]
        return [best]

    def _as_cells(self, image: np.ndarray, marks: list[np.ndarray]) -> list[Reading]:
        """Lone digits one below another are rows of a table, not one number written downwards."""
        readings, misses = [], 0
        for mark in marks:
            readings.append(self.read_as_is(image, mark))
            misses += not _is_cell(readings[-1])
            if len(marks) - misses < _LEAST_CELLS * len(marks):
                return []
        return readings if any(_is_cell(one) and one.text.isdecimal() for one in readings) else []

    def _other_readings(
        self, image: np.ndarray, level: np.ndarray, tried: np.ndarray, may_flip: bool
    ) -> Iterator[Reading]:
        """`level` is the box as the image holds it, and `tried` the same box turned with the page."""
        width, height = geometry.size(tried)
        if height > _TALL * width:
            yield from (self.read_as_is(image, geometry.turned(tried, turns)) for turns in (1, 3))
        elif may_flip and width > height and self._upside_down(image, [tried])[0] > 0.5:
            yield self.read_as_is(image, geometry.turned(tried, 2))
        width, height = geometry.size(level)
        if height > _TALL * width:
            yield self._read_column(image, level)
        elif width < _TALL * height and (level[0] != tried[0]).any():  # A lone character among columns.
            yield self.read_as_is(image, level)

    def read_as_is(self, image: np.ndarray, quad: np.ndarray) -> Reading:
        """The reading of a quad that is known to fit its text and run its way."""
        return self._recognizer.read(rectify(image, quad, self._recognizer.spec.height), quad)

    def _read_column(self, image: np.ndarray, quad: np.ndarray) -> Reading:
        reading = self._recognizer.read(column_as_row(rectify(image, quad)), geometry.turned(quad, 1))
        return replace(reading, vertical=True)

    def _upside_down(self, image: np.ndarray, quads: list[np.ndarray]) -> np.ndarray:
        """Each line's probability of being upside down. Without a classifier, none is."""
        if self._spec is None or self._classifier is None:
            return np.zeros(len(quads))
        crops = [direction_input(rectify(image, quad), self._spec) for quad in quads]
        return self._classifier.run(np.stack(crops))[0][:, 1]


def _legibility(reading: Reading) -> float:
    return 0.0 if is_foreign(reading) else reading.confidence


def _stays(reading: Reading) -> bool:
    return len(reading.text) <= 2 and _legibility(reading) >= _LEGIBLE


def _is_doubtful(reading: Reading, quad: np.ndarray) -> bool:
    return reading.confidence < _SURE or _is_suspect(reading, quad)


def _is_suspect(reading: Reading, quad: np.ndarray) -> bool:
    """A word on its side can pass for one sure character, and one upside down for a foreign script."""
    width, height = geometry.size(quad)
    return height > 2.5 * width or is_foreign(reading)


def _marks(image: np.ndarray, quad: np.ndarray) -> list[np.ndarray]:
    """The rows of ink at a box that is a character or two wide."""
    width, height = geometry.size(quad)
    return around_marks(image, quad) if width < min(2 * height, _LARGEST_MARK) else []


def _is_cell(mark: Reading) -> bool:
    return mark.confidence > 0.8 and (mark.text.isdecimal() or mark.text in "-–—")
