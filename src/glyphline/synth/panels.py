"""Number plates and displays, with the rims, bolts and small print that are no part of their line."""

import random
from dataclasses import replace

import cv2
import numpy as np

from glyphline.synth import figures, glyph_forms
from glyphline.synth.dots import dot_face
from glyphline.synth.fonts import EM, Face, Glyph
from glyphline.synth.material import Material
from glyphline.synth.noise import clouds, log_uniform
from glyphline.synth.segments import segment_face
from glyphline.synth.typeset import MARGIN, Setting, Style, typeset, typeset_runs

_RULED_FACES = 600
_UNLIT_POINT = Face.of_glyphs("Unlit", {".": Glyph(np.zeros((1, 1), np.uint8), 0, -1, 2)})
_PLATE_HEIGHT = 0.8 * EM
_UNITS = ["kWh", "kW", "kvarh", "m³", "kg", "g", "°C", "mmHg", "km", "V", "A", "%", "PM", "L", "TOTAL", "MAX"]


def plate(rng: random.Random, material: Material, chinese: bool) -> Setting | None:
    text = material.text.within_alphabet(figures.chinese_plate(rng) if chinese else figures.plate(rng))
    setting = typeset(rng, text, Style([_plate_face(rng, material, text)]))
    if setting is None:
        return None
    ink, (left, top, right, bottom) = setting.ink, setting.body
    across, above, below = rng.randint(3, 12), rng.randint(4, 10), rng.randint(4, 10)
    if not chinese and rng.random() < 0.65:  # The name of a state or a dealer.
        height, is_above = rng.randint(6, 11), rng.random() < 0.75
        row = top - height - rng.randint(2, 5) if is_above else bottom + rng.randint(2, 5)
        caption = f"{material.text.sign(rng)} {material.text.sign(rng)}".upper()
        _small_print(rng, material, ink, caption, (left + right) // 2, row, height)
        above, below = above + is_above * (height + 2), below + (not is_above) * (height + 2)
    shade = rng.randint(100, 255)
    for side in (-1, 1) if rng.random() < 0.75 else ():
        x = round((left + right + side * (right - left) * rng.uniform(0.5, 0.65)) / 2)
        for y in (top - rng.randint(1, above), bottom + rng.randint(0, below))[: rng.randint(1, 2)]:
            slot = rng.choice([0, 0, 2, 4])
            cv2.line(ink, (x - slot, y), (x + slot, y), shade, rng.randint(2, 6 - slot // 2), cv2.LINE_AA)
    return _framed(rng, setting, (left - across, top - above, right + across, bottom + below), 0.75)


def _plate_face(rng: random.Random, material: Material, text: str) -> Face:
    """Some face's characters, each pressed into a narrow cell of one size."""
    is_square = rng.random() < 0.6

    def fits(face: Face) -> bool:
        is_plain = face.group not in ("hand", "display") and not face.is_slanted
        return is_plain and face.is_sans and (face.is_squarish or not is_square)

    latin = material.fonts.pick_where(rng, fits, 100)
    corners = rng.uniform(0, 0.35 if latin.is_squarish else 0.8)
    width = _PLATE_HEIGHT * rng.uniform(0.44, 0.68)
    advance = width * rng.uniform(1.1, 1.35)
    # On many plates only its place tells a figure from a letter.
    twins = {figure: letter for figure, letter in ("1I", "0O") if rng.random() < 0.6}
    pen = np.ones(
        (rng.randint(1, 2), rng.randint(1, 3)) if not latin.is_heavy else (1, rng.randint(1, 2)), np.uint8
    )
    glyphs: dict[str, Glyph | None] = {" ": Glyph(np.zeros((0, 0), np.uint8), 0, 0, advance * 0.5)}
    for char in dict.fromkeys(text.replace(" ", "")):
        face = latin if char.isascii() or char == "·" else _han_face(rng, material, char)
        glyph = face.glyph(twins.get(char, char))
        if glyph and char.isalnum():
            rows, columns = glyph.ink.shape
            size = round(min(width, 1.1 * columns * _PLATE_HEIGHT / rows) if char in "1I" else width)
            ink = cv2.resize(glyph.ink, (max(2, size), round(_PLATE_HEIGHT)), interpolation=cv2.INTER_AREA)
            ink = glyph_forms.boxy(ink, corners) if char in "0OQCG" else ink
            ink = cv2.dilate(np.pad(ink, 1), pen[:, : 3 if char.isascii() else 2])
            glyph = Glyph(ink, round((advance - ink.shape[1]) / 2), 1 - len(ink), advance)
        elif glyph:
            glyph = glyph._replace(top=-round(_PLATE_HEIGHT + len(glyph.ink)) // 2)
        glyphs[char] = glyph
    return Face.of_glyphs("Plate", glyphs)


def _han_face(rng: random.Random, material: Material, char: str) -> Face:
    faces = (material.han_fonts.pick(rng, char) for _ in range(12))
    return max(faces, key=lambda face: face.is_sans + (face.group == "han") + face.is_heavy / 2)


def segment_display(rng: random.Random, material: Material) -> Setting | None:
    text = material.text.within_alphabet(figures.meter_reading(rng))
    style = Style([segment_face(rng.randrange(_RULED_FACES))])
    whole, point, decimals = text.partition(".")
    smaller = replace(style, size=rng.uniform(0.42, 0.85)) if rng.random() < 0.4 else style
    # Where the decimals are small, they alone may show where the point is.
    of_point = Style([_UNLIT_POINT]) if smaller.size < 0.75 and rng.random() < 0.6 else style
    setting = typeset_runs(rng, [(whole, style), (point, of_point), (decimals, smaller)])
    if setting is None:
        return None
    room = 3 * MARGIN  # For the cells that are not lit.
    ink = np.pad(setting.ink, ((0, 0), (room, room)))
    left, top, right, bottom = setting.body
    setting = replace(
        setting, ink=ink, spans=setting.spans + room, box=(left + room, top, right + room, bottom)
    )
    left, top, right, bottom = setting.box
    before, after = (round(log_uniform(rng, 5, 75)) for _ in range(2))
    above, below = (round(log_uniform(rng, 2, 14)) for _ in range(2))
    for _ in range(rng.choice([0, 1, 1, 2])):
        unit, height = rng.choice(_UNITS), rng.randint(6, 12)
        beside = (right + 4 + len(unit) * height // 2, rng.randint(top, bottom))
        # Small decimals leave room for it above them.
        beside = (right - 3, top - 2) if smaller.size < 0.62 and decimals else beside
        under = (rng.randint(left - before, right + after), rng.choice([bottom + 3, top - height - 3]))
        _small_print(rng, material, ink, unit, *rng.choice([beside, under]), height)
    if material.icons and before > 25 and rng.random() < 0.5:  # For the phase, the tariff or the battery.
        side = rng.randint(10, 18)
        x, y = left - rng.randint(side + 5, before), rng.randint(top, bottom - side)
        ink[y : y + side, x : x + side] = cv2.resize(
            rng.choice(material.icons), (side, side), interpolation=cv2.INTER_AREA
        )
    # Liquid crystals are paler than the case around them, and fade in patches.
    ink[:] = ink * np.clip(rng.uniform(0.4, 1) + clouds(rng, ink.shape, EM) * rng.uniform(0, 0.2), 0.2, 1)
    return _framed(rng, setting, (left - before, top - above, right + after, bottom + below), 0.7)


def dot_display(rng: random.Random, material: Material) -> Setting | None:
    kinds = rng.sample([figures.serial, figures.figure, figures.date, material.text.sign], 2)
    text = material.text.within_alphabet(" ".join(kind(rng) for kind in kinds).upper())
    setting = typeset(rng, text, Style([dot_face(rng.randrange(_RULED_FACES))]))
    return setting and replace(setting, is_delicate=True)


def _small_print(
    rng: random.Random, material: Material, ink: np.ndarray, text: str, middle: int, top: int, height: int
) -> None:
    if setting := typeset(rng, text, Style([material.fonts.pick(rng, text)])):
        x, y, right, bottom = setting.body
        scale = height / (bottom - y)
        small = glyph_forms.scaled(Glyph(setting.ink[y:bottom, x:right], 0, 0, 0), scale * 1.2, scale).ink
        target = ink[max(0, top) :, max(0, middle - small.shape[1] // 2) :][:height, : small.shape[1]]
        np.maximum(
            target, cv2.convertScaleAbs(small[: len(target), : target.shape[1]], alpha=1.6), out=target
        )


def _framed(rng: random.Random, setting: Setting, rim: tuple[int, int, int, int], whole: float) -> Setting:
    """With a rim, and what is beyond it. `whole` is how often a crop takes in all of that."""
    left, top, right, bottom = rim
    if rng.random() < 0.6:
        beyond = np.full_like(setting.ink, rng.randint(30, 255))
        beyond[max(0, top) : bottom, max(0, left) : right] = 0
        np.maximum(setting.ink, beyond, out=setting.ink)
    if rng.random() < 0.7:
        cv2.rectangle(setting.ink, (left, top), (right, bottom), rng.randint(80, 255), rng.randint(1, 3))
    return replace(setting, box=rim if rng.random() < whole else setting.box, letters=setting.box)
