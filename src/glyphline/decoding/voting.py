"""Merging several readings of one line: wherever they differ, the likeliest variant wins."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from glyphline.decoding.greedy import Decoded

_NOTHING = 0.5  # The weight of a vote for no character, which has no probability of its own.
_CONTEXT = 8


def voted(readings: Sequence[Decoded], prior: Callable[[str], float] = lambda _: 0) -> Decoded:
    """Their centres must be on one scale. A disputed character's probability is its mean over them all.

    `prior` gives the log-odds of a variant with the characters around it.
    """
    matches = [_matches(readings[0], reading) for reading in readings]
    agreed = sorted(set(matches[0]).intersection(*matches))
    result = Decoded([], [], [])
    for before, after in pairwise(agreed):
        variants: dict[tuple[str, ...], list[Decoded]] = defaultdict(list)
        for reading, places in zip(readings, matches, strict=True):
            part = reading[places[before] + 1 : places[after]]
            variants[tuple(part.characters)].append(part)
        odds = {variant: _weight(voters) for variant, voters in variants.items()}
        if len(odds) > 1:
            left, right = result.characters[-_CONTEXT:], readings[0].characters[after : after + _CONTEXT]
            for variant in odds:
                odds[variant] *= math.exp(prior("".join([*left, *variant, *right])))
        result += _mean(variants[max(odds, key=odds.__getitem__)], len(readings))
        agreeing = [r[places[after] : places[after] + 1] for r, places in zip(readings, matches, strict=True)]
        result += _mean(agreeing, len(readings))
    return Decoded(result.characters, result.probabilities, sorted(result.centres))  # Looks differ a little.


def _matches(first: Decoded, other: Decoded) -> dict[int, int]:
    """Where the first's characters are in the other. Both ends count as matched."""
    places = {-1: -1, len(first.characters): len(other.characters)}
    for a, b, size in Levenshtein.editops(first.characters, other.characters).as_matching_blocks():
        places.update(zip(range(a, a + size), range(b, b + size), strict=True))
    return places


def _weight(voters: list[Decoded]) -> float:
    return sum(sum(v.probabilities) / len(v.probabilities) if v.characters else _NOTHING for v in voters)


def _mean(voters: list[Decoded], count: int) -> Decoded:
    columns = zip(*(voter.probabilities for voter in voters), strict=True)
    return Decoded(voters[0].characters, [sum(column) / count for column in columns], voters[0].centres)
