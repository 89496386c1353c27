"""Noticing text in a script that the model lacks, which would otherwise come out as nonsense."""

from collections.abc import Sequence

from glyphline import geometry
from glyphline.alphabets import UNKNOWN
from glyphline.stages.recognize import Reading

NOTE = (
    "some text is in a script that this model lacks, or is illegible, and was left out. Try a PP-OCR model "
    "for its language (--model ppocr-v5-cyrillic, -korean, -arabic or -devanagari), or train one "
    "with `glyphline train`"
)
_FOREIGN_SHARE = 0.25
_LEAST_ASPECT = 4  # Shorter boxes are too often not text at all.
_LEAST_FOREIGN_LINE = 8


def is_foreign(reading: Reading) -> bool:
    """Our recognisers read the letters of other scripts as U+FFFD."""
    return reading.text.count(UNKNOWN) > _FOREIGN_SHARE * len(reading.text.replace(" ", ""))


def lacks_script(readings: Sequence[Reading], kept: Sequence[Reading]) -> bool:
    """A long line was surely foreign or, for models that cannot tell, most long lines were unreadable."""
    foreign = [reading for reading in readings if is_foreign(reading) and reading.confidence > 0.7]
    if any(reading.text.count(UNKNOWN) >= _LEAST_FOREIGN_LINE for reading in foreign):
        return True
    if foreign and _length(foreign) > _length(kept):
        return True
    long, long_kept = (
        [reading for reading in group if _length([reading]) > _LEAST_ASPECT] for group in (readings, kept)
    )
    return len(long) >= 3 and _length(long_kept) < 0.4 * _length(long)


def _length(readings: Sequence[Reading]) -> float:
    """In line heights."""
    return sum(width / height for width, height in (geometry.size(reading.quad) for reading in readings))
