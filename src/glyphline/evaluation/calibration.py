"""Whether a word's confidence is the chance that it is right."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from glyphline.alphabets import is_wide
from glyphline.evaluation.metrics import mostly_on
from glyphline.labels import Box

BINS = 10
_LATIN = re.compile("[A-Za-z0-9]")
Verdict = tuple[float, bool]  # A word's confidence, and whether it is right.


class Bin(NamedTuple):
    words: int
    confidence: float  # Their mean.
    right: float  # Their share.


def right_in_line(truth: str, words: Sequence[str]) -> list[bool]:
    """Whether each word is the label's word at its place."""
    if _is_unspaced(truth):
        return [_is_within(word, truth) for word in words]
    wrong = {edit.dest_pos for edit in Indel.editops(truth.split(), words) if edit.tag == "insert"}
    return [index not in wrong for index in range(len(words))]


def right_on_page(truth: Sequence[Box], words: Sequence[Box]) -> list[bool | None]:
    """Whether each word is one of a box that it lies on. None: it lies on unreadable text."""
    unclaimed = {box: Counter(box.text.split()) for box in truth}
    verdicts: list[bool | None] = []
    for word in words:
        beneath = [box for box in truth if mostly_on(word, box) or mostly_on(box, word)]
        if home := next((box for box in beneath if unclaimed[box][word.text] and not box.ignored), None):
            unclaimed[home][word.text] -= 1
            verdicts.append(True)
        elif _is_unspaced(run := _run_of(beneath)) and _is_within(word.text, run):
            verdicts.append(True)
        else:
            verdicts.append(None if any(box.ignored for box in beneath) else False)
    return verdicts


def _run_of(boxes: Sequence[Box]) -> str:
    """Their texts from left to right."""
    return " ".join(box.text for box in sorted(boxes, key=lambda box: box.points[:, 0].min()))


def _is_unspaced(label: str) -> bool:
    """Chinese and Japanese labels do not say where a word ends."""
    return any(map(is_wide, label))


def _is_within(word: str, label: str) -> bool:
    """Whether the label has the word in one piece. Part of a number or of a Latin word does not count."""
    word, label = (unicodedata.normalize("NFKC", text) for text in (word, label))  # ， is often typed as ,
    spelt = " ?".join(map(re.escape, word))
    before, after = (_LATIN.match(char) for char in (word[0], word[-1]))
    pattern = f"(?<!{_LATIN.pattern})" * bool(before) + spelt + f"(?!{_LATIN.pattern})" * bool(after)
    return bool(re.search(pattern, label))


def bins(verdicts: Sequence[Verdict]) -> list[Bin]:
    """Of equal width in confidence; empty ones are left out."""
    groups: list[list[Verdict]] = [[] for _ in range(BINS)]
    for verdict in verdicts:
        groups[min(int(verdict[0] * BINS), BINS - 1)].append(verdict)
    return [
        Bin(len(group), *(sum(values) / len(group) for values in zip(*group, strict=True)))
        for group in groups
        if group
    ]


def expected_calibration_error(verdicts: Sequence[Verdict]) -> float | None:
    """In percentage points. None if no word was read."""
    if not verdicts:
        return None
    return 100 * sum(one.words * abs(one.confidence - one.right) for one in bins(verdicts)) / len(verdicts)
