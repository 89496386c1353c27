"""Other ways to read an image of one line. Each yields candidates, and `choose` judges them all alike."""

import math
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import numpy as np

from glyphline.core import geometry
from glyphline.core.alphabets import is_wide
from glyphline.pipeline.prepare import resized
from glyphline.pipeline.reading import Cut, Reading
from glyphline.pipeline.recognize.recognizer import Recognizer
from glyphline.pipeline.rectify import rectify
from glyphline.pipeline.refine.choice import Candidate
from glyphline.pipeline.single_line.curves import straightened_bands
from glyphline.pipeline.single_line.row import around_ink, main_row
from glyphline.pipeline.single_line.shades import other_shades

_MOST_PAPER = 8  # In heights of the ink. In a higher image, letters shrink to dashes.
_BEST_PITCH = 0.45  # A character's mean width, in line heights.
_SQUEEZE = 0.6
_ALIKE = 0.5  # Of the characters of two texts.
_SOME_TEXT = 2  # In characters of evidence.


def other_cuts(recognizer: Recognizer, image: np.ndarray, row: Reading) -> Iterator[Candidate]:
    """The row may have lost parts of its letters, and only the paper around a dash shows what it is."""
    quads = [around_ink(image)]
    if len(image) <= _MOST_PAPER * geometry.size(quads[0])[1]:
        quads.append(geometry.rectangle(0, 0, image.shape[1], len(image)))
    cuts = [(rectify(image, quad), quad) for quad in quads if not np.allclose(quad, row.quad, atol=1)]
    cuts += squeezed([(row.crop, row.quad), *cuts], row.text)
    yield from ([other] for other in _fullest_first(recognizer, cuts) if len(other.text) >= len(row.text))


def squeezed(cuts: Sequence[Cut], text: str) -> list[Cut]:
    """Broad or far-spaced letters, as displays have, outrun what the network sees at once."""
    return [
        (resized(crop, math.ceil(crop.shape[1] * _SQUEEZE), len(crop)), quad)
        for crop, quad in cuts
        if crop.shape[1] * _SQUEEZE > len(crop) * max(best_aspect(text), 2 * _BEST_PITCH)
    ]


def in_other_shades(recognizer: Recognizer, image: np.ndarray, grey: Reading) -> Iterator[Candidate]:
    """A shade may show only a stamp or a watermark, so what is legible in grey must be the same text."""
    rows = [(shade, main_row(shade)) for shade in other_shades(image)]
    for other in _fullest_first(recognizer, [(rectify(shade, quad), quad) for shade, quad in rows]):
        likeness = SequenceMatcher(None, grey.text.lower(), other.text.lower(), autojunk=False).ratio()
        if other.evidence > grey.evidence and (likeness >= _ALIKE or grey.evidence < _SOME_TEXT):
            yield [other]


def straightened(recognizer: Recognizer, image: np.ndarray, level: Reading) -> Iterator[Candidate]:
    """The best band, if it holds a whole character more: of so many, one will gain a little by chance."""
    whole = geometry.rectangle(0, 0, image.shape[1], len(image))
    bands = _fullest_first(recognizer, [(band, whole) for band in straightened_bands(image)])
    yield from ([band] for band in bands[:1] if band.evidence >= level.evidence + 1)


def best_aspect(text: str) -> float:
    """The width at which a text reads best, in line heights."""
    return _BEST_PITCH * (len(text) + sum(map(is_wide, text)))


def _fullest_first(recognizer: Recognizer, cuts: Sequence[Cut]) -> list[Reading]:
    """By how much text they hold. A cut that misses some letters may be surest of the rest."""
    return sorted(recognizer.read_many(cuts), key=lambda reading: -reading.evidence)
