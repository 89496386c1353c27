"""Setting one line of text in clean ink, from cached glyphs."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from glyphline.core.alphabets import FRACTIONS, LOWERED, RAISED, is_wide
from glyphline.synth import clutter, glyph_forms
from glyphline.synth.fonts import EM, Face, Glyph

BASELINE, HEIGHT, MARGIN = round(1.45 * EM), round(2.2 * EM), round(0.7 * EM)
_LIGATURES = {"ffi": "ﬃ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ"}
# What Chinese faces also have as one square character.
WIDE_FORMS = {"VIII": "Ⅷ", "III": "Ⅲ", "VII": "Ⅶ", "II": "Ⅱ", "IV": "Ⅳ", "VI": "Ⅵ", "IX": "Ⅸ", "°C": "℃"}
# Cached glyphs have no kerning tables, so the pairs that nearly every face kerns stand in for them.
_KERNED = re.compile("[rvwyFPTVWY][.,]|[TVWY][aeoruA]|[AL][TVWY]|[FP]A")
_SMALL_FIGURES = frozenset(RAISED + LOWERED + FRACTIONS)
_SET_OFF = re.compile(r"[“‘]\S|\S[;:?!”]")
_CLUSTERS = re.compile("|".join([*_LIGATURES, *WIDE_FORMS, "."]))


@dataclass(frozen=True)
class Style:
    faces: list[Face]  # The first that has a character draws it.
    tracking: float = 0.0  # In ems, like the rest.
    word_space: float = 1.0  # A multiple of the face's own.
    wobble: float = 0.0
    ligatures: bool = False
    kerning: float = 0.0
    small_capitals: float = 0.0  # Their height, as a part of a capital's.
    old_style_figures: bool = False
    most_tracking: float = 0.2  # Between narrow characters; more would read as spaces.
    size: float = 1.0
    rise: float = 0.0
    underlined: bool = False
    hair_space: float = 0.0  # Inside quotation marks and before high stops, as old books have. No character.
    quote_size: float = 1.0
    half_width_stops: bool = False  # Chinese ones, which otherwise take a whole square.
    wide_forms: bool = False
    from_column: bool = False  # Vertical forms, side by side, as reading lays out the characters of a column.
    # Of raised and lowered figures that are made from full ones, as word processors do. At 0, a face's own.
    small_figures: float = 0.0

    @classmethod
    def random(cls, rng: random.Random, faces: list[Face], chinese: bool) -> "Style":
        tracking = rng.gauss(0, 0.018)
        if rng.random() < 0.1:
            tracking = rng.uniform(0.03, 0.6 if chinese else 0.2)
        word_space = rng.uniform(0.72, 1.25) if rng.random() < 0.7 else rng.uniform(1.2, 2.4)
        wobble = rng.uniform(0.005, 0.025) if rng.random() < 0.15 else 0.0
        kerning = rng.uniform(0.03, 0.11) if rng.random() < 0.5 else 0.0
        ligatures = tracking < 0.02 and rng.random() < 0.5
        squeezed = chinese and rng.random() < 0.2
        return cls(
            faces,
            tracking,
            word_space,
            wobble,
            ligatures,
            kerning,
            half_width_stops=squeezed,
            wide_forms=chinese and rng.random() < 0.6,
            small_figures=rng.uniform(0.55, 0.8) if rng.random() < 0.6 else 0.0,
        )


Run = tuple[str, Style]


@dataclass
class Setting:
    text: str
    ink: np.ndarray  # uint8, 255 where the ink is, with margins all round.
    spans: np.ndarray  # The left and right of each character.
    box: tuple[int, int, int, int]  # Left, top, right, bottom of the ink.
    baseline: int = BASELINE
    is_delicate: bool = False  # Whatever its text, coarse print would make it illegible.
    letters: tuple[int, int, int, int] | None = None  # On a plate or a display, whose `box` may be its rim.

    @property
    def is_panel(self) -> bool:
        return self.letters is not None

    @property
    def body(self) -> tuple[int, int, int, int]:
        """The box, grown to hold a capital letter, so that "-" and "www" get boxes like other text."""
        left, top, right, bottom = self.box
        return left, min(top, self.baseline - round(0.66 * EM)), right, max(bottom, self.baseline)


def _clusters(text: str, style: Style) -> list[tuple[str, Glyph]]:
    """The drawable characters and ligatures."""
    drawn: list[tuple[str, Glyph]] = []
    for cluster in _CLUSTERS.findall(text):
        if len(cluster) > 1 and not style.small_capitals and (joined := _ligature(cluster, style)):
            drawn.append((cluster, joined))
        else:
            drawn += [(char, glyph) for char in cluster if (glyph := _glyph(char, style))]
    return drawn


def _single_spaced(runs: Sequence[Run]) -> list[tuple[str, Glyph, Style]]:
    drawn: list[tuple[str, Glyph, Style]] = []
    for text, style in runs:
        for cluster, glyph in _clusters(text, style):
            if cluster != " ":
                drawn.append((cluster, glyph_forms.scaled(glyph, style.size, style.size), style))
            elif drawn and drawn[-1][0] != " ":
                drawn.append((cluster, glyph, style))
    return drawn[:-1] if drawn and drawn[-1][0] == " " else drawn


def _ligature(letters: str, style: Style) -> Glyph | None:
    face = style.faces[0]
    if letters in WIDE_FORMS:
        return _own_glyph(WIDE_FORMS[letters], style) if style.wide_forms else None
    if not (style.ligatures and face.is_proportional):
        return None
    return face.glyph(_LIGATURES[letters]) or glyph_forms.joined(face, letters)


def _own_glyph(char: str, style: Style) -> Glyph | None:
    for face in style.faces:
        if glyph := face.glyph(char):
            return glyph
    return None


def _glyph(char: str, style: Style) -> Glyph | None:
    if style.small_capitals and char.islower():
        return glyph_forms.small_capital(style.faces[0], char, style.small_capitals)
    if style.old_style_figures and char in "0123456789":
        return glyph_forms.old_style_figure(style.faces[0], char)
    glyph = _own_glyph(char, style)
    if char in _SMALL_FIGURES and (style.small_figures or glyph is None):
        return glyph_forms.small_figures(style.faces[0], char, style.small_figures or 0.65) or glyph
    if glyph and char in "“”‘’":
        return glyph_forms.scaled(glyph, style.quote_size, style.quote_size)._replace(top=glyph.top)
    if glyph and style.half_width_stops and char in "，。、；：（）":
        return glyph._replace(left=EM // 12, advance=glyph.ink.shape[1] + EM / 6)
    return glyph


def typeset(rng: random.Random, text: str, style: Style) -> Setting | None:
    return typeset_runs(rng, [(text, style)])


def typeset_runs(rng: random.Random, runs: Sequence[Run]) -> Setting | None:
    """Characters that no face has are left out of both ink and text. None if that leaves nothing."""
    clusters = _single_spaced(runs)
    if not clusters:
        return None
    placed: list[tuple[int, int, np.ndarray]] = []
    spans: list[tuple[float, float]] = []
    pen = float(MARGIN)
    previous = " "
    for cluster, glyph, style in clusters:
        if _KERNED.fullmatch(previous[-1] + cluster[0]):
            pen -= style.kerning * EM
        elif style.hair_space and _SET_OFF.fullmatch(previous[-1] + cluster[0]):
            pen += style.hair_space * EM
        previous = cluster
        if cluster == " ":
            advance = max(glyph.advance, 0.24 * EM) * style.word_space * rng.uniform(0.92, 1.1)
            advance = min(advance, 1.25 * EM) + max(0, 1.5 * style.tracking * EM)
            spans.append((pen, pen + advance))
            pen += advance
            continue
        height, width = glyph.ink.shape
        shake = style.wobble * EM
        x = max(0, round(pen + glyph.left + (rng.gauss(0, shake) if shake else 0)))
        y = round(BASELINE - style.rise * EM + glyph.top + (rng.gauss(0, shake) if shake else 0))
        placed.append((x, min(max(y, 0), max(0, HEIGHT - height)), glyph.ink[:HEIGHT]))
        step = width / len(cluster)
        spans += [(x + step * n, x + step * (n + 1)) for n in range(len(cluster))]
        tracking = style.tracking if is_wide(cluster[0]) else min(style.tracking, style.most_tracking)
        pen += glyph.advance + tracking * EM
    left, right = min(x for x, _, _ in placed), max(x + ink.shape[1] for x, _, ink in placed)
    top, bottom = min(y for _, y, _ in placed), max(y + ink.shape[0] for _, y, ink in placed)
    canvas = np.zeros((HEIGHT, right + MARGIN), np.uint8)
    for x, y, ink in placed:
        target = canvas[y : y + ink.shape[0], x : x + ink.shape[1]]
        np.maximum(target, ink, out=target)
    _underline(rng, canvas, spans, [style.underlined for cluster, _, style in clusters for _ in cluster])
    drawn_text = "".join(cluster for cluster, _, _ in clusters)
    return Setting(drawn_text, canvas, np.array(spans, np.float32), (left, top, right, bottom))


def _underline(
    rng: random.Random, ink: np.ndarray, spans: list[tuple[float, float]], underlined: list[bool]
) -> None:
    for is_underlined, group in groupby(range(len(spans)), underlined.__getitem__):
        if is_underlined:
            places = list(group)
            left, right = round(spans[places[0]][0]) - 3, round(spans[places[-1]][1]) + 3
            clutter.rule(rng, ink, left, right, BASELINE + rng.randint(1, 7), rng.randint(1, 3))
