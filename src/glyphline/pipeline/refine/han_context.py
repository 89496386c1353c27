"""Settling unsure Han characters by what the network hardly knows: the page's form of Chinese, and words."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np

from glyphline.core.alphabets import is_han
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.recognize.recognizer import Recognizer

_SIMPLIFIED, _TRADITIONAL = "gb2312", "big5"
_MOST_STRAY_ODDS = 12  # By which the network must prefer a character of the other form for it to stay.
_PAIR_WEIGHT = 0.7  # The network has learnt the rest. Both are fitted on synthetic lines.
_CHOICES = 12
_NEAR = 2.5  # Frames.
_MOST_IF_CHANGED = 0.85  # A name need not be a word.

Choices = dict[str, float]  # The characters that may stand at a place, with their odds.


def in_context(readings: list[Reading], recognizer: Recognizer) -> list[Reading]:
    """Each line's unsure characters become those that best fit both their ink and their neighbours."""
    chinese = [one for one in readings if not (one.by_second or one.text.isascii())]
    if not (chinese and recognizer.reads_chinese):
        return readings
    priors = _form_priors(chinese, recognizer.spec.very_sure)
    settled = {one: _settled(one, recognizer, priors) for one in chinese}
    return [settled.get(one, one) for one in readings]


def _form_priors(readings: list[Reading], least: float) -> dict[str, float]:
    """Each form's odds against the page's commoner one, by the characters that are at `least` so sure."""
    every = (zip(one.decoded.characters, one.decoded.probabilities, strict=True) for one in readings)
    counts = Counter(_form(char) for char, chance in chain(*every) if chance >= least)
    most = max(counts[_SIMPLIFIED], counts[_TRADITIONAL])
    odds = {form: (counts[form] + 2) / (most + 2) for form in (_SIMPLIFIED, _TRADITIONAL)}
    return {"": 1} | {form: max(one, 1 / _MOST_STRAY_ODDS) for form, one in odds.items()}


@cache
def _form(char: str) -> str:
    """The one of the two standards that has a Han character; "" if both or neither do."""
    having = [name for name in (_SIMPLIFIED, _TRADITIONAL) if is_han(char) and char.encode(name, "ignore")]
    return having[0] if len(having) == 1 else ""


def _settled(reading: Reading, recognizer: Recognizer, priors: dict[str, float]) -> Reading:
    decoded, spec = reading.decoded, recognizer.spec
    characters, probabilities = list(decoded.characters), list(decoded.probabilities)
    unsure = [
        n for n, chance in enumerate(probabilities) if chance < spec.very_sure and is_han(characters[n])
    ]
    if not unsure:
        return reading
    line = {place: {char: 1.0} for place, char in enumerate(characters) if char != " "}
    for place in unsure:
        seen = _seen(reading, place, spec.alphabet).most_common(_CHOICES)
        choices = {characters[place]: probabilities[place], **dict(seen)}
        line[place] = {char: odds * priors[_form(char)] for char, odds in choices.items()}
    best = f" {_likeliest(list(line.values()))} "
    for number, (place, choices) in enumerate(line.items()):
        if len(choices) > 1:
            before, char, after = list(best[number : number + 3])
            chance = _chance_between(before, char, after, choices)
            probabilities[place] = chance if char == characters[place] else min(chance, _MOST_IF_CHANGED)
            characters[place] = char
    return replace(reading, decoded=replace(decoded, characters=characters, probabilities=probabilities))


def _seen(reading: Reading, place: int, alphabet: Sequence[str]) -> Counter[str]:
    """The Han characters at a place, with their mean probability over the looks whose scores were kept."""
    kept = (look.likely or look.rivals for look in (reading, *reading.looks) if not look.by_second)
    looks, seen = list(filter(None, kept)), Counter[str]()
    for likely in looks:
        centre = reading.decoded.centres[place] * reading.frame_width * likely.length
        near = (np.abs(likely.frames + 0.5 - centre) <= _NEAR) & (likely.classes > 0)
        pairs = zip(likely.probabilities[near].tolist(), likely.classes[near].tolist(), strict=True)
        highest = {alphabet[number - 1]: chance for chance, number in sorted(pairs)}
        seen.update({char: chance / len(looks) for char, chance in highest.items() if is_han(char)})
    return seen


def _likeliest(line: Sequence[Choices]) -> str:
    """By Viterbi's algorithm, over the pairs of neighbours."""
    paths = [(0.0, " ")]
    for choices in line:
        paths = [
            max((score + math.log(odds) + _bond(text[-1], char), text + char) for score, text in paths)
            for char, odds in choices.items()
        ]
    return max(paths)[1][1:]


def _chance_between(before: str, char: str, after: str, choices: Choices) -> float:
    """What the choices leave over goes to characters that make no word."""
    odds = {one: ink * math.exp(_bond(before, one) + _bond(one, after)) for one, ink in choices.items()}
    return odds[char] / (sum(odds.values()) + max(0, 1 - sum(choices.values())))


def _bond(first: str, second: str) -> float:
    from glyphline.decoding.han_pairs import affinity  # Only Chinese needs it.

    return _PAIR_WEIGHT * affinity(first, second)
