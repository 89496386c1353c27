"""The rule by which a second reading of a region replaces the first, and that for one of a larger region."""

from collections.abc import Iterable, Sequence

from glyphline.core import geometry
from glyphline.models.manifest import RecognizerSpec
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.scripts.unknown import is_foreign

Candidate = Sequence[Reading]  # Of one region, which may turn out to hold several lines.

_CLEAR_GAIN, _LONG = 0.03, 4  # For every so many characters: a long line differs more by chance.
_STANDING = 2.5  # Heights to the width, at which a box may be a word on its side that passes for a character.


def choose(first: Candidate, others: Iterable[Candidate], spec: RecognizerSpec) -> Candidate:
    """The most legible. `others` come likeliest first, and once a sure one has won, the rest are not made."""
    best = first
    for candidate in others:
        if is_better(legibility(candidate, spec), legibility(best, spec), spec):
            best = candidate
            if legibility(best, spec) >= spec.sure:
                break
    return best


def is_better(score: float, than: float, spec: RecognizerSpec) -> bool:
    """Readings differ by chance, so a new one has to remove a share of the doubt, and to pass for text."""
    return score >= spec.least_confidence and 1 - score < spec.doubt_left * (1 - than)


def reads_as_more(whole: Reading, pieces: Candidate) -> bool:
    """They cover different ink, so the amount of text counts: by confidence, one sure letter beats a sign."""
    theirs = sum(piece.evidence for piece in pieces)
    return whole.evidence > theirs + _CLEAR_GAIN * max(1, theirs / _LONG)


def legibility(candidate: Candidate, spec: RecognizerSpec) -> float:
    """The mean confidence of its readings, of which an empty or a foreign one has none."""
    return sum(_legibility(one, spec) for one in candidate) / len(candidate) if candidate else 0.0


def _legibility(reading: Reading, spec: RecognizerSpec) -> float:
    if is_foreign(reading):  # As upside-down text may seem, too.
        return 0.0
    width, height = geometry.size(reading.quad)
    return min(reading.confidence, spec.legible) if height > _STANDING * width else reading.confidence
