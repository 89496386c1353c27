"""Parting lines that the detector took for one, and that would otherwise be lost together."""

from collections.abc import Iterator
from itertools import chain
from statistics import fmean

import numpy as np

from glyphline import geometry
from glyphline.stages.detect import Detector
from glyphline.stages.erasing import erased
from glyphline.stages.orient import Orienter
from glyphline.stages.recognize import Reading

_UNSURE, _CLEARLY_BETTER = 0.85, 0.08
_SURE = 0.95
_THICK = 1.4  # Times the page's usual line.
_LOST, _TWO_LINES = 0.6, 24  # A box that reads this badly, and is this many pixels high, may be small print.
_FEW_LINES = 5  # Too few to tell what is usual.


def parted(
    image: np.ndarray,
    readings: list[Reading],
    headlines: list[Reading],
    detector: Detector,
    orienter: Orienter,
) -> Iterator[Reading]:
    """The readings, with each that holds several lines replaced by those."""
    sizes = [geometry.size(reading.quad) for reading in readings]
    usual = np.median([height for _, height in sizes]) if len(sizes) >= _FEW_LINES else 0
    every = readings + headlines
    for reading, (width, height) in zip(readings, sizes, strict=True):
        lines = []
        is_thick = reading.confidence < _UNSURE and height > _THICK * usual
        if (is_thick or (reading.confidence < _LOST and height > _TWO_LINES)) and width > 1.3 * height:
            quads = detector.lines_within(image, reading.quad)
            if sum(min(geometry.size(quad)) < 0.7 * height for quad in quads) > 1:
                lines = list(chain(*orienter.read(image, quads)))
            if not _read_better(lines, reading) and reading.confidence < _LOST:
                lines = _beside_sure(image, reading, every, detector, orienter)
        if _read_better(lines, reading):
            yield from (line for line in lines if not _is_read_already(line, readings, reading))
        else:
            yield reading


def _read_better(lines: list[Reading], thick: Reading) -> bool:
    return bool(lines) and fmean(line.confidence for line in lines) > max(
        thick.confidence + _CLEARLY_BETTER, 0.7
    )


def _beside_sure(
    image: np.ndarray, lost: Reading, readings: list[Reading], detector: Detector, orienter: Orienter
) -> list[Reading]:
    """The lines of a box once the sure text in it is erased: a line may have merged with a drop capital."""
    [near] = geometry.touching([lost.quad], [one.quad for one in readings])
    sure = [
        one.quad for one in map(readings.__getitem__, near) if one.confidence >= _SURE and one.overlaps(lost)
    ]
    if not sure:
        return []
    rest = erased(image, sure)
    return list(chain(*orienter.read(image, detector.lines_within(rest, lost.quad))))


def _is_read_already(line: Reading, readings: list[Reading], thick: Reading) -> bool:
    """A thick box may reach over a neighbour, which has a box of its own."""
    return any(other is not thick and line.text in other.text and line.overlaps(other) for other in readings)
