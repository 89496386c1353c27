"""Reading an image that is one line. If the answer is unsure, several looks at it vote."""

import math
from dataclasses import replace
from difflib import SequenceMatcher
from operator import attrgetter

import cv2
import numpy as np

from glyphline.core import geometry
from glyphline.core.alphabets import is_wide
from glyphline.models.manifest import RecognizerSpec
from glyphline.pipeline.prepare import as_grey, resized
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.recognize.recognizer import Recognizer
from glyphline.pipeline.rectify import rectify
from glyphline.pipeline.refine.choice import Candidate, choose
from glyphline.pipeline.refine.proposers import stretched
from glyphline.pipeline.single_line.curves import straightened_bands
from glyphline.pipeline.single_line.row import around_ink, main_row
from glyphline.pipeline.single_line.shades import other_shades

_ALIKE, _LEGIBLE = 0.5, 2  # For another shade to replace the grey.
_MOST_PAPER = 8  # In heights of the ink. In a higher image, letters shrink to dashes.
_BEST_PITCH = 0.45  # A character's mean width, in line heights.
_PRIOR_WEIGHT = 0.3  # Fitted on synthetic signs, plates and meters.
_LEAST_STRETCH, _MOST_STRETCH, _SQUEEZE = 0.75, 1.5, 0.6


def read_single_line(recognizer: Recognizer, image: np.ndarray) -> Reading:
    spec = recognizer.spec
    is_for_grey = spec.pixels.channels == "grey"
    seen = as_grey(image) if is_for_grey else image
    quad = main_row(seen)
    first = recognizer.read(rectify(seen, quad), quad)
    if not _is_sure(first, spec):
        [first] = choose([first], _other_cuts(recognizer, seen, first), spec)
        [first] = choose([first], stretched(recognizer, first), spec)
    if is_for_grey and first.confidence < spec.sure:
        first = _best_shade(recognizer, image, first)
    if first.confidence < spec.sure:
        [first] = choose([first], _straightened(recognizer, seen, first), spec)
    if not first.text or _is_sure(first, spec):
        return first
    from glyphline.decoding.voting import voted
    from glyphline.decoding.word_likeness import word_likeness

    looks = _other_looks(first.crop, first.text)
    others = recognizer.read_many([(look, first.quad) for look in looks])
    votes = [first.decoded, *(one.decoded.stretched(one.frame_width / first.frame_width) for one in others)]
    weight = 0 if sum(map(str.isdigit, first.text)) > 1 else _PRIOR_WEIGHT  # Codes are not words.
    winner = voted(votes, lambda text: weight * word_likeness(text))
    return replace(first, decoded=winner.doubted_as(first.decoded), looks=looks)


def _fullest(readings: list[Reading]) -> Reading:
    """The one that holds most text. A cut that misses some letters may be surest of the rest."""
    return max(readings, key=attrgetter("evidence"))


def _is_sure(reading: Reading, spec: RecognizerSpec) -> bool:
    """Of the whole text, which is more than of its characters on average."""
    chances = [*reading.decoded.probabilities, *(blank for _, blank in reading.decoded.doubts)]
    return bool(reading.text) and math.prod(chances) >= spec.sure


def _other_cuts(recognizer: Recognizer, image: np.ndarray, row: Reading) -> list[Candidate]:
    """The row may have lost parts of its letters, and only the paper around a dash shows what it is."""
    quads = [around_ink(image)]
    if len(image) <= _MOST_PAPER * geometry.size(quads[0])[1]:
        quads.append(geometry.rectangle(0, 0, image.shape[1], len(image)))
    cuts = [(rectify(image, quad), quad) for quad in quads if not np.allclose(quad, row.quad, atol=1)]
    # Broad or far-spaced letters, as displays have, outrun what the network sees at once.
    cuts += [
        (resized(crop, math.ceil(crop.shape[1] * _SQUEEZE), len(crop)), quad)
        for crop, quad in [(row.crop, row.quad), *cuts]
        if crop.shape[1] * _SQUEEZE > _BEST_PITCH * len(crop) * max(2, _length(row.text))
    ]
    others = sorted(recognizer.read_many(cuts), key=lambda other: -other.evidence)
    return [[other] for other in others if len(other.text) >= len(row.text)]


def _straightened(recognizer: Recognizer, image: np.ndarray, level: Reading) -> list[Candidate]:
    """The best band, if it holds a whole character more: of so many, one will gain a little by chance."""
    whole = geometry.rectangle(0, 0, image.shape[1], len(image))
    bands = recognizer.read_many([(band, whole) for band in straightened_bands(image)])
    best = _fullest([level, *bands])
    return [[best]] if best.evidence >= level.evidence + 1 else []


def _best_shade(recognizer: Recognizer, image: np.ndarray, grey: Reading) -> Reading:
    rows = [(shade, main_row(shade)) for shade in other_shades(image)]
    others = recognizer.read_many([(rectify(shade, quad), quad) for shade, quad in rows])
    return _fullest([grey, *(other for other in others if _may_replace(grey, other, recognizer.spec))])


def _may_replace(grey: Reading, shade: Reading, spec: RecognizerSpec) -> bool:
    """A shade may show only a stamp or a watermark, so what is legible in grey must be the same text."""
    likeness = SequenceMatcher(None, grey.text.lower(), shade.text.lower(), autojunk=False).ratio()
    return shade.confidence >= spec.least_confidence and (likeness >= _ALIKE or grey.evidence < _LEGIBLE)


def _length(text: str) -> int:
    """In Latin letters."""
    return len(text) + sum(map(is_wide, text))


def _other_looks(crop: np.ndarray, text: str) -> tuple[np.ndarray, ...]:
    """Each puts the strokes in other places, or inverts them, so each is read with other errors."""
    height, width = crop.shape[:2]
    best = (
        min(max(_BEST_PITCH * _length(text) * height / width, _LEAST_STRETCH), _MOST_STRETCH) * width / height
    )
    margin = height // 10
    looks = [
        (crop, 1.12),
        (~crop, 1.0),
        (crop[margin : height - margin], 1.15),
        (~crop[: height - margin], 1.25),
        (cv2.copyMakeBorder(crop, margin, margin, 0, 0, cv2.BORDER_REPLICATE), 0.95),
    ]
    return tuple(resized(look, math.ceil(len(look) * best * stretch), len(look)) for look, stretch in looks)
