"""Settling unsure Han characters by what the network cannot know: the page's form of Chinese, and words."""

from collections import Counter
from dataclasses import replace
from functools import cache
from heapq import nlargest
from pathlib import Path

import numpy as np

from glyphline.core.alphabets import is_han
from glyphline.decoding.greedy import Decoded
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.recognize.recognizer import Recognizer

# A row has a character, then those that follow it in common Simplified words.
PAIRS_FILE = Path(__file__).with_name("han_pairs.txt")
_SIMPLIFIED, _TRADITIONAL = "gb2312", "big5"
_LEAST_EVIDENCE = 20  # Characters that only the page's form has,
_MOST_STRAYS = 0.05  # and as a part of those, the others.
_STRAY_ODDS = 12  # By which the network must prefer a stray for it to stay,
_WORD_ODDS = 30  # or a character that makes no word with its neighbours. Fitted on synthetic lines.
_CHOICES = 4
_CONTEXT = 3  # Line heights on either side.


def in_context(readings: list[Reading], recognizer: Recognizer) -> list[Reading]:
    """An unsure character that is out of place gives way to the network's next choice, if that was close."""
    text = "".join(reading.text for reading in readings if not (reading.by_second or reading.text.isascii()))
    forms = Counter(filter(None, map(_form, text)))
    if not forms or not recognizer.reads_chinese:
        return readings
    usual, other = sorted((_SIMPLIFIED, _TRADITIONAL), key=lambda form: -forms[form])
    is_clear = forms[other] <= _MOST_STRAYS * forms[usual]
    stray = other if is_clear and forms[usual] >= _LEAST_EVIDENCE else None
    followers = _followers() if is_clear and usual == _SIMPLIFIED else {}
    return [one if one.by_second else _settled(one, recognizer, stray, followers) for one in readings]


@cache
def _form(char: str) -> str:
    """The one of the two standards that has a Han character; "" if both or neither do."""
    having = [name for name in (_SIMPLIFIED, _TRADITIONAL) if is_han(char) and char.encode(name, "ignore")]
    return having[0] if len(having) == 1 else ""


@cache
def _followers() -> dict[str, str]:
    return {row[0]: row[1:] for row in PAIRS_FILE.read_text("utf-8").split()}


def _settled(
    reading: Reading, recognizer: Recognizer, stray: str | None, followers: dict[str, str]
) -> Reading:
    decoded, spec = reading.decoded, recognizer.spec
    for index, (char, probability) in enumerate(zip(decoded.characters, decoded.probabilities, strict=True)):
        if probability >= spec.very_sure or not is_han(char):
            continue
        before = "".join(decoded.characters[:index]).rstrip()[-1:]
        after = "".join(decoded.characters[index + 1 :]).lstrip()[:1]
        may_join = probability < spec.sure and bool(followers) and (is_han(before) or is_han(after))
        if _form(char) != stray and (not may_join or _joins(before, char, after, followers)):
            continue
        odds = {
            choice: chance
            * _WORD_ODDS ** _joins(before, choice, after, followers)
            / _STRAY_ODDS ** (_form(choice) == stray)
            for choice, chance in _choices(reading, index, recognizer).items()
        }
        best = max(odds, key=odds.__getitem__, default=char)
        is_better = _joins(before, best, after, followers) or _form(char) == stray != _form(best)
        if best != char and is_better:
            chance = min(odds[best] / sum(odds.values()), probability)
            decoded = decoded.spliced(index, index + 1, Decoded([best], [chance], [decoded.centres[index]]))
    return reading if decoded is reading.decoded else replace(reading, decoded=decoded)


def _joins(before: str, char: str, after: str, followers: dict[str, str]) -> bool:
    """Whether a common word has the character with one of its neighbours."""
    return char in followers.get(before, "") or (bool(after) and after in followers.get(char, ""))


def _choices(reading: Reading, index: int, recognizer: Recognizer) -> dict[str, float]:
    """The likeliest Han characters at a place, with their probabilities."""
    height, width = reading.crop.shape[:2]
    centre = reading.decoded.centres[index] * reading.frame_width * width
    left, right = max(0, round(centre) - _CONTEXT * height), min(width, round(centre) + _CONTEXT * height)
    likely, alphabet = recognizer.likely(reading.crop[:, left:right]), recognizer.spec.alphabet
    frame = int((centre - left) / (right - left) * likely.length)
    near = (np.abs(likely.frames - frame) <= 2) & (likely.classes > 0)
    pairs = zip(likely.probabilities[near].tolist(), likely.classes[near].tolist(), strict=True)
    chances = {alphabet[number - 1]: chance for chance, number in sorted(pairs)}  # Each one's highest.
    return {char: chances[char] for char in nlargest(_CHOICES, chances, chances.__getitem__) if is_han(char)}
