"""What the synthesiser draws with: fonts, text, pictures and strokes."""

import json
import random
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from glyphline.core import alphabets
from glyphline.core.errors import DataError
from glyphline.inputs.opening import load_image
from glyphline.synth import foreign
from glyphline.synth.corpus import OWN_LANGUAGE, Corpus
from glyphline.synth.fonts import Face, FontBook
from glyphline.synth.own_fonts import find_faces, limited, main_and_spare
from glyphline.synth.own_text import OwnText
from glyphline.synth.shaping import shape
from glyphline.synth.strokes import Strokes, load_strokes
from glyphline.synth.text import TextMaker
from glyphline.synth.typeset import Setting, Style, typeset

ASSETS_VERSION = 1


@dataclass
class Material:
    fonts: FontBook
    han_fonts: FontBook
    text: TextMaker
    backgrounds: list[np.ndarray] = field(default_factory=list)
    foreign_fonts: dict[str, FontBook] = field(default_factory=dict)  # By script.
    icons: list[np.ndarray] = field(default_factory=list)
    objects: list[np.ndarray] = field(default_factory=list)  # Each is grey, with its opacity beside it.
    strokes: dict[str, Strokes] = field(default_factory=dict)  # By Han character.

    @cached_property
    def hand_fonts(self) -> FontBook:
        return self.fonts.group("hand")

    @cached_property
    def passport_fonts(self) -> FontBook:
        """OCR-B, which ICAO 9303 prescribes, and in which only their shapes tell O from 0."""
        upright = ("Regular", "Sharp")
        return FontBook(face for face in self.fonts.faces if face.family == "OCR B" and face.style in upright)

    @cached_property
    def han_hand_fonts(self) -> FontBook:
        return self.han_fonts.group("han-hand")

    @cached_property
    def han_display_fonts(self) -> FontBook:
        return self.han_fonts.group("han-display")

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
        foreign_fonts = foreign_books(alphabet, faces["foreign"], faces["han"])
        photos, strips = _pictures(folder, "backgrounds/*.jpg"), _pictures(folder, "icons/*.png")
        icons = [icon for strip in strips for icon in np.split(strip, len(strip) // strip.shape[1])]
        text = TextMaker(Corpus.from_assets(folder), alphabet)
        objects, strokes = _pictures(folder, "objects/*.png"), load_strokes(folder / "strokes.json")
        latin, han = FontBook(faces["latin"]), FontBook(faces["han"])
        return cls(latin, han, text, photos, foreign_fonts, icons, objects, strokes)

    @staticmethod
    def from_files(
        fonts: Sequence[Path], text: Path, alphabet: str | None = None, fallback: Sequence[Face] = ()
    ) -> "OwnMaterial":
        """A user's own font files or folders, and a text file.

        The `fallback` faces draw what the fonts lack, such as digits. The alphabet defaults to the
        characters of the text and of ASCII that can be drawn.
        """
        corpus = Corpus.from_file(text)
        letters, wanted = corpus.letters(), corpus.characters() | set(alphabets.ASCII)
        if not letters:
            raise DataError(f"{text}: the file holds no letters or digits")
        wanted |= {char for char in alphabet or "" if char in alphabets.SIGNS}
        main, spare = main_and_spare(find_faces(fonts, wanted), letters)
        if not main:
            examples = " ".join(char for char, _ in letters.most_common(8))
            raise DataError(
                f"no text font in {', '.join(map(str, fonts))} has the letters of {text} ({examples})"
            )
        extras = wanted - (set(letters) & set().union(*(face.characters for face in main)))
        spare = [face for face in (limited(face, extras) for face in [*spare, *fallback]) if face.characters]
        drawable = set(" \u200c\u200d").union(*(face.characters for face in main + spare)) & wanted
        _check_covered(text, corpus, drawable, "the fonts lack")
        if alphabet:
            _check_covered(text, corpus, set(alphabet), 'set alphabet = "data": the recipe\'s alphabet lacks')
        book, maker = FontBook(main), OwnText(corpus, alphabet or "".join(sorted(drawable)))
        return OwnMaterial(book, book, maker, spare_fonts=FontBook(spare))

    def faces_for(self, rng: random.Random, text: str) -> list[Face]:
        """Faces in order of preference: Chinese documents often set their Latin letters in another."""
        if not any(map(alphabets.is_wide, text)) and not set(text) & set(alphabets.CHINESE_PUNCTUATION):
            use_han_face = text.isascii() and self.han_fonts.faces and rng.random() < 0.04
            # Few faces have the rarer signs, and those that lack them are no rarer for it.
            needed = text if rng.random() < 0.6 else "".join(filter(str.isascii, text))
            faces = [(self.han_fonts if use_han_face else self.fonts).pick(rng, needed)]
        else:
            faces = [self.han_fonts.pick(rng, "".join(filter(alphabets.is_wide, text))), self.fonts.pick(rng)]
            faces = faces[::-1] if rng.random() < 0.35 else faces
        return self.with_fallbacks(rng, faces, text)

    def with_fallbacks(self, rng: random.Random, faces: list[Face], text: str) -> list[Face]:
        lacking = {char for char in text if not any(char in face.characters for face in faces)}
        wide = set(filter(alphabets.is_wide, lacking))
        return faces + self.fonts.fallbacks(rng, lacking - wide) + self.han_fonts.fallbacks(rng, wide)

    def typeset(self, rng: random.Random, text: str, style: Style) -> Setting | None:
        return typeset(rng, text, style)

    def is_delicate(self, text: str) -> bool:
        """Whether coarse print or low resolution would make the text illegible."""
        return any(alphabets.is_han(char) or char == alphabets.UNKNOWN for char in text)


@dataclass
class OwnMaterial(Material):
    """A few fonts and a text, in any script."""

    text: OwnText
    spare_fonts: FontBook = field(default_factory=lambda: FontBook([]))  # For what the others lack.

    def faces_for(self, rng: random.Random, text: str) -> list[Face]:
        faces = [
            self.fonts.pick(rng, "".join(char for char in text if char.isalpha() and not char.isascii()))
        ]
        if self.spare_fonts.faces:
            spare = self.spare_fonts.pick(rng, "".join(filter(str.isascii, text)))
            faces.insert(0 if "a" in spare.characters and rng.random() < 0.25 else 1, spare)
        for char in sorted(set(text) - {" "}):
            if not any(char in face.characters for face in faces):
                having = [
                    face for face in self.fonts.faces + self.spare_fonts.faces if char in face.characters
                ]
                faces += rng.sample(having, min(1, len(having)))
        return faces

    def typeset(self, rng: random.Random, text: str, style: Style) -> Setting | None:
        return shape(rng, text, style)

    def is_delicate(self, text: str) -> bool:
        return any(char >= "\u0590" and char.isalpha() for char in text)  # Beyond Greek and Cyrillic.


def foreign_books(alphabet: str, faces: Sequence[Face], han: Sequence[Face] = ()) -> dict[str, FontBook]:
    """For each script that the alphabet reads as "unknown", the faces that have all of it."""
    books, known = {}, set(alphabet) - set(alphabets.GREEK_SYMBOLS)
    for script, letters in foreign.SCRIPTS.items():
        if alphabets.UNKNOWN in alphabet and known.isdisjoint(unicodedata.normalize("NFKC", letters)):
            candidates = han if script == "han" else faces
            if covering := [face for face in candidates if face.characters.issuperset(letters)]:
                books[script] = FontBook(covering)
    return books


def _pictures(folder: Path, pattern: str) -> list[np.ndarray]:
    return [load_image(path) for path in sorted(folder.glob(pattern))]


def _check_covered(path: Path, corpus: Corpus, covered: set[str], problem: str) -> None:
    """A stray symbol is left out of image and label alike; more would gut the text."""
    letters = corpus.prose[OWN_LANGUAGE].replace(" ", "")
    missing = Counter(char for char in letters if char not in covered)
    if missing.total() > 0.02 * len(letters):
        examples = " ".join(char for char, _ in missing.most_common(8))
        raise DataError(f"{path}: {problem} {missing.total() / len(letters):.0%} of its text ({examples})")
