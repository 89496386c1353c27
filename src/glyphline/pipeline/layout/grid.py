"""The table network's input: a table cut wherever a row or column might begin, and what each place holds."""

from typing import NamedTuple

import numpy as np

from glyphline.pipeline.layout.measures import enclosing, squashed, usual, usual_height
from glyphline.pipeline.layout.sketch import Sketch, Words
from glyphline.pipeline.layout.traits import INK, PAPER, STROKES, WORD_END, WORD_START

PLACE_FEATURES = len(WORD_START) + len(WORD_END) + 32
_MOST_PLACES = 200_000
_SPACE = 0.6  # The widest between words, in line heights; that of a monospaced face.
_DIP = 0.75  # Of the words on either side, the most that may cross a cut.


class Cuts(NamedTuple):
    """Along one axis. The first and the last are the table's edges."""

    places: np.ndarray
    is_ruled: np.ndarray
    strips: np.ndarray  # For each word, the index of the cut before its centre.


class Grid(NamedTuple):
    columns: Cuts
    rows: Cuts
    features: np.ndarray  # By feature, row and column.
    opens: np.ndarray  # For each word, whether it begins its line or follows more than a word's space.


def table_grid(sketch: Sketch, words: Words, box: np.ndarray) -> Grid | None:
    """For at least one word; None if they are too scattered for a table. `box` is the table's."""
    unit = usual_height(words.boxes)
    boxes = words.boxes.astype(np.float64)
    box = enclosing(np.vstack([box, boxes]))
    down, across = (_near(rules, box, unit) for rules in (sketch.graphics.down, sketch.graphics.across))
    sides = boxes[:, 2:] - boxes[:, :2]
    inset = np.minimum(sides * [0.3, 0.27], unit * np.array([0.12, 2]))
    cores = boxes + np.hstack([inset, -inset])
    down = _clear_of(down, boxes)
    columns, rows = _cuts(cores, down, box, unit, 0), _cuts(cores, across, box, unit, 1)
    if len(columns.places) * len(rows.places) > _MOST_PLACES:
        return None
    layers = [
        *_wording(sketch, words, columns, rows, unit),
        *_crossings(cores, sketch.boxes[words.lines], columns, rows, unit),
        *_along(cores, down, columns, rows, unit, 0),
        *(np.transpose(layer) for layer in _along(cores, across, rows, columns, unit, 1)),
    ]
    features = np.empty((len(layers), len(rows.places) - 1, len(columns.places) - 1), np.float32)
    for index, layer in enumerate(layers):
        features[index] = layer
    spaces = np.maximum(boxes[1:, 0] - boxes[:-1, 2], boxes[:-1, 0] - boxes[1:, 2])
    return Grid(columns, rows, features, np.r_[True, (np.diff(words.lines) != 0) | (spaces > _SPACE * unit)])


def _near(rules: np.ndarray, box: np.ndarray, unit: float) -> np.ndarray:
    return rules[((rules[:, :2] < box[2:] + unit) & (rules[:, 2:] > box[:2] - unit)).all(1)]


def _clear_of(rules: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Without the vertical rules that mostly run through words, as stems in small print seem to."""
    words = words.astype(np.float32)
    places = (rules[:, :1] + rules[:, 2:3]) / 2
    rule, word = np.nonzero((words[:, 0] + 1 < places) & (places < words[:, 2] - 1))
    shared = np.minimum(rules[rule, 3], words[word, 3]) - np.maximum(rules[rule, 1], words[word, 1])
    lengths = rules[:, 3] - rules[:, 1]
    is_long = lengths > 0.8 * (words[:, 3].max() - words[:, 1].min())
    return rules[is_long | (np.bincount(rule, shared.clip(0), len(rules)) < 0.5 * lengths)]


def _cuts(boxes: np.ndarray, rules: np.ndarray, box: np.ndarray, unit: float, axis: int) -> Cuts:
    """The rules and the valleys between words, without those that would part nothing."""
    centres, low, high = (boxes[:, axis] + boxes[:, axis + 2]) / 2, box[axis], box[axis + 2]
    lengths = rules[:, 3 - axis] - rules[:, 1 - axis]
    ruled = zip(((rules[:, axis] + rules[:, axis + 2]) / 2).tolist(), lengths.tolist(), strict=True)
    # Each with its rank: any rule beats a valley, and the longer or the deeper wins.
    found = sorted([*_valleys(boxes[:, axis], boxes[:, axis + 2]), *ruled])
    found = [(low, np.inf), *(cut for cut in found if low < cut[0] < high), (high, np.inf)]
    passed = np.sort(centres).searchsorted([place for place, _ in found]).tolist()
    kept, counts = [found[0]], [0]
    for cut, count in zip(found[1:], passed[1:], strict=True):
        is_empty_cell = min(cut[1], kept[-1][1]) > 0 and cut[0] - kept[-1][0] > 0.9 * unit
        if count > counts[-1] or is_empty_cell or (len(kept) == 1 and cut[1] == np.inf):
            kept.append(cut)
            counts.append(count)
        elif cut[1] > kept[-1][1]:
            kept[-1] = cut
    places, ranks = np.array(kept).T
    return Cuts(places, (ranks > 0) & (ranks < np.inf), places[1:-1].searchsorted(centres, "right"))


def _valleys(starts: np.ndarray, ends: np.ndarray) -> list[tuple[float, float]]:
    """The middle of each dip in the number of words that cover a place, with that number negated."""
    edges = np.concatenate([starts, ends])
    by_place = edges.argsort(kind="stable")
    places, depths = edges[by_place].tolist(), np.where(by_place < len(starts), 1, -1).cumsum().tolist()
    valleys, peak, lowest, width, middle = [], 0, 0, 0.0, 0.0
    for depth, start, end in zip(depths, places, places[1:], strict=False):
        if peak and lowest <= _DIP * min(peak, depth):
            valleys.append((middle, -float(lowest)))
            peak = 0
        if depth > peak:
            peak = lowest = depth
        elif depth < lowest or (depth == lowest and end - start > width):
            lowest, width, middle = depth, end - start, (start + end) / 2
    return valleys


def _wording(sketch: Sketch, words: Words, columns: Cuts, rows: Cuts, unit: float) -> list[np.ndarray]:
    """Of the words centred in each place: how the first begins, how the last ends, and their lines."""
    shape = len(rows.places) - 1, len(columns.places) - 1
    first, last = np.full(shape, -1), np.full(shape, -1)
    by_left = words.boxes[:, 0].argsort()
    last[rows.strips[by_left], columns.strips[by_left]] = by_left
    first[rows.strips[by_left[::-1]], columns.strips[by_left[::-1]]] = by_left[::-1]
    boxes, lines, ink = words.boxes, sketch.boxes[words.lines], sketch.ink[words.lines]
    lefts, rights = np.full(shape[1], np.inf), np.full(shape[1], -np.inf)
    np.minimum.at(lefts, columns.strips, boxes[:, 0])
    np.maximum.at(rights, columns.strips, boxes[:, 2])
    left, right = lefts[columns.strips], rights[columns.strips]
    starts = [boxes[:, 0] - left, boxes[:, 0] - lines[:, 0], (lines[:, 0] + lines[:, 2] - left - right) / 2]
    ends = [right - boxes[:, 2], lines[:, 2] - boxes[:, 2]]
    looks = np.column_stack([ink[:, STROKES].mean(1), ink[:, INK], ink[:, PAPER]])
    looks = 3 * (looks - [usual(column, np.ones(len(column))) for column in looks.T])
    sizes = (boxes[:, 3] - boxes[:, 1]) / unit - 1
    opening = [
        words.text[:, WORD_START],
        squashed(np.transpose(starts) / unit),
        looks,
        sizes,
        np.ones(len(boxes)),
    ]
    closing = [words.text[:, WORD_END], squashed(np.transpose(ends) / unit)]
    return [
        layer
        for traits, chosen in ((opening, first), (closing, last))
        for layer in np.pad(np.column_stack(traits).clip(-3, 3).T, ((0, 0), (0, 1)))[:, chosen]
    ]


def _crossings(
    boxes: np.ndarray, lines: np.ndarray, columns: Cuts, rows: Cuts, unit: float
) -> list[np.ndarray]:
    """At the left of each place: whether a word or a line crosses the cut, and how far words keep off."""
    shape, cuts = (len(rows.places) - 1, len(columns.places) - 1), columns.places[:-1]
    ends, starts = np.full(shape, -np.inf), np.full(shape, np.inf)
    np.maximum.at(ends, (rows.strips, columns.strips), boxes[:, 2])
    np.minimum.at(starts, (rows.strips, columns.strips), boxes[:, 0])
    ends = np.hstack([np.full((shape[0], 1), -np.inf), np.maximum.accumulate(ends, 1)[:, :-1]])
    starts = np.minimum.accumulate(starts[:, ::-1], 1)[:, ::-1]
    inner = lines[:, ::2] + [0.4 * unit, -0.4 * unit]
    return [
        _covered(rows.strips, boxes[:, ::2], cuts, shape[0]),
        _covered(rows.strips, inner, cuts, shape[0]),
        _covered(rows.strips, boxes[:, ::2], (cuts + columns.places[1:]) / 2, shape[0]),
        *(squashed(gap / unit) / 2 for gap in (cuts - ends, starts - cuts, starts - ends)),
    ]


def _along(
    boxes: np.ndarray, rules: np.ndarray, own: Cuts, other: Cuts, unit: float, axis: int
) -> list[np.ndarray]:
    """By the other axis and this one: the rules at each strip's sides, and the strip's measures."""
    count, middles = len(own.places) - 1, (other.places[:-1] + other.places[1:]) / 2
    places = (rules[:, axis] + rules[:, axis + 2]) / 2
    nearest = ((own.places[:-1] + own.places[1:]) / 2).searchsorted(places)
    is_on = np.abs(own.places[nearest] - places) < unit
    ruled = _covered(nearest[is_on], rules[is_on, 1 - axis :: 2], middles, count + 1).T
    words = np.bincount(own.strips, minlength=count)
    centres = np.bincount(own.strips, boxes[:, axis] + boxes[:, axis + 2], count) / (2 * words.clip(1))
    centres = np.where(words, centres, (own.places[:-1] + own.places[1:]) / 2)
    pitches = np.diff(centres, prepend=own.places[0]) / unit
    excess = 2 * (pitches - usual(pitches[1:], np.ones(count - 1)))
    measures = squashed(np.stack([np.diff(own.places) / unit, pitches, excess]))
    ends = np.arange(count) == 0, np.arange(count) == count - 1
    strips = [*measures, *ends, np.sqrt(words / words.max())]
    return [ruled[:, :-1], ruled[:, 1:], *(strip[None] for strip in strips)]


def _covered(tracks: np.ndarray, spans: np.ndarray, places: np.ndarray, count: int) -> np.ndarray:
    """By track and place, whether one of that track's spans covers the place."""
    changes = np.zeros((count, len(places) + 1), np.int32)
    first, last = places.searchsorted(spans.T)
    np.add.at(changes, (tracks, first), 1)
    np.add.at(changes, (tracks, np.maximum(first, last)), -1)
    return changes.cumsum(1)[:, :-1] > 0
