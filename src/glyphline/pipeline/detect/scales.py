"""Choosing the scale at which the detector looks at a page."""

import math

import numpy as np

from glyphline.core import geometry
from glyphline.models.manifest import DetectorSpec

_LARGE_FORMAT = 16_000_000  # A page with more pixels may be a drawing with small print, not a sharp photo.
_ALWAYS_ALLOWED_PIXELS, _MOST_PIXELS = 14_000_000, 64_000_000
MOST_ENLARGEMENT = 2.0
_WORD = 2.5  # Heights to its length, at least.
_FEW_BOXES = 20
_WORTH_A_LOOK = 1.15  # The least gain in scale.


def first_scale(height: int, width: int, spec: DetectorSpec) -> float:
    if height * width > _LARGE_FORMAT:
        return 0.5
    # A strip counts as no longer than three times its width, or its text would shrink to nothing.
    return min(1.0, math.sqrt(spec.page_pixels / (min(height, 3 * width) * min(width, 3 * height))))


def largest_scale(height: int, width: int) -> float:
    """Enlarging a large page by more than a little takes much memory, and reads no better."""
    pixels = height * width
    return math.sqrt(min(_MOST_PIXELS, max(_ALWAYS_ALLOWED_PIXELS, 1.4 * pixels)) / pixels)


def scale_for_boxes(quads: list[np.ndarray], scale: float, spec: DetectorSpec) -> float:
    """From the boxes that were found at `scale`, which stays if they are large enough."""
    if not quads:  # The text may have been too small to see at all.
        return min(1.0, 2.5 * scale)
    sizes = sorted(sorted(geometry.size(quad)) for quad in quads)
    # Specks are small too, so it takes a quarter of the boxes, or one word. On a full page, it takes three.
    words = [height for height, length in sizes if length > _WORD * height]
    passed_over = min(2, len(sizes) // _FEW_BOXES)
    small = min([sizes[len(sizes) // 4][0], *words[passed_over : passed_over + 1]])
    return scale if small * scale >= spec.smallest_text else scale_for_text(small, spec)


def is_small(quad: np.ndarray, scale: float, spec: DetectorSpec) -> bool:
    """Small enough for its box to gain by a closer look."""
    return min(geometry.size(quad)) * scale < _WORTH_A_LOOK * spec.smallest_text


def scale_for_text(height: float, spec: DetectorSpec) -> float:
    return min(MOST_ENLARGEMENT, 1.4 * spec.smallest_text / height)


def is_closer(scale: float, than: float) -> bool:
    return scale > than * _WORTH_A_LOOK
