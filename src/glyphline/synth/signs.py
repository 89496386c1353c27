"""Photographed words: shop fronts, labels, number plates and meters."""

import random
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from glyphline.synth import capture, clutter, figures
from glyphline.synth.cropping import add_surroundings, cut_out
from glyphline.synth.dots import dot_face
from glyphline.synth.fonts import EM, Face
from glyphline.synth.material import Material
from glyphline.synth.noise import log_uniform
from glyphline.synth.printing import dotted
from glyphline.synth.segments import segment_face
from glyphline.synth.typeset import Setting, Style, typeset

_RULED_FACES = 600


def lettering(rng: random.Random, material: Material, chinese: bool) -> Setting | None:
    kind, maker = rng.random(), material.text
    if chinese or kind < 0.12:
        text = maker.line(rng, rng.randint(3, 11), chinese)
        return typeset(rng, text, Style.random(rng, material.faces_for(rng, text), chinese))
    if kind < 0.25:
        return displayed(rng, material, has_segments=kind < 0.2)
    text = maker.within_alphabet(figures.plate(rng)) if kind < 0.37 else maker.sign(rng)
    style = Style.random(rng, [_sign_face(rng, material, text)], chinese=False)
    if text.istitle() and style.faces[0].group != "hand" and rng.random() < 0.3:
        style = replace(style, small_capitals=rng.uniform(0.68, 0.86))
    if (spacing := rng.random()) < 0.25:
        style = replace(style, tracking=rng.uniform(-0.07, 0))
    elif spacing < 0.35 and text.isalpha():
        style = replace(style, tracking=log_uniform(rng, 0.1, 0.8), most_tracking=1.0, ligatures=False)
    return typeset(rng, text, style)


def displayed(rng: random.Random, material: Material, has_segments: bool) -> Setting | None:
    """In seven segments, or in dots."""
    if has_segments:
        text, face = figures.meter_reading(rng), segment_face(rng.randrange(_RULED_FACES))
    else:
        kinds = rng.sample([figures.plate, figures.figure, figures.date, material.text.sign], 2)
        text, face = " ".join(kind(rng) for kind in kinds).upper(), dot_face(rng.randrange(_RULED_FACES))
    setting = typeset(rng, material.text.within_alphabet(text), Style([face]))
    return setting and replace(setting, is_delicate=True)


def _sign_face(rng: random.Random, material: Material, text: str) -> Face:
    """Signs are set in heavy and decorative faces far more often than pages are."""
    faces = [material.fonts.pick(rng, text) for _ in range(4)]
    joined_up = 0.3 if text.isupper() else 4
    weights = [{"display": 8, "hand": joined_up}.get(f.group, 3 if f.is_heavy else 1) for f in faces]
    return rng.choices(faces, weights)[0]


def photographed(
    rng: random.Random, setting: Setting, photos: Sequence[np.ndarray], delicate: bool
) -> tuple[np.ndarray, str, np.ndarray]:
    """The image, its text and the characters' spans."""
    is_dotted = not delicate and rng.random() < (0.04 if setting.text.isalpha() else 0.15)
    if not delicate and setting.text.isalnum() and not is_dotted and rng.random() < 0.35:
        setting.ink = cv2.dilate(setting.ink, np.ones((rng.randint(2, 3), rng.randint(2, 4)), np.uint8))
    if not delicate and rng.random() < 0.2:
        _add_neighbours(rng, setting)
    if rng.random() < 0.3:
        _bend(rng, setting)
    add_surroundings(rng, setting)
    if rng.random() < 0.12:  # The rim of a plate or a display.
        left, top, right, bottom = setting.body
        across, down = rng.randint(6, 20), rng.randint(5, 14)
        corners = (left - across, top - down), (right + across, bottom + down)
        cv2.rectangle(setting.ink, *corners, rng.randint(120, 255), rng.randint(2, 6))
    ink = setting.ink.astype(np.float32) * (1 / 255)
    stretch = log_uniform(rng, 0.72, 1.3) if delicate else log_uniform(rng, 0.6, 1.55)
    ink, spans = cut_out(rng, dotted(rng, ink) if is_dotted else ink, setting, stretch, camera=True)
    height = round(log_uniform(rng, 17 if delicate else 13, 48))
    ink = capture.sampled(ink, height)
    behind = capture.backdrop(rng, ink.shape, photos)
    if rng.random() < 0.25:  # Bricks, frames and railings.
        behind = behind * 0.4 + clutter.figure(rng, *ink.shape) * np.float32(0.3)
    image = capture.on_sign(rng, ink, behind)
    return capture.captured(rng, image, height / (34 if delicate else 17), camera=True), setting.text, spans


def _add_neighbours(rng: random.Random, setting: Setting) -> None:
    """The edges of the words on either side, which a loose crop takes in."""
    left, _, right, _ = setting.box
    gap = round(EM * rng.uniform(0.22, 0.4))
    if (width := min(left - gap, setting.ink.shape[1] - right - gap, right - left)) > 0:
        setting.ink[:, left - gap - width : left - gap] = setting.ink[:, right - width : right]
        setting.ink[:, right + gap : right + gap + width] = setting.ink[:, left : left + width]


def _bend(rng: random.Random, setting: Setting) -> None:
    """Move each column of ink up or down, along an arc and a slope."""
    left, top, right, bottom = setting.body
    height, width = setting.ink.shape
    along = np.clip((np.arange(width) - (left + right) / 2) / max(1, right - left) * 2, -1.3, 1.3)
    most = min(0.36 * EM, 0.12 * (right - left))
    arc, slope = (most * rng.uniform(-1, 1) * rng.randint(0, 1) for _ in range(2))
    drop = (arc * (along**2 - 0.5) + slope * along * 0.7).astype(np.float32)
    columns, rows = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    setting.ink = cv2.remap(setting.ink, columns, rows - drop, cv2.INTER_LINEAR)
    within = drop[left:right]
    setting.box = (left, max(0, top + round(within.min())), right, min(height, bottom + round(within.max())))
