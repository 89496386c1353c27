"""Line images as the detector would cut them out, for the recogniser and the direction classifier."""

import random
from dataclasses import dataclass, replace

import cv2
import numpy as np

from glyphline.alphabets import UNKNOWN, is_han
from glyphline.synth import capture, clutter, foreign
from glyphline.synth.fonts import EM
from glyphline.synth.material import Material
from glyphline.synth.noise import log_uniform
from glyphline.synth.printing import printed
from glyphline.synth.typeset import Setting, Style, typeset


@dataclass(frozen=True)
class LineMix:
    """The shares of the kinds of line. The rest are scanned Latin text."""

    chinese: float = 0.3
    photographed: float = 0.1
    drills: float = 0.5  # Of the Chinese lines: unrelated characters, rare ones included.
    empty: float = 0.01
    foreign: float = 0.02  # In scripts that the alphabet lacks.
    longest: int = 26  # In Latin letters; one line in thirty is three times as long.


@dataclass
class LineSample:
    image: np.ndarray
    text: str
    spans: np.ndarray | None = None  # Each character's left and right, as fractions of the width.
    case_blind: bool = False
    is_drill: bool = False


def draw_line(rng: random.Random, material: Material, mix: LineMix) -> LineSample:
    if rng.random() < mix.empty:
        return _without_text(rng, material)
    camera = rng.random() < mix.photographed
    chinese = rng.random() < mix.chinese * (0.4 if camera else 1)
    drill = chinese and material.text.can_drill and rng.random() < mix.drills
    setting = _foreign_line(rng, material) if material.foreign_fonts and rng.random() < mix.foreign else None
    while setting is None:
        length = rng.randint(3, 11) if camera else rng.randint(1, mix.longest) * rng.choice([1] * 29 + [3])
        text = material.text.drill(rng, length) if drill else material.text.line(rng, length, chinese)
        setting = typeset(rng, text, Style.random(rng, material.faces_for(rng, text), chinese))
    delicate = any(is_han(char) or char == UNKNOWN for char in setting.text)
    _add_surroundings(rng, setting)
    ink: np.ndarray = setting.ink.astype(np.float32) * (1 / 255)
    if not camera:
        ink = printed(rng, ink, delicate)
    elif rng.random() < 0.3:
        ink = cv2.dilate(ink, np.ones((2, 3), np.uint8))
    ink, spans = _cut_out(rng, ink, setting, camera, delicate)

    height = round(log_uniform(rng, 17 if delicate else 13 if camera else 10.5, 44))
    width = max(4, round(ink.shape[1] * height / ink.shape[0]))
    # Halving at most, bilinear sampling aliases about as much as a real scanner.
    ink = cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA if height < 26 else cv2.INTER_LINEAR)
    if height > 22 and not camera and rng.random() < 0.12:
        ink = (ink > ink.max() * rng.uniform(0.2, 0.42)).astype(np.float32)
    if camera:
        image = capture.on_sign(rng, ink, capture.backdrop(rng, ink.shape, material.backgrounds))
    else:
        image = capture.on_paper(rng, ink, height)
    blur_limit = height / (34 if delicate else 15 if camera else 24)
    return LineSample(capture.captured(rng, image, blur_limit, camera), setting.text, spans, is_drill=drill)


def _foreign_line(rng: random.Random, material: Material) -> Setting | None:
    script = foreign.pick_script(rng, list(material.foreign_fonts))
    text = foreign.made_up_text(rng, script, rng.randint(4, 16))
    setting = typeset(rng, text, Style([material.foreign_fonts[script].pick(rng)]))
    return setting and replace(setting, text=foreign.as_label(setting.text))


def _add_surroundings(rng: random.Random, setting: Setting) -> None:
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
    if rng.random() < 0.02:
        clutter.scribble(rng, ink, rng.randint(1, 2))


def _cut_out(
    rng: random.Random, ink: np.ndarray, setting: Setting, camera: bool, delicate: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Crop by an imperfect quadrilateral. Returns the crop and the characters' spans within it."""
    left, top, right, bottom = setting.body
    if camera and setting.text.isalpha() and rng.random() < 0.5:
        left, top, right, bottom = setting.box
    loose = 0.42 if rng.random() < 0.25 else 0.24
    above, below = (EM * rng.triangular(-0.05, loose, 0.11) for _ in range(2))
    before, after = (EM * rng.triangular(-0.03, 0.55, 0.12) for _ in range(2))
    left_x, right_x, top_y, bottom_y = left - before, right + after, top - above, bottom + below
    quad = np.array([[left_x, top_y], [right_x, top_y], [right_x, bottom_y], [left_x, bottom_y]], np.float32)
    if camera or rng.random() < 0.4:  # Skew and perspective only ever widen the margins.
        reach = EM * (0.22 if camera else 0.16)
        quad[:, 1] += [sign * reach * rng.random() ** 2 for sign in (-1, -1, 1, 1)]
    if rng.random() < (0.6 if camera else 0.08):
        slant = (bottom_y - top_y) * rng.gauss(0, 0.09)
        quad[:, 0] += [slant - abs(slant), slant + abs(slant), abs(slant) - slant, -abs(slant) - slant]

    height = round(float(quad[2:, 1].mean() - quad[:2, 1].mean()))
    stretch = log_uniform(rng, 0.72 if delicate else 0.6, 1.15)
    # Never so narrow that CTC has too few frames for the characters.
    width = max(8, round(max((right_x - left_x) * stretch, len(setting.text) * height * 0.22)))
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    warp = cv2.getPerspectiveTransform(quad, corners)
    edges = np.stack([setting.spans.ravel(), np.full(setting.spans.size, (top + bottom) / 2, np.float32)], 1)
    spans = cv2.perspectiveTransform(edges[None], warp)[0, :, 0].reshape(-1, 2) / width
    return cv2.warpPerspective(ink, warp, (width, height)), spans


def _without_text(rng: random.Random, material: Material) -> LineSample:
    """What a false detection looks like."""
    height = rng.randint(14, 40)
    shape = (height, round(height * log_uniform(rng, 0.7, 8)))
    kind = rng.random()
    if kind < 0.45:
        image = capture.backdrop(rng, shape, material.backgrounds)
    else:
        ink = clutter.figure(rng, *shape) if kind < 0.85 else np.zeros(shape, np.uint8)
        image = capture.on_paper(rng, ink.astype(np.float32) / 255, height)
    return LineSample(capture.captured(rng, image, 1.0, kind < 0.45), "", np.zeros((0, 2), np.float32))
