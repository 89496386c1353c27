"""Settling unsure words of the Latin script by what the network hardly knows: which words are common."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from glyphline.core.alphabets import is_vietnamese, plain_letters
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.recognize.recognizer import Recognizer

_WORD = re.compile(r"""(?<!\S)[("“‘']*(\S{2,}?)(?:['’]s)?[.,:;!?"”’')]*(?!\S)""")  # Without its punctuation.
_IN_CODES = re.compile("[-/.@_:]")
_SURE = 0.9  # A word with this chance is left as it is.


class _Word(NamedTuple):
    text: str
    places: tuple[int, int]  # Among the line's characters.
    extent: tuple[float, float]  # Up to its neighbours, in parts of the line.
    chance: float  # That its characters are right, and none is lost among them.


def with_common_words(readings: Sequence[Reading], recognizer: Recognizer) -> list[Reading]:
    """An unsure word gives way to a common one that its frames fit nearly as well."""
    return [_settled(one, recognizer) if one.rivals and not one.by_second else one for one in readings]


def _settled(reading: Reading, recognizer: Recognizer) -> Reading:
    if not (unsure := list(_unsure_words(reading))):
        return reading
    from glyphline.decoding.frames import Frames
    from glyphline.decoding.word_choice import better_word, odds

    if not (unsure := [word for word in unsure if _with_odds(word.chance, odds(word.text)) < _SURE]):
        return reading
    looks = [
        Frames.of_likely(look.rivals, recognizer.symbols, look.frame_width)
        for look in (reading, *reading.looks)
        if look.rivals and not look.by_second
    ]
    decoded = reading.decoded
    for word in reversed(unsure):
        parts = [look.part(*(round(end / look.width) for end in word.extent)) for look in looks]
        least = 0 if reading.looks else word.chance  # It may be from a shifted look, of which none are kept.
        if better := better_word(word.text, least, parts, reading.frame_width):
            decoded = decoded.spliced(*word.places, better)
    return reading if decoded is reading.decoded else replace(reading, decoded=decoded)


def _unsure_words(reading: Reading) -> Iterator[_Word]:
    decoded, width = reading.decoded, reading.frame_width
    if math.prod(decoded.probabilities) * math.prod(blank for _, blank in decoded.doubts) >= _SURE:
        return
    for word in _WORD.finditer("".join(decoded.characters)):
        start, end = word.span(1)
        left = decoded.centres[start - 1] + 0.5 if start else 0
        right = decoded.centres[end] - 0.5 if end < len(decoded.centres) else 1 / width
        blanks = [blank for centre, blank in decoded.doubts if left < centre < right]
        chance = math.prod(decoded.probabilities[start:end] + blanks)
        if chance < _SURE and _may_be_word(word[1]):
            yield _Word(word[1], (start, end), (left * width, right * width), chance)


def _with_odds(chance: float, odds: float) -> float:
    return chance * odds / (chance * odds + 1 - chance)


def _may_be_word(text: str) -> bool:
    """No number, code, address or initials, and none with letters that the list lacks."""
    is_code = 4 * sum(map(str.isdigit, text)) > len(text) or (len(text) < 4 and text.isupper())
    letters = "".join(filter(str.isalpha, plain_letters(text)))
    return letters.isascii() and not (is_code or _IN_CODES.search(text) or is_vietnamese(text))
