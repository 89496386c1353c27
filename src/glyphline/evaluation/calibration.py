"""Whether a word's confidence is the chance that it is right."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from glyphline.core.alphabets import is_wide
from glyphline.evaluation.metrics import mostly_on, nearby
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
        return _untouched_by_edits(truth, words)
    wrong = {edit.dest_pos for edit in Indel.editops(truth.split(), words) if edit.tag == "insert"}
    return [index not in wrong for index in range(len(words))]


def right_on_page(truth: Sequence[Box], words: Sequence[Box]) -> list[bool | None]:
    """Whether each word is one of a box that it lies on. None: it lies on unreadable text."""
    unclaimed = {box: Counter(box.text.split()) for box in truth}
    verdicts: list[bool | None] = []
    for word, near in zip(words, nearby(words, truth), strict=True):
        beneath = [
            box for box in map(truth.__getitem__, near) if mostly_on(word, box) or mostly_on(box, word)
        ]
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


def _plain(text: str) -> str:
    """Without the spaces beside wide characters, and in NFKC, since ， is often typed as a comma."""
    spaced = f" {' '.join(text.split())} "
    triples = zip(spaced, spaced[1:], spaced[2:], strict=False)
    kept = (char for left, char, right in triples if char != " " or not (is_wide(left) or is_wide(right)))
    return unicodedata.normalize("NFKC", "".join(kept))


def _untouched_by_edits(truth: str, words: Sequence[str]) -> list[bool]:
    """A character that is lost between two words counts against both."""
    read, wrong = _plain(" ".join(words)), set[int]()
    for edit in Levenshtein.opcodes(read, _plain(truth)):
        if edit.tag != "equal":
            start, end = edit.src_start, edit.src_end
            wrong.update(range(start, end) if read[start:end].strip() else (start - 1, end))
    verdicts = []
    for number, word in enumerate(words):
        end = len(_plain(" ".join(words[: number + 1])))
        verdicts.append(wrong.isdisjoint(range(end - len(_plain(word)), end)))
    return verdicts


def _is_within(word: str, label: str) -> bool:
    """Whether the label has the word in one piece. Part of a number or of a Latin word does not count."""
    before = r"(?<![A-Za-z0-9])(?<!\d[.,](?=\d))" if _LATIN.match(word := _plain(word)) else ""
    after = r"(?![A-Za-z0-9]|(?<=\d)[.,]\d)" if _LATIN.match(word[-1]) else ""
    return bool(re.search(before + re.escape(word) + after, _plain(label)))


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
