"""Keeping letters visible in grey that differ from their ground in hue alone, such as red on dark grey."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from glyphline.inputs.strips import Box, strips

_LEAST_EDGE = 50  # Levels of one channel, within three pixels.
_HIDDEN = 0.2  # The part of such an edge that is left in grey, at most.
_SAMPLED, _LEAST_STEPS = 4, 2  # In one row, among every fourth pixel of every fourth row.
_GAP_ACROSS, _GAP_DOWN = 5, 9  # Within a line: in bytes of the mask, and in rows.
_MARGIN = 4
_LEAST_SEEN = 20  # Levels of grey. So much reads better than the hues, which JPEG blurs.
_MOST_VISIBLE = 0.002  # Of a patch.
_LEAST_STROKES = 2.5  # Across an average row of a patch. A coloured shape has two edges.
_PART_PIXELS = 500_000  # Of a patch, at a time.
_NEAR = np.ones((3, 3), np.uint8)


class _Patch(NamedTuple):
    box: Box
    busiest: Box  # The part that decides how all of it is painted.


def may_hide_letters(image: Image.Image) -> bool:
    """Whether a row in a sample of its pixels has steps in colour that grey does not show."""
    if image.mode not in ("P", "RGB", "RGBA"):
        return False
    size = max(2, -(-image.width // _SAMPLED)), -(-image.height // _SAMPLED)
    sample = np.asarray(image.resize(size, Image.Resampling.NEAREST).convert("RGB"))
    grey = cv2.cvtColor(sample, cv2.COLOR_RGB2GRAY)
    red, green, blue = cv2.split(cv2.absdiff(sample[:, 1:], sample[:, :-1]))
    steps = _hidden(red, green, blue, cv2.absdiff(grey[:, 1:], grey[:, :-1]))
    return bool(steps.any() and np.count_nonzero(steps, axis=1).max() >= _LEAST_STEPS)


def show_hidden_letters(grey: np.ndarray, coloured: list[Box], rgb_of: Callable[[Box], Image.Image]) -> None:
    """In each patch where `grey` hides fine detail, the channel that shows it best takes its place.

    Only the `coloured` strips are searched.
    """
    if not coloured:
        return
    hidden = np.zeros((len(grey), -(-grey.shape[1] // 8)), np.uint8)  # A bit for each pixel.
    for strip in coloured:
        around = strip.grown(2, grey.shape)
        red, green, blue = (_edges(np.asarray(channel)) for channel in rgb_of(around).split())
        edges = _hidden(red, green, blue, _seen_edges(grey[around.window]))
        hidden[strip.top : strip.bottom] = np.packbits(edges, 1)[
            strip.top - around.top : strip.bottom - around.top
        ]
    for patch in list(_hidden_patches(grey, hidden)):
        _paint(grey, patch, rgb_of)


def _paint(grey: np.ndarray, patch: _Patch, rgb_of: Callable[[Box], Image.Image]) -> None:
    """The ground keeps its shade, so that the patch has no edge, and the letters go where there is room."""
    plain, hues = _grey_and_hues(rgb_of(patch.busiest))
    channel = cv2.meanStdDev(hues)[1].argmax()
    ground, sign = round(np.median(hues[..., channel])), 1 if np.median(plain) < 128 else -1
    for part in strips(patch.box, _PART_PIXELS):
        plain, hues = _grey_and_hues(rgb_of(part))
        grey[part.window] = (plain + sign * np.abs(hues[..., channel] - ground)).clip(0, 255)


def _grey_and_hues(rgb: Image.Image) -> tuple[np.ndarray, np.ndarray]:
    plain = np.asarray(rgb.convert("L"))
    return plain, np.asarray(rgb).astype(np.int16) - plain[..., None]


def _hidden(red: np.ndarray, green: np.ndarray, blue: np.ndarray, grey: np.ndarray) -> np.ndarray:
    """A mask of where a channel's edges are strong, and far stronger than those in grey."""
    least = cv2.convertScaleAbs(grey, alpha=1 / _HIDDEN)
    return cv2.compare(cv2.max(cv2.max(red, green), blue), np.maximum(least, _LEAST_EDGE), cv2.CMP_GT)


def _seen_edges(grey: np.ndarray) -> np.ndarray:
    """Screens fringe their letters with colour, so an edge in grey nearby excuses one in hue."""
    return cv2.dilate(_edges(grey), _NEAR)


def _hidden_patches(grey: np.ndarray, hidden: np.ndarray) -> Iterator[_Patch]:
    """Lines are sought among the bytes of `hidden`, which are eight pixels wide."""
    gaps = np.ones((_GAP_DOWN, _GAP_ACROSS), np.uint8)
    lines = cv2.morphologyEx(np.minimum(hidden, 1), cv2.MORPH_CLOSE, gaps)

    def bytes_of(box: Box) -> np.ndarray:
        return hidden[box.top : box.bottom, box.left // 8 : -(-box.right // 8)]

    for outline in cv2.findContours(lines, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(outline)
        box = Box(8 * left, top, min(8 * (left + width), grey.shape[1]), top + height)
        parts = list(strips(box, _PART_PIXELS))
        busiest = max(parts, key=lambda part: np.count_nonzero(bytes_of(part)))
        is_text = _has_strokes(np.unpackbits(bytes_of(busiest), 1))
        # Under visible text, a tinted pattern is best left hidden.
        if is_text and not any(_shows_detail(grey[part.window]) for part in parts):
            yield _Patch(box.grown(_MARGIN, grey.shape), busiest.grown(_MARGIN, grey.shape))


def _shows_detail(grey: np.ndarray) -> bool:
    return bool((_seen_edges(grey) > _LEAST_SEEN).mean() >= _MOST_VISIBLE)


def _has_strokes(edges: np.ndarray) -> bool:
    starts = np.count_nonzero(edges[:, 1:] > edges[:, :-1], axis=1)
    return bool(starts.sum() > _LEAST_STROKES * np.count_nonzero(starts))


def _edges(plane: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, _NEAR)
