"""Finding the row of text in an image of one line, which may be loose, slanted, or hold bits of others."""

import cv2
import numpy as np

from glyphline import geometry
from glyphline.stages.prepare import as_grey, contrast_with_border, resized

_SEEN_HEIGHT, _STRIPS = 48, 12
_LEAST_ASPECT = 3  # A shorter image has too few letters to show its row.
_DROPS = np.linspace(-0.6, 0.6, 25)  # From end to end, in image heights.
_CORE = 0.45  # Of the busiest row's strokes.
_ABOVE, _BELOW = 1.1, 0.9  # In heights of the core, which for small letters is that of an x.


def main_row(image: np.ndarray) -> np.ndarray:
    """A quad. It is all of the ink, unless the row is much lower than that."""
    grey = as_grey(image)
    left, top, right, bottom = _without_margins(grey)
    width, height = right - left, bottom - top
    whole = geometry.rectangle(left, top, right, bottom)
    if width < _LEAST_ASPECT * height:
        return whole
    drop, start, end = _core(grey[top:bottom, left:right])
    start, end = max(0, start - _ABOVE * (end - start)), min(1, end + _BELOW * (end - start))
    if end - start > 0.92 and abs(drop) < 0.12:
        return whole
    rows = np.array([start - drop / 2, start + drop / 2, end + drop / 2, end - drop / 2], np.float32)
    return np.column_stack([whole[:, 0], top + rows * height])


def _without_margins(grey: np.ndarray) -> tuple[int, int, int, int]:
    """Left, top, right and bottom of the ink, with a little room."""
    contrast = contrast_with_border(grey)
    left, top, width, height = cv2.boundingRect((contrast > contrast.max() // 4).astype(np.uint8))
    if not height:
        return 0, 0, grey.shape[1], grey.shape[0]
    margin = max(height // 5, 2)
    right, bottom = min(grey.shape[1], left + width + margin), min(len(grey), top + height + margin)
    return max(0, left - margin), max(0, top - margin), right, bottom


def _core(grey: np.ndarray) -> tuple[float, float, float]:
    """The densest band's drop, and its top and bottom at the middle, as parts of the height.

    Only upright strokes count, so rules and underlines do not.
    """
    seen = resized(grey, grey.shape[1] * _SEEN_HEIGHT // len(grey), _SEEN_HEIGHT)
    edges = np.abs(cv2.Sobel(seen, cv2.CV_32F, 1, 0))
    strokes = np.maximum(edges - 0.15 * edges.max(), 0)
    strips = cv2.resize(strokes, (_STRIPS, _SEEN_HEIGHT), interpolation=cv2.INTER_AREA)
    shifts = np.outer(_DROPS * _SEEN_HEIGHT, (np.arange(_STRIPS) + 0.5) / _STRIPS - 0.5).round().astype(int)
    rows = np.arange(_SEEN_HEIGHT)[:, None] + shifts[:, None] + _SEEN_HEIGHT
    profiles = np.pad(strips, ((_SEEN_HEIGHT, _SEEN_HEIGHT), (0, 0)))[rows, np.arange(_STRIPS)].sum(2)
    best = int(((profiles**2).sum(1) * (1 - 0.1 * np.abs(_DROPS))).argmax())
    profile = np.convolve(profiles[best], [0.25, 0.5, 0.25], "same")
    # Neighbouring lines lie at the edges.
    central = np.convolve(profile, np.ones(5), "same") * np.hanning(_SEEN_HEIGHT + 6)[3:-3]
    peak = int(central.argmax())
    gaps = np.flatnonzero(profile < _CORE * profile[max(0, peak - 2) : peak + 3].mean())
    start, end = gaps[gaps < peak].max(initial=-1) + 1, gaps[gaps > peak].min(initial=_SEEN_HEIGHT)
    return float(_DROPS[best]), start / _SEEN_HEIGHT, end / _SEEN_HEIGHT
