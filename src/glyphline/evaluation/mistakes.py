"""The kinds of error in (truth, read) pairs."""

import sys
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

Pairs = Sequence[tuple[str, str]]
_LENGTHS = {
    f"{least} to {limit - 1}": range(least, limit) for least, limit in pairwise((0, 4, 8, 16, 32, 64))
}
_LENGTHS["64 or more"] = range(64, sys.maxsize)


class Repeats(NamedTuple):
    printed: int  # Characters of the labels that repeat the one before.
    merged: Counter[str]  # "ll" read as "l".
    doubled: Counter[str]  # "l" read as "ll".


def confusions(pairs: Pairs) -> Counter[tuple[str, str]]:
    """Each true character with the one read for it. One is empty where a character was lost or added."""
    return Counter(
        ("" if tag == "insert" else truth[source], "" if tag == "delete" else read[target])
        for truth, read in pairs
        for tag, source, target in _edits(truth, read)
    )


def repeats(pairs: Pairs) -> Repeats:
    """CTC tells "ll" from "l" only by a blank between the two, so it errs here in its own way."""
    merged, doubled = Counter[str](), Counter[str]()
    for truth, read in pairs:
        for tag, source, target in _edits(truth, read):
            if tag == "delete" and _is_repeat(truth, source, read, target):
                merged[truth[source]] += 1
            elif tag == "insert" and _is_repeat(read, target, truth, source):
                doubled[read[target]] += 1
    return Repeats(sum(a == b for truth, _ in pairs for a, b in pairwise(truth)), merged, doubled)


def _edits(truth: str, read: str) -> list[tuple[str, int, int]]:
    return [(edit.tag, edit.src_pos, edit.dest_pos) for edit in Levenshtein.editops(truth, read)]


def _is_repeat(longer: str, place: int, shorter: str, gap: int) -> bool:
    """Whether the character that `shorter` lacks at `gap` has its like beside it in both."""
    char = longer[place]
    return char * 2 in longer[max(place - 1, 0) : place + 2] and char in shorter[max(gap - 1, 0) : gap + 1]


def by_length(pairs: Pairs) -> dict[str, Pairs]:
    """Grouped by the label's length. Empty groups are left out."""
    groups = {name: [pair for pair in pairs if len(pair[0]) in sizes] for name, sizes in _LENGTHS.items()}
    return {name: group for name, group in groups.items() if group}
