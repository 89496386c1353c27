"""Parting lines that the detector took for one, and that would otherwise be lost together."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from glyphline import geometry
from glyphline.stages.detect import Detector
from glyphline.stages.orient import Orienter
from glyphline.stages.recognize import Reading

_UNSURE, _CLEARLY_BETTER = 0.85, 0.08
_THICK = 1.4  # Times the page's usual line.
_LOST, _TWO_LINES = 0.6, 24  # A box that reads this badly, and is this many pixels high, may be small print.
_FEW_LINES = 5  # Too few to tell what is usual.


def parted(
    image: np.ndarray, readings: list[Reading], detector: Detector, orienter: Orienter
) -> Iterator[Reading]:
    sizes = [geometry.size(reading.quad) for reading in readings]
    usual = np.median([height for _, height in sizes]) if len(sizes) >= _FEW_LINES else 0
    for reading, (width, height) in zip(readings, sizes, strict=True):
        lines = []
        is_thick = reading.confidence < _UNSURE and height > _THICK * usual
        if (is_thick or (reading.confidence < _LOST and height > _TWO_LINES)) and width > 1.3 * height:
            quads = detector.lines_within(image, reading.quad)
            if sum(min(geometry.size(quad)) < 0.7 * height for quad in quads) > 1:
                lines = list(chain(*orienter.read(image, quads)))
        bar = max(reading.confidence + _CLEARLY_BETTER, 0.7)
        if lines and np.mean([line.confidence for line in lines]) > bar:
            yield from (line for line in lines if not _is_read_already(line, readings, reading))
        else:
            yield reading


def _is_read_already(line: Reading, readings: list[Reading], thick: Reading) -> bool:
    """A thick box may reach over a neighbour, which has a box of its own."""
    return any(other is not thick and line.text in other.text and line.overlaps(other) for other in readings)
