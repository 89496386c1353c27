"""Lines that look written by hand: a script face, distorted and inked again with a pen."""

import random
import string
from dataclasses import replace

import cv2
import numpy as np

from glyphline.synth import clutter
from glyphline.synth.fonts import EM, Face
from glyphline.synth.material import Material
from glyphline.synth.noise import clouds, log_uniform
from glyphline.synth.typeset import Setting, Style, typeset_runs
from glyphline.synth.warping import wavering


def handwritten(rng: random.Random, material: Material, length: int) -> Setting | None:
    # Mostly words: a hand is read by their shapes as much as by its letters'.
    text = max(
        (material.text.line(rng, length) for _ in range(2)), key=lambda line: sum(map(str.islower, line))
    )
    if text.isupper() and rng.random() < 0.85:
        text = text.capitalize()
    style = Style([material.hand_fonts.pick(rng, text)], rng.gauss(0, 0.02), rng.uniform(1, 2.6))
    # Few hands keep to one size, or to the letters of one model.
    spare, wobble = material.hand_fonts.pick(rng, text), rng.uniform(0, 0.02)
    borrowed = set(rng.sample(string.ascii_letters, rng.choice([0, 0, 8, 20])))
    runs = []
    for word in text.split():
        own = replace(style, wobble=wobble, size=log_uniform(rng, 0.9, 1.12), rise=rng.gauss(0, 0.03))
        other = replace(own, faces=[spare], size=own.size * _x_height(own.faces[0]) / _x_height(spare))
        runs += [(char, other if char in borrowed else own) for char in f"{word} "]
    setting = typeset_runs(rng, runs)
    if setting is None:
        return None
    ink = wavering(rng, setting.ink, rng.uniform(9, 16), rng.uniform(0.4, 1.3), rng.gauss(-0.05, 0.2))
    ink = wavering(rng, ink, rng.uniform(25, 50), rng.uniform(0.5, 2.8), 0)
    setting.ink = _in_pen(rng, ink) if rng.random() < 0.7 else ink
    left, top, right, bottom = setting.box
    if rng.random() < 0.4:  # Ruled paper.
        clutter.rule(rng, setting.ink, 0, ink.shape[1], setting.baseline + rng.randint(-1, 6), 1)
    if rng.random() < 0.5:  # Other words' loops make the line higher than these words are.
        top = min(top, setting.baseline - round(EM * rng.uniform(0.6, 0.95)))
        bottom = max(bottom, setting.baseline + round(EM * rng.uniform(0, 0.4)))
    setting.box = (left, top, right, bottom)
    return setting


def _x_height(face: Face) -> int:
    glyph = face.glyph("o")
    return len(glyph.ink) if glyph else EM // 2


def _in_pen(rng: random.Random, ink: np.ndarray) -> np.ndarray:
    """Only the ridge of each stroke, so that thick and thin strokes come out alike."""
    soft = cv2.GaussianBlur(ink, (5, 5), 1.1).astype(np.float32)
    crest = soft / (cv2.dilate(soft, np.ones((3, 3), np.uint8)) + 8)
    ridge = np.clip((crest - rng.uniform(0.6, 0.78)) * 6, 0, 1) * (soft > 30)
    pressure = np.clip(1 + clouds(rng, ink.shape, log_uniform(rng, 5, 30)) * 0.15, 0, 1)
    return cv2.convertScaleAbs(ridge * pressure, alpha=255)
