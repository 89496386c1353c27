"""A page in Simplified Chinese seldom has a Traditional character, nor the reverse. One line cannot tell."""

import math
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np

from glyphline.alphabets import is_han
from glyphline.decoding.greedy import Decoded
from glyphline.stages.recognize import Reading, Recognizer

_LEAST_EVIDENCE = 20  # Characters that only the page's form has,
_MOST_STRAYS = 0.05  # and as a part of those, the others.
_SURE = 0.97
_ODDS = 12  # By which the network must prefer a stray for it to stay.
_CHOICES = 4
_CONTEXT = 3  # Line heights on either side.


def in_one_form(readings: list[Reading], recognizer: Recognizer) -> list[Reading]:
    """An unsure stray gives way to the network's next choice, if that was close."""
    text = "".join(reading.text for reading in readings if not reading.text.isascii())
    forms = Counter(filter(None, map(_form, text)))
    if len(forms) < 2 or not recognizer.reads_chinese:
        return readings
    (_, usual), (stray, strays) = forms.most_common()
    if usual < _LEAST_EVIDENCE or strays > _MOST_STRAYS * usual:
        return readings
    return [_without(stray, reading, recognizer) for reading in readings]


@cache
def _form(char: str) -> str:
    """The one of the two standards that has a Han character; "" if both or neither do."""
    having = [name for name in ("gb2312", "big5") if is_han(char) and char.encode(name, "ignore")]
    return having[0] if len(having) == 1 else ""


def _without(stray: str, reading: Reading, recognizer: Recognizer) -> Reading:
    decoded = reading.decoded
    for index, (char, probability) in enumerate(zip(decoded.characters, decoded.probabilities, strict=True)):
        is_unsure_stray = probability < _SURE and _form(char) == stray
        if is_unsure_stray and (other := _choice(stray, reading, index, recognizer)):
            decoded = decoded.spliced(index, index + 1, other)
    return reading if decoded is reading.decoded else replace(reading, decoded=decoded)


def _choice(stray: str, reading: Reading, index: int, recognizer: Recognizer) -> Decoded | None:
    """The likeliest Han character at a place, once strays are marked down."""
    assert reading.crop is not None
    height, width = reading.crop.shape[:2]
    centre = reading.decoded.centres[index] * reading.frame_width * width
    left, right = max(0, round(centre) - _CONTEXT * height), min(width, round(centre) + _CONTEXT * height)
    scores = recognizer.log_probabilities(reading.crop[:, left:right])
    frame = int((centre - left) / (right - left) * len(scores))
    near = scores[max(0, frame - 2) : frame + 3, 1:].max(0)
    alphabet = recognizer.spec.alphabet
    odds = {
        alphabet[number]: math.exp(near[number]) / (_ODDS if _form(alphabet[number]) == stray else 1)
        for number in np.argpartition(-near, _CHOICES)[:_CHOICES].tolist()
        if is_han(alphabet[number])
    }
    best = max(odds, key=odds.__getitem__, default=None)
    if best is None or _form(best) == stray:
        return None
    probability = min(odds[best] / sum(odds.values()), reading.decoded.probabilities[index])
    return Decoded([best], [probability], [reading.decoded.centres[index]])
