"""Choosing which readings are the page's text."""

from collections.abc import Sequence

from glyphline import geometry
from glyphline.stages.recognize import Reading
from glyphline.stages.scripts import is_foreign

_SURE_HEADLINE = 0.8
_CLEAR_GAIN = 0.03


def select(
    readings: Sequence[Reading], headlines: Sequence[Reading], least_confidence: float
) -> list[Reading]:
    """Drop false boxes. Keep a headline or column, or else the pieces within it: whichever reads as more."""
    texts = [reading for reading in readings if _is_text(reading, least_confidence)]
    kept = [reading for reading in texts if not reading.vertical]
    wholes = [reading for reading in texts if reading.vertical]
    wholes += [reading for reading in headlines if _is_text(reading, _SURE_HEADLINE)]
    for whole in sorted(wholes, key=lambda reading: geometry.area(reading.quad)):
        within = [reading for reading in kept if reading.overlaps(whole)]
        if _sure_characters(whole) > sum(map(_sure_characters, within)) + _CLEAR_GAIN:
            kept = [reading for reading in kept if reading not in within] + [whole]
    return kept


def _is_text(reading: Reading, least_confidence: float) -> bool:
    """A false box mostly reads as a character or two, so short text has to be surer."""
    doubt = (1 - least_confidence) * min(1.0, 0.4 + 0.15 * len(reading.text))
    return bool(reading.text) and reading.confidence >= 1 - doubt and not is_foreign(reading)


def _sure_characters(reading: Reading) -> float:
    return len(reading.text.replace(" ", "")) * reading.confidence
