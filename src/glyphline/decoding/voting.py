"""Merging several readings of one line: wherever they differ, the likeliest variant wins."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from glyphline.decoding.greedy import Decoded

_NOTHING = 0.5  # The weight of a vote for no character, which has no probability of its own.


def voted(readings: Sequence[Decoded]) -> Decoded:
    """Their centres must be on one scale. A disputed character's probability is its mean over them all."""
    matches = [_matches(readings[0], reading) for reading in readings]
    agreed = sorted(set(matches[0]).intersection(*matches))
    result = Decoded([], [], [])
    for before, after in pairwise(agreed):
        variants: dict[tuple[str, ...], list[Decoded]] = defaultdict(list)
        for reading, places in zip(readings, matches, strict=True):
            part = reading[places[before] + 1 : places[after]]
            variants[tuple(part.characters)].append(part)
        result += _mean(max(variants.values(), key=_weight), len(readings))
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
