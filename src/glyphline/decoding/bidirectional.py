"""Frames run left to right, so Arabic and Hebrew come out backwards, unlike the numbers among them.

This is Unicode's bidirectional algorithm for one line without control characters; comments name its rules.
Where it asks what came before the line, the answer is taken from the line as a whole. That is the same in
either order, so one function leads both ways. In the frames' order, a mark still follows its letter, and a
bracket is the one that it looks like.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, filterfalse
from typing import NamedTuple

_RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
OPENING, CLOSING = "([{<«‹≤", ")]}>»›≥"
_MIRROR = str.maketrans(OPENING + CLOSING, CLOSING + OPENING)
_OPENED_BY = {")": "(", "]": "[", "}": "{"}
# A letter for each bidirectional class, so that the rules can be regular expressions. Neutrals are ".".
_CLASSES = {"L": "L", "R": "R", "AL": "A", "EN": "e", "AN": "a", "ES": "+", "ET": "%", "CS": ","}


class Cluster(NamedTuple):
    """A character and its marks."""

    start: int
    text: str
    leftward: bool

    @property
    def mirrored(self) -> str:
        return self.text.translate(_MIRROR) if self.leftward else self.text


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and bool(_RIGHT_TO_LEFT.search(text))


def runs_leftward(text: str) -> bool:
    """Whether a line or a paragraph as a whole runs from right to left. It may be in either order."""
    return has_right_to_left(text) and _is_leftward(_words(text))


def mostly_leftward(texts: Iterable[str]) -> bool:
    """Whether most of the words of a page run from right to left."""
    if not has_right_to_left(text := " ".join(texts)):
        return False
    words = _words(text)
    return words.count("R") > words.count("L")


def other_order(text: str) -> str:
    """A line in the frames' order as it is read, or the reverse."""
    return "".join(cluster.mirrored for cluster in reordered(text)) if has_right_to_left(text) else text


def logical_words(words: Sequence[str], leftward: bool = False) -> list[tuple[int, str]]:
    """The words of a line as they are read, each with the index of the seen word that holds most of it.

    The two can differ: in Hebrew, the comma after "New York" stands to the left of "New".
    `leftward` is as in `reordered`.
    """
    line = " ".join(words)
    if not has_right_to_left(line):
        return list(enumerate(words))
    owners = [index for index, word in enumerate(words) for _ in range(len(word) + 1)]
    spelt = [
        (owners[cluster.start], char) for cluster in reordered(line, leftward) for char in cluster.mirrored
    ]
    return [
        (Counter(owner for owner, _ in spelt[word.start() : word.end()]).most_common(1)[0][0], word[0])
        for word in re.finditer("[^ ]+", "".join(char for _, char in spelt))
    ]


def logical_word_order(pieces: Sequence[str]) -> list[int]:
    """The reading order of the pieces of a line, which are given from left to right; or the reverse."""
    line = " ".join(pieces)
    if not has_right_to_left(line):
        return list(range(len(pieces)))
    places = {cluster.start: place for place, cluster in enumerate(reordered(line))}
    starts = list(accumulate((len(piece) + 1 for piece in pieces), initial=0))
    return sorted(range(len(pieces)), key=lambda index: places.get(starts[index], 0))


def reordered(text: str, leftward: bool = False) -> list[Cluster]:
    """The clusters of a line, in the other order. `leftward` says that its page runs that way."""
    starts = [index for index, char in enumerate(text) if not (index and is_attached(char))]
    parts = [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=False)]
    bases = "".join(part[0] for part in parts)
    levels = _levels(bases, leftward) if has_right_to_left(text) else "0" * len(parts)
    clusters = [
        Cluster(start, part, level == "1") for start, part, level in zip(starts, parts, levels, strict=True)
    ]
    for pattern in ("2+", "[12]+"):  # L2
        for run in re.finditer(pattern, levels):
            clusters[run.start() : run.end()] = clusters[run.start() : run.end()][::-1]
    return clusters


def is_attached(char: str) -> bool:
    """Whether a character is a combining mark or a joiner."""
    return unicodedata.category(char)[0] == "M" or char in "\u200c\u200d"


def _kinds(text: str) -> str:
    return "".join(_CLASSES.get(unicodedata.bidirectional(char), ".") for char in text)


def _words(text: str) -> str:
    """An L or an R for each word."""
    kinds = _kinds("".join(filterfalse(is_attached, text)))
    return "".join(word[0] for word in re.findall("L+|R+", kinds.replace("A", "R")))


def _is_leftward(words: str, page_is: bool = False) -> bool:
    """Latin names in Hebrew lines are far commoner than the reverse."""
    ends = words[:1] + words[-1:]
    return 2 * words.count("R") >= words.count("L") or ends == "RR" or (page_is and "R" in ends)


def _levels(bases: str, leftward: bool) -> str:
    """A digit for each character: 1 runs leftward, 2 runs rightward within that."""
    kinds = _kinds(bases)
    line = "R" if _is_leftward(_words(bases), leftward) else "L"
    kinds = _with_numbers(("A" if line == "R" and "A" in kinds else line) + kinds)
    kinds = _with_brackets(" " + bases, kinds) + line
    kinds = _filled(r"(?<=L)\.+(?=L)", "L", _filled(r"(?<=[Rea])\.+(?=[Rea])", "R", kinds))  # N1
    levels = str.maketrans("LRea.", "21221" if line == "R" else "01220")  # N2, I1, I2
    return kinds[1:-1].translate(levels)


def _with_numbers(kinds: str) -> str:
    """Join separators and signs to their numbers, and numbers to the Latin word before them."""
    kinds = re.sub("A[^LR]*", lambda run: run[0].replace("e", "a").replace("A", "R"), kinds)  # W2, W3
    kinds = _filled("(?<=a),(?=a)", "a", _filled("(?<=e)[+,](?=e)", "e", kinds))  # W4
    kinds = re.sub("[e%]+", lambda run: "e" * len(run[0]) if "e" in run[0] else run[0], kinds)  # W5
    return re.sub("L[^R]*", lambda run: run[0].replace("e", "L"), _filled("[+,%]", ".", kinds))  # W6, W7


def _with_brackets(bases: str, kinds: str) -> str:
    """N0: a pair of brackets runs against the line only if both its content and what precedes it do."""
    pairs, opened = [], []
    for index, char in enumerate(bases):
        if char in _OPENED_BY.values():
            opened.append(index)
        elif matching := [start for start in opened if bases[start] == _OPENED_BY.get(char)]:
            pairs.append((matching[-1], index))
            del opened[opened.index(matching[-1]) :]
    line = kinds[0]
    for start, end in sorted(pairs):
        strong = _filled("[ea]", "R", kinds)
        if inside := strong[start:end].strip("."):
            kind = line if line in inside else strong[:start].rstrip(".")[-1]
            kinds = kinds[:start] + kind + kinds[start + 1 : end] + kind + kinds[end + 1 :]
    return kinds


def _filled(pattern: str, kind: str, kinds: str) -> str:
    return re.sub(pattern, lambda run: kind * len(run[0]), kinds)
