"""Augmentation of sketches: the same page in other type, or from another scanner or detector."""

import numpy as np

from glyphline.core.result import KINDS
from glyphline.pipeline.layout.graphics import Graphics
from glyphline.pipeline.layout.measures import enclosing, usual_height
from glyphline.pipeline.layout.sketch import Sketch, Words
from glyphline.pipeline.layout.traits import INK, PAPER, SLANT, STROKES
from glyphline.training.structure.examples import Example, TableExample


def varied_page(example: Example, rng: np.random.Generator) -> Example:
    if rng.random() < 0.15:
        example = _without_hints(example)
    sketch, owners, count = example.sketch, example.owners, len(example.sketch.boxes)
    boxes, page = np.vstack([sketch.boxes, sketch.graphics.boxes]), sketch.page
    kept = (rng.random(len(boxes)) > 0.015) & ((owners >= 0) | (rng.random() < 0.4))
    kept[count:] = rng.random(len(boxes) - count) > 0.1
    if rng.random() < 0.1:
        kept &= (rng.random(len(example.kinds) + 1) > 0.2)[owners]
    if rng.random() < 0.1:  # A part of the page, as a screenshot or a region is.
        top, bottom = np.sort(rng.uniform(page[1], page[3], 2))
        kept &= (boxes[:, 1] > top) & (boxes[:, 3] < bottom)
        page = np.array([page[0], top, page[2], bottom])
    if not kept[:count].any():
        return example
    if rng.random() < 0.3:  # Other margins.
        text = enclosing(boxes[kept])
        page = text + (page - text) * rng.uniform(0.1, 1.6, 4)
    lines, drawn, graphics = kept[:count], kept[count:], sketch.graphics
    graphics = graphics._replace(boxes=graphics.boxes[drawn], traits=graphics.traits[drawn])
    sketch = Sketch(page, sketch.boxes[lines], sketch.text[lines], sketch.ink[lines], graphics)
    example = example._replace(sketch=_restyled(sketch, _stretch(rng), rng), owners=owners[kept])
    return _with_clutter(example, rng) if rng.random() < 0.2 else example


def _without_hints(example: Example) -> Example:
    """With paragraphs whose lines are all full and worded alike, so that only gaps and indents part them.

    Verse, capitals and many scripts give no other sign.
    """
    sketch = example.sketch
    boxes, text, owners = sketch.boxes.copy(), sketch.text.copy(), example.owners[: len(sketch.boxes)]
    for block in np.flatnonzero(example.kinds == KINDS.index("paragraph")):
        lines = np.flatnonzero(owners == block)
        if len(lines) > 1 and np.diff(np.sort(boxes[lines, 1])).min() > 0.5 * usual_height(boxes[lines]):
            inner = lines[boxes[lines, 1].argsort()[(len(lines) - 1) // 2]]
            text[lines], boxes[lines, 2] = text[inner], boxes[lines, 2].max()
    return example._replace(sketch=sketch._replace(boxes=boxes, text=text))


def _with_clutter(example: Example, rng: np.random.Generator) -> Example:
    """With graphics that are no figures, reaching in from the edges as shadows, folds and a desk do."""
    sketch, count = example.sketch, rng.integers(1, 4)
    corners = np.sort(rng.uniform(-0.4, 1.4, (count, 2, 2)).clip(0, 1), 1)
    boxes = (sketch.page[:2] + corners * (sketch.page[2:] - sketch.page[:2])).reshape(-1, 4)
    boxes = boxes[(corners[:, 1] - corners[:, 0]).min(1) > 0.04].astype(np.float32)
    traits = rng.uniform([0.1, 0.3, 0.1], [0.6, 1, 0.9], (len(boxes), 3))
    traits[:, 1] *= traits[:, 0]
    graphics = sketch.graphics
    graphics = graphics._replace(
        boxes=np.vstack([graphics.boxes, boxes]), traits=np.vstack([graphics.traits, traits])
    )
    owners = np.r_[example.owners, np.full(len(boxes), -1)]
    return example._replace(sketch=sketch._replace(graphics=graphics), owners=owners)


def varied_table(
    sketch: Sketch, table: TableExample, rng: np.random.Generator
) -> tuple[Sketch, TableExample]:
    words, stretch, box = table.words, _stretch(rng), table.box.copy()
    kept = rng.random(len(words.boxes)) > rng.choice([0, 0.02, 0.08])
    if rng.random() < 0.5:  # Fewer rows.
        rows = table.spans[:, 0]
        cut = rng.integers(2, max(3, rows.max() + 1))
        if cut in rows and not ((rows < cut) & (rows + table.spans[:, 2] > cut)).any():
            box[3] = table.cells[rows == cut, 1].min()
            kept &= rows[table.owners] < cut
    if not kept.any():
        return sketch, table
    boxes = _jittered(words.boxes[kept], usual_height(words.boxes), rng) * stretch
    words = Words(boxes, words.text[kept], words.lines[kept])
    if rng.random() < 0.5:  # The page network gave it its words alone.
        box = enclosing(boxes) / stretch
    table = TableExample(words, box * stretch, table.cells * stretch, table.spans, table.owners[kept])
    return _restyled(sketch, stretch, rng), table


def _stretch(rng: np.random.Generator) -> np.ndarray:
    return np.array([np.exp(rng.normal(0, 0.1)), 1] * 2, np.float32)


def _restyled(sketch: Sketch, stretch: np.ndarray, rng: np.random.Generator) -> Sketch:
    boxes = _jittered(sketch.boxes, usual_height(sketch.boxes), rng)
    growth = (boxes[:, 3] - boxes[:, 1]) * rng.uniform(-0.09, 0.09)
    boxes[:, 1] -= growth
    boxes[:, 3] += growth
    ink, noise = sketch.ink.copy(), rng.random()
    ink[:, STROKES] = ink[:, STROKES] * rng.uniform(0.7, 1.25) + rng.normal(0, 0.06 * noise, (len(ink), 3))
    ink[:, [SLANT, INK, PAPER]] += rng.normal(0, 0.025 * noise, (len(ink), 3))
    text, misread = sketch.text.copy(), rng.random(len(boxes)) < 0.04
    text[misread, :-3] = text[rng.integers(len(boxes), size=misread.sum()), :-3]
    lost = rng.choice([0, 0.2, 1], p=[0.75, 0.2, 0.05])
    across, down = (rules[rng.random(len(rules)) >= lost] * stretch for rules in sketch.graphics[:2])
    graphics = Graphics(across, down, sketch.graphics.boxes * stretch, sketch.graphics.traits)
    return Sketch(sketch.page * stretch, boxes * stretch, text, ink, graphics)


def _jittered(boxes: np.ndarray, unit: float, rng: np.random.Generator) -> np.ndarray:
    moves = rng.normal(0, rng.random(), boxes.shape) * [0.08, 0.035, 0.08, 0.035] * unit
    room = np.tile(boxes[:, 2:] - boxes[:, :2], 2) / 4
    return (boxes + moves.clip(-room, room)).astype(np.float32)
