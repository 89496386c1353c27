"""The five-by-seven dot letters of inkjet coders, tills and displays, as faces that are drawn by rule."""

import random
from functools import cache

import cv2
import numpy as np

from glyphline.synth.fonts import EM, Face, Glyph

# A character, then its forms. A form's seven rows are each five bits, as a digit of base 32.
_FORMS = """
0 ehjlphe ehhhhhe 4ahhha4|1 4c4444e 4c44444|2 eh1248v eh1eggv|3 v2421he eh161he|4 26aiv22 hhhv111
5 vgu11he|6 68guhhe ehguhhe|7 v124888 v112444|8 ehhehhe|9 ehhf12c ehhf1he|A ehhvhhh 4ahhvhh|B uhhuhhu u99e99u
C ehggghe|D sihhhis uhhhhhu u99999u|E vgguggv|F vgguggg|G ehgnhhf ehgjhhe|H hhhvhhh|I e44444e
J 72222ic 1111hhe|K hikokih|L ggggggv|M hrllhhh hrlhhhh|N hhpljhh|O ehhhhhe|P uhhuggg|Q ehhhlid
R uhhukih uhhuhhh|S fgge11u ehge1he|T v444444|U hhhhhhe|V hhhhha4 hhhaa44|W hhhllla hhhllrh|X hha4ahh
Y hhha444 hha4444|Z v1248gv|. 00000cc 0000004|: 0cc0cc0 0040040|/ 01248g0 11248gg|- 000v000 000e000
"""
_FINE = 4  # Drawn this many times larger, for smooth edges.


@cache
def dot_face(seed: int) -> Face:
    rng = random.Random(seed)
    down = 0.74 * EM * _FINE / 7
    across, radius = down * rng.uniform(0.75, 1.15), down * rng.uniform(0.3, 0.6)
    advance = across * rng.choice([6, 6, 6.5, 7]) / _FINE
    glyphs: dict[str, Glyph | None] = {" ": Glyph(np.zeros((0, 0), np.uint8), 0, 0, advance)}
    for char, *forms in map(str.split, _FORMS.strip().replace("\n", "|").split("|")):
        fine = np.zeros((round(8 * down), round(6 * across)), np.uint8)
        for row, bits in enumerate(rng.choice(forms), 1):
            for column in (n for n in range(1, 6) if int(bits, 32) >> (5 - n) & 1):
                cv2.circle(fine, (round(column * across), round(row * down)), round(radius), 255, -1)
        ink = cv2.resize(fine, None, fx=1 / _FINE, fy=1 / _FINE, interpolation=cv2.INTER_AREA)
        x, y, width, height = cv2.boundingRect(ink)
        glyphs[char] = Glyph(ink[y : y + height, x : x + width], x, y - round(7.4 * down / _FINE), advance)
    return Face.of_glyphs("Dots", glyphs)
