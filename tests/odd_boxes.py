"""Seeded sets of boxes in the odd arrangements that pages, PDFs and label files can have."""

import cv2
import numpy as np

from glyphline.core import geometry

WIDTH, HEIGHT = 320, 240
TEXTS = [
    "and so the story goes on and on",
    "0",
    "1,234.50",
    "-",
    "合计金额大写人民币壹佰元整",
    "שלום עולם",
    "A b",
]


def _boxes(left, top, width, height):
    sides = np.broadcast_arrays(left, top, width, height)
    return [geometry.rectangle(x, y, x + w, y + h) for x, y, w, h in np.column_stack(sides)]


def _scattered(random, count):
    return _boxes(*random.uniform(1, [WIDTH, HEIGHT, 150, 40], (count, 4)).T)


def _stacked(random, count, flush):
    widths = random.uniform(90, 200, count)
    return _boxes(random.uniform(210, 211) - flush * widths, 9 * np.arange(count), widths, 7)


def _turned(quad, degrees):
    return cv2.transform(quad[None], cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), degrees, 1))[0]


KINDS = {
    "none": lambda random, count: [],
    "one": lambda random, count: _scattered(random, 1),
    "identical": lambda random, count: _scattered(random, 1) * count,
    "nested": lambda random, count: [_boxes(n, n, 300 - 2 * n, 90 - 2 * n)[0] for n in range(count)],
    "points": lambda random, count: _boxes(*random.uniform(0, HEIGHT, (2, count)), 0, 0),
    "one point": lambda random, count: _boxes(np.zeros(count), 0, 0, 0),
    "no width": lambda random, count: _boxes(*random.uniform(0, HEIGHT, (2, count)), 0, 20),
    "no height": lambda random, count: _boxes(*random.uniform(0, HEIGHT, (2, count)), 80, 0),
    "specks": lambda random, count: _boxes(*random.uniform(0, [HEIGHT, HEIGHT, 1, 1], (count, 4)).T),
    "one row": lambda random, count: _boxes(20 * np.arange(count), 50, random.uniform(15, 30), 9),
    "one start": lambda random, count: _stacked(random, count, 0),
    "one end": lambda random, count: _stacked(random, count, 1),
    "huge": lambda random, count: [quad * 1e6 - 1e8 for quad in _scattered(random, count)],
    "off the page": lambda random, count: [
        quad * 2 + int(random.choice([-900, 0, 900])) for quad in _scattered(random, count)
    ],
    "turned alike": lambda random, count: list(
        map(_turned, _stacked(random, count, 0), [45 * count] * count)
    ),
    "turned at random": lambda random, count: [
        _turned(q, random.uniform(0, 360)) for q in _scattered(random, count)
    ],
    "mirrored": lambda random, count: [quad[::-1].copy() for quad in _scattered(random, count)],
    "twisted": lambda random, count: list(random.uniform(0, HEIGHT, (count, 4, 2)).astype(np.float32)),
}


def odd_sets(kind, counts=(2, 7, 27)):
    """Lists of (text, quad). The kind "mixed" has some boxes of every other."""
    for count in counts:
        random = np.random.default_rng([count, *kind.encode()])
        if kind == "mixed":
            quads = [quad for make in KINDS.values() for quad in make(random, 1 + count // 7)]
        else:
            quads = KINDS[kind](random, count)
        yield [(TEXTS[0], quad) for quad in quads]
        yield [(TEXTS[random.integers(len(TEXTS))], quad) for quad in quads]
