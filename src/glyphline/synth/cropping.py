"""Cutting a line out of its surroundings, as imperfectly as a detector or a person does."""

import random

import cv2
import numpy as np

from glyphline.synth import clutter
from glyphline.synth.fonts import EM
from glyphline.synth.typeset import Setting


def add_surroundings(rng: random.Random, setting: Setting) -> None:
    """The tips of neighbouring lines, underlines and table borders."""
    ink = setting.ink
    left, top, right, bottom = setting.body
    body = ink[top:bottom].copy()
    if rng.random() < 0.3 and (edge := top - rng.randint(1, 10)) > 0:
        rows = min(edge, len(body))
        ink[edge - rows : edge] = np.roll(body[-rows:, ::-1], rng.randrange(ink.shape[1]), axis=1)
    if rng.random() < 0.3 and (edge := bottom + rng.randint(1, 10)) < len(ink):
        rows = min(len(ink) - edge, len(body))
        ink[edge : edge + rows] = np.roll(body[:rows], rng.randrange(ink.shape[1]), axis=1)
    if rng.random() < 0.14 and "_" not in setting.text:
        start = rng.choice([0, 0, left, rng.randint(0, right)])
        y = rng.choice([setting.baseline + rng.randint(0, 7), bottom + rng.randint(0, 6)])
        clutter.rule(rng, ink, start, rng.choice([right, ink.shape[1]]), y, rng.randint(1, 4))
    if rng.random() < 0.05:
        clutter.rule(rng, ink, 0, ink.shape[1], top - rng.randint(3, 9), rng.randint(1, 3))
    if rng.random() < 0.05:
        x = rng.choice([max(0, left - rng.randint(5, 14)), right + rng.randint(3, 12)])
        ink[:, x : x + rng.randint(1, 3)] = 255
    if rng.random() < 0.015 and sum(map(str.isalnum, setting.text)) > 3:  # Struck out, but still to be read.
        start, end = sorted(round(edge) for edge in rng.choices([left, right, *setting.spans[:, 0]], k=2))
        y = setting.baseline - rng.randint(9, 15)
        ink[y : y + rng.randint(1, 3), slice(left, right) if end - start < EM else slice(start, end)] = 255
    if rng.random() < 0.02 and setting.text[0].isalnum() and setting.text[-1].isalnum():
        _add_leader(rng, setting)
    if rng.random() < 0.02:
        clutter.scribble(rng, ink, rng.randint(1, 2))
    if rng.random() < 0.05:
        clutter.overprint(rng, ink)


def _add_leader(rng: random.Random, setting: Setting) -> None:
    """The first dots of a leader, a space away from the text."""
    left, top, right, bottom = setting.box
    gap, pitch, radius = rng.randint(11, 17), rng.randint(8, 13), rng.randint(1, 2)
    is_after = rng.random() < 0.65
    for x in range(right + gap, setting.ink.shape[1], pitch) if is_after else range(left - gap, 0, -pitch):
        cv2.circle(setting.ink, (x, setting.baseline - radius - 1), radius, 255, -1, cv2.LINE_AA)
    reach = rng.randint(6, 20)
    setting.box = (left, top, right + reach, bottom) if is_after else (left - reach, top, right, bottom)


def cut_out(
    rng: random.Random, ink: np.ndarray, setting: Setting, stretch: float, camera: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Crop by an imperfect quadrilateral. Returns the crop and the characters' spans within it."""
    left, top, right, bottom = setting.body
    loose = 0.42 if rng.random() < 0.25 else 0.24
    above, below = (EM * rng.triangular(-0.05, loose, 0.11) for _ in range(2))
    before, after = (EM * rng.triangular(-0.03, 0.55, 0.12) for _ in range(2))
    is_word = any(map(str.isalnum, setting.text)) and (setting.text.isalnum() or len(setting.text) > 3)
    if camera and is_word and rng.random() < 0.6:  # Someone cropped it closely, or cut into it.
        left, top, right, bottom = setting.box
        above, below, before, after = (EM * rng.triangular(-0.09, 0.22, 0.01) for _ in range(4))
    elif len(setting.text) > 1 and setting.text.isalpha() and rng.random() < 0.55:
        left, top, right, bottom = setting.box  # Alone on a page, "sun" gets no room for taller letters.
    left_x, right_x, top_y, bottom_y = left - before, right + after, top - above, bottom + below
    quad = np.array([[left_x, top_y], [right_x, top_y], [right_x, bottom_y], [left_x, bottom_y]], np.float32)
    if rng.random() < 0.4:  # Skew and perspective only ever widen the margins.
        reach = EM * (0.22 if camera else 0.16)
        quad[:, 1] += [sign * reach * rng.random() ** 2 for sign in (-1, -1, 1, 1)]
    if rng.random() < (0.6 if camera else 0.08):
        slant = (bottom_y - top_y) * rng.gauss(0, 0.09)
        quad[:, 0] += [slant - abs(slant), slant + abs(slant), abs(slant) - slant, -abs(slant) - slant]

    height = round(float(quad[2:, 1].mean() - quad[:2, 1].mean()))
    # Never so narrow that CTC has too few frames for the characters.
    width = max(8, round(max((right_x - left_x) * stretch, len(setting.text) * height * 0.22)))
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    warp = cv2.getPerspectiveTransform(quad, corners)
    edges = np.stack([setting.spans.ravel(), np.full(setting.spans.size, (top + bottom) / 2, np.float32)], 1)
    spans = cv2.perspectiveTransform(edges[None], warp)[0, :, 0].reshape(-1, 2) / width
    return cv2.warpPerspective(ink, warp, (width, height)), spans
