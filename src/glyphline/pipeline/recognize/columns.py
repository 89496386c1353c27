"""Vertical Chinese and Japanese: upright characters that stand one below another."""

import math
from itertools import pairwise
from statistics import median  # Given floats, NumPy's imports its masked arrays, which is slow.
from typing import NamedTuple

import cv2
import numpy as np

from glyphline.core import geometry
from glyphline.pipeline.prepare import as_grey, contrast_with_median, resized
from glyphline.pipeline.rectify import rectify

_REACH = 30  # In characters.
_SEEN_WIDTH, _WIDEST_STRIP = 40, 64
_MARGIN = 0.22  # Of a column's box, on either side. What lies only there may belong to a neighbour.
# The others are in ems.
_TALLEST, _MOST_BEARING = 1.05, 0.3  # A character's ink, and the blank above or below that.
_THIN, _FLAT, _SMALL = 0.26, 0.42, 0.75


class _Cut(NamedTuple):
    end: int  # Of the ink above it.
    start: int  # Of the ink below.
    cost: float


def column_as_row(column: np.ndarray) -> np.ndarray:
    """Lay the characters side by side and in their horizontal forms, as the recogniser knows them."""
    ink, side = _ink(column), column.shape[1]
    left, right = _band(ink)
    if not (ink := ink[:, left:right]).any():
        return column
    em, paper = max((right - left) / 0.93, 0.6 * side), np.median(column, axis=(0, 1))
    cells = [
        _cell(column[top:bottom, left:right], ink[top:bottom], em, paper)
        for top, bottom in _characters(ink, em)
    ]
    return np.hstack(cells)


def _band(ink: np.ndarray) -> tuple[int, int]:
    """The left and right of the characters, without ruby, rules and the edges of the next columns."""
    side = ink.shape[1]
    stats = cv2.connectedComponentsWithStats(ink.view(np.uint8))[2][1:]
    lefts, rights = stats[:, 0], stats[:, 0] + stats[:, 2]
    is_own = (lefts < (1 - _MARGIN) * side) & (rights > _MARGIN * side)
    return (int(lefts[is_own].min()), int(rights[is_own].max())) if is_own.any() else (0, side)


def _characters(ink: np.ndarray, em: float) -> list[tuple[int, int]]:
    """The top and bottom of each, cut so that all take about an em, and through as little ink as may be."""
    cuts = _cuts(ink, em)
    bearings = [min((cut.start - cut.end) / em / 2, _MOST_BEARING) for cut in cuts]
    best = [(0.0, 0)]  # For each cut, the least cost down to it, and the cut before it.
    for number, cut in enumerate(cuts[1:], 1):
        least = (math.inf, 0)
        for before in reversed(range(number)):
            height = (cut.end - cuts[before].start) / em
            if height > 1.25 * _TALLEST and before < number - 1:
                break
            misfit = (height + bearings[before] + bearings[number] - 1) ** 2 + 4 * max(0, height - _TALLEST)
            least = min(least, (best[before][0] + cut.cost + misfit, before))
        best.append(least)
    found, number = [], len(cuts) - 1
    while number:
        found.append((cuts[best[number][1]].start, cuts[number].end))
        number = best[number][1]
    return found[::-1]


def _cuts(ink: np.ndarray, em: float) -> list[_Cut]:
    """Where characters may part: at each gap, and at the faintest rows between, since they may touch."""
    profile, step, beyond = ink.sum(1), max(2, round(em / 5)), round(_MOST_BEARING * em)
    edges = np.flatnonzero(np.diff(profile > 0, prepend=False, append=False)).tolist()
    cuts = [_Cut(edges[0] - beyond, edges[0], 0)]
    for top, bottom, below in zip(edges[::2], edges[1::2], [*edges[2::2], edges[-1] + beyond], strict=True):
        # 。 and 、 stand on the right, and may share their em with a bracket.
        if 0.15 < (bottom - top) / em < _FLAT and not ink[top:bottom, : ink.shape[1] // 2].any():
            cuts[-1:] = [cuts[-1]._replace(cost=-1), _Cut(bottom, below, -1)]
            continue
        for start in range(top + step, bottom - step, step):
            row = start + int(profile[start : start + step].argmin())
            cuts.append(_Cut(row, row, 0.1 + profile[row] / em))
        cuts.append(_Cut(bottom, below, 0))
    return cuts


def _cell(character: np.ndarray, ink: np.ndarray, em: float, paper: np.ndarray) -> np.ndarray:
    """A character as a row has it. In a column, ー, … and brackets are turned, and small ones stand right."""
    inked = np.flatnonzero(ink.any(0))
    height, width, drop = len(ink) / em, (inked[-1] + 1 - inked[0]) / em, 0.0
    aside = (inked[0] + inked[-1] + 1 - ink.shape[1]) / 2
    pieces = 1 + np.count_nonzero(np.diff(np.flatnonzero(ink.any(1))) > 1)
    tight = character[:, max(0, inked[0] - 1) : inked[-1] + 2]
    if width < _THIN and height > 0.6 and pieces != 2:  # Two pieces are ! or a colon.
        character = np.rot90(tight)
    elif _THIN < height < _FLAT and width > 0.55 and pieces == 1:
        character, drop = np.rot90(tight), -aside
    elif max(height, width) < _SMALL and aside > 0.04 * em:
        character, drop = tight, 1.3 * aside
    size = round(1.35 * em), max(round(1.05 * em), character.shape[1])
    cell, character = np.full((*size, *character.shape[2:]), paper, np.uint8), character[: size[0]]
    spare, left = size[0] - len(character), (size[1] - character.shape[1]) // 2
    top = min(max(0, round(spare / 2 + drop)), spare)
    cell[top : top + len(character), left : left + character.shape[1]] = character
    return cell


def evenly_cut(column: np.ndarray) -> np.ndarray:
    """The same, for a sign: its characters have one height, but any width, and its ground is not clean."""
    seen = resized(as_grey(column), _SEEN_WIDTH, max(2, round(len(column) * _SEEN_WIDTH / column.shape[1])))
    middle = seen[:, _SEEN_WIDTH // 8 : -_SEEN_WIDTH // 8].astype(np.float32)
    profile = np.abs(np.diff(middle)).sum(1)
    inked = np.flatnonzero(profile >= 0.4 * median(profile.tolist()))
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
    good_enough = min(depths.values()) + 0.08 * median(profile[top:bottom].tolist())
    cuts = gaps(max(count for count, depth in depths.items() if depth <= good_enough))
    rows = (np.array([max(0, top - 2), *cuts + 0.5, bottom + 2]) * len(column) / len(seen)).astype(int)
    side = min(column.shape[1], 2 * _SEEN_WIDTH)
    cells = [column[min(start, len(column) - 1) : max(end, start + 1)] for start, end in pairwise(rows)]
    return np.hstack([resized(cell, side, side) for cell in cells])


def whole_column(image: np.ndarray, quad: np.ndarray) -> np.ndarray:
    """The quad grown up and down to a wide gap or an outline: the detector breaks columns at punctuation."""
    width, height = geometry.size(quad)
    reach = _REACH * width / height
    strip = rectify(image, geometry.part(quad, -0.15, -reach, 1.15, 1 + reach))
    if strip.shape[1] > _WIDEST_STRIP:  # That of a sign has millions of pixels.
        strip = resized(strip, _WIDEST_STRIP, round(len(strip) * _WIDEST_STRIP / strip.shape[1]))
    ink = _ink(strip)
    rows, across = ink.shape
    side, first, last = across / 1.3, rows * reach / (1 + 2 * reach), rows * (1 + reach) / (1 + 2 * reach)
    core = np.s_[:, round(0.22 * across) : round(0.78 * across)]
    # Ink that runs on beside the column is a rule, a balloon or a drawing.
    count, labels = cv2.connectedComponents(ink.view(np.uint8))
    runs_on = np.bincount(labels[:, [0, -1]].ravel(), minlength=count) > 0
    outlines = np.flatnonzero((runs_on[np.asarray(labels[core], int)] & ink[core]).any(1))
    top, bottom = outlines[outlines < first].max(initial=-1) + 1, outlines[outlines > last].min(initial=rows)
    inked = top + np.flatnonzero(ink[core][top:bottom].any(axis=1))
    if not inked.size:
        return quad
    middle = inked[np.abs(inked - rows / 2).argmin()]
    runs = np.split(inked, np.flatnonzero(np.diff(inked) > 1.1 * side) + 1)
    run = next(run for run in runs if run[-1] >= middle)
    start, end = max(run[0] - 0.1 * side, top), min(run[-1] + 1 + 0.1 * side, bottom)
    return geometry.part(geometry.part(quad, 0, -reach, 1, 1 + reach), 0, start / rows, 1, end / rows)


def _ink(crop: np.ndarray) -> np.ndarray:
    contrast = contrast_with_median(as_grey(crop))
    return np.asarray(contrast > 0.22 * contrast.max())  # Hairlines, as in 一, are faint.
