"""What the synthesiser draws with: fonts, text and background photos."""

import json
import logging
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from glyphline import alphabets
from glyphline.errors import DataError
from glyphline.synth import foreign
from glyphline.synth.corpus import OWN_LANGUAGE, Corpus
from glyphline.synth.fonts import FONT_SUFFIXES, Face, FontBook, faces_in
from glyphline.synth.text import TextMaker

ASSETS_VERSION = 1

logger = logging.getLogger(__name__)


@dataclass
class Material:
    fonts: FontBook
    han_fonts: FontBook
    text: TextMaker
    backgrounds: list[np.ndarray] = field(default_factory=list)
    foreign_fonts: dict[str, FontBook] = field(default_factory=dict)  # By script.

    @cached_property
    def hand_fonts(self) -> FontBook:
        return FontBook(face for face in self.fonts.faces if face.group == "hand")

    @classmethod
    def from_assets(cls, folder: Path, alphabet: str, held_out: bool = False) -> "Material":
        """The fetched assets, with either the training fonts or the held-out ones."""
        folder = folder.expanduser()
        if not (folder / "assets.json").exists():
            raise DataError(f"{folder} holds no fonts and text yet: run `glyphline synth fetch`")
        index = json.loads((folder / "assets.json").read_text("utf-8"))
        if index["version"] != ASSETS_VERSION:
            raise DataError(f"{folder} was made by another release: run `glyphline synth fetch`")
        faces: dict[str, list[Face]] = {"latin": [], "han": [], "foreign": []}
        for entry in index["faces"]:
            if entry["held_out"] == held_out:
                files = [(str(folder / path), number, chars) for path, number, chars in entry["files"]]
                face = Face(entry["family"], entry["style"], files, entry["group"], entry["share"])
                faces["foreign" if entry["foreign"] else "han" if entry["han"] else "latin"].append(face)
        foreign_fonts = {
            script: FontBook(covering)
            for script, letters in foreign.SCRIPTS.items()
            if alphabets.UNKNOWN in alphabet
            and set(letters).isdisjoint(alphabet)
            and (covering := [face for face in faces["foreign"] if face.characters.issuperset(letters)])
        }
        photos = [
            cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in sorted(folder.glob("backgrounds/*.jpg"))
        ]
        text = TextMaker(Corpus.from_assets(folder), alphabet)
        return cls(
            FontBook(faces["latin"]),
            FontBook(faces["han"]),
            text,
            [p for p in photos if p is not None],
            foreign_fonts,
        )

    @classmethod
    def from_files(cls, fonts: Sequence[Path], text: Path, alphabet: str | None = None) -> "Material":
        """A user's own font files or folders, and a text file. The alphabet defaults to what both have."""
        files = [file for path in fonts for file in (_fonts_below(path) if path.is_dir() else [path])]
        faces = []
        for file in files:
            usable = [face for face in faces_in(file) if face.draws_true_lower_case()]
            if not usable:
                logger.warning("%s: left out, as it has symbols or capitals only", file)
            faces += usable
        if not faces:
            raise DataError(f"no text font with true lower case in {', '.join(map(str, fonts))}")
        corpus = Corpus.from_file(text)
        drawable = corpus.characters() & set().union(*(face.characters for face in faces))
        _check_covered(text, corpus, drawable, "the fonts lack")
        if alphabet:
            _check_covered(text, corpus, set(alphabet), 'set alphabet = "data": the recipe\'s alphabet lacks')
        book = FontBook(faces)
        return cls(book, book, TextMaker(corpus, alphabet or "".join(sorted(drawable | {" "}))))

    def faces_for(self, rng: random.Random, text: str) -> list[Face]:
        """Faces in order of preference: Chinese documents often set their Latin letters in another."""
        if not any(map(alphabets.is_wide, text)) and not set(text) & set(alphabets.CHINESE_PUNCTUATION):
            use_han_face = text.isascii() and self.han_fonts.faces and rng.random() < 0.04
            return [(self.han_fonts if use_han_face else self.fonts).pick(rng, text)]
        faces = [self.han_fonts.pick(rng, text), self.fonts.pick(rng)]
        return faces[::-1] if rng.random() < 0.35 else faces


def _fonts_below(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in FONT_SUFFIXES)


def _check_covered(path: Path, corpus: Corpus, covered: set[str], problem: str) -> None:
    """A stray symbol is left out of image and label alike; more would gut the text."""
    letters = corpus.prose[OWN_LANGUAGE].replace(" ", "")
    missing = Counter(char for char in letters if char not in covered)
    if missing.total() > 0.02 * len(letters):
        examples = " ".join(char for char, _ in missing.most_common(8))
        raise DataError(f"{path}: {problem} {missing.total() / len(letters):.0%} of its text ({examples})")
