"""Settling unsure words of the Latin script by what the network hardly knows: which words are common."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from glyphline.core.alphabets import is_vietnamese, plain_letters
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.recognize.recognizer import Recognizer

_TOKEN = re.compile(r"""(?<!\S)[("“‘']*(\S{2,}?)(?:['’]s)?[.,:;!?"”’')]*(?!\S)""")  # Without its punctuation.
# No figure or sign at an end, as quantities and code have, nor one that parts an address.
_WORD = re.compile(r"[a-z]+(?:[^-/.@_:a-z][a-z]+)?")
_SURE = 0.9  # A word with this chance is left as it is.
_TELLING, _MOST_ASKED = 4, 50  # Words of fewer letters are common in some language by chance.


class _Word(NamedTuple):
    text: str
    places: tuple[int, int]  # Among the line's characters.
    frames: tuple[float, float]  # Up to its neighbours.
    chance: float  # That its characters are right, and none is lost among them.


def with_common_words(readings: Sequence[Reading], recognizer: Recognizer) -> list[Reading]:
    """An unsure word gives way to a common one that its frames fit nearly as well."""
    unsure = {one: words for one in readings if (words := _unsure_words(one))}
    if not unsure or not _is_of_the_list(readings):
        return list(readings)
    return [_settled(one, unsure[one], recognizer) if one in unsure else one for one in readings]


def _is_of_the_list(readings: Sequence[Reading]) -> bool:
    """Whether it has two thirds of the sure words. It would make those of another language into its own."""
    from glyphline.decoding.common_words import zipf

    words = (word for reading in readings if not reading.by_second for word in _words(reading))
    sure = (word.text for word in words if word.chance >= _SURE and len(word.text) >= _TELLING)
    known = [zipf(text) > 0 for text in islice(filter(_is_latin, sure), _MOST_ASKED)]
    return known.count(True) >= 2 * known.count(False)


def _settled(reading: Reading, unsure: Sequence[_Word], recognizer: Recognizer) -> Reading:
    from glyphline.decoding.frames import Frames
    from glyphline.decoding.word_choice import better_word, odds

    if not (unsure := [word for word in unsure if _with_odds(word.chance, odds(word.text)) < _SURE]):
        return reading
    looks = [
        Frames.of_likely(look.rivals, recognizer.symbols, look.frame_width)
        for look in (reading, *reading.looks)
        if look.rivals and not look.by_second
    ]
    decoded, width = reading.decoded, reading.frame_width
    for word in reversed(unsure):
        left, right = word.frames
        parts = [
            look.part(round(left * width / look.width), round(right * width / look.width)) for look in looks
        ]
        least = 0 if reading.looks else word.chance  # It may be from a shifted look, of which none are kept.
        if better := better_word(word.text, least, parts, width):
            doubts = [doubt for doubt in decoded.doubts if not left < doubt[0] < right]
            decoded = replace(decoded.spliced(*word.places, better), doubts=doubts)
    return reading if decoded is reading.decoded else replace(reading, decoded=decoded)


def _unsure_words(reading: Reading) -> list[_Word]:
    if not reading.rivals or reading.by_second or reading.decoded.chance >= _SURE:
        return []
    return [word for word in _words(reading) if word.chance < _SURE and _may_be_word(word.text)]


def _words(reading: Reading) -> Iterator[_Word]:
    decoded = reading.decoded
    for word in _TOKEN.finditer("".join(decoded.characters)):
        start, end = word.span(1)
        left = decoded.centres[start - 1] + 0.5 if start else 0
        right = decoded.centres[end] - 0.5 if end < len(decoded.centres) else 1 / reading.frame_width
        blanks = [blank for centre, blank in decoded.doubts if left < centre < right]
        yield _Word(
            word[1], (start, end), (left, right), math.prod(decoded.probabilities[start:end] + blanks)
        )


def _with_odds(chance: float, odds: float) -> float:
    return chance * odds / (chance * odds + 1 - chance)


def _is_latin(text: str) -> bool:
    return text.isalpha() and max(text) < "\u0250"


def _may_be_word(text: str) -> bool:
    """No code or initials, and none with letters that the list lacks."""
    plain = plain_letters(text)
    is_code = 4 * sum(map(str.isdigit, text)) > len(text) or (len(text) < 4 and text.isupper())
    letters = "".join(filter(str.isalpha, plain))
    return bool(_WORD.fullmatch(plain)) and letters.isascii() and not (is_code or is_vietnamese(text))
