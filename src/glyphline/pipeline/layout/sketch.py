"""A page reduced to boxes and numbers, which is all that the layout networks see of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from glyphline.core.result import Line
from glyphline.pipeline.layout.frame import Frame, fitted_frame, quads_of
from glyphline.pipeline.layout.graphics import Graphics, find_graphics
from glyphline.pipeline.layout.measures import mirrored, usual_height
from glyphline.pipeline.layout.traits import STROKES, ink_traits, text_traits


class Sketch(NamedTuple):
    page: np.ndarray  # Its box. All boxes are on the straight page.
    boxes: np.ndarray  # Of the lines.
    text: np.ndarray  # The traits of each line's wording,
    ink: np.ndarray  # and of its ink.
    graphics: Graphics


class Words(NamedTuple):
    boxes: np.ndarray
    text: np.ndarray
    lines: np.ndarray  # The index of each word's line in the sketch.


def sketched(lines: Sequence[Line], pixels: np.ndarray, leftward: bool = False) -> tuple[Sketch, Frame]:
    """A page that is read `leftward` is mirrored, as the networks know only those that start on the left."""
    grey = pixels if pixels.ndim == 2 else pixels[..., 1].copy()
    quads = quads_of(lines)
    frame = fitted_frame(lines, grey.shape, quads, leftward)
    boxes = frame.boxes(quads)
    graphics = find_graphics(grey, frame, boxes, usual_height(boxes))
    text = text_traits([line.text for line in lines])
    sketch = Sketch(frame.page, boxes, text, ink_traits(grey, quads), graphics)
    return in_a_mirror(sketch, frame) if leftward else (sketch, frame)


def in_a_mirror(sketch: Sketch, frame: Frame) -> tuple[Sketch, Frame]:
    """Both with left and right swapped."""
    ink, (across, down, boxes, traits) = sketch.ink.copy(), sketch.graphics
    ink[:, STROKES] = sketch.ink[:, STROKES][:, ::-1]
    graphics = Graphics(mirrored(across), mirrored(down), mirrored(boxes), traits)
    other = Sketch(mirrored(sketch.page), mirrored(sketch.boxes), sketch.text, ink, graphics)
    return other, replace(frame, is_mirrored=not frame.is_mirrored)


def words_of(lines: Sequence[Line], chosen: Sequence[int], frame: Frame) -> Words:
    """Those of the chosen lines, in turn."""
    words = [word for index in chosen for word in lines[index].words]
    boxes = frame.boxes(quads_of(words))
    owners = np.repeat(chosen, [len(lines[index].words) for index in chosen]).astype(int)
    return Words(boxes, text_traits([word.text for word in words]), owners)
