"""Reading an image that is one line, which may be upside down, on its side or a column."""

from collections.abc import Callable
from dataclasses import replace
from heapq import nlargest

import numpy as np

from glyphline.core import geometry
from glyphline.core.alphabets import is_wide
from glyphline.pipeline.prepare import as_grey
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.recognize.columns import column_as_row, evenly_cut
from glyphline.pipeline.recognize.recognizer import Recognizer
from glyphline.pipeline.refine.choice import legibility
from glyphline.pipeline.refine.proposers import TALL, read_column
from glyphline.pipeline.single_line.row import around_ink
from glyphline.pipeline.single_line.vote import read_level_line


def read_single_line(
    recognizer: Recognizer, image: np.ndarray, other_scripts: Callable[[], Recognizer] | None = None
) -> Reading:
    """Another way to read it has to be legible, and to hold a whole character more."""
    level, spec = read_level_line(recognizer, image, other_scripts), recognizer.spec
    width, height = geometry.size(level.quad)
    is_tall = height > TALL * width or len(image) > TALL * image.shape[1]
    if level.confidence >= spec.sure:
        return level
    if not is_tall:
        return _if_upside_down(recognizer, image, level, other_scripts) or level
    seen = as_grey(image) if spec.pixels.channels == "grey" else image
    column = geometry.turned(_turned_back(around_ink(np.rot90(seen).copy()), 1, image.shape), -1)
    cuts = (read_column(recognizer, seen, column, as_row) for as_row in (column_as_row, evenly_cut))
    # The cuts are for square characters. They may slice a narrow one into several.
    square = [one for one in cuts if 2 * sum(map(is_wide, one.text)) > len(one.text)]
    others = nlargest(1, square, key=lambda one: one.confidence)
    for turns in (1, 3):
        reading = read_level_line(recognizer, np.rot90(image, turns).copy(), other_scripts)
        others.append(replace(reading, quad=_turned_back(reading.quad, turns, image.shape)))
    legible = (one for one in others if legibility([one], spec) >= spec.least_confidence)
    fuller = (one for one in legible if one.evidence >= max(level.evidence, 0) + 1)
    return max(fuller, key=lambda one: one.evidence, default=level)


def _if_upside_down(
    recognizer: Recognizer, image: np.ndarray, level: Reading, other_scripts: Callable[[], Recognizer] | None
) -> Reading | None:
    """The reading of the image turned over, if a first look at it is sure and holds two characters more."""
    look = recognizer.read(level.crop[::-1, ::-1].copy(), level.quad)
    if legibility([look], recognizer.spec) < recognizer.spec.sure or look.evidence < level.evidence + 2:
        return None
    reading = read_level_line(recognizer, image[::-1, ::-1].copy(), other_scripts)
    return replace(reading, quad=np.array(image.shape[1::-1], np.float32) - reading.quad)


def _turned_back(quad: np.ndarray, turns: int, shape: tuple[int, ...]) -> np.ndarray:
    """Its place in an image of this shape, from that in a copy turned anticlockwise once or three times."""
    x, y = quad.T
    return np.column_stack([shape[1] - y, x] if turns == 1 else [y, shape[0] - x])
