"""Ordinary Latin and Chinese text in the few fonts that come with Glyphline, so it needs nothing fetched."""

from functools import cache
from itertools import islice
from pathlib import Path

import wordfreq

from glyphline.synth.corpus import Corpus, WordList
from glyphline.synth.fonts import Face, FontBook, faces_in
from glyphline.synth.material import Material, foreign_books
from glyphline.synth.text import TextMaker

_FOLDER = Path(__file__).with_name("bundled")
_LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "pl", "cs", "tr", "zh"]
_WORDS_A_LANGUAGE = 12_000


@cache
def bundled_faces(held_out: bool = False, han: bool = False) -> list[Face]:
    files = sorted((_FOLDER / ("held-out" if held_out else "rehearsed")).glob("*.woff"))
    return [face for file in files for face in faces_in(file) if ("的" in face.characters) == han]


def ordinary_material(alphabet: str, held_out: bool = False) -> Material:
    latin, han = bundled_faces(held_out), bundled_faces(held_out, han=True)
    drawable = set().union(*(face.characters for face in latin + han))
    text = TextMaker(_corpus(), "".join(char for char in alphabet if char in drawable))
    return Material(FontBook(latin), FontBook(han), text, foreign_fonts=foreign_books(alphabet, latin))


@cache
def _corpus() -> Corpus:
    def commonest(language: str) -> WordList:
        words = wordfreq.get_frequency_dict(language, "small").items()
        return WordList({word: f for word, f in islice(words, _WORDS_A_LANGUAGE) if "00" not in word})

    return Corpus(words={language: commonest(language) for language in _LANGUAGES})
