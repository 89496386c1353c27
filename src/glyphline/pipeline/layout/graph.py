"""The page network's input: lines and graphics as nodes, each joined to its neighbours."""

from typing import NamedTuple

import numpy as np

from glyphline.pipeline.layout.graphics import GRAPHIC_TRAITS
from glyphline.pipeline.layout.measures import enclosing, squashed, usual, usual_height
from glyphline.pipeline.layout.sketch import Sketch
from glyphline.pipeline.layout.traits import DENSITY, INK, PAPER, SLANT, STROKES, TEXT_TRAITS, letters

# A node's neighbours. One that is missing is the node itself.
UP, UP_2, DOWN, DOWN_2, LEFT, RIGHT, BEFORE, AFTER, GRAPHIC = range(9)
SLOTS = 9
NODE_FEATURES, EDGE_FEATURES = TEXT_TRAITS + 46, 17
_BAND, _REACH = 256, 384  # Nodes are compared a band at a time, with this many above and below it.
_FAR = np.float32(1e9)


class Graph(NamedTuple):
    """The lines come first, then the graphics."""

    nodes: np.ndarray
    edges: np.ndarray  # By node and slot.
    neighbours: np.ndarray


def page_graph(sketch: Sketch) -> Graph:
    """For a page with at least one line."""
    unit, count = usual_height(sketch.boxes), len(sketch.boxes)
    boxes = np.vstack([sketch.boxes, sketch.graphics.boxes]) / np.float32(unit)
    across, down = sketch.graphics.across / np.float32(unit), sketch.graphics.down / np.float32(unit)
    neighbours, rules, around = np.empty((len(boxes), SLOTS), np.int64), [], []
    by_height = np.argsort(boxes[:, 1] + boxes[:, 3])
    for start in range(0, len(boxes), _BAND):
        band, near = (
            by_height[start : start + _BAND],
            by_height[max(0, start - _REACH) : start + _BAND + _REACH],
        )
        neighbours[band, :GRAPHIC], aligned = _nearest(boxes, band, near)
        neighbours[band, GRAPHIC] = _nearest_graphic(boxes, band, count)
        rules.append(np.hstack([_rules_beside(boxes[band], across, 1), _rules_beside(boxes[band], down, 0)]))
        around.append(aligned)
    back = by_height.argsort()
    distances = np.vstack(rules)[back]
    looks = np.zeros((len(boxes), 10), np.float32)
    looks[:count] = _looks(sketch, boxes[:count])
    wording = np.zeros((len(boxes), TEXT_TRAITS + GRAPHIC_TRAITS + 2), np.float32)
    wording[:count, :TEXT_TRAITS] = sketch.text
    wording[count:, TEXT_TRAITS:] = np.hstack([sketch.graphics.traits, _contents(boxes, count)])
    places = _places(boxes, count, sketch.page / unit)
    nodes = np.hstack([wording, looks, places, squashed(distances) / 2, np.vstack(around)[back]])
    return Graph(nodes.astype(np.float32), _edges(boxes, looks, distances, neighbours), neighbours)


def _nearest(boxes: np.ndarray, band: np.ndarray, near: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The neighbours of a band's nodes, and how many others share their left, right, centre and row."""
    left, top, right, bottom = boxes[band].T[:, :, None]
    lefts, tops, rights, bottoms = boxes[near].T
    apart = np.maximum(lefts - right, left - rights)
    gap = np.maximum(tops - bottom, top - bottoms)
    is_level = gap < -0.45 * np.minimum(bottom - top, bottoms - tops)
    is_higher, is_lefter = tops + bottoms < top + bottom, lefts + rights < left + right
    starts = np.abs(lefts - left)
    above, below = ~is_level & is_higher, ~is_level & ~is_higher
    stacked = np.where(apart < 0, gap + 0.004 * starts, _FAR)
    loose = gap + 0.3 * np.maximum(apart, 0) - 0.004 * starts
    beside = is_level & (apart > -0.5 * np.minimum(right - left, rights - lefts))
    sides = (above, above, below, below, beside & is_lefter, beside & ~is_lefter, above, below)
    costs = np.where(np.stack(sides), np.stack([stacked] * 4 + [apart] * 2 + [loose] * 2), _FAR)
    rows = np.arange(len(band))
    for first in (UP, DOWN):
        costs[first + 1, rows, costs[first].argmin(1)] = _FAR
    best = costs.argmin(2)
    found = np.where(costs[np.arange(len(costs))[:, None], rows, best] < _FAR, near[best], band)
    ends, centres = np.abs(rights - right), np.abs(lefts + rights - left - right) / 2
    aligned = (np.stack([starts, ends, centres]) < 0.3) & (gap < 8)
    return found.T, np.log1p(np.vstack([aligned.sum(2), is_level.sum(1)]).T.clip(0, 16)) / 2


def _nearest_graphic(boxes: np.ndarray, band: np.ndarray, count: int) -> np.ndarray:
    """Of those that a node lies in, the smallest."""
    if count == len(boxes):
        return band
    own, graphics = boxes[band, None], boxes[count:]
    gaps = np.maximum(graphics[:, :2] - own[..., 2:], own[..., :2] - graphics[:, 2:]).clip(0).sum(2)
    costs = gaps + 0.01 * (graphics[:, 2:] - graphics[:, :2]).sum(1)
    costs[band[:, None] == np.arange(count, len(boxes))] = _FAR
    return count + costs.argmin(1)


def _rules_beside(boxes: np.ndarray, rules: np.ndarray, axis: int) -> np.ndarray:
    """For the nearest rule on either side along an axis: how far it is, and how far each end juts out."""
    rules = np.vstack([rules, np.array([[-_FAR, -_FAR, _FAR, _FAR]] * 2)])
    places = (rules[:, axis] + rules[:, axis + 2]) / 2
    places[-2:] = -_FAR / 2, _FAR / 2
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    other = centres[:, 1 - axis, None]
    offsets = places - centres[:, axis, None]
    faces = (rules[:, 1 - axis] < other) & (other < rules[:, 3 - axis])
    columns = []
    for sign, edge in ((-1, boxes[:, axis]), (1, boxes[:, axis + 2])):
        best = np.where(faces & (sign * offsets > 0), sign * offsets, _FAR).argmin(1)
        rule = rules[best]
        ends = boxes[:, 1 - axis] - rule[:, 1 - axis], rule[:, 3 - axis] - boxes[:, 3 - axis]
        columns += [sign * (places[best] - edge), *ends]
    return np.stack(columns, 1)


def _looks(sketch: Sketch, boxes: np.ndarray) -> np.ndarray:
    """Each line's size, weight and shade beside those of the body text."""
    width, height = (boxes[:, 2:] - boxes[:, :2]).clip(0.05).T
    ink, pitch = sketch.ink, np.log(np.maximum(width, height) / letters(sketch.text))
    weight = ink[:, STROKES].mean(1)
    own = np.column_stack([np.log(height), pitch, weight, ink[:, SLANT], ink[:, INK], ink[:, PAPER]])
    body = [usual(column, width) for column in own.T]
    starts = ink[:, STROKES][:, ::2] - body[2]
    relative = np.column_stack([(own - body) * [3, 3, 4, 6, 3, 3], 3 * starts]).clip(-3, 3)
    return np.column_stack([relative, 3 * ink[:, DENSITY] - 1, ink[:, INK] > ink[:, PAPER]])


def _contents(boxes: np.ndarray, count: int) -> np.ndarray:
    """For each graphic, a one, and how much of it is covered with text."""
    graphics, lines = boxes[count:, None], boxes[:count]
    shared = np.minimum(graphics[..., 2:], lines[:, 2:]) - np.maximum(graphics[..., :2], lines[:, :2])
    covered = shared.clip(0).prod(2).sum(1) / (boxes[count:, 2:] - boxes[count:, :2]).prod(1).clip(0.01)
    return np.column_stack([np.ones(len(covered)), np.sqrt(covered.clip(0, 1))])


def _places(boxes: np.ndarray, count: int, page: np.ndarray) -> np.ndarray:
    """Each node's size, and its place among the text and on the page."""
    low, high = enclosing(boxes[:count]).reshape(2, 2)
    sides, whole = boxes[:, 2:] - boxes[:, :2], (high - low).clip(0.1)
    margins = np.hstack([boxes[:, :2] - low, high - boxes[:, 2:]])
    on_page = (boxes - page[[0, 1, 0, 1]]) / (page[2:] - page[:2])[[0, 1, 0, 1]]
    extent = np.broadcast_to(squashed(whole / 8) - 1, (len(boxes), 2))
    distances = np.column_stack([sides, margins, np.abs(margins[:, 0] - margins[:, 2])])
    shares = (sides / whole).clip(0, 2)
    return np.hstack([squashed(distances) / 2, shares, 2 * on_page.clip(0, 1) - 1, extent])


def _edges(boxes: np.ndarray, looks: np.ndarray, rules: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    own, other = boxes[:, None], boxes[neighbours]
    is_there = neighbours != np.arange(len(boxes))[:, None]
    shifts = other - own
    centres = (shifts[..., :2] + shifts[..., 2:]) / 2
    gaps = np.maximum(other[..., :2] - own[..., 2:], own[..., :2] - other[..., 2:])
    # A paragraph's end shows in a pitch that is a little wider than usual.
    pitches = np.abs(centres[..., 1:])
    leading = usual(pitches[:, UP, 0], is_there[:, UP] * (boxes[:, 2] - boxes[:, 0]))
    closest = np.where(is_there[:, [UP, DOWN]], pitches[:, [UP, DOWN], 0], _FAR).min(1)[:, None, None]
    distances = np.concatenate(
        [shifts[..., ::2], centres, gaps, 2 * (pitches - leading), pitches - closest], 2
    )
    before, after = rules[:, None, [6, 0]], rules[:, None, [9, 3]]
    is_ruled = np.where(centres < 0, before, after) < gaps + 0.3
    changes = (looks[neighbours, :6] - looks[:, None, :6]).clip(-3, 3)
    edges = np.concatenate([squashed(distances), is_ruled, changes, is_there[..., None]], 2, dtype=np.float32)
    return edges * is_there[..., None]
