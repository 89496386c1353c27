"""Finding the ruby within a line's box: it stands so close that the detector often takes both as one."""

import numpy as np

from glyphline.core import geometry
from glyphline.pipeline.prepare import as_grey, contrast_with_median
from glyphline.pipeline.reading import Cut

_LEAST_LENGTH = 3  # In heights. In a shorter line, the gaps within its characters can line up.
_NEAREST, _FARTHEST = 0.12, 0.42  # The gap's place, as a share of the height.
_MARGIN = 0.15  # Of the height that is left.
_FAINT, _DIP = 0.3, 0.6  # The most ink in the gap, as a share of the text's and of the ruby's.


def without_strip(line: Cut) -> Cut:
    """The line with a blank margin in place of its ruby, or the same line. A column lies on its left side.

    It is for square characters: the tops of Latin letters can pass for ruby.
    """
    crop, quad = line
    if not (rows := _ruby_rows(crop)):
        return line
    margin = min(rows, round(_MARGIN * (len(crop) - rows)))
    clean = crop[rows - margin :].copy()
    clean[:margin] = np.median(crop, axis=(0, 1))
    return clean, geometry.part(quad, 0, (rows - margin) / len(crop), 1, 1)


def _ruby_rows(crop: np.ndarray) -> int:
    """How many rows at the top of a line hold small print that a faint gap parts from the rest; mostly 0."""
    height, width = crop.shape[:2]
    if width < _LEAST_LENGTH * height or height < 8:
        return 0
    contrast = contrast_with_median(as_grey(np.ascontiguousarray(crop)))
    profile = np.count_nonzero(contrast > 0.4 * contrast.max(), axis=1)
    start, end = round(_NEAREST * height), round(_FARTHEST * height)
    above = np.maximum.accumulate(profile)
    depths = np.divide(profile, above, out=np.ones(height), where=above > 0)[start:end]
    gap = end - 1 - int(depths[::-1].argmin())
    text = np.median(profile[gap : gap + height // 2])
    return gap if depths.min() < _DIP and profile[gap] < _FAINT * text else 0
