"""Handing lines over to the second recogniser, which reads the scripts that the first one lacks."""

from collections.abc import Callable

from glyphline.core.alphabets import GREEK_SYMBOLS, UNKNOWN, is_han, is_vietnamese
from glyphline.core.script_codes import UNKNOWN_SCRIPT, script_of_letter
from glyphline.models.manifest import RecognizerSpec
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.recognize.recognizer import Recognizer
from glyphline.pipeline.refine.choice import Candidate, is_better, legibility
from glyphline.pipeline.scripts.look_alikes import has_latin_twin

_COMMON_SCRIPTS = (None, "Latn", "Hani", UNKNOWN_SCRIPT)
_FOREIGN = 0.2  # Of the first reading's characters.
_MOST_COUNTED, _MOST_COUNTED_IF_KNOWN = 6, 2


def is_always_handed_over(reading: Reading) -> bool:
    """Whether it has unknown or Vietnamese letters."""
    return UNKNOWN in reading.text or is_vietnamese(reading.text)


def with_foreign_handed_over(second: Callable[[], Recognizer], readings: list[Reading]) -> list[Reading]:
    """Only a line with foreign letters loads the `second` recogniser."""
    if not (foreign := list(filter(is_always_handed_over, readings))):
        return readings
    better = dict(zip(foreign, handed_over(second(), foreign), strict=True))
    return [better.get(reading, reading) for reading in readings]


def handed_over(second: Recognizer, readings: list[Reading]) -> list[Reading]:
    """Each reading or, if its line is in another script, the second recogniser's."""
    others = second.read_many([(reading.crop, reading.quad) for reading in readings], evened=True)
    pairs = zip(readings, others, strict=True)
    return [other if is_other_script([other], [first], second.spec) else first for first, other in pairs]


def is_other_script(second: Candidate, first: Candidate, spec: RecognizerSpec) -> bool:
    """Any logo or scrawl is like some letter, so the fewer the telling letters, the surer they must be.

    The second recogniser knows Latin too, so there it wins a tie. It lacks many Chinese characters.
    """
    ours, known = ("".join(one.text for one in candidate) for candidate in (second, first))
    count, score, theirs = telling_letters(ours, known), legibility(second, spec), _known_part(first)
    if not count and is_vietnamese(ours):  # Both read it, and the second has had more practice.
        sees_lost_marks = (
            not is_vietnamese(known) and score >= spec.least_confidence and theirs < spec.very_sure
        )
        return sees_lost_marks or is_better(score, theirs, spec)
    if known.count(UNKNOWN) >= _FOREIGN * len(known.replace(" ", "")):  # Both say so: look-alikes count too.
        count = count and min(len(ours.replace(" ", "")), _MOST_COUNTED)
    elif theirs < spec.legible:  # As a model that was tuned on handwriting reads Arabic.
        count = min(count, _MOST_COUNTED)
    else:
        count = min(count + bool(count and UNKNOWN in known), _MOST_COUNTED_IF_KNOWN)
    if not count or 1 - score > (1 - spec.very_sure) * count:
        return False
    if any(map(is_han, known)):
        return is_better(score, theirs, spec)
    return not is_better(theirs, score, spec)


def telling_letters(second: str, first: str) -> int:
    """How many of the `second` text's can be neither Latin nor Han, nor symbols that the `first` has too."""
    return sum(_is_telling(char) and not (char in GREEK_SYMBOLS and char in first) for char in second)


def _is_telling(char: str) -> bool:
    if char.isdecimal():
        return not char.isascii()
    return script_of_letter(char) not in _COMMON_SCRIPTS and not has_latin_twin(char)


def _known_part(candidate: Candidate) -> float:
    """The mean confidence of its characters, with none in an unknown letter."""
    chances = [
        chance * (char != UNKNOWN)
        for reading in candidate
        for char, chance in zip(reading.decoded.characters, reading.decoded.probabilities, strict=True)
        if not char.isspace()
    ]
    return sum(chances) / len(chances) if chances else 0.0
