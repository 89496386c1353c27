"""Line images as the detector would cut them out, for the recogniser and the direction classifier."""

import random
from dataclasses import dataclass, replace

import cv2
import numpy as np

from glyphline.core.alphabets import is_wide
from glyphline.decoding.bidirectional import is_attached
from glyphline.synth import capture, clutter, foreign, icons, notation, paint, signs
from glyphline.synth.books import book_line
from glyphline.synth.cropping import add_surroundings, cut_out
from glyphline.synth.forms import form_line
from glyphline.synth.handwriting import handwritten, handwritten_chinese
from glyphline.synth.material import Material, OwnMaterial
from glyphline.synth.noise import log_uniform
from glyphline.synth.printing import printed
from glyphline.synth.typeset import Setting, Style, typeset

_LOW_LETTERS = frozenset("acegmnopqrsuvwxyz")


@dataclass(frozen=True)
class LineMix:
    """The shares of the kinds of line. The rest are scanned Latin text."""

    chinese: float = 0.3
    photographed: float = 0.1
    # Of the scanned Latin lines, where there are script faces. Chinese ones get half.
    handwritten: float = 0.22
    books: float = 0.26  # Of the printed Latin lines.
    confusions: float = 0.13  # Of the printed Latin lines: signs that must be counted or told apart.
    low_words: float = 0.04  # Of the printed Latin lines: one word that has no tall letter.
    forms: float = 0.2  # Of the Chinese lines that are not drills. Latin ones get a fifth of this.
    drills: float = 0.42  # Of the Chinese or own lines: unrelated characters, rare ones included.
    empty: float = 0.04
    foreign: float = 0.02  # In scripts that the alphabet lacks.
    among_latin: float = 0.0  # Of the own lines: one word in an English line.
    longest: int = 26  # In Latin letters, of all but a few lines.

    def length(self, rng: random.Random) -> int:
        """Short lines are cheap, but without some as long as a page is wide the LSTM drifts on those."""
        return (
            rng.randint(1, self.longest)
            if rng.random() < 0.93
            else rng.randint(self.longest, 4 * self.longest)
        )


@dataclass
class LineSample:
    image: np.ndarray
    text: str  # From left to right, as the frames run.
    spans: np.ndarray | None = None  # Each character's left and right, as fractions of the width.
    case_blind: bool = False
    is_drill: bool = False


def draw_line(rng: random.Random, material: Material, mix: LineMix) -> LineSample:
    if rng.random() < mix.empty:
        return _without_text(rng, material)
    camera = rng.random() < mix.photographed
    if isinstance(material, OwnMaterial):
        return _own_line(rng, material, mix, camera)
    chinese = rng.random() < mix.chinese
    drill = chinese and material.text.can_drill and rng.random() < mix.drills * (0.5 if camera else 1)
    has_hands = bool(material.strokes and material.text.can_drill if chinese else material.hand_fonts.faces)
    by_hand = not camera and has_hands and rng.random() < mix.handwritten * (0.5 if chinese else 1)
    setting = _foreign_line(rng, material) if material.foreign_fonts and rng.random() < mix.foreign else None
    letterpress = False
    while setting is None:
        length = mix.length(rng)
        if camera and drill:
            setting = signs.chinese_lettering(rng, material, material.text.drill(rng, min(length, 14)))
        elif camera:
            setting = signs.lettering(rng, material, chinese)
        elif by_hand and chinese:
            text = material.text.drill(rng, length) if drill else material.text.line(rng, length, chinese)
            setting = handwritten_chinese(rng, material, text)
        elif by_hand:
            setting = handwritten(rng, material, length + 3)
        elif not chinese and "en" in material.text.corpus.words and rng.random() < mix.confusions:
            setting = _confusing_line(rng, material, length)
        elif not chinese and "en" in material.text.corpus.words and rng.random() < mix.low_words:
            setting = _low_word(rng, material)
        elif not drill and rng.random() < mix.forms * (1 if chinese else 0.2):
            setting = form_line(rng, material, chinese)
        elif not chinese and rng.random() < mix.books:
            setting, letterpress = book_line(rng, material, length + 6), True
        else:
            text = material.text.drill(rng, length) if drill else material.text.line(rng, length, chinese)
            setting = typeset(rng, text, _style_for(rng, material, text, chinese))
            if setting and material.icons and not chinese and rng.random() < 0.06:
                setting = icons.with_one_before(rng, material.icons, setting)
    delicate = by_hand or setting.is_delicate or material.is_delicate(setting.text)
    if camera:
        if material.icons and not setting.is_panel and rng.random() < 0.05:  # A logo.
            setting = icons.with_one_before(rng, material.icons, setting)
        return LineSample(*signs.photographed(rng, setting, material.backgrounds, delicate), is_drill=drill)
    image, spans = _scanned(rng, setting, delicate, by_hand, letterpress)
    return LineSample(image, setting.text, spans, is_drill=drill)


def _style_for(rng: random.Random, material: Material, text: str, chinese: bool) -> Style:
    style = Style.random(rng, material.faces_for(rng, text), chinese)
    if len(text) > 3 and text.isupper() and text.replace(" ", "").isalpha() and rng.random() < 0.15:
        return replace(style, tracking=rng.uniform(0.15, 0.65), most_tracking=1.0)  # A spaced heading.
    if "<<" in text and rng.random() < 0.8:  # A passport's.
        if material.passport_fonts.faces and rng.random() < 0.6:
            return replace(style, faces=[material.passport_fonts.pick(rng, text), *style.faces], kerning=0)
        face = material.fonts.pick_where(rng, lambda face: not face.is_proportional, 30, text)
        return replace(style, faces=[style.faces[0] if face.is_proportional else face], kerning=0)
    return style


def _confusing_line(rng: random.Random, material: Material, length: int) -> Setting | None:
    """In the plain faces of screens and offices, and sharp enough for each small mark to show."""
    maker = material.text
    text = maker.within_alphabet(notation.easily_confused(rng, maker.corpus.words["en"], length))
    is_fixed = rng.random() < (0.6 if "_" in text or "**" in text else 0.1)
    face = material.fonts.pick_where(
        rng, lambda face: face.group not in ("hand", "display") and face.is_proportional != is_fixed, 12, text
    )
    setting = typeset(rng, text, Style.random(rng, material.with_fallbacks(rng, [face], text), False))
    return setting and replace(setting, is_delicate=not text.isascii() or rng.random() < 0.6)


def _low_word(rng: random.Random, material: Material) -> Setting | None:
    """A real or made-up word. Boxed closely, as when alone on a page, only its shapes tell its case."""
    words = material.text.corpus.words["en"]
    common = words.draw_where(rng, lambda word: len(word) > 1 and _LOW_LETTERS.issuperset(word), tries=20)
    word = common or "".join(rng.choices(sorted(_LOW_LETTERS), k=rng.randint(2, 6)))
    text = material.text.within_alphabet(rng.choices([word, word.capitalize(), word.upper()], [6, 1, 1])[0])
    return typeset(rng, text, _style_for(rng, material, text, chinese=False))


def _own_line(rng: random.Random, material: OwnMaterial, mix: LineMix, camera: bool) -> LineSample:
    maker, setting = material.text, None
    drill = (
        not camera and maker.can_drill and rng.random() < mix.drills * (1 if maker.is_mostly_rare else 0.5)
    )
    while setting is None:
        length = mix.length(rng)
        text = maker.sign(rng) if camera else maker.drill(rng, length) if drill else maker.line(rng, length)
        if not (camera or drill) and mix.among_latin and rng.random() < mix.among_latin:
            text = maker.among_latin(rng)
        style = Style.random(rng, material.faces_for(rng, text), any(map(is_wide, text)))
        if any(map(is_wide, text)) and not any(map(str.isascii, text)) and rng.random() < 0.4:
            style = replace(style, from_column=rng.random() < 0.3, tracking=rng.uniform(0, 0.5))
        elif text.isupper() and text.rstrip(".").isalpha() and rng.random() < 0.2:  # A spaced heading.
            style = replace(style, tracking=rng.uniform(0.1, 0.5), most_tracking=1.0)
        setting = material.typeset(rng, text, style)
    delicate = material.is_delicate(setting.text)
    if camera:
        image, _, spans = signs.photographed(rng, setting, material.backgrounds, delicate)
    else:
        image, spans = _scanned(rng, setting, delicate, by_hand=False, letterpress=rng.random() < mix.books)
    # Marks stand on their letters, or before them, so only CTC can find frames for them.
    has_marks = any(map(is_attached, setting.text))
    return LineSample(image, setting.text, None if has_marks else spans, is_drill=drill)


def _scanned(
    rng: random.Random, setting: Setting, delicate: bool, by_hand: bool, letterpress: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    if delicate and not setting.is_delicate and rng.random() < 0.07:  # Bold, as word processors fake it.
        setting.ink = cv2.dilate(setting.ink, np.ones((rng.randint(1, 2), rng.randint(2, 3)), np.uint8))
    add_surroundings(rng, setting)
    ink: np.ndarray = setting.ink.astype(np.float32) * (1 / 255)
    ink = ink if by_hand else printed(rng, ink, delicate, letterpress)
    stretch = log_uniform(rng, 0.62, 1.35) if by_hand else log_uniform(rng, 0.72 if delicate else 0.62, 1.28)
    ink, spans = cut_out(rng, ink, setting, stretch, camera=False)
    height = round(log_uniform(rng, 23 if by_hand else 16 if delicate or letterpress else 10.5, 44))
    ink = capture.sampled(ink, height)
    if height > 22 and rng.random() < 0.12:
        ink = (ink > ink.max() * rng.uniform(0.2, 0.42)).astype(np.float32)
    image = capture.on_paper(rng, ink, height)
    return capture.captured(rng, image, height / (34 if delicate else 24), camera=False), spans


def _foreign_line(rng: random.Random, material: Material) -> Setting | None:
    script = foreign.pick_script(rng, list(material.foreign_fonts))
    text = foreign.made_up_text(rng, script, rng.randint(4, 16))
    setting = typeset(rng, text, Style([material.foreign_fonts[script].pick(rng)]))
    return setting and replace(setting, text=foreign.as_label(setting.text))


def _without_text(rng: random.Random, material: Material) -> LineSample:
    """What a false detection looks like."""
    height = rng.randint(14, 40)
    shape = (height, round(height * log_uniform(rng, 0.7, 8)))
    camera = rng.random() < 0.45
    if rng.random() < 0.4:
        has_icons = material.icons and rng.random() < 0.8
        motifs = icons.row(rng, material.icons, height) if has_icons else clutter.pattern(rng, *shape)
        ink = motifs.astype(np.float32) / 255
        behind = capture.backdrop(rng, ink.shape, material.backgrounds)
        image = (
            paint.on_sign(rng, ink, behind, height, False) if camera else capture.on_paper(rng, ink, height)
        )
    elif camera:
        image = capture.backdrop(rng, shape, material.backgrounds)
    else:
        marks = clutter.figure(rng, *shape) if rng.random() < 0.73 else np.zeros(shape, np.uint8)
        marks = clutter.code_corner(rng, height) if rng.random() < 0.3 else marks
        image = capture.on_paper(rng, marks.astype(np.float32) / 255, height)
    return LineSample(capture.captured(rng, image, 1.0, camera), "", np.zeros((0, 2), np.float32))
