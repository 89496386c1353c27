"""Reading an image that is one level line. If the best reading is still unsure, several looks at it vote."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle

import cv2
import numpy as np

from glyphline.models.manifest import RecognizerSpec
from glyphline.pipeline.prepare import as_grey, resized
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.recognize.recognizer import Recognizer
from glyphline.pipeline.rectify import rectify
from glyphline.pipeline.refine.choice import choose
from glyphline.pipeline.refine.second_opinion import with_second_opinion
from glyphline.pipeline.scripts.handover import handed_over, is_always_handed_over
from glyphline.pipeline.single_line.proposers import best_aspect, in_other_shades, other_cuts, straightened
from glyphline.pipeline.single_line.row import main_row

_LEAST_STRETCH, _MOST_STRETCH = 0.75, 1.5


def read_level_line(
    recognizer: Recognizer, image: np.ndarray, other_scripts: Callable[[], Recognizer] | None = None
) -> Reading:
    spec = recognizer.spec
    is_for_grey = spec.pixels.channels == "grey"
    seen = as_grey(image) if is_for_grey else image
    quad = main_row(seen)
    best = recognizer.read(rectify(seen, quad), quad)
    # No other line can tell its script, and one in capitals may have no letter that is plainly unknown.
    if other_scripts and not (best.by_second or is_always_handed_over(best) or _is_sure(best, spec)):
        [best] = handed_over(other_scripts(), [best])
    recognizer = other_scripts() if other_scripts and best.by_second else recognizer
    if _is_sure(best, spec):
        return best
    best = with_second_opinion(recognizer, best)
    if not _is_sure(best, spec):
        [best] = choose([best], other_cuts(recognizer.larger, seen, best), spec)
    if is_for_grey and best.confidence < spec.sure:
        [best] = choose([best], in_other_shades(recognizer.larger, image, best), spec)
    if best.confidence < spec.sure:
        [best] = choose([best], straightened(recognizer.larger, seen, best), spec)
    return _after_vote(best, recognizer) if best.text and not _is_sure(best, spec) else best


def _is_sure(reading: Reading, spec: RecognizerSpec) -> bool:
    """Of the whole text, which asks more than the mean over its characters does."""
    return bool(reading.text) and reading.decoded.chance >= spec.sure


def _after_vote(first: Reading, recognizer: Recognizer) -> Reading:
    """The two recognisers take turns at the looks, since they err in different places."""
    looks = zip(cycle([recognizer.larger, recognizer]), _other_looks(first.crop, first.text))
    others = tuple(reader.read(look, first.quad) for reader, look in looks)
    return replace(first.voted_with(others), looks=others)


def _other_looks(crop: np.ndarray, text: str) -> tuple[np.ndarray, ...]:
    """Each puts the strokes in other places, or inverts them, so each is read with other errors."""
    height, width = crop.shape[:2]
    best = min(max(best_aspect(text), _LEAST_STRETCH * width / height), _MOST_STRETCH * width / height)
    margin = height // 10
    looks = [
        (crop, 1.12),
        (~crop, 1.0),
        (crop[margin : height - margin], 1.15),
        (~crop[: height - margin], 1.25),
        (cv2.copyMakeBorder(crop, margin, margin, 0, 0, cv2.BORDER_REPLICATE), 0.95),
    ]
    return tuple(resized(look, math.ceil(len(look) * best * stretch), len(look)) for look, stretch in looks)
