"""Stored text to draw from, by language: prose, word frequencies, and names and addresses."""

import random
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from glyphline.errors import DataError
from glyphline.files import read_text

OWN_LANGUAGE = "own"
WORD_FLATTENING = 0.7  # A power of the real frequencies: a reader has to know rare words too.


class WordList:
    def __init__(self, path: Path) -> None:
        rows = [row.split("\t") for row in path.read_text("utf-8").split("\n")]
        self._words = [word for word, _ in rows]
        self._frequencies = [float(frequency) for _, frequency in rows]
        self._cumulative = list(accumulate(frequency**WORD_FLATTENING for frequency in self._frequencies))

    def draw(self, rng: random.Random) -> str:
        return rng.choices(self._words, cum_weights=self._cumulative)[0]

    def draw_long(self, rng: random.Random) -> str:
        """Mostly a noun or a name: signs have few of the little words that fill running text."""
        word = self.draw(rng)
        return word if len(word) > 3 else self.draw(rng)

    def common(self, count: int) -> list[str]:
        return self._words[:count]

    def character_frequencies(self) -> dict[str, float]:
        totals: dict[str, float] = defaultdict(float)
        for word, frequency in zip(self._words, self._frequencies, strict=True):
            for char in word:
                totals[char] += frequency
        whole = sum(totals.values())
        return {char: total / whole for char, total in totals.items()}


@dataclass
class Corpus:
    prose: dict[str, str] = field(default_factory=dict)
    words: dict[str, WordList] = field(default_factory=dict)
    fields: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def from_assets(cls, folder: Path) -> "Corpus":
        corpus = cls()
        for path in sorted(folder.glob("prose/*.txt")):
            corpus.prose[path.stem] = path.read_text("utf-8").replace("\n", "" if "zh" in path.stem else " ")
        for path in sorted(folder.glob("words/*.tsv")):
            corpus.words[path.stem] = WordList(path)
        for path in sorted(folder.glob("fields/*.txt")):
            corpus.fields.setdefault(path.name.split(".")[0], []).extend(path.read_text("utf-8").split("\n"))
        return corpus

    @classmethod
    def from_file(cls, path: Path) -> "Corpus":
        text = unicodedata.normalize("NFC", " ".join(read_text(path).split()))
        if not text:
            raise DataError(f"{path}: the file holds no text")
        return cls(prose={OWN_LANGUAGE: text})

    def characters(self) -> set[str]:
        return set().union(*self.prose.values())
