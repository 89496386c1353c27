"""Deciding which way each line runs, and reading it that way.

The lines of a page vote on its direction. A line leaves that direction only if it reads badly in it and
clearly better in another, so "6099" and "SOS" on an upright page are never flipped.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from glyphline import geometry
from glyphline.alphabets import is_han
from glyphline.models.manifest import Model
from glyphline.models.runtime import Network
from glyphline.parallel import Workers
from glyphline.stages.columns import column_as_row, whole_column
from glyphline.stages.prepare import direction_input
from glyphline.stages.recognize import Reading, Recognizer
from glyphline.stages.rectify import rectify
from glyphline.stages.refit import around_marks, with_whole_ends
from glyphline.stages.scripts import is_foreign

_VOTERS = 9
_JUDGES = 4  # Lines read both ways before a whole page is flipped.
_SURE = 0.9
_CLEARLY_BETTER = 0.08
_TALL = 1.5
_LARGEST_MARK = 200  # Pixels.


class Orienter:
    def __init__(self, model: Model, recognizer: Recognizer, workers: Workers) -> None:
        self._spec = model.manifest.classifier
        self._classifier = Network(model.folder / self._spec.file) if self._spec else None
        self._recognizer, self._workers = recognizer, workers

    def read(self, image: np.ndarray, quads: list[np.ndarray]) -> list[list[Reading]]:
        """For each quad, in the same order, its reading; several for stacked table cells or a column."""
        # Long lines first: they vote best, and the threads finish together.
        order = sorted(range(len(quads)), key=lambda index: -max(geometry.size(quads[index])))
        by_length = [quads[index] for index in order]
        turns = self._page_turns(image, by_length) if quads else 0
        readings = self._workers.map(partial(self._read_box, image, turns), by_length)
        return [readings[place] for place in np.argsort(order)]

    def _page_turns(self, image: np.ndarray, quads: list[np.ndarray]) -> int:
        aspects = np.array([np.divide(*geometry.size(quad)) for quad in quads])
        sideways = int((1 / aspects[aspects < 0.4]).sum() > aspects[aspects > 1].sum())
        along = [quad for quad, aspect in zip(quads, aspects, strict=True) if (aspect < 1) == sideways]
        voters = [geometry.turned(quad, sideways) for quad in along[:_VOTERS]]
        if not voters or self._upside_down(image, voters).mean() <= 0.5:
            return sideways
        as_is, flipped = (
            np.mean(
                [_legibility(self._read(image, geometry.turned(quad, turns))) for quad in voters[:_JUDGES]]
            )
            for turns in (0, 2)
        )
        return sideways + 2 * bool(flipped > max(as_is + _CLEARLY_BETTER / 2, 0.6))

    def _read_box(self, image: np.ndarray, page_turns: int, quad: np.ndarray) -> list[Reading]:
        upright = geometry.turned(quad, page_turns)
        width, height = geometry.size(upright)
        if width > height:
            best = self._recognizer.read(*with_whole_ends(image, upright, self._recognizer.spec.height))
        else:
            best = self._read(image, upright)
        # A word on its side, squeezed into a frame or two, can pass for one sure character,
        # and one upside down for a foreign script.
        is_suspect = height > 2.5 * width or is_foreign(best)
        doubtful = best.confidence < _SURE or is_suspect
        if doubtful and width < min(2 * height, _LARGEST_MARK):
            marks = [self._read(image, mark) for mark in around_marks(image, upright)]
            if len(marks) == 1 and _legibility(marks[0]) > best.confidence:
                best = marks[0]
                doubtful = best.confidence < _SURE
            elif _are_cells(marks):
                return marks
        if not doubtful:
            return [best]
        bar = min(best.confidence, 0.8) if is_suspect else best.confidence + _CLEARLY_BETTER
        for reading in self._other_readings(image, quad, upright):
            # One sure character proves little, unless it stands as the image holds it.
            if (len(reading.text) > 1 or reading.quad is quad) and _legibility(reading) > bar:
                best, bar = reading, reading.confidence
        if best.vertical and any(map(is_han, best.text)):
            return [best, self._read_column(image, whole_column(image, quad))]
        return [best]

    def _other_readings(self, image: np.ndarray, level: np.ndarray, tried: np.ndarray) -> Iterator[Reading]:
        """`level` is the box as the image holds it, and `tried` the same box turned with the page."""
        width, height = geometry.size(tried)
        if height > _TALL * width:
            yield from (self._read(image, geometry.turned(tried, turns)) for turns in (1, 3))
        elif self._upside_down(image, [tried])[0] > 0.5:
            yield self._read(image, geometry.turned(tried, 2))
        width, height = geometry.size(level)
        if height > _TALL * width:
            yield self._read_column(image, level)
        elif width < _TALL * height and (level[0] != tried[0]).any():  # A lone character among columns.
            yield self._read(image, level)

    def _read(self, image: np.ndarray, quad: np.ndarray) -> Reading:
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


def _are_cells(marks: list[Reading]) -> bool:
    """Lone digits one below another are rows of a table, not one number written downwards."""
    sure = [mark for mark in marks if mark.confidence > 0.8 and (mark.text.isdecimal() or mark.text in "-–—")]
    return len(marks) > 1 and len(sure) >= 0.7 * len(marks) and any(mark.text.isdecimal() for mark in sure)
