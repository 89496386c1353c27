"""Noticing text in a script that the model lacks, which would otherwise come out as nonsense."""

import re
from collections.abc import Sequence

from glyphline.core import geometry
from glyphline.core.alphabets import UNKNOWN
from glyphline.pipeline.reading import Reading

NOTE = (
    "some text is illegible or in a script that this model lacks; it is left out, or marked U+FFFD. Try "
    "another --model (default for Chinese, ja, ko, ppocr-v5-cyrillic, ppocr-v5-arabic, ppocr-v5-devanagari), "
    "or teach it the script with `glyphline finetune`"
)
_LEAST_ASPECT = 4  # Shorter boxes are too often not text at all.
_LEAST_SURE_LETTERS = 4
_SURE = 0.9
_LONG_RUN = 10  # Within a word. So many characters in a row are not all look-alikes.
# Cyrillic and Greek words can be all look-alikes, but then they have none of these.
_PLAIN = re.compile("[dfgilmstDFGL124578]")


def is_foreign(reading: Reading) -> bool:
    """Our recognisers read the letters of other scripts as U+FFFD, but for those that look Latin."""
    if UNKNOWN not in reading.text:
        return False
    legible = sum(map(_legible_length, reading.text.split()))
    letters = len(reading.text.replace(" ", ""))
    return reading.text.count(UNKNOWN) > 0.25 * letters and legible < 0.25 * letters


def _legible_length(word: str) -> int:
    if UNKNOWN not in word:
        return len(word) if _PLAIN.search(word) else 0
    return sum(len(run) for run in word.split(UNKNOWN) if len(run) >= _LONG_RUN)


def lacks_script(readings: Sequence[Reading], kept: Sequence[Reading]) -> bool:
    """A piece that failed does not count where the whole was read. That is slow, so it is checked last."""
    if not _seems_foreign(readings, kept):
        return False
    touched = geometry.touching([one.quad for one in readings], [one.quad for one in kept])
    counted = [
        one
        for one, near in zip(readings, ([kept[n] for n in numbers] for numbers in touched), strict=True)
        if one in near or not any(map(one.overlaps, near))
    ]
    return _seems_foreign(counted, kept)


def _seems_foreign(readings: Sequence[Reading], kept: Sequence[Reading]) -> bool:
    """A line had surely foreign letters or, for models that cannot tell, most long lines were unreadable."""
    foreign = [reading for reading in readings if UNKNOWN in reading.text]
    if any(_sure_unknowns(reading) >= (_LEAST_SURE_LETTERS if kept else 1) for reading in foreign):
        return True
    long_lines = _long_lengths(readings)
    return len(long_lines) >= 3 and sum(_long_lengths(kept)) < 0.4 * sum(long_lines)


def _sure_unknowns(reading: Reading) -> int:
    """None, if many are unsure: that is how a scrawl reads, and not foreign print."""
    pairs = zip(reading.decoded.characters, reading.decoded.probabilities, strict=True)
    sure = sum(char == UNKNOWN and probability > _SURE for char, probability in pairs)
    return sure if sure > 0.6 * reading.text.count(UNKNOWN) else 0


def _long_lengths(readings: Sequence[Reading]) -> list[float]:
    """In line heights."""
    sizes = (geometry.size(reading.quad) for reading in readings)
    return [width / height for width, height in sizes if width > _LEAST_ASPECT * height]
