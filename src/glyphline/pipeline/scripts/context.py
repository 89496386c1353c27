"""Settling by the page's other lines what one line cannot: `PAC` against `РАС`, or Han on a Japanese page."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from glyphline.core.alphabets import UNKNOWN, is_han
from glyphline.core.script_codes import UNKNOWN_SCRIPT, scripts_on_one_page
from glyphline.models.manifest import RecognizerSpec
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.recognize.boxes import read_boxes
from glyphline.pipeline.recognize.recognizer import Recognizer
from glyphline.pipeline.refine.choice import Candidate, choose, is_better, legibility
from glyphline.pipeline.refine.proposers import refine
from glyphline.pipeline.scripts.handover import handed_over, is_other_script, telling_letters
from glyphline.pipeline.scripts.look_alikes import is_ambiguous
from glyphline.pipeline.scripts.spelling import spelt_for_page
from glyphline.pipeline.scripts.unknown import is_plainly_latin
from glyphline.pipeline.view import View

_PROBES = 3
_CERTAIN = 0.99  # Beyond it, two recognisers' confidences say nothing about which is right.


def in_page_script(
    view: View, found: Sequence[Candidate], boxes: Sequence[np.ndarray], turns: int
) -> list[Reading]:
    """The boxes' readings. Once one is in another script, those that may only look known are read again."""
    readings, second = list(chain(*found)), view.networks.other_scripts
    spec = view.networks.recognizer.spec
    if not (any(one.by_second for one in readings) or (second and _probe(readings, spec, second))):
        return readings
    if second:
        view = replace(view, networks=replace(view.networks, recognizer=second()))
        readings = _with_second(view, found, boxes, turns)
    return spelt_for_page(readings, _main_script(readings, spec))


def _probe(readings: list[Reading], spec: RecognizerSpec, second: Callable[[], Recognizer]) -> bool:
    """Whether a mostly unsure page is in another script, whose capitals may all pass for known ones."""
    unsure = sorted((one for one in readings if one.confidence < spec.sure), key=lambda one: -len(one.text))
    if 2 * sum(len(one.text) for one in unsure) <= sum(len(one.text) for one in readings):
        return False
    return any(reading.by_second for reading in handed_over(second(), unsure[:_PROBES]))


def _with_second(
    view: View, found: Sequence[Candidate], boxes: Sequence[np.ndarray], turns: int
) -> list[Reading]:
    spec, best = view.networks.recognizer.spec, list(found)
    doubtful = [index for index, candidate in enumerate(found) if not _is_settled(candidate, spec)]
    quads = [boxes[index] for index in doubtful]
    pairs = zip(read_boxes(view, quads, turns), doubtful, strict=True)
    again = refine(
        view, [replace(new, headline=found[index][0].headline) for new, index in pairs], quads, turns
    )
    for index, second in zip(doubtful, again, strict=True):
        best[index] = second if is_other_script(second, found[index], spec) else found[index]
    if (script := _main_script(list(chain(*best)), spec)) not in ("Latn", "Hani"):
        for index, second in zip(doubtful, again, strict=True):
            best[index] = second if _suits_page(second, best[index], script, spec) else best[index]
    return list(chain(*best))


def _is_settled(candidate: Candidate, spec: RecognizerSpec) -> bool:
    is_sure = legibility(candidate, spec) >= spec.very_sure
    return is_sure and all(one.by_second or is_plainly_latin(one) for one in candidate)


def _main_script(readings: list[Reading], spec: RecognizerSpec) -> str:
    texts = [one.text for one in readings if one.confidence >= spec.legible and not is_ambiguous(one.text)]
    lengths: Counter[str] = Counter()
    for text, script in zip(texts, scripts_on_one_page(texts), strict=True):
        lengths[script] += len(text) * (script != UNKNOWN_SCRIPT)
    return max(lengths, key=lengths.__getitem__, default="Latn")


def _suits_page(second: Candidate, first: Candidate, script: str, spec: RecognizerSpec) -> bool:
    """On a page in one of the second recogniser's scripts, its reading needs less to win."""
    ours, theirs = ("".join(one.text for one in candidate) for candidate in (second, first))
    score, rival = legibility(second, spec), min(legibility(first, spec), _CERTAIN)
    if any(one.by_second for one in first):
        return choose(first, [second], spec) is second
    is_tied = UNKNOWN not in ours and not is_better(rival, score, spec)
    if any(map(is_han, theirs)) and rival >= spec.very_sure:  # The page may have Chinese too.
        return is_tied
    if telling_letters(ours, theirs):
        return is_tied or score >= (spec.sure if rival >= spec.very_sure else spec.legible)
    return is_tied if script == "Jpan" and any(map(is_han, ours)) else choose(first, [second], spec) is second
