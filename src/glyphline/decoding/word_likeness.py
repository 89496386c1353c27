"""How much a text looks like words of the Latin-script languages, by its letters in threes."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from glyphline.core.alphabets import plain_letters

LETTERS = " abcdefghijklmnopqrstuvwxyz"
# For each two letters, minus the log-probability of the next.
TABLE_FILE, STEPS_A_NAT = Path(__file__).with_name("letter_triples.npy"), 32
_USUAL_COST = 2.6  # Nats a letter. Credited, so that a shorter text is no likelier for that alone.
_MIXED_COST = 0.7  # For each character of a word with both letters and digits.


def word_likeness(text: str) -> float:
    """In nats. An ordinary word, a number or a word of another script has about 0."""
    total = 0.0
    for word in re.findall("[a-z0-9]+", plain_letters(text)):
        if word.isalpha():
            cost = sum(_table().item(triple) for triple in triples(word)) / STEPS_A_NAT
            total += _USUAL_COST * (len(word) + 1) - cost
        elif not word.isdigit():
            total -= _MIXED_COST * len(word)
    return total


def triples(word: str) -> Iterator[tuple[int, int, int]]:
    places = [LETTERS.index(letter) for letter in f"  {word} "]
    return zip(places, places[1:], places[2:], strict=False)


@cache
def _table() -> np.ndarray:
    return np.load(TABLE_FILE, allow_pickle=False)
