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

    def turned(turns: int) -> Reading:
        copy = np.rot90(image, turns).copy()
        reading = read_level_line(recognizer, copy, other_scripts)
        return replace(reading, quad=geometry.rotated_with(reading.quad, copy.shape, -turns))

    if not is_tall:
        return turned(2) if _seems_upside_down(recognizer, level) else level
    seen = as_grey(image) if spec.pixels.channels == "grey" else image
    lying = np.rot90(seen).copy()
    column = geometry.turned(geometry.rotated_with(around_ink(lying), lying.shape, -1), -1)
    cuts = (read_column(recognizer, seen, column, as_row) for as_row in (column_as_row, evenly_cut))
    # The cuts are for square characters. They may slice a narrow one into several.
    square = [one for one in cuts if 2 * sum(map(is_wide, one.text)) > len(one.text)]
    others = [*nlargest(1, square, key=lambda one: one.confidence), turned(1), turned(3)]
    legible = (one for one in others if legibility([one], spec) >= spec.least_confidence)
    fuller = (one for one in legible if one.evidence >= max(level.evidence, 0) + 1)
    return max(fuller, key=lambda one: one.evidence, default=level)


def _seems_upside_down(recognizer: Recognizer, level: Reading) -> bool:
    """Whether a look at its crop, turned over, is sure and holds two characters more."""
    look = recognizer.read(np.rot90(level.crop, 2).copy(), level.quad)
    return legibility([look], recognizer.spec) >= recognizer.spec.sure and look.evidence >= level.evidence + 2
