"""Pictograms: as small as letters and as sharp, but no text. Each is a square of uint8 ink."""

import random
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from glyphline.synth.fonts import EM
from glyphline.synth.noise import log_uniform
from glyphline.synth.typeset import Setting

SIDE = 48
# Font Awesome has private codes. From U+F190 on, they are mostly the letters of brands.
_PICTOGRAPH = re.compile("[\u2600-\u26ff\U0001f300-\U0001f6ff\ue000-\uf18f]")
# The names of those that are letters, words or signs of the alphabet, which must not be taught as no text.
_WRITING = re.compile(
    # Font Awesome's.
    r"^(font|bold|italic|text_\w+|underline|strikethrough|su(per|b)script|question|asterisk|plus|remove|ok"
    r"|eur|gbp|usd|inr|jpy|rub|krw|quote_\w+|star(_empty)?|check(_empty)?|circle(_blank)?|sign_blank|stop"
    r"|play|(long_)?arrow_\w+|(chevron|(double_)?angle)_(left|right)|code|linkedin|google_plus)$"
    # Unicode's.
    r"|BALLOT|SALTIRE|(CHECK|QUOTATION) MARK|AMPERSAND|LIGATURE|SOLIDUS|INPUT SYMBOL|ARROW ABOVE|FONT SIZE"
    r"|TRIGRAM|(DI|MONO)GRAM FOR|CURRENCY|DOLLAR SIGN$|CANCELLATION|^(BLACK|WHITE) STAR$|^MEDIUM \w+ CIRCLE$"
)


def icons_in(path: Path) -> Iterator[np.ndarray]:
    font = ImageFont.truetype(path, 2 * SIDE)
    for code, name in (TTFont(path, lazy=True).getBestCmap() or {}).items():
        if not _PICTOGRAPH.match(char := chr(code)) or _WRITING.search(unicodedata.name(char, name)):
            continue
        canvas = Image.new("L", (4 * SIDE, 4 * SIDE))
        ImageDraw.Draw(canvas).text((2 * SIDE, 2 * SIDE), char, 255, font, "mm")
        x, y, width, height = cv2.boundingRect(ink := np.array(canvas))
        if min(width, height) > 0.6 * max(width, height):  # Thin ones pass for strokes and dashes.
            yield cv2.resize(ink[y : y + height, x : x + width], (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def grid(rng: random.Random, icons: Sequence[np.ndarray], height: int, width: int, pitch: int) -> np.ndarray:
    """Rows of icons from the top left corner, as on a toolbar or a printed cloth."""
    ink = np.zeros((height + pitch, width + pitch), np.uint8)
    fill, unevenness = rng.uniform(0.55, 0.92), rng.choice([1, 1, 0.7, 0.45])
    few = rng.sample(icons, rng.choice([1, 2, 40, 40, 40]))
    for y in range(0, height, pitch):
        for x in range(0, width, pitch):
            side = max(3, round(pitch * fill * rng.uniform(unevenness, 1)))
            icon = cv2.resize(rng.choice(few), (side, side), interpolation=cv2.INTER_AREA)
            inset = (pitch - side) // 2
            ink[y + inset : y + inset + side, x + inset : x + inset + side] = icon
    return ink[:height, :width]


def row(rng: random.Random, icons: Sequence[np.ndarray], height: int) -> np.ndarray:
    """A few icons as the detector would box them, now and then with the edges of the next rows."""
    count, margin = round(log_uniform(rng, 1, 7)), rng.choice([0, rng.randint(0, height // 3)])
    ink = grid(rng, icons, 3 * height, count * height, height)[height - margin : 2 * height + margin]
    return cv2.resize(ink, None, fx=rng.uniform(0.85, 1.25), fy=1)


def with_one_before(rng: random.Random, icons: Sequence[np.ndarray], setting: Setting) -> Setting:
    """As in a menu or on a business card. The line's box takes in the icon, but its text does not."""
    side = round(EM * rng.uniform(0.75, 1.25))
    shift = side + round(EM * rng.uniform(0.2, 0.8))
    ink = np.pad(setting.ink, ((0, 0), (shift, 0)))
    left, top, right, bottom = setting.box
    y = setting.baseline - round(0.35 * EM) - side // 2
    ink[y : y + side, left : left + side] = cv2.resize(rng.choice(icons), (side, side))
    box = left, min(top, y), right + shift, max(bottom, y + side)
    return replace(setting, ink=ink, spans=setting.spans + shift, box=box)
