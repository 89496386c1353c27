"""Keeping letters visible in grey that differ from their ground in hue alone, such as red on dark grey."""

from collections.abc import Iterator

import cv2
import numpy as np

_LEAST_EDGE = 50  # Levels of one channel, within three pixels.
_HIDDEN = 0.2  # The part of such an edge that is left in grey, at most.
_LEAST_COLOURED = 12  # Among every fourth pixel of every fourth row.
_GAP_ACROSS, _GAP_DOWN, _MARGIN = 31, 9, 4  # Pixels: within a line, and around it.
_MOST_VISIBLE = 0.002  # Of a patch.
_LEAST_STROKES = 2.5  # Across an average row of a patch. A coloured shape has two edges.
_NEAR = np.ones((3, 3), np.uint8)


def with_hidden_letters(grey: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    """In each patch where grey hides fine detail, the channel that shows it best takes its place."""
    shown = grey
    for patch in _hidden_patches(grey, rgb):
        hues = rgb[patch].astype(np.int16) - grey[patch][..., None]
        hue = hues[..., hues.std((0, 1)).argmax()]
        shown = grey.copy() if shown is grey else shown
        shown[patch] = _with_hue(grey[patch], hue)
    return shown


def _with_hue(grey: np.ndarray, hue: np.ndarray) -> np.ndarray:
    """The ground keeps its shade, so that the patch has no edge, and the letters go where there is room."""
    letters = np.abs(hue - np.median(hue))
    return (grey + letters if np.median(grey) < 128 else grey - letters).clip(0, 255)


def _hidden_patches(grey: np.ndarray, rgb: np.ndarray) -> Iterator[tuple[slice, slice]]:
    sample = np.ascontiguousarray(rgb[::4, ::4])
    if np.count_nonzero(cv2.absdiff(sample[..., :2], sample[..., 1:]) > _LEAST_EDGE / 2) < _LEAST_COLOURED:
        return
    strongest = np.zeros_like(grey)
    for channel in range(3):
        cv2.max(strongest, _edges(cv2.extractChannel(rgb, channel)), strongest)
    # Screens fringe their letters with colour, so an edge in grey nearby excuses one in hue.
    seen = cv2.dilate(_edges(grey), _NEAR)
    least = np.maximum(cv2.convertScaleAbs(seen, alpha=1 / _HIDDEN), _LEAST_EDGE)
    hidden = cv2.compare(strongest, least, cv2.CMP_GT)
    lines = cv2.morphologyEx(hidden, cv2.MORPH_CLOSE, np.ones((_GAP_DOWN, _GAP_ACROSS), np.uint8))
    for outline in cv2.findContours(lines, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(outline)
        patch = slice(top, top + height), slice(left, left + width)
        # Under visible text, a tinted pattern is best left hidden.
        if _has_strokes(hidden[patch]) and (seen[patch] > _LEAST_EDGE).mean() < _MOST_VISIBLE:
            yield (
                slice(max(0, top - _MARGIN), top + height + _MARGIN),
                slice(max(0, left - _MARGIN), left + width + _MARGIN),
            )


def _has_strokes(edges: np.ndarray) -> bool:
    starts = np.count_nonzero(edges[:, 1:] > edges[:, :-1], axis=1)
    return bool(starts.sum() > _LEAST_STROKES * np.count_nonzero(starts))


def _edges(plane: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, _NEAR)
