"""What one sign or label in a drawn photo says, and how it is laid out."""

from dataclasses import replace
from random import Random

import cv2
import numpy as np

from glyphline.core.alphabets import is_han
from glyphline.synth import clutter, signs
from glyphline.synth.fonts import EM
from glyphline.synth.material import Material, OwnMaterial
from glyphline.synth.noise import log_uniform
from glyphline.synth.sheet import Pen, Sheet

SMALLEST_TEXT = 9.5  # Pixels to the em.


def draw_board(rng: Random, material: Material, em: float, longest: int, chinese: bool) -> Sheet:
    """A badge, or a few lines or columns, of which the first is the largest."""
    length, count = min(longest, round(em * rng.uniform(5, 14))), rng.choice([1, 1, 1, 2, 2, 3, 4, 6])
    depth, kind = round(em * (2 * count + 0.6)), rng.random()
    is_vertical = chinese and kind < 0.27
    sheet = Sheet(rng, material, *((length, depth) if is_vertical else (depth, length)))
    pen = replace(sheet.pen(em, chinese), worn=False)
    sizes = [em, *_further_sizes(rng, em, count - 1)]
    if isinstance(material, OwnMaterial):
        room, align = length - 0.4 * em, rng.choice([0, 0.5, 0.5])
        for row, size in enumerate(sizes):
            baseline = em + 1.3 * sum(sizes[1 : row + 1])
            sheet.write(replace(pen, size=size), 0.2 * em, baseline, room, rng.uniform(0.3, 1), align)
    elif is_vertical:
        _columns(sheet, pen, sizes)
    elif kind > 0.88 and em > 14:
        _badge(sheet, pen)
    else:
        _lines(sheet, pen, sizes)
    if rng.random() < 0.2:
        _add_emblem(sheet, em)
    return sheet


def _further_sizes(rng: Random, em: float, count: int) -> list[float]:
    smaller = [max(SMALLEST_TEXT, em * rng.uniform(0.25, 1)) for _ in range(count)]
    return rng.choice([[em] * count, smaller[:1] * count, smaller])


def _lines(sheet: Sheet, pen: Pen, sizes: list[float]) -> None:
    """Spaced by their ink, so that capitals too are set as tightly as advertisements have them."""
    rng, margin = sheet.rng, 0.2 * pen.size
    room, top = sheet.ink.shape[1] - 2 * margin, 1.5 * margin
    align, gap = rng.choice([0, 0.5, 0.5]), log_uniform(rng, 0.1, 0.7)
    for row, size in enumerate(sizes):
        if setting := signs.lettering(rng, sheet.material, pen.chinese and rng.random() < 0.85):
            natural = (setting.box[2] - setting.box[0]) * size / EM
            stretch = min(log_uniform(rng, 0.6, 1.3), room / natural)
            if stretch > 0.5:
                setting = replace(setting, box=setting.letters or setting.box)
                baseline = top + (setting.baseline - setting.body[1]) * size / EM
                sheet.place(replace(pen, size=size, stretch=stretch), setting, margin, baseline, room, align)
                top = baseline + (setting.body[3] - setting.baseline) * size / EM
                top += max(2, gap * min(sizes[row : row + 2]))


def _columns(sheet: Sheet, pen: Pen, sizes: list[float]) -> None:
    """Further apart than their characters are, or they could as well be read across."""
    rng, material, margin = sheet.rng, sheet.material, 0.2 * pen.size
    faces = signs.chinese_sign_faces(rng, material, "") if material.han_fonts.faces else []
    pen = replace(pen, style=replace(pen.style, faces=faces + pen.style.faces))
    x, pitch = 1.5 * margin, rng.triangular(0.95, 1.5, 1.0)
    for size in sizes:
        room = (len(sheet.ink) - 2 * margin) * rng.uniform(0.4, 1)
        sheet.write_column(replace(pen, size=size), x, margin, room, pitch)
        x += size * pitch * rng.uniform(1.15, 1.5)
    if pen.size > 24 and rng.random() < 0.35:
        sheet.ink[:] = cv2.dilate(sheet.ink, np.ones((round(pen.size / 16),) * 2, np.uint8))


def _badge(sheet: Sheet, pen: Pen) -> None:
    """One character or a short number, often within a ring or cut out of a disc."""
    rng, material = sheet.rng, sheet.material
    han = list(filter(is_han, material.text.line(rng, 8, pen.chinese)))
    if han and material.han_fonts.faces and rng.random() < 0.7:
        setting = signs.chinese_lettering(rng, material, rng.choice(han))
    else:
        text = str(int(log_uniform(rng, 1, 100)))
        setting = material.typeset(rng, text, pen.style)
    side = min(sheet.ink.shape)
    sheet.place(pen, setting, 0, side / 2 + 0.36 * pen.size, side, 0.5)
    if sheet.boxes and rng.random() < 0.65:
        reach = np.linalg.norm(np.ptp(sheet.boxes[0].points, axis=0)) * rng.uniform(0.45, 0.62)
        thickness = rng.choice([-1, -1, 1 + round(pen.size * rng.uniform(0.02, 0.08))])
        disc = np.zeros_like(sheet.ink)
        cv2.circle(disc, (side // 2, side // 2), min(round(reach), side // 2), 255, thickness, cv2.LINE_AA)
        sheet.ink[:] = cv2.absdiff(disc, sheet.ink)


def _add_emblem(sheet: Sheet, em: float) -> None:
    """An icon or a code close to the text, before or above it, and outside its boxes."""
    rng, icons = sheet.rng, sheet.material.icons
    left, top, _, _ = cv2.boundingRect(sheet.ink)
    side, gap = round(em * log_uniform(rng, 1, 4)), round(em * rng.uniform(0.15, 0.6))
    if icons and rng.random() < 0.6:
        emblem = cv2.resize(rng.choice(icons), (side, side), interpolation=cv2.INTER_AREA)
    else:
        emblem = clutter.figure(rng, side, side)
    across, down = rng.choice([(side + gap, 0), (0, side + gap)])
    sheet.ink = np.pad(sheet.ink, ((down, side), (across, side)))
    sheet.ink[top : top + side, left : left + side] = emblem
    shift = np.array([across, down], np.float32)
    sheet.boxes = [replace(box, points=box.points + shift) for box in sheet.boxes]
