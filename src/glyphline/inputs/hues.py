"""Keeping letters visible in grey that differ from their ground in hue alone, such as red on dark grey."""

from collections.abc import Iterator

import cv2
import numpy as np
from PIL import Image

_LEAST_EDGE = 50  # Levels of one channel, within three pixels.
_HIDDEN = 0.2  # The part of such an edge that is left in grey, at most.
_LEAST_COLOURED = 12  # Among every fourth pixel of every fourth row.
_GAP_ACROSS, _GAP_DOWN, _MARGIN = 31, 9, 4  # Pixels: within a line, and around it.
_MOST_VISIBLE = 0.002  # Of a patch.
_LEAST_STROKES = 2.5  # Across an average row of a patch. A coloured shape has two edges.
_NEAR = np.ones((3, 3), np.uint8)


def show_hidden_letters(grey: Image.Image, colour: Image.Image) -> None:
    """In each patch where `grey` hides fine detail, the channel that shows it best takes its place."""
    if not _has_colour(colour):
        return
    plain = np.asarray(grey)
    for left, top, right, bottom in _hidden_patches(plain, colour):
        patch = plain[top:bottom, left:right]
        rgb = np.asarray(colour.crop((left, top, right, bottom)).convert("RGB"))
        hues = rgb.astype(np.int16) - patch[..., None]
        shown = _with_hue(patch, hues[..., hues.std((0, 1)).argmax()])
        grey.paste(Image.fromarray(shown.astype(np.uint8)), (left, top))


def _has_colour(image: Image.Image) -> bool:
    size, every_fourth = (-(-image.width // 4), -(-image.height // 4)), (4, 0, -1.5, 0, 4, -1.5)
    sample = np.asarray(image.transform(size, Image.Transform.AFFINE, every_fourth).convert("RGB"))
    coloured = cv2.absdiff(sample[..., :2], sample[..., 1:]) > _LEAST_EDGE / 2
    return bool(np.count_nonzero(coloured) >= _LEAST_COLOURED)


def _with_hue(grey: np.ndarray, hue: np.ndarray) -> np.ndarray:
    """The ground keeps its shade, so that the patch has no edge, and the letters go where there is room."""
    letters = np.abs(hue - np.median(hue))
    return (grey + letters if np.median(grey) < 128 else grey - letters).clip(0, 255)


def _hidden_patches(grey: np.ndarray, colour: Image.Image) -> Iterator[tuple[int, int, int, int]]:
    """Left, top, right and bottom. A plane may hold a whole page, so few are kept at a time."""
    colour = colour.convert("RGB") if colour.mode == "P" else colour
    hidden = np.zeros_like(grey)
    for channel in "RGB":
        cv2.max(hidden, _edges(np.asarray(colour.getchannel(channel))), hidden)
    # Screens fringe their letters with colour, so an edge in grey nearby excuses one in hue.
    seen = cv2.dilate(_edges(grey), _NEAR)
    least = cv2.convertScaleAbs(seen, alpha=1 / _HIDDEN)
    cv2.compare(hidden, np.maximum(least, _LEAST_EDGE, out=least), cv2.CMP_GT, hidden)
    lines = cv2.morphologyEx(hidden, cv2.MORPH_CLOSE, np.ones((_GAP_DOWN, _GAP_ACROSS), np.uint8), least)
    for outline in cv2.findContours(lines, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(outline)
        patch = slice(top, top + height), slice(left, left + width)
        # Under visible text, a tinted pattern is best left hidden.
        if _has_strokes(hidden[patch]) and (seen[patch] > _LEAST_EDGE).mean() < _MOST_VISIBLE:
            right, bottom = (
                min(left + width + _MARGIN, colour.width),
                min(top + height + _MARGIN, colour.height),
            )
            yield max(0, left - _MARGIN), max(0, top - _MARGIN), right, bottom


def _has_strokes(edges: np.ndarray) -> bool:
    starts = np.count_nonzero(edges[:, 1:] > edges[:, :-1], axis=1)
    return bool(starts.sum() > _LEAST_STROKES * np.count_nonzero(starts))


def _edges(plane: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, _NEAR)
