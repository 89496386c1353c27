"""Lines in one of the scripts that a recipe names, labelled as a recogniser is to read them."""

import random
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from glyphline.core import alphabets
from glyphline.decoding.bidirectional import is_attached
from glyphline.pipeline.scripts.look_alikes import has_latin_twin
from glyphline.synth import foreign
from glyphline.synth.corpus import Corpus
from glyphline.synth.lines import LineMix, LineSample, draw_line
from glyphline.synth.material import Material

# Arabic's vowel marks and stretched joins, and Hebrew's points. Few people type them, or search for them.
_UNREAD = re.compile("[\u05b0-\u05bd\u05c1\u05c2\u0640\u064b-\u0652]")
_HAN_TWINS = dict(zip("ロカエニータ", "口力工二一夕", strict=True))
_PLAIN_FORMS = str.maketrans("ϑϰϱϕϐ", "θκρφβ")


def characters_of(folder: Path) -> set[str]:
    """Those that the labels of a script's folder can hold."""
    return set("".join(map(_as_read, Corpus.from_file(folder / "text.txt").characters())))


class Script:
    def __init__(
        self,
        folder: Path,
        alphabet: str,
        known: bool,
        photos: float,
        backgrounds: list[np.ndarray],
        held_out: bool = False,
    ) -> None:
        """`folder` is one that `recipes/scripts/gather.py` wrote. Unless `known`, its letters are U+FFFD."""
        fonts, text = ("held-out-fonts", "held-out.txt") if held_out else ("fonts", "text.txt")
        self.material = Material.from_files([folder / fonts], folder / text)
        self.material.backgrounds = backgrounds
        self._alphabet = frozenset(alphabet)
        self.is_known, self._knows_chinese = known, alphabets.knows_chinese(alphabet)
        drills = LineMix.drills if self.material.text.is_mostly_rare else 0.12
        has_look_alikes = any(
            map(has_latin_twin, self.material.text.corpus.letters().keys() - set(alphabets.ASCII))
        )
        self._mix = LineMix(
            photographed=photos,
            drills=drills * (known and not held_out),
            empty=0,
            among_latin=(0.12 if known else 0.4) if has_look_alikes else 0.02,
        )

    def draw_line(self, rng: random.Random) -> LineSample:
        while True:
            line = draw_line(rng, self.material, self._mix)
            labels = list(map(_as_read if self.is_known else self._as_unknown, line.text))
            if (text := "".join(labels)) and self._alphabet.issuperset(text):
                spans = line.spans if line.spans is None else line.spans[list(map(bool, labels))]
                return replace(line, text=text, spans=spans)

    def _as_unknown(self, char: str) -> str:
        """With Chinese, no Han character is unknown: if some were, all its rare ones would be doubtful."""
        if is_attached(char) or _UNREAD.match(char):
            return ""
        if alphabets.is_han(char):
            return char if self._knows_chinese or char in self._alphabet else alphabets.UNKNOWN
        is_shared = char.isascii() or (char in self._alphabet and not char.isalpha())
        return char if is_shared else _HAN_TWINS.get(char) or foreign.as_label(char)


def _as_read(char: str) -> str:
    return "" if _UNREAD.match(char) else char.translate(_PLAIN_FORMS)
