"""The measures: edit distance for lines, and one-to-one box matching for pages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from glyphline.core import geometry
from glyphline.labels import Box


def line_scores(pairs: Sequence[tuple[str, str]]) -> dict[str, float]:
    """Scores for (truth, read) pairs. Accuracies are percentages."""
    distances = [Levenshtein.distance(truth, read) for truth, read in pairs]
    characters = max(1, sum(len(truth) for truth, _ in pairs))
    return {
        "character_accuracy": 100 * max(0.0, 1 - sum(distances) / characters),
        "line_accuracy": 100 * distances.count(0) / len(pairs),
        "edit_distance": sum(distances) / len(pairs),
    }


@dataclass
class _Tally:
    wanted: int = 0
    found: int = 0
    placed: int = 0
    read: int = 0

    def add(self, truth: Sequence[Box], found: Sequence[Box]) -> None:
        pairs, false = match_boxes(truth, found)
        self.wanted += sum(not box.ignored for box in truth)
        self.found += len(pairs) + len(false)
        self.placed += len(pairs)
        self.read += sum(truth[i].text == found[j].text for i, j in pairs.items())


def match_boxes(truth: Sequence[Box], found: Sequence[Box]) -> tuple[dict[int, int], list[int]]:
    """The index found for each true index that has one, and the indices of the false boxes.

    ICDAR 2015's rules: a match has an IoU over 0.5; a box mostly on unreadable text is not counted.
    """
    near = nearby(found, truth)
    candidates = [
        (_iou(truth[i], b), i, j) for j, b in enumerate(found) for i in near[j] if not truth[i].ignored
    ]
    pairs: dict[int, int] = {}
    strays = set(range(len(found)))
    for iou, i, j in sorted(candidates, reverse=True):
        if iou > 0.5 and j in strays and i not in pairs:
            pairs[i] = j
            strays.remove(j)
    return pairs, [
        j
        for j in sorted(strays)
        if not any(truth[i].ignored and mostly_on(found[j], truth[i]) for i in near[j])
    ]


def page_scores(pages: Iterable[tuple[Sequence[Box], Sequence[Box]]]) -> dict[str, float]:
    """Percentages for (truth, found) pages. An end-to-end hit has the right place and the exact text."""
    tally = _Tally()
    for truth, found in pages:
        tally.add(truth, found)
    both = max(1, tally.wanted + tally.found)
    return {
        "precision": 100 * tally.placed / max(1, tally.found),
        "recall": 100 * tally.placed / max(1, tally.wanted),
        "hmean": 200 * tally.placed / both,
        "end_to_end_f_score": 200 * tally.read / both,
    }


def nearby(boxes: Sequence[Box], others: Sequence[Box]) -> list[list[int]]:
    """For each box, the indices of the others that it may overlap."""
    return geometry.touching([box.points for box in boxes], [box.points for box in others])


def _iou(a: Box, b: Box) -> float:
    shared = geometry.overlap(a.points, b.points)
    return shared / max(geometry.area(a.points) + geometry.area(b.points) - shared, 1e-6)


def mostly_on(box: Box, other: Box) -> bool:
    return geometry.overlap(box.points, other.points) > geometry.area(box.points) / 2
