"""Lines of forms: boxes to tick, numbered items, and blanks that were filled in with another face."""

import random
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from glyphline.synth import figures
from glyphline.synth.fonts import EM, Face, Glyph
from glyphline.synth.material import Material
from glyphline.synth.typeset import Run, Setting, Style, typeset_runs

_BOX_FACES = 300
_NUMBERINGS = ["%d.", "%d)", "(%d)", "[%d]"]
_CHINESE_NUMBERINGS = ["%d、", "%d、", "%d）", "（%d）"]


def form_line(rng: random.Random, material: Material, chinese: bool) -> Setting | None:
    sample = "的" if chinese else "a"
    printed, filled = (Style.random(rng, material.faces_for(rng, sample), chinese) for _ in range(2))
    printed = replace(printed, tracking=min(printed.tracking, 0.1))
    filled = replace(
        filled,
        tracking=min(filled.tracking, 0.1),
        word_space=rng.uniform(1, 4),
        size=rng.uniform(0.85, 1.25),
        rise=rng.triangular(-0.08, 0.3, 0.05),
        underlined=rng.random() < 0.6,
    )
    kind = rng.choices([_choices, _blanks, _item], [4, 4, 2])[0]
    runs = kind(rng, material, chinese, printed, filled)
    known = material.text.alphabet
    return typeset_runs(rng, [("".join(filter(known.__contains__, text)), style) for text, style in runs])


def _choices(
    rng: random.Random, material: Material, chinese: bool, printed: Style, _: Style
) -> Iterator[Run]:
    typed = material.fonts.fallbacks(rng, set("□☑☒")) if rng.random() < 0.3 else []
    boxes = replace(printed, faces=[*typed, _box_face(rng.randrange(_BOX_FACES))])
    numbering, gap = rng.choice(["", "", "", "[%d]", "(%d)"]), rng.choice(["", " "]) if chinese else " "
    if rng.random() < 0.3:
        yield _caption(rng, material, chinese) + gap, printed
    for _choice in range(rng.randint(1, 3)):
        yield rng.choices("□☑☒", [55, 25, 20])[0], boxes
        number = numbering and numbering % rng.randint(1, 9)
        yield " " * (not chinese) + material.text.word(rng, chinese) + number + gap, printed


def _blanks(
    rng: random.Random, material: Material, chinese: bool, printed: Style, filled: Style
) -> Iterator[Run]:
    if rng.random() < 0.7:
        yield _caption(rng, material, chinese), printed
    gap = rng.choice(["", " "]) if chinese else " "
    if chinese and rng.random() < 0.35:
        numbers = rng.randint(1950, 2039), rng.randint(1, 12), rng.randint(1, 31)
        for number, unit in zip(numbers, "年月日", strict=True):
            yield f"{gap}{number}{gap}", filled
            yield unit, printed
        return
    if rng.random() < 0.5:
        yield gap + figures.figure(rng) + gap, filled
    else:
        yield " " * (not chinese) + material.text.word(rng, chinese) + " " * (not chinese), filled
    if rng.random() < 0.5:
        yield material.text.word(rng, chinese), printed


def _item(rng: random.Random, material: Material, chinese: bool, printed: Style, _: Style) -> Iterator[Run]:
    numbering = rng.choice(_NUMBERINGS + _CHINESE_NUMBERINGS * chinese)
    gap = "" if chinese and (not numbering.isascii() or rng.random() < 0.7) else " "
    yield numbering % rng.randint(1, rng.choice([9, 9, 30])) + gap, printed
    yield material.text.line(rng, rng.randint(4, 16), chinese), printed


def _caption(rng: random.Random, material: Material, chinese: bool) -> str:
    usual = rng.choice(figures.CHINESE_CAPTIONS if chinese else figures.CAPTIONS)
    words = usual if rng.random() < 0.4 else material.text.word(rng, chinese)
    return "*" * (rng.random() < 0.08) + words + rng.choice("：：：:" if chinese else ":")


@cache
def _box_face(seed: int) -> Face:
    """Boxes are drawn as often as they are typed, and a tick seldom stays inside."""
    rng = random.Random(seed)
    side, room = round(EM * rng.uniform(0.55, 1.0)), EM // 4
    empty = np.zeros((side + 2 * room, side + 2 * room), np.uint8)
    cv2.rectangle(empty, (room, room), (room + side, room + side), 255, rng.choice([1, 1, 2]), cv2.LINE_AA)
    if rng.random() < 0.15:  # A shadow.
        empty[room + side : room + side + 4, room + 2 : room + side + 4] = 255
        empty[room + 2 : room + side, room + side : room + side + 4] = 255
    ticked = empty.copy()
    tick = np.array([[0.1, 0.55], [0.3, 0.4], [0.45, 0.95], [0.95, 0.0]])[
        rng.choice([[0, 2, 3], [0, 1, 2, 3]])
    ]
    shift = [rng.gauss(0, 0.15), rng.gauss(0.05, 0.15)]
    corners = room + side * (0.5 + (tick - 0.5) * rng.uniform(0.7, 1.25) + shift)
    cv2.polylines(ticked, [corners.astype(np.int32)], False, 255, rng.randint(1, 3), cv2.LINE_AA)
    crossed, reach = empty.copy(), side * rng.uniform(0.3, 0.6)
    for slope in (1, -1):
        ends = room + side / 2 + np.array([[-1, -slope], [1, slope]]) * reach + rng.gauss(0, 0.04 * side)
        cv2.polylines(crossed, [ends.astype(np.int32)], False, 255, rng.randint(1, 3), cv2.LINE_AA)
    before, top = round(EM * rng.uniform(0.04, 0.15)), round(EM * rng.uniform(-0.42, -0.3) - side / 2)
    glyphs: dict[str, Glyph | None] = {}
    for char, ink in (("□", empty), ("☑", ticked), ("☒", crossed)):
        x, y, width, height = cv2.boundingRect(ink)
        trimmed = ink[y : y + height, x : x + width]
        glyphs[char] = Glyph(trimmed, before + x - room, top + y - room, side + 2 * before)
    return Face.of_glyphs("Boxes", glyphs)
