"""Lines as a printer sets them: serifs, ligatures, old-style figures, small capitals and italics."""

import random
from dataclasses import replace

from glyphline.synth.fonts import Face
from glyphline.synth.material import Material
from glyphline.synth.noise import log_uniform
from glyphline.synth.typeset import Setting, Style, typeset_runs


def book_line(rng: random.Random, material: Material, length: int) -> Setting | None:
    text = material.text.sentence(rng, length)
    face = material.fonts.pick_where(rng, _suits_a_book, 30, text)
    word_space = log_uniform(rng, 0.68, 2.4)
    roman = Style(
        [face],
        tracking=rng.gauss(-0.004, 0.014),
        word_space=word_space,
        ligatures=rng.random() < 0.85,
        kerning=rng.uniform(0, 0.06),
        old_style_figures=rng.random() < 0.4,
        hair_space=rng.choice([0, rng.uniform(0.06, 0.16) * min(word_space, 1.6)]),
        quote_size=rng.choice([1, rng.uniform(1, 1.6)]),
    )
    small_capitals = replace(roman, small_capitals=rng.uniform(0.64, 0.8), tracking=rng.uniform(0, 0.05))
    italic = replace(roman, faces=[material.fonts.italic_of(face), face])
    names, stressed = rng.choice([0, 0, 0.9]), rng.choice([0, 0, 0, 0.3, 1])
    runs = []
    for word in text.split():
        # Only beside a full capital can small ones be told for what they are.
        is_name = word[0].isupper() and rng.random() < names
        runs.append((f"{word} ", small_capitals if is_name else italic if rng.random() < stressed else roman))
    return typeset_runs(rng, runs)


def _suits_a_book(face: Face) -> bool:
    return face.group not in ("display", "hand") and not face.is_heavy and face.is_bookish
