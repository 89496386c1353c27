"""Reading an image that is one line. If the answer is unsure, several looks at it vote."""

import math
from dataclasses import replace

import cv2
import numpy as np

from glyphline.alphabets import is_wide
from glyphline.decoding.greedy import Decoded
from glyphline.stages.prepare import resized
from glyphline.stages.recognize import Reading, Recognizer
from glyphline.stages.rectify import rectify
from glyphline.stages.row import main_row

_SURE = 0.6  # The probability of the whole text.
_BEST_PITCH = 0.45  # A character's mean width, in line heights.
_LEAST_STRETCH, _MOST_STRETCH = 0.75, 1.5


def read_single_line(recognizer: Recognizer, image: np.ndarray) -> Reading:
    quad = main_row(image)
    crop = rectify(image, quad)
    first = recognizer.read(crop, quad)
    if not first.text or math.prod(first.decoded.probabilities) >= _SURE:
        return first
    from glyphline.decoding.voting import voted

    looks = _other_looks(crop, first.text)
    others = [_on_scale_of(first, other) for other in recognizer.read_many([(look, quad) for look in looks])]
    return replace(first, decoded=voted([first.decoded, *others]), looks=looks)


def _other_looks(crop: np.ndarray, text: str) -> tuple[np.ndarray, ...]:
    """Each puts the strokes in other places, or inverts them, so each is read with other errors."""
    height, width = crop.shape[:2]
    letters = len(text) + sum(map(is_wide, text))
    best = min(max(_BEST_PITCH * letters * height / width, _LEAST_STRETCH), _MOST_STRETCH) * width / height
    margin = height // 10
    looks = [
        (crop, 1.12),
        (~crop, 1.0),
        (crop[margin : height - margin], 1.15),
        (~crop[: height - margin], 1.25),
        (cv2.copyMakeBorder(crop, margin, margin, 0, 0, cv2.BORDER_REPLICATE), 0.95),
    ]
    return tuple(resized(look, math.ceil(len(look) * best * stretch), len(look)) for look, stretch in looks)


def _on_scale_of(first: Reading, other: Reading) -> Decoded:
    scale = other.frame_width / first.frame_width
    return replace(other.decoded, centres=[centre * scale for centre in other.decoded.centres])
