"""Scores what any engine read on a labelled set, and prints percentages as JSON. Higher is better.

READ has a JSON object for each image, as `glyphline read --format jsonl` writes them: its `source`, and its
`lines` in reading order, each with a `text` and a `quad`. An image that is missing counts as read empty.
"""

import argparse
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

Lines = list[dict[str, Any]]  # What was read in one image.
Points = Sequence[Sequence[float]]
Figures = dict[str, float]
Rule = Callable[[Sequence[str], Sequence[Lines]], Figures]  # Given each image's label, as it is in the file.

UNREADABLE = "###"
_LETTER_OR_DIGIT = r"[^\W_]"
_TYPOGRAPHY = {"‘": "'", "’": "'", "“": '"', "”": '"', "–": "-", "—": "-"}


def normalised(text: str) -> str:
    """With plain forms of characters, quotes and dashes, and single spaces."""
    return " ".join("".join(_TYPOGRAPHY.get(c, c) for c in unicodedata.normalize("NFKC", text)).split())


def running_text(text: str) -> str:
    """With words joined that a line's end broke, and without the spaces that old print sets around signs."""
    unbroken = re.sub(r"(\w)-\n", r"\1", text)
    return re.sub(r' ?([-:;?!"]) ?', r"\1", normalised(unbroken))


def same_place(one: Points, other: Points) -> bool:
    """Whether their upright boxes meet, over 60% of the greater width or 30% of the greater height."""
    lows, highs = (np.array([end(one, 0), end(other, 0)], float) for end in (np.min, np.max))
    across, down = (highs.min(0) - lows.max(0)) / np.maximum((highs - lows).max(0), 1)
    return bool(across > 0 and down > 0 and (across >= 0.6 or down >= 0.3))


@dataclass(frozen=True)
class Tokens:
    """The words or characters of a text that count."""

    pattern: str
    cased: bool = True

    def __call__(self, text: str) -> list[str]:
        text = normalised(text)
        return re.findall(self.pattern, text if self.cased else text.upper())


@dataclass(frozen=True)
class PlacedWords:
    """F1 of the tokens that have the right text in the right place. Order does not count."""

    tokens: Tokens

    def __call__(self, labels: Sequence[str], pages: Sequence[Lines]) -> Figures:
        counts = [self._count(json.loads(label), lines) for label, lines in zip(labels, pages, strict=True)]
        right, false, missed = map(sum, zip(*counts, strict=True))
        return {
            "score": _percent(2 * right, 2 * right + false + missed),
            "precision": _percent(right, right + false),
            "recall": _percent(right, right + missed),
        }

    def _count(self, boxes: list[dict[str, Any]], lines: Lines) -> tuple[int, int, int]:
        """A page's right, false and missed tokens. An unreadable box excuses one token of each line on it."""
        excuses = [box["points"] for box in boxes if box["transcription"] == UNREADABLE]
        readable = [box for box in boxes if box["transcription"] != UNREADABLE]
        unclaimed = [Counter(self.tokens(box["transcription"])) for box in readable]
        right = false = 0
        for line in lines:
            tokens = Counter(self.tokens(line["text"]))
            for box, left in zip(readable, unclaimed, strict=True):
                if tokens & left and same_place(line["quad"], box["points"]):
                    right += claim(tokens, left)
            false += max(0, tokens.total() - sum(same_place(line["quad"], box) for box in excuses))
        return right, false, sum(left.total() for left in unclaimed)


def claim(read: Counter[str], truth: Counter[str]) -> int:
    """Takes what they share out of both, and returns how much that was."""
    shared = read & truth
    read -= shared
    truth -= shared
    return shared.total()


@dataclass(frozen=True)
class ExactLines:
    """The share of lines whose `key` is the label's."""

    key: Callable[[str], object]

    def __call__(self, labels: Sequence[str], pages: Sequence[Lines]) -> Figures:
        right = sum(self.key(label) == self.key(text) for label, text in _texts(labels, pages, " "))
        return {"score": _percent(right, len(labels))}


def line_characters(labels: Sequence[str], pages: Sequence[Lines]) -> Figures:
    """100 less the character error rate."""
    return _accuracy([(normalised(label), normalised(text)) for label, text in _texts(labels, pages, " ")])


def page_characters(labels: Sequence[str], pages: Sequence[Lines]) -> Figures:
    """100 less the character error rate of whole pages, so order counts."""
    texts = _texts(labels, pages, "\n")
    return _accuracy([(running_text(json.loads(label)), running_text(text)) for label, text in texts])


def _texts(labels: Sequence[str], pages: Sequence[Lines], between: str) -> Iterator[tuple[str, str]]:
    return zip(labels, (between.join(line["text"] for line in lines) for lines in pages), strict=True)


def _accuracy(pairs: list[tuple[str, str]]) -> Figures:
    edits = [Levenshtein.distance(*pair) for pair in pairs]
    errors = _percent(sum(edits), sum(len(truth) for truth, _ in pairs))
    return {"score": 100 - errors, "exact": _percent(edits.count(0), len(edits))}


def _percent(part: int, whole: int) -> float:
    return 100 * part / max(whole, 1)


def _scene_word(text: str) -> list[str]:
    """The published protocol: ASCII letters and digits, without case or accents."""
    return re.findall("[0-9a-z]", unicodedata.normalize("NFKD", text).lower())


# A set's tokens leave out what its labels do not keep faithfully: case, spaces, or spaces around signs.
_WORDS = Tokens(r"\w+(?:[-/,.]\w+)*")
RULES: dict[str, Rule] = {
    "sroie": PlacedWords(Tokens(r"[^:\s]+", cased=False)),
    "ic15": PlacedWords(Tokens("[0-9A-Z]+", cased=False)),
    "xfund_zh": PlacedWords(Tokens(rf"{_LETTER_OR_DIGIT}|[-/,.:;%()、。]")),
    "wildreceipt": PlacedWords(Tokens(rf"{_LETTER_OR_DIGIT}|[,.]", cased=False)),
    **dict.fromkeys(["funsd", "scribe_en"], PlacedWords(_WORDS)),
    **dict.fromkeys(["mtwi", "aicup_zh", "manga_ja", "omnidoc"], PlacedWords(Tokens(_LETTER_OR_DIGIT))),
    "books": page_characters,
    **dict.fromkeys(["iiit5k_cased", "svt_cased", "svtp", "cute80"], ExactLines(_scene_word)),
    **dict.fromkeys(
        ["mtwi_lines", "plates_br", "plates_cn", "vintext"], ExactLines(Tokens(_LETTER_OR_DIGIT, cased=False))
    ),
    "meters": ExactLines(Tokens(rf"{_LETTER_OR_DIGIT}|\.", cased=False)),
}


@dataclass(frozen=True)
class LabelledSet:
    """Rows of an image's path, a tab and its label: PaddleOCR's boxes, a page's text as JSON, or a line."""

    name: str  # Of its folder.
    folder: Path
    rows: list[str]

    @classmethod
    def load(cls, labels: Path, limit: int | None = None) -> "LabelledSet":
        rows = [row for row in labels.read_text("utf-8-sig").split("\n") if row.strip()]
        return cls(labels.resolve().parent.name, labels.parent, rows[:limit])

    @property
    def images(self) -> list[str]:
        return [str(self.folder / row.partition("\t")[0]) for row in self.rows]

    @property
    def labels(self) -> list[str]:
        return [row.partition("\t")[2] for row in self.rows]

    @property
    def texts(self) -> list[str]:
        """Of a set of pages."""
        labels = map(json.loads, self.labels)
        return [it if isinstance(it, str) else " ".join(box["transcription"] for box in it) for it in labels]

    @property
    def rule(self) -> Rule:
        """That of its name, or else the usual one for its kind of label."""
        if self.name in RULES:
            return RULES[self.name]
        if all(re.match(r"\[\s*[{\]]", label) for label in self.labels):
            return PlacedWords(Tokens(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+", cased=False))
        return page_characters if all(label.startswith('"') for label in self.labels) else line_characters

    @property
    def is_of_lines(self) -> bool:
        return isinstance(self.rule, ExactLines) or self.rule is line_characters

    def score(self, pages: Sequence[Lines]) -> float:
        return self.rule(self.labels, pages)["score"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, metavar="LABELS", help="its folder's name chooses the rule")
    parser.add_argument("read", type=Path, metavar="READ")
    arguments = parser.parse_args()
    labelled = LabelledSet.load(arguments.labels)
    with arguments.read.open("rb") as rows:
        read = {Path(page["source"]).name: page["lines"] for page in map(json.loads, rows)}
    figures = labelled.rule(labelled.labels, [read.get(Path(image).name, []) for image in labelled.images])
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
