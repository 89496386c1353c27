"""Making up lines from a user's own text, in any script."""

import math
import random
import string
import unicodedata
from collections import Counter, defaultdict
from functools import cache
from itertools import accumulate

import regex
import wordfreq

from glyphline.core import alphabets
from glyphline.decoding.bidirectional import is_attached
from glyphline.synth import figures
from glyphline.synth.corpus import OWN_LANGUAGE, WORD_FLATTENING, Corpus, without_wide_spaces
from glyphline.synth.shaping import script_of
from glyphline.synth.text import DRILL_FLATTENING, TextMaker, window

_CLUSTER = regex.compile(r"\X")
_DOMAINS = [".com", ".com", ".org", ".net", ".ru", ".gr", ".co.jp"]
_PLACES_KEPT = 40  # For each cluster.
_WRAPPERS = ["(%s)", "(%s)", '"%s"', "“%s”", "[%s]", "%s,", "%s.", "%s:", "%s?", "%s!", "%s;", "%s -", "'%s'"]


class OwnText(TextMaker):
    def __init__(self, corpus: Corpus, alphabet: str) -> None:
        super().__init__(corpus, alphabet)
        self._text = corpus.prose[OWN_LANGUAGE]
        self._counts, self._places = _census(self._text)
        self._clusters = [cluster for cluster in self._places if self.alphabet.issuperset(cluster)]
        self._weights = self._flattened(self._clusters)
        # A drill keeps to one script, as only its neighbours tell カ from 力.
        by_script: dict[str, list[str]] = defaultdict(list)
        letters = corpus.letters()
        for cluster in self._clusters:
            if cluster[0] in letters and script_of(cluster[0]) != "Zyyy":
                by_script[script_of(cluster[0])].append(cluster)
        self._drills = [(clusters, self._flattened(clusters)) for clusters in by_script.values()]
        self.can_drill = bool(self._drills)
        rare = sum(count for char, count in letters.items() if alphabets.is_rare(char))
        self.is_mostly_rare = rare > 0.1 * letters.total()
        ones = (char for char in sorted(letters) if unicodedata.decimal(char, 0) == 1 and char != "1")
        self._digits = [{ord("0") + n: ord(one) - 1 + n for n in range(10)} for one in ones]  # Its own.
        self._word_length = self._counts.total() / max(1, self._counts[" "])

    def _flattened(self, clusters: list[str]) -> list[float]:
        return list(accumulate(self._counts[cluster] ** DRILL_FLATTENING for cluster in clusters))

    def drill_log_odds(self) -> dict[str, float]:
        power = DRILL_FLATTENING - WORD_FLATTENING
        return {char: power * math.log(count) for char, count in self._counts.items() if char in self._rare}

    def drill(self, rng: random.Random, length: int) -> str:
        clusters, weights = rng.choices(self._drills, [weights[-1] for _, weights in self._drills])[0]
        count = max(1, length // 2 if _is_broad(clusters[0]) else round(length * 0.7))
        drawn = rng.choices(clusters, cum_weights=weights, k=count)
        spaced = (cluster + " " * (rng.random() < 1 / self._word_length) for cluster in drawn)
        return self.within_alphabet("".join(spaced))

    def line(self, rng: random.Random, length: int, chinese: bool = False) -> str:
        if length <= 2 and rng.random() < 0.3:
            return self.within_alphabet(figures.lone_mark(rng))
        if self._digits and rng.random() < 0.07:  # A table's cell.
            return self.within_alphabet(self._if_known(_number(rng).translate(rng.choice(self._digits))))
        if rng.random() < 0.72:
            return self.within_alphabet(self._stretch(rng, length))
        parts = [self._stretch(rng, rng.randint(2, max(2, length // 2))) for _ in range(1 + (length > 12))]
        if rng.random() < 0.35:
            parts[0] = self._if_known(rng.choice(_WRAPPERS) % parts[0]) or parts[0]
        for _ in range(1 + (length > 18)):
            parts.insert(rng.randint(0, len(parts)), self._if_known(_insertion(rng)))
        unspaced = self._word_length > 15 and rng.random() < 0.6
        return self.within_alphabet(_joined(parts, unspaced))

    def among_latin(self, rng: random.Random) -> str:
        """One of the text's words in an English line, where only its own letters tell its script."""
        words = self._stretch(rng, rng.randint(6, 24)).split() or [""]
        parts = rng.choices(_english_words(), k=rng.randint(2, 4))
        word = rng.choice(words)[:12]
        parts.insert(rng.randint(0, len(parts)), rng.choice([word, word, word.upper(), word.title()]))
        return self.within_alphabet(" ".join(parts))

    def sign(self, rng: random.Random) -> str:
        return self.line(rng, rng.randint(3, 11))

    def within_alphabet(self, text: str) -> str:
        return without_wide_spaces(super().within_alphabet(text))

    def _if_known(self, text: str) -> str:
        return text if self.alphabet.issuperset(text) else ""

    def _stretch(self, rng: random.Random, length: int) -> str:
        """A window on the text: anywhere or, so that rare characters are met in their words, round one."""
        place = rng.randrange(len(self._text))
        if rng.random() < 0.35:
            place = rng.choice(self._places[rng.choices(self._clusters, cum_weights=self._weights)[0]])
        if _is_broad(self._text[place]):
            length = max(1, round(length * 0.6))
        return window(self._text, max(0, place - rng.randrange(length)), length)


def _census(text: str) -> tuple[Counter[str], dict[str, list[int]]]:
    """How often each letter with its marks occurs, and a fair sample of its places."""
    counts: Counter[str] = Counter()
    places: dict[str, list[int]] = defaultdict(list)
    rng = random.Random(0)
    for match in _CLUSTER.finditer(text):
        cluster = match[0]
        counts[cluster] += 1
        if counts[cluster] <= _PLACES_KEPT:
            places[cluster].append(match.start())
        elif (slot := int(rng.random() * counts[cluster])) < _PLACES_KEPT:
            places[cluster][slot] = match.start()
    return counts, {key: at for key, at in places.items() if key[0] != " " and not is_attached(key[0])}


def _is_broad(text: str) -> bool:
    return alphabets.is_wide(text[0]) or alphabets.is_rare(text[0])


def _joined(parts: list[str], unspaced: bool) -> str:
    """Even where words have no spaces, two numbers or Latin words do."""
    text = ""
    for part in filter(None, parts):
        text += part if unspaced and not (text[-1:] + part[0]).isascii() else " " + part
    return text


def _number(rng: random.Random) -> str:
    return figures.figure(rng) if rng.random() < 0.6 else str(rng.randint(1, rng.choice([31, 100, 2040])))


def _insertion(rng: random.Random) -> str:
    """What pages in every script hold: a figure, an address, or a Latin word or two."""
    if (kind := rng.random()) < 0.55:
        return _number(rng)
    if kind < 0.67:
        name, host = rng.choices(_english_words(), k=2)
        return rng.choice([f"{name}@", f"{name[0]}.{name[1:]}@", "www.", ""]) + host + rng.choice(_DOMAINS)
    words = " ".join(rng.choices(_english_words(), k=rng.choice([1, 1, 2])))
    return rng.choice([words, string.capwords(words), string.capwords(words), words.upper()])


@cache
def _english_words() -> list[str]:
    return [word for word in wordfreq.top_n_list("en", 8000, "small") if word.isascii() and word.isalpha()]
