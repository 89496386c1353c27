"""Lines that look written by hand: a pen's path, a distorted script face, or Han strokes."""

import random
import string
from dataclasses import replace

import cv2
import numpy as np

from glyphline.synth import clutter, cursive
from glyphline.synth.fonts import EM, Face
from glyphline.synth.material import Material
from glyphline.synth.noise import clouds, log_uniform
from glyphline.synth.strokes import pen_face
from glyphline.synth.typeset import Setting, Style, typeset_runs
from glyphline.synth.warping import reproportioned, wavering

# A letter, and the one that many hands make it look like.
_HABITS = ["nu", "nu", "rv", "iı", "mw"]
_BY_PATH = 0.7


def handwritten(rng: random.Random, material: Material, length: int) -> Setting | None:
    # Mostly words: a hand is read by their shapes as much as by its letters'.
    text = material.text.sentence(rng, length + 4) if rng.random() < 0.82 else material.text.line(rng, length)
    if text.isupper() and rng.random() < 0.85:
        text = text.capitalize()
    setting: Setting | None
    if text and cursive.can_write(text) and rng.random() < _BY_PATH:
        setting = _by_path(rng, text)
    elif not (setting := _in_script_face(rng, material, text)):
        return None
    left, top, right, bottom = setting.box
    if rng.random() < 0.3:  # Ruled paper.
        clutter.rule(rng, setting.ink, 0, setting.ink.shape[1], setting.baseline + rng.randint(-1, 6), 1)
    if rng.random() < 0.35:  # Other words' loops make the line higher than these words are.
        top = min(top, setting.baseline - round(EM * rng.uniform(0.6, 0.95)))
        bottom = max(bottom, setting.baseline + round(EM * rng.uniform(0, 0.4)))
    setting.box = (left, top, right, bottom)
    return setting


def _by_path(rng: random.Random, text: str) -> Setting:
    setting = cursive.written(rng, text)
    pressure = np.clip(1 + clouds(rng, setting.ink.shape, log_uniform(rng, 4, 30)) * 0.2, 0.3, 1)
    return replace(setting, ink=cv2.convertScaleAbs(setting.ink * pressure))


def _in_script_face(rng: random.Random, material: Material, text: str) -> Setting | None:
    style = Style([material.hand_fonts.pick(rng, text)], rng.gauss(-0.005, 0.025), rng.uniform(1, 3))
    # Few hands keep to one size, or to the letters of one model.
    spare, wobble = material.hand_fonts.pick(rng, text), rng.uniform(0, 0.02)
    borrowed = set(rng.sample(string.ascii_letters, rng.choice([0, 8, 14, 26])))
    habits = {pair[0]: pair[1] for pair in _HABITS if rng.random() < 0.1}
    runs, unevenness = [], rng.choice([0, 0, 0.05, 0.09])
    for word in text.split():
        own = replace(style, wobble=wobble, size=log_uniform(rng, 0.9, 1.12), rise=rng.gauss(0, 0.03))
        other = replace(own, faces=[spare], size=own.size * _x_height(own.faces[0]) / _x_height(spare))
        for char in f"{word} ":
            form = other if char in borrowed else own
            form = replace(form, size=form.size * rng.gauss(1, unevenness)) if unevenness else form
            runs.append((habits.get(char, char), form))
    setting = typeset_runs(rng, runs)
    if setting is None:
        return None
    if len(setting.text) == len(text):
        setting.text = text
    elif habits:  # The face lacks a character, so the others are no longer in their places.
        return None
    ink = wavering(rng, setting.ink, rng.uniform(9, 16), rng.uniform(0.4, 1.3), rng.gauss(-0.05, 0.2))
    ink = wavering(rng, ink, rng.uniform(25, 50), rng.uniform(0.5, 2.8), 0)
    ink = reproportioned(rng, ink, rng.uniform(1, 3)) if rng.random() < 0.4 else ink
    ink = _in_pen(rng, ink) if rng.random() < 0.7 else ink
    nib = rng.choice([1, 1, 1, 2, 2, 3] if ink.mean() < 12 else [1, 1, 2])
    setting.ink = cv2.dilate(ink, np.ones((min(2, nib), nib), np.uint8))
    return setting


def handwritten_chinese(rng: random.Random, material: Material, text: str) -> Setting | None:
    if material.han_hand_fonts.faces and rng.random() < 0.25:
        face = material.han_hand_fonts.pick(rng, text)
    else:
        face = pen_face(rng, material.strokes, text, rng.uniform(0.03, 0.075), rng.uniform(0.3, 1.15))
    faces = [face, *([material.hand_fonts.pick(rng)] if material.hand_fonts.faces else [])]
    style = Style(material.with_fallbacks(rng, faces, text), rng.uniform(-0.06, 0.25), wobble=0.025)
    setting = typeset_runs(rng, [(char, replace(style, size=log_uniform(rng, 0.85, 1.12))) for char in text])
    if setting and rng.random() < 0.3:
        clutter.rule(rng, setting.ink, 0, setting.ink.shape[1], setting.baseline + rng.randint(3, 9), 1)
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
