"""Noticing text in a script that the model lacks, which would otherwise come out as nonsense."""

import re
from collections.abc import Sequence

from glyphline.core import geometry
from glyphline.core.alphabets import UNKNOWN
from glyphline.models.manifest import RecognizerSpec
from glyphline.pipeline.reading import Reading

_LACKS = "some text is illegible or in a script that this model lacks, and is left out or marked U+FFFD: "
UNKNOWN_SCRIPT_NOTE = _LACKS + "`glyphline finetune` teaches it a new script"
OTHER_MODEL_NOTE = _LACKS + "the default model reads more scripts"
ILLEGIBLE_NOTE = (
    "most lines are illegible to this model, and are left out: try a sharper image, or `glyphline finetune`"
)
_LEAST_ASPECT = 4  # Shorter boxes are too often not text at all.
_LEAST_SURE_LETTERS = 4
_SURE = 0.9
_LONG_RUN = 10  # Within a word. So many characters in a row are not all look-alikes.
# Cyrillic and Greek words can be all look-alikes, but then they have none of these.
_PLAIN = re.compile("[dfgilstDFGL124578]")


def is_foreign(reading: Reading) -> bool:
    """Our recognisers read the letters of other scripts as U+FFFD, but for those that look Latin."""
    if UNKNOWN not in reading.text:
        return False
    legible = sum(map(_legible_length, reading.text.split()))
    letters = len(reading.text.replace(" ", ""))
    return reading.text.count(UNKNOWN) > 0.25 * letters and legible < 0.25 * letters


def is_plainly_latin(reading: Reading) -> bool:
    """Whether it has words, and each has a letter or digit that no Cyrillic or Greek one is taken for."""
    words = [word for word in reading.text.split() if any(map(str.isalpha, word))]
    return reading.text.isascii() and bool(words) and all(map(_PLAIN.search, words))


def _legible_length(word: str) -> int:
    if UNKNOWN not in word:
        return len(word) if _PLAIN.search(word) else 0
    return sum(len(run) for run in word.split(UNKNOWN) if len(run) >= _LONG_RUN)


def notes_on_lost_text(
    readings: Sequence[Reading], kept: Sequence[Reading], spec: RecognizerSpec, hands_over: bool
) -> tuple[str, ...]:
    """One, if lines had surely foreign letters or most long ones were unreadable."""
    if not (_has_foreign(readings, kept) or _is_illegible(readings, kept)):
        return ()
    # A piece that failed does not count where the whole was read. That is slow, so it is checked last.
    touched = geometry.touching([one.quad for one in readings], [one.quad for one in kept])
    counted = [
        one
        for one, near in zip(readings, ([kept[n] for n in numbers] for numbers in touched), strict=True)
        if one in near or not any(map(one.overlaps, near))
    ]
    is_illegible = _is_illegible(counted, kept)
    if _has_foreign(counted, kept) or (is_illegible and UNKNOWN not in spec.alphabet):  # It cannot tell.
        return (UNKNOWN_SCRIPT_NOTE if hands_over else OTHER_MODEL_NOTE,)
    return (ILLEGIBLE_NOTE,) if is_illegible else ()


def _has_foreign(readings: Sequence[Reading], kept: Sequence[Reading]) -> bool:
    least = _LEAST_SURE_LETTERS if kept else 1
    return any(_sure_unknowns(reading) >= least for reading in readings if UNKNOWN in reading.text)


def _is_illegible(readings: Sequence[Reading], kept: Sequence[Reading]) -> bool:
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
