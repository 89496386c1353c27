"""Frames run left to right, so Arabic and Hebrew come out backwards, unlike the numbers among them."""

import re
from collections.abc import Sequence

_RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LATIN = re.compile("[A-Za-zÀ-ž]")
_LEFT_TO_RIGHT_RUN = re.compile(r"[A-Za-zÀ-ž\d]+(?:[-.,:/@%+]+[A-Za-zÀ-ž\d]+)*|.")


def logical_order(word: str) -> str:
    return "".join(_LEFT_TO_RIGHT_RUN.findall(word)[::-1]) if _RIGHT_TO_LEFT.search(word) else word


def logical_word_order(words: Sequence[str]) -> list[int]:
    """The words' indices in reading order. The direction that most words have is the line's."""
    backwards = [bool(_RIGHT_TO_LEFT.search(word)) for word in words]
    if not any(backwards):
        return list(range(len(words)))
    latin = [not back and bool(_LATIN.search(word)) for word, back in zip(words, backwards, strict=True)]
    line_is_backwards = sum(backwards) >= sum(latin)
    against = latin if line_is_backwards else backwards
    runs: list[list[int]] = []
    for index in range(len(words)):
        if not (index and against[index] and against[index - 1]):
            runs.append([])
        runs[-1].append(index)
    if line_is_backwards:
        return [index for run in runs[::-1] for index in run]
    return [index for run in runs for index in run[::-1]]


def has_right_to_left(text: str) -> bool:
    return bool(_RIGHT_TO_LEFT.search(text))


def other_order(text: str) -> str:
    """A line in the frames' order as it is read, or the reverse."""
    if not has_right_to_left(text):
        return text
    words = [logical_order(word) for word in text.split(" ")]
    return " ".join(words[index] for index in logical_word_order(words))
