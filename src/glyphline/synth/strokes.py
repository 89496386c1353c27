"""Han characters written with a pen, stroke by stroke, and never twice alike."""

import json
import random
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from glyphline.synth.fonts import EM, Face, Glyph
from glyphline.synth.noise import grain

_UNIT, _TOP = 1024, 900  # Of the stored coordinates, whose y runs upwards.
_FINE, _SIDE = 2, round(1.4 * EM)


class Strokes(NamedTuple):
    points: np.ndarray  # Along the middle of each stroke, in ems from the character's centre.
    stroke: np.ndarray  # Each point's.
    starts: np.ndarray  # The first point of each stroke but the first.


def load_strokes(path: Path) -> dict[str, Strokes]:
    """By character. Assets that were fetched without them have none."""
    found = {}
    for char, medians in (json.loads(path.read_bytes()) if path.exists() else {}).items():
        points = (np.concatenate(medians, dtype=np.float32) - (0, _TOP)) * (1, -1) / _UNIT - 0.5
        lengths = list(map(len, medians))
        found[char] = Strokes(points, np.repeat(range(len(lengths)), lengths), np.cumsum(lengths)[:-1])
    return found


def pen_face(rng: random.Random, strokes: dict[str, Strokes], text: str, pen: float, haste: float) -> Face:
    """One writer's forms of the text's characters. `pen` is a width in ems; `haste` runs from 0 to 1."""
    habit = np.array(
        [[rng.uniform(0.8, 1.05), -rng.uniform(-0.03, 0.2) * haste], [rng.gauss(0, 0.1) * haste, 1]]
    )
    written = (char for char in dict.fromkeys(text) if char in strokes)
    return Face.of_glyphs("Pen", {char: _written(rng, strokes[char], habit, pen, haste) for char in written})


def _written(rng: random.Random, strokes: Strokes, habit: np.ndarray, pen: float, haste: float) -> Glyph:
    points, stroke, starts = strokes
    noise = grain(rng, (len(starts) + 4, 6)) * haste
    own = noise[stroke]
    along = points - points[np.append(0, starts)][stroke]
    # Each stroke is moved, lengthened and turned about its start, and then the whole is bent.
    points = (
        points + own[:, :2] * 0.022 + along * own[:, 2:3] * 0.1 + along[:, ::-1] * own[:, 3:4] * (0.06, -0.06)
    )
    points = points + np.sin(points * 4 + noise[-1, :2] * 3)[:, ::-1] * noise[-2, :2] * 0.04
    points = points @ (habit + noise[-3, :4].reshape(2, 2) * 0.05)
    fixed = ((points * EM + _SIDE / 2) * _FINE).astype(np.int32)
    hops = np.abs(points[starts] - points[starts - 1]).sum(1)
    lifts = starts[
        hops > haste * rng.uniform(0, 0.55) * (1 + noise[: len(starts), 4])
    ]  # The rest are joined.
    ink = np.zeros((_SIDE * _FINE, _SIDE * _FINE), np.uint8)
    cv2.polylines(ink, np.split(fixed, lifts), False, 255, max(1, round(pen * EM * _FINE)))
    small = cv2.resize(ink, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    x, y, width, height = cv2.boundingRect(small)
    top = y - _SIDE // 2 - round(0.36 * EM)
    return Glyph(small[y : y + height, x : x + width], 2, top, max(width, 0.7 * EM) + 4)
