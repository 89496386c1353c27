"""Keeping letters visible in grey that differ from their ground in hue alone, such as red on dark grey."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np
from PIL import Image

from glyphline.inputs.strips import Box, strips
from glyphline.stages.areas import bands

_LEAST_EDGE = 50  # Levels of one channel, within three pixels.
_HIDDEN = 0.2  # The part of such an edge that is left in grey, at most.
_LEAST_COLOURED = 4  # In a strip, among every fourth pixel of every fourth row.
_GAP_ACROSS, _GAP_DOWN, _MARGIN = 31, 9, 4  # Pixels: within a line, and around it.
_MOST_VISIBLE = 0.002  # Of a patch.
_LEAST_STROKES = 2.5  # Across an average row of a patch. A coloured shape has two edges.
_BAND_PIXELS = 1_000_000  # A larger one is taken in parts.
_NEAR = np.ones((3, 3), np.uint8)


def has_colour(image: Image.Image) -> bool:
    if image.mode not in ("P", "RGB", "RGBA"):
        return False
    size, every_fourth = (-(-image.width // 4), -(-image.height // 4)), (4, 0, -1.5, 0, 4, -1.5)
    sample = np.asarray(image.transform(size, Image.Transform.AFFINE, every_fourth).convert("RGB"))
    coloured = cv2.absdiff(sample[..., :2], sample[..., 1:]) > _LEAST_EDGE / 2
    return bool(np.count_nonzero(coloured) >= _LEAST_COLOURED)


def show_hidden_letters(grey: np.ndarray, coloured: list[Box], rgb_of: Callable[[Box], Image.Image]) -> None:
    """In each patch where `grey` hides fine detail, the channel that shows it best takes its place.

    Only the `coloured` strips are searched.
    """
    hidden = np.zeros((len(grey), -(-grey.shape[1] // 8)), np.uint8)  # A bit for each pixel.
    for strip in coloured:
        around = strip.grown(2, grey.shape)
        edges = _hidden_edges(grey[around.window], rgb_of(around))
        hidden[strip.top : strip.bottom] = np.packbits(edges, 1)[
            strip.top - around.top : strip.bottom - around.top
        ]
    for box in list(_hidden_patches(grey, hidden)):
        patch = grey[box.window]
        hues = np.asarray(rgb_of(box)).astype(np.int16) - patch[..., None]
        patch[:] = _with_hue(patch, hues[..., cv2.meanStdDev(hues)[1].argmax()])


def _with_hue(grey: np.ndarray, hue: np.ndarray) -> np.ndarray:
    """The ground keeps its shade, so that the patch has no edge, and the letters go where there is room."""
    letters = np.abs(hue - round(np.median(hue)))
    return (grey + letters if np.median(grey) < 128 else grey - letters).clip(0, 255)


def _hidden_edges(grey: np.ndarray, rgb: Image.Image) -> np.ndarray:
    red, green, blue = (_edges(np.asarray(channel)) for channel in rgb.split())
    least = cv2.convertScaleAbs(_seen_edges(grey), alpha=1 / _HIDDEN)
    return cv2.compare(cv2.max(cv2.max(red, green), blue), np.maximum(least, _LEAST_EDGE), cv2.CMP_GT)


def _seen_edges(grey: np.ndarray) -> np.ndarray:
    """Screens fringe their letters with colour, so an edge in grey nearby excuses one in hue."""
    return cv2.dilate(_edges(grey), _NEAR)


def _hidden_patches(grey: np.ndarray, hidden: np.ndarray) -> Iterator[Box]:
    """Band by band between the empty rows, which spares copies of the page."""
    near = cv2.dilate(hidden.max(1, keepdims=True), np.ones((2 * _GAP_DOWN + 1, 1), np.uint8))
    for first, end in bands(near.ravel() > 0):
        for band in strips(Box(0, first, grey.shape[1], end), _BAND_PIXELS):
            edges = np.unpackbits(hidden[band.top : band.bottom], 1, band.right)
            lines = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones((_GAP_DOWN, _GAP_ACROSS), np.uint8))
            for outline in cv2.findContours(lines, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
                left, top, width, height = cv2.boundingRect(outline)
                box = Box(left, band.top + top, left + width, band.top + top + height)
                has_strokes = _has_strokes(edges[top : top + height, left : left + width])
                # Under visible text, a tinted pattern is best left hidden.
                if has_strokes and not _shows_detail(grey[box.window]):
                    yield box.grown(_MARGIN, grey.shape)


def _shows_detail(grey: np.ndarray) -> bool:
    return bool((_seen_edges(grey) > _LEAST_EDGE).mean() >= _MOST_VISIBLE)


def _has_strokes(edges: np.ndarray) -> bool:
    starts = np.count_nonzero(edges[:, 1:] > edges[:, :-1], axis=1)
    return bool(starts.sum() > _LEAST_STROKES * np.count_nonzero(starts))


def _edges(plane: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, _NEAR)
