"""Finding the row of text in an image of one line, which may be loose, slanted, or hold bits of others."""

import cv2
import numpy as np

from glyphline.core import geometry
from glyphline.pipeline.prepare import as_grey, contrast_with_border, resized

_SEEN_HEIGHT, _STRIPS = 48, 12
_LEAST_ASPECT = 3  # A shorter image has too few letters to show its row.
_DROPS = np.linspace(-0.6, 0.6, 25)  # From end to end, in image heights.
_CORE = 0.45  # Of the busiest row's strokes.
_ABOVE, _BELOW = 1.1, 0.9  # In heights of the core, which for small letters is that of an x.
_LEAST_KEPT = 0.6  # Of a letter's height.
_MOST_COMPARED = 200
_SOLID = 0.8  # A dot or a bar fills this much of its box.


def main_row(image: np.ndarray) -> np.ndarray:
    """A quad. It is all of the ink, unless the row is much lower than that."""
    grey = as_grey(image)
    ink = _ink(grey)
    left, top, right, bottom = _without_margins(ink)
    width, height = right - left, bottom - top
    whole = geometry.rectangle(left, top, right, bottom)
    if width < _LEAST_ASPECT * height or not ink.any():
        return whole
    drop, start, end = _core(grey[top:bottom, left:right])
    start, end = max(0, start - _ABOVE * (end - start)), min(1, end + _BELOW * (end - start))
    if end - start > 0.92 and abs(drop) < 0.12:
        return whole
    rows = np.array([start - drop / 2, start + drop / 2, end + drop / 2, end - drop / 2], np.float32)
    row = np.column_stack([whole[:, 0], top + rows * height])
    return row if _holds_letters(row, ink) else whole


def around_ink(image: np.ndarray) -> np.ndarray:
    """A quad with room all round the ink, beyond the image if the ink touches its edges."""
    left, top, width, height = cv2.boundingRect(_ink(as_grey(image)))
    margin = _margin(height)
    return geometry.rectangle(left - margin, top - margin, left + width + margin, top + height + margin)


def _ink(grey: np.ndarray) -> np.ndarray:
    contrast = contrast_with_border(grey)
    ink = (contrast > contrast.max() // 4).astype(np.uint8)
    left, top, width, height = cv2.boundingRect(ink)
    if height:  # Faint words may stand beside bold ones. Unlike noise and shadows, they have edges.
        smooth = cv2.blur(grey[top : top + height], (3, 3))
        edges = cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        edges[:, max(0, left - _margin(height)) : left + width + _margin(height)] = 0
        ink[top : top + height] |= np.minimum(edges, contrast[top : top + height]) > contrast.max() // 8
    return ink


def _margin(ink_height: int) -> int:
    return max(ink_height // 5, 2)


def _without_margins(ink: np.ndarray) -> tuple[int, int, int, int]:
    """Left, top, right and bottom of the ink, with a little room."""
    left, top, width, height = cv2.boundingRect(ink)
    if not height:
        return 0, 0, ink.shape[1], ink.shape[0]
    margin = _margin(height)
    right, bottom = min(ink.shape[1], left + width + margin), min(len(ink), top + height + margin)
    return max(0, left - margin), max(0, top - margin), right, bottom


def _holds_letters(row: np.ndarray, ink: np.ndarray) -> bool:
    """The densest band may be a leader of dots, which halves the letters beside it, or a stroke of 二."""
    left, top, width, height, area = cv2.connectedComponentsWithStats(ink)[2][1:].T
    upper, lower = (np.interp(left + width / 2, *side.T) for side in (row[:2], row[:1:-1]))
    bottom, middle = top + height, (upper + lower) / 2
    in_row = (top < middle) & (bottom > middle) & (area < _SOLID * width * height)
    is_letter = in_row & (top > 0) & (bottom < len(ink)) & (width < 2 * height)  # Not a frame or a neighbour.
    kept = np.minimum(bottom, lower) - np.maximum(top, upper)
    # A hand's loops may be cut, but not two broad letters of one height: those are larger print.
    is_large = in_row & (kept < 0.95 * height) & (width > 0.4 * height) & (width < 1.1 * height)
    ends = np.column_stack([top, bottom])[is_large][:_MOST_COMPARED]
    alike = np.abs(ends[:, None] - ends).max(2, initial=0) <= 0.05 * np.diff(ends)
    is_cut = np.count_nonzero(is_letter & (kept < _LEAST_KEPT * height)) > 1
    return bool(in_row.any() and not is_cut and alike.sum(1).max(initial=0) < 2)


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
