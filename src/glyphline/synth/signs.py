"""Lines that a camera sees: shop fronts, advertisements, labels, number plates and meters."""

import random
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from glyphline.synth import capture, clutter, figures, paint, panels, shops
from glyphline.synth.cropping import add_surroundings, cut_out
from glyphline.synth.fonts import EM, Face
from glyphline.synth.material import Material
from glyphline.synth.noise import log_uniform
from glyphline.synth.printing import dotted
from glyphline.synth.projection import arched, in_perspective
from glyphline.synth.strokes import pen_face
from glyphline.synth.typeset import Setting, Style, typeset, typeset_runs
from glyphline.synth.warping import bulged, fattened, reproportioned, rounded, wavering


def lettering(rng: random.Random, material: Material, chinese: bool) -> Setting | None:
    kind, maker = rng.random(), material.text
    if chinese and maker.can_drill:
        if kind < 0.08:
            return panels.plate(rng, material, chinese=True)
        is_trade = kind < 0.56
        text = (
            maker.within_alphabet(shops.phrase(rng, maker))
            if is_trade
            else maker.line(rng, rng.randint(4, 15), True)
        )
        return chinese_lettering(rng, material, text)
    if kind < 0.1:
        return panels.segment_display(rng, material)
    if kind < 0.11:
        return panels.dot_display(rng, material)
    if kind < 0.23:
        return panels.plate(rng, material, chinese=False)
    if kind < 0.31:
        text = maker.line(rng, rng.randint(3, 18))
    else:
        text = maker.within_alphabet(figures.serial(rng)) if kind < 0.34 else maker.sign(rng)
    style = Style.random(rng, [_sign_face(rng, material, text)], chinese=False)
    if text.istitle() and style.faces[0].group != "hand" and rng.random() < 0.3:
        style = replace(style, small_capitals=rng.uniform(0.68, 0.86))
    if (spacing := rng.random()) < 0.25:
        style = replace(style, tracking=rng.uniform(-0.07, 0))
    elif spacing < 0.35 and text.isalpha():
        style = replace(style, tracking=log_uniform(rng, 0.1, 0.8), most_tracking=1.0, ligatures=False)
    setting = typeset(rng, text, style)
    if setting and text.isalnum() and rng.random() < 0.3:
        setting.ink = cv2.dilate(setting.ink, np.ones((rng.randint(2, 3), rng.randint(2, 4)), np.uint8))
    elif setting and rng.random() < 0.1:
        setting.ink = fattened(rng, setting.ink, rng.uniform(1, 2.5))
    return setting


def chinese_lettering(rng: random.Random, material: Material, text: str) -> Setting | None:
    """There are few Chinese faces, so each line gets a weight and proportions of its own."""
    style = Style.random(rng, chinese_sign_faces(rng, material, text), chinese=True)
    if rng.random() < 0.3:
        style = replace(
            style, tracking=rng.uniform(-0.09, 0) if rng.random() < 0.75 else rng.uniform(0.05, 0.7)
        )
    cut = rng.randint(0, len(text)) if rng.random() < 0.08 else len(text)
    setting = typeset_runs(
        rng, [(text[:cut], style), (text[cut:], replace(style, size=rng.uniform(0.65, 1.2)))]
    )
    if setting is None:
        return None
    if rng.random() < 0.3:
        across = rng.uniform(-0.2, 0.4)
        down = across + rng.uniform(-0.1, 0.1)
        setting.ink = bulged(setting.ink, setting.spans, setting.box[1::2], across, down)
    if rng.random() < (0.25 if style.faces[0].is_sans else 0.45):
        setting.ink = fattened(rng, setting.ink, rng.uniform(0.8, 2.4))
        setting.ink = rounded(setting.ink, rng.uniform(0.6, 1.1)) if rng.random() < 0.35 else setting.ink
    elif rng.random() < (0.1 if style.faces[0].is_heavy else 0.42):
        pen = rng.choice([(2, 2), (2, 2), (1, 2), (1, 3), (2, 3), (2, 1), (3, 3)])
        setting.ink = cv2.dilate(setting.ink, np.ones(pen, np.uint8))
    if (change := rng.random()) < 0.2:
        setting.ink = reproportioned(rng, setting.ink, rng.uniform(0.5, 1.6))
    elif change < 0.35:
        setting.ink = wavering(rng, setting.ink, rng.uniform(10, 22), rng.uniform(0.3, 1.1), 0)
    if rng.random() < 0.16:
        setting.ink = wavering(rng, setting.ink, EM, 0, rng.uniform(0.12, 0.36))
    return replace(setting, is_delicate=True)


def chinese_sign_faces(rng: random.Random, material: Material, text: str) -> list[Face]:
    """Mostly without serifs, and often heavy, playful or brushed."""
    kind, han = rng.random(), "".join(char for char in text if not char.isascii())
    if kind < 0.05 and material.strokes:
        face = pen_face(rng, material.strokes, han, rng.uniform(0.05, 0.11), rng.uniform(0, 0.5))
    elif kind < 0.2 and material.han_hand_fonts.faces:
        face = material.han_hand_fonts.pick(rng, han)
    elif kind < 0.47 and material.han_display_fonts.faces:
        face = material.han_display_fonts.pick(rng, han)
    else:
        faces = [material.han_fonts.pick(rng, han) for _ in range(6)]
        face = rng.choices(faces, [(3 if f.is_sans else 1) * (3 if f.is_heavy else 1) for f in faces])[0]
    return material.with_fallbacks(rng, [face], text)


def _sign_face(rng: random.Random, material: Material, text: str) -> Face:
    """Signs are set in heavy and decorative faces far more often than pages are."""
    faces = [material.fonts.pick(rng, text) for _ in range(4)]
    joined_up = 0.3 if text.isupper() else 4
    weights = [{"display": 6, "hand": joined_up}.get(f.group, 3 if f.is_heavy else 1) for f in faces]
    return rng.choices(faces, weights)[0]


def photographed(
    rng: random.Random, setting: Setting, photos: Sequence[np.ndarray], delicate: bool
) -> tuple[np.ndarray, str, np.ndarray]:
    """The image, its text and the characters' spans."""
    setting = _posed(rng, setting, delicate)
    ink = setting.ink.astype(np.float32) * (1 / 255)
    if not (delicate or setting.is_panel) and rng.random() < (0.03 if setting.text.isalpha() else 0.1):
        ink = dotted(rng, ink)
    stretch = log_uniform(rng, 0.8, 1.5) if setting.is_panel else log_uniform(rng, 0.58, 1.5)
    stretch = stretch**0.5 if delicate and rng.random() < 0.6 else stretch
    ink, spans = cut_out(rng, ink, setting, stretch, camera=True)
    painted = min(len(ink), 48)
    em, ink = EM * painted / len(ink), capture.sampled(ink, painted)
    behind = capture.backdrop(rng, ink.shape, photos)
    if rng.random() < 0.12:  # Bricks, frames and railings.
        behind = behind * 0.4 + clutter.figure(rng, *ink.shape) * np.float32(0.3)
    image = paint.lit(rng, paint.on_sign(rng, ink, behind, em, setting.is_panel), em)
    is_word = not (delicate or setting.is_panel) and setting.text.replace(" ", "").isalpha()
    softest = 1 / 28 if delicate else 1 / 18  # In ems.
    if rng.random() < (0.35 if is_word else 0.08):  # A word can still be read when its letters cannot.
        image = capture.defocused(rng, image, em * softest * rng.uniform(0.5, 1.25 if is_word else 0.9))
        softest = 0
    size = min(em, log_uniform(rng, 14 if setting.is_panel else 12 if delicate else 10, 64))
    image = capture.sampled(image, max(8, round(painted * size / em)))
    return capture.captured(rng, image, size * softest, camera=True), setting.text, spans


def _posed(rng: random.Random, setting: Setting, delicate: bool) -> Setting:
    """Among its neighbours and, unless the detector has levelled it, curved or at an angle."""
    if setting.is_panel:
        return in_perspective(rng, setting, 0.4) if rng.random() < 0.55 else setting
    if not delicate and rng.random() < 0.2:
        _add_neighbours(rng, setting)
    add_surroundings(rng, setting)
    left, top, right, bottom = setting.body
    if len(setting.text) > 3 and rng.random() < 0.04:  # A pole or a wire in front.
        x = rng.randint(left, right)
        ends = (x, 0), (x + rng.randint(-15, 15), len(setting.ink))
        cv2.line(setting.ink, *ends, rng.choice([0, rng.randrange(256)]), rng.randint(2, 6))
    if rng.random() < 0.12:  # The rim of a board or a badge.
        across, down = rng.randint(6, 20), rng.randint(5, 14)
        corners = (left - across, top - down), (right + across, bottom + down)
        cv2.rectangle(setting.ink, *corners, rng.randint(120, 255), rng.randint(2, 6))
    # Han characters need all of the height.
    most_rise, kind = 0.4 if delicate else 1.3, rng.random() * (2 if delicate else 1)
    if kind < 0.17:
        angle = min(2.0, 8 * most_rise * (bottom - top) / (right - left)) * rng.uniform(0.15, 1)
        setting = arched(setting, angle * rng.choice([1, 1, -1]))
    return in_perspective(rng, setting, most_rise * rng.random() ** 0.5) if 0.09 < kind < 0.45 else setting


def _add_neighbours(rng: random.Random, setting: Setting) -> None:
    """The edges of the words on either side, which a loose crop takes in."""
    left, _, right, _ = setting.box
    gap = round(EM * rng.uniform(0.22, 0.4))
    if (width := min(left - gap, setting.ink.shape[1] - right - gap, right - left)) > 0:
        setting.ink[:, left - gap - width : left - gap] = setting.ink[:, right - width : right]
        setting.ink[:, right + gap : right + gap + width] = setting.ink[:, left : left + width]
