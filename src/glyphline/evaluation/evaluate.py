"""Reading a labelled set, and pairing what was read with what is there."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from glyphline.core.errors import DataError, InputError
from glyphline.core.result import Line, Page, Word
from glyphline.evaluation import calibration
from glyphline.evaluation.metrics import line_scores, match_boxes, page_scores
from glyphline.labels import Box, Label, read_labels, refuse_bad_rows
from glyphline.progress import track
from glyphline.reader import Reader

Fold = Callable[[str], str]


@dataclass(frozen=True, eq=False)
class Sample:
    """A labelled line or box, or a false box. `truth` and `read` are as they were compared."""

    label: Label
    box: Box | None  # None: the whole image.
    truth: str
    read: str | None  # None: no box was found there.

    @cached_property
    def edits(self) -> int:
        return Levenshtein.distance(self.truth, self.read or "")


@dataclass
class Evaluation:
    model: str
    scores: dict[str, float | None] = field(default_factory=dict)
    samples: list[Sample] = field(default_factory=list)  # In the labels' order, whatever the model.
    false_boxes: list[Sample] = field(default_factory=list)
    words: list[calibration.Verdict] = field(default_factory=list)

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Truth and reading, bar the boxes that were missed."""
        return [(sample.truth, sample.read) for sample in self.samples if sample.read is not None]


def evaluate(
    reader: Reader, path: Path, ignore_case: bool = False, words: bool = False
) -> dict[str, float | None]:
    return examine(reader, read_labels(path), ignore_case, words).scores


def examine(
    reader: Reader, labels: Sequence[Label], ignore_case: bool = False, words: bool = False
) -> Evaluation:
    """`words` matches the labelled boxes with our words, in place of our lines."""
    fold: Fold = str.casefold if ignore_case else str
    result, boxes = Evaluation(reader.model.manifest.name), []
    for label, page in _read(reader, labels):
        if label.boxes is None:
            _add_line(result, label, page, fold)
        else:
            boxes.append(_add_page(result, label, page, fold, words))
    result.scores |= {"pages" if boxes else "lines": len(labels)}
    result.scores |= page_scores(boxes) if boxes else line_scores(result.pairs)
    result.scores["expected_calibration_error"] = calibration.expected_calibration_error(result.words)
    return result


def _read(reader: Reader, labels: Sequence[Label]) -> Iterator[tuple[Label, Page]]:
    waiting, problems = iter(labels), []

    def note(error: InputError) -> None:
        problems.append(f"{next(waiting, label).place}: {error}")

    label = labels[0]
    images = (label.image for label in labels)
    pages = reader.read_pages(images, single_line=label.boxes is None, on_error=note)
    for page in track(pages, "Reading", len(labels)):
        if page.number > 1:
            raise DataError(f"{label.place}: a label cannot cover an image of several pages")
        yield (label := next(waiting, label)), page
    refuse_bad_rows(problems)


def _add_line(result: Evaluation, label: Label, page: Page, fold: Fold) -> None:
    result.samples.append(Sample(label, None, fold(label.text), fold(page.text)))
    words = [word for line in page.lines for word in line.words]
    right = calibration.right_in_line(fold(label.text), [fold(word.text) for word in words])
    result.words += zip((word.confidence for word in words), right, strict=True)


def _add_page(
    result: Evaluation, label: Label, page: Page, fold: Fold, by_words: bool
) -> tuple[list[Box], list[Box]]:
    def as_boxes(parts: Sequence[Line | Word]) -> list[Box]:
        return [Box(fold(part.text), np.array(part.quad, np.float32)) for part in parts]

    labelled, words = label.boxes or [], [word for line in page.lines for word in line.words]
    truth, found = (
        [Box(fold(box.text), box.points) for box in labelled],
        as_boxes(words if by_words else page.lines),
    )
    pairs, false = match_boxes(truth, found)
    result.samples += [
        Sample(label, box, fold(box.text), found[pairs[index]].text if index in pairs else None)
        for index, box in enumerate(labelled)
        if not box.ignored
    ]
    result.false_boxes += [Sample(label, found[index], "", found[index].text) for index in false]
    verdicts = zip(words, calibration.right_on_page(truth, as_boxes(words)), strict=True)
    result.words += [(word.confidence, right) for word, right in verdicts if right is not None]
    return truth, found
