"""Leaving out the mirrored text that shows through from the other side of the paper."""

from collections.abc import Sequence
from statistics import median

import cv2
import numpy as np

from glyphline.pipeline.reading import Reading
from glyphline.pipeline.recognize.recognizer import Recognizer
from glyphline.pipeline.refine.choice import is_better, legibility

_FAINT = 0.5  # Of the contrast of the page's sure lines.
_LEAST_CHARACTERS = 5
_JUDGES = 3


def without_show_through(readings: Sequence[Reading], recognizer: Recognizer) -> list[Reading]:
    """The faint, unsure lines go if the longest of them read better in a mirror."""
    spec = recognizer.spec
    sure = [reading for reading in readings if reading.confidence >= spec.very_sure]
    unsure = [reading for reading in readings if reading.confidence < spec.very_sure]
    if not sure or all(len(reading.text) < _LEAST_CHARACTERS for reading in unsure):
        return list(readings)
    usual = median(map(_contrast, sure[:: 1 + len(sure) // 5]))
    faint = [reading for reading in unsure if _contrast(reading) < _FAINT * usual]
    judges = sorted(faint, key=lambda reading: -len(reading.text))[:_JUDGES]
    if not judges or len(judges[0].text) < _LEAST_CHARACTERS:
        return list(readings)
    mirrored = recognizer.read_many([(cv2.flip(one.crop, 1), one.quad) for one in judges])
    dropped = set(faint) if is_better(legibility(mirrored, spec), legibility(judges, spec), spec) else set()
    return [reading for reading in readings if reading not in dropped]


def _contrast(reading: Reading) -> float:
    """Across the middle of the line, where its neighbours do not reach."""
    crop = reading.crop
    return float(np.ptp(crop[len(crop) // 3 : 2 * len(crop) // 3 + 1]))
