"""Reading an image that is one line, which may be upside down, on its side or a column."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from glyphline.core import geometry
from glyphline.core.alphabets import is_wide
from glyphline.pipeline.prepare import as_grey
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.recognize.columns import column_as_row, evenly_cut
from glyphline.pipeline.recognize.recognizer import Recognizer
from glyphline.pipeline.refine.choice import legibility
from glyphline.pipeline.refine.proposers import TALL, read_column
from glyphline.pipeline.scripts.unknown import is_foreign
from glyphline.pipeline.single_line.row import around_ink
from glyphline.pipeline.single_line.vote import read_level_line

_STROKES = "一二三ー"  # What `I II III` and bars look like on their side.


def read_single_line(
    recognizer: Recognizer, image: np.ndarray, other_scripts: Callable[[], Recognizer] | None = None
) -> Reading:
    """Another way to read it has to be legible, and to hold a whole character more."""
    as_row = partial(read_level_line, recognizer, other_scripts=other_scripts)
    as_column = partial(_read_as_column, recognizer)
    level, spec = as_row(image), recognizer.spec
    how_legible = legibility([level], spec)
    if level.confidence >= spec.sure and not is_foreign(level):
        return level

    def turned(turns: int, read: Callable[[np.ndarray], Reading]) -> Reading:
        copy = np.rot90(image, turns).copy()
        reading = read(copy)
        return replace(reading, quad=geometry.rotated_with(reading.quad, copy.shape, -turns))

    width, height = geometry.size(around_ink(image))
    if height > TALL * width or len(image) > TALL * image.shape[1]:
        others = [as_column(image), turned(1, as_row), turned(3, as_row)]
    elif _seems_upside_down(recognizer, level):
        return turned(2, as_row)
    elif how_legible < spec.least_confidence and width > TALL * height:
        # PaddleOCR's crops lay a column on its side. Blurred letters may pass for one, but not legibly.
        columns = (turned(turns, as_column) for turns in (1, 3))
        others = [one for one in columns if one.confidence >= spec.legible and one.text.strip(_STROKES)]
    else:
        return level
    least = 1 + (max(level.evidence, 0) if how_legible else 0)
    legible = (one for one in others if legibility([one], spec) >= spec.least_confidence)
    fuller = (one for one in legible if one.evidence >= least)
    return max(filter(_fits_its_cuts, fuller), key=lambda one: one.evidence, default=level)


def _read_as_column(recognizer: Recognizer, image: np.ndarray) -> Reading:
    seen = as_grey(image) if recognizer.spec.pixels.channels == "grey" else image
    lying = np.rot90(seen).copy()
    column = geometry.turned(geometry.rotated_with(around_ink(lying), lying.shape, -1), -1)
    cuts = (read_column(recognizer, seen, column, as_row) for as_row in (column_as_row, evenly_cut))
    return max(cuts, key=lambda one: (_fits_its_cuts(one), one.confidence))


def _fits_its_cuts(reading: Reading) -> bool:
    """A column is cut for square characters, which may slice a narrow one into several."""
    return not reading.vertical or 2 * sum(map(is_wide, reading.text)) > len(reading.text)


def _seems_upside_down(recognizer: Recognizer, level: Reading) -> bool:
    """Whether a look at its crop, turned over, is sure and holds two characters more."""
    look = recognizer.read(np.rot90(level.crop, 2).copy(), level.quad)
    return legibility([look], recognizer.spec) >= recognizer.spec.sure and look.evidence >= level.evidence + 2
