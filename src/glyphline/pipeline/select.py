"""Choosing which readings are the page's text."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations, starmap

import numpy as np

from glyphline.core import geometry
from glyphline.models.manifest import RecognizerSpec
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.refine.choice import reads_as_more
from glyphline.pipeline.scripts.unknown import is_foreign

_CELL, _LOOK_ALIKE = 5 / 6, 2 / 3  # Of the least confidence, what such a character needs in a sure row.
_HALF_A_CHARACTER = 0.5
_WITHIN_A_WORD = 0.3  # A gap between two boxes, in heights.
_SUBTITLE = 0.35  # Of a headline's height.
_SAME_TEXT = 75  # Percent.
_SCRAP = 4  # Characters.
_MANY_FAILED = 6
_LOOK_ALIKES = frozenset("0O1I")


def select(found: Sequence[Reading], spec: RecognizerSpec) -> list[Reading]:
    """The readings without false boxes, and with each headline or column either whole or in pieces."""
    readings, headlines = [one for one in found if not one.headline], [one for one in found if one.headline]
    sure = [reading for reading in readings if reading.confidence >= spec.very_sure and len(reading.text) > 1]
    unsure = {one for one in readings if not _is_text(one, spec.least_confidence)}
    false = unsure.difference(_cells_in_rows(unsure, sure, spec))
    texts = [one for one in readings if one not in false]
    if _is_clutter(texts, len(readings), spec):
        texts = []
    wholes = [one for one in texts if one.vertical] + [one for one in headlines if _is_headline(one, spec)]
    wholes.sort(key=lambda reading: geometry.area(reading.quad))
    columns = {reading for reading in texts if reading.vertical}
    kept = dict.fromkeys(reading for reading in texts if not reading.vertical)
    every = [*kept, *wholes]
    touched = geometry.touching([one.quad for one in wholes], [one.quad for one in every])
    for whole, numbers in zip(wholes, touched, strict=True):
        near = [every[number] for number in numbers]
        within = [
            one for one in near if one in kept and one.overlaps(whole) and not _is_subtitle(one, whole, spec)
        ]
        beside = [one for one in near if one in columns or (one in kept and one not in within)]
        if reads_as_more(whole, within) or _mends(whole, within, beside, spec):
            for piece in within:
                del kept[piece]
            kept[whole] = None
    return list(kept)


def _is_headline(reading: Reading, spec: RecognizerSpec) -> bool:
    """From afar, a punched hole or a bar reads as a dash."""
    has_letters = any(map(str.isalnum, reading.text))
    least = spec.least_confidence if len(reading.text) > 2 else spec.legible
    return has_letters and _is_text(reading, least)


def _is_subtitle(reading: Reading, whole: Reading, spec: RecognizerSpec) -> bool:
    """A line of its own, although the loose box of a headline covers it. An unsure one has none."""
    is_small = min(geometry.size(reading.quad)) < _SUBTITLE * min(geometry.size(whole.quad))
    are_sure = min(reading.confidence, whole.confidence) >= spec.legible
    return is_small and are_sure and len(reading.text) > 2 and not _is_same_text(reading.text, whole.text)


def _is_same_text(a: str, b: str) -> bool:
    """Whether the shorter is in the longer, but for a misread letter or so."""
    from rapidfuzz import fuzz  # Few pages get here, and importing it delays a start.

    return fuzz.partial_ratio(a.lower(), b.lower()) >= _SAME_TEXT


def _mends(
    whole: Reading, pieces: Sequence[Reading], beside: Sequence[Reading], spec: RecognizerSpec
) -> bool:
    """Pieces of large text part within words, and read a letter twice where they overlap."""
    if whole.vertical or whole.confidence < spec.very_sure:
        return False
    pairs = list(combinations(pieces, 2))
    is_broken = any(piece.confidence < spec.very_sure for piece in pieces) or any(
        starmap(_nearly_touch, pairs)
    )
    theirs = sum(piece.evidence for piece in pieces) - sum(starmap(_shared_characters, pairs))
    core = replace(whole, quad=geometry.part(whole.quad, 0, 0.25, 1, 0.75))  # Tight rows overlap a little.
    would_double = any(2 * _shared_characters(core, other) > _HALF_A_CHARACTER for other in beside)
    return is_broken and not would_double and whole.evidence > theirs - _HALF_A_CHARACTER


def _nearly_touch(a: Reading, b: Reading) -> bool:
    width, height = geometry.size(a.quad)
    reach = _WITHIN_A_WORD * height / width
    return geometry.overlap(geometry.part(a.quad, -reach, 0, 1 + reach, 1), b.quad) > 0


def _shared_characters(a: Reading, b: Reading) -> float:
    density = min(one.evidence / max(geometry.area(one.quad), 1) for one in (a, b))
    return density * geometry.overlap(a.quad, b.quad)


def _is_text(reading: Reading, least_confidence: float) -> bool:
    """A false box mostly reads as a character or two, so short text has to be surer."""
    doubt = (1 - least_confidence) * min(1.0, 0.4 + 0.15 * len(reading.text))
    return bool(reading.text) and reading.confidence >= 1 - doubt and not is_foreign(reading)


def _is_clutter(texts: Sequence[Reading], boxes: int, spec: RecognizerSpec) -> bool:
    """Of many false boxes, a few will pass by chance, but not as a long or a sure word."""
    failed, barely = boxes - len(texts), (spec.least_confidence + spec.legible) / 2
    short, longer = (spec.very_sure, spec.legible) if failed >= _MANY_FAILED else (barely, barely)
    return failed >= len(texts) and all(
        len(one.text) <= _SCRAP and one.confidence < (short if len(one.text) < 3 else longer) for one in texts
    )


def _cells_in_rows(unsure: Iterable[Reading], sure: Sequence[Reading], spec: RecognizerSpec) -> set[Reading]:
    """Alone, 0 and O or s and S share their probability, but beside sure text of their size they count."""
    lone = [one for one in unsure if _may_be_cell(one, spec)]
    if not (lone and sure):
        return set()
    corners = np.array([one.quad for one in sure]) @ np.array([1, 1j])
    middles, backs = corners.mean(1), np.exp(-1j * np.angle(corners[:, 1] - corners[:, 0]))
    heights = np.array([geometry.size(one.quad)[1] for one in sure])

    def is_in_a_row(cell: Reading) -> bool:
        aside, height = ((complex(*cell.quad.mean(0)) - middles) * backs).imag, geometry.size(cell.quad)[1]
        return bool(
            ((np.abs(aside) < 0.25 * heights) & (0.7 * heights < height) & (height < 1.4 * heights)).any()
        )

    return set(filter(is_in_a_row, lone))


def _may_be_cell(reading: Reading, spec: RecognizerSpec) -> bool:
    text, least = (
        reading.text,
        spec.least_confidence * (_LOOK_ALIKE if reading.text in _LOOK_ALIKES else _CELL),
    )
    return len(text) == 1 and text.isascii() and text.isalnum() and reading.confidence >= least
