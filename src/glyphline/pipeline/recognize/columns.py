"""Vertical Chinese: upright characters that stand one below another."""

from itertools import pairwise

import numpy as np

from glyphline.core import geometry
from glyphline.pipeline.prepare import as_grey, contrast_with_median, resized
from glyphline.pipeline.rectify import rectify

_REACH = 30  # In characters.
_SEEN_WIDTH = 40


def column_as_row(column: np.ndarray) -> np.ndarray:
    """Lay the characters side by side, as the recogniser knows them."""
    ink, side = _ink(column), column.shape[1]
    profile = ink[:, side // 8 : side - side // 8].sum(axis=1)  # Table borders run along the edges.
    inked = np.flatnonzero(profile)
    inked_columns = np.flatnonzero(ink.any(axis=0) & ~ink.all(axis=0))
    ink_width = int(np.ptp(inked_columns)) + 1 if inked_columns.size else side
    highest = max(2, min(side, round(1.08 * max(ink_width, 0.6 * side))))
    paper = np.median(column, axis=(0, 1))
    cells = []
    while inked.size:
        # A character is about as high as the ink is wide. It ends at the last gap before that or,
        # where characters touch, at the faintest row.
        top = int(inked[0])
        rows = np.append(profile, 0)[top : top + highest]
        gaps, least = np.flatnonzero(rows == 0), len(rows) * 2 // 3
        bottom = top + max(1, int(gaps[-1] if gaps.size else least + rows[least:].argmin()))
        bottom = int(inked[inked < bottom][-1]) + 1
        above = (side - (bottom - top)) // 2
        cells.append(np.full((side, *column.shape[1:]), paper, np.uint8))
        cells[-1][above : above + bottom - top] = column[top:bottom]
        inked = inked[inked >= bottom]
    return np.hstack(cells) if cells else column


def evenly_cut(column: np.ndarray) -> np.ndarray:
    """The same, for a sign: its characters have one height, but any width, and its ground is not clean."""
    seen = resized(as_grey(column), _SEEN_WIDTH, max(2, round(len(column) * _SEEN_WIDTH / column.shape[1])))
    middle = seen[:, _SEEN_WIDTH // 8 : -_SEEN_WIDTH // 8].astype(np.float32)
    profile = np.abs(np.diff(middle)).sum(1)
    inked = np.flatnonzero(profile >= 0.4 * np.median(profile))
    top, bottom = int(inked[0]), int(inked[-1]) + 1
    length = bottom - top
    counts = range(max(2, round(length / _SEEN_WIDTH / 1.5)), max(3, round(length / _SEEN_WIDTH / 0.42)))

    def gaps(count: int) -> np.ndarray:
        reach = max(1, round(0.1 * length / count))
        even = np.linspace(top, bottom, count + 1)[1:-1].round().astype(int)
        near = np.clip(even[:, None] + np.arange(-reach, reach + 1), 0, len(profile) - 1)
        return near[np.arange(len(near)), profile[near].argmin(1)]

    # Every second gap is as blank as all of them, so of counts that are about as good, the highest wins.
    depths = {count: float(profile[gaps(count)].mean()) for count in counts}
    good_enough = min(depths.values()) + 0.08 * float(np.median(profile[top:bottom]))
    cuts = gaps(max(count for count, depth in depths.items() if depth <= good_enough))
    rows = (np.array([max(0, top - 2), *cuts + 0.5, bottom + 2]) * len(column) / len(seen)).astype(int)
    side = min(column.shape[1], 2 * _SEEN_WIDTH)
    cells = [column[min(start, len(column) - 1) : max(end, start + 1)] for start, end in pairwise(rows)]
    return np.hstack([resized(cell, side, side) for cell in cells])


def whole_column(image: np.ndarray, quad: np.ndarray) -> np.ndarray:
    """The quad grown up and down to a wide gap or a rule: the detector breaks columns at punctuation."""
    width, height = geometry.size(quad)
    reach = _REACH * width / height
    strip = geometry.part(quad, 0, -reach, 1, 1 + reach)
    ink = _ink(rectify(image, strip))
    rows, side = ink.shape
    inked = np.flatnonzero(ink[:, side // 8 : side - side // 8].any(axis=1))
    if not inked.size:
        return quad
    crosses = ink[inked, 0] & ink[inked, -1]
    breaks = np.flatnonzero((np.diff(inked) > 1.1 * side) | crosses[:-1] | crosses[1:]) + 1
    middle = inked[np.abs(inked - rows / 2).argmin()]
    run = next(run for run in np.split(inked, breaks) if run[-1] >= middle)
    margin = 0.1 * side
    return geometry.part(strip, 0, (run[0] - margin) / rows, 1, (run[-1] + 1 + margin) / rows)


def _ink(crop: np.ndarray) -> np.ndarray:
    contrast = contrast_with_median(as_grey(crop))
    return np.asarray(contrast > 0.3 * contrast.max())
