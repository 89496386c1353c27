"""Making up the text of a line."""

import math
import random
import re
import string
from collections import defaultdict
from itertools import accumulate

from glyphline.core import alphabets
from glyphline.core.errors import DataError
from glyphline.decoding.bidirectional import is_attached
from glyphline.synth import figures, notation
from glyphline.synth.corpus import WORD_FLATTENING, Corpus

_LANGUAGE_SHARES = {
    "en": 58,
    "de": 5,
    "vi": 8,
    "fr": 5,
    "es": 3,
    "it": 2,
    "pt": 2,
    "pl": 2,
    "cs": 2,
}  # Others: 1.
_SIGN_SHARES = {"en": 200, "vi": 60}  # Stacked marks are hard to make out on a sign.
_CHINESE_SHARES = {"zh": 0.67, "zh-hant": 0.28, "zh-yue": 0.05}
# wordfreq folds ß into ss.
_SHARP_S_WORDS = """
groß Größe Straße Fuß weiß heißt außer Maß Gruß Grüße süß fließen schließlich gemäß draußen bloß Spaß ließ
dreißig äußerst regelmäßig genießen Stoß saß Gefäß Maßnahme
""".split()  # noqa: SIM905
# It also has too few words with these letters, and no capitals.
_MISSING_WORDS = {
    "œ": "cœur sœur œuvre œil œuf bœuf vœu vœux nœud mœurs chœur manœuvre œuvres œufs sœurs fœtus œillet",
    "ù": "où où più giù virtù gioventù tribù Perù lassù menù",
}
_WIDELY_USED = "àâçèêëîïôùûœœñãõäöüßİİış"  # Drawn more often than the other accented letters.
_RAREST = 1e-7
DRILL_FLATTENING = 0.3
_WRAPPERS = [
    "(%s)", "(%s)", '"%s"', "“%s”", "“%s", "%s,”", "%s.”", "‘%s’", "'%s'", "„%s“", "« %s »", "[%s]", "%s's",
    "%s’s", "*%s", "- %s", "• %s", "%s —", "%s –", "%s &", "%s /", "¿%s?", "¡%s!", "<%s>", "%s...",
    "%s.......", "**%s**",
]  # fmt: skip
_SPEECH = ["“%s", "“%s", "“%s”", "‘%s’", "‘%s,’", "%s,”", "%s.”", "%s?”", "%s!”", "%s;", "%s:—", "%s.—"]
_CHINESE_WRAPPERS = [
    "（%s）", "（%s）", "（%s）", "(%s)", "(%s)", "《%s》", "“%s”", "【%s】", "「%s」", "□%s", "□%s", "☑%s",
    "%s/", "%s/", "%s+", "%s.", "%s-", "%s——", "%s√",
]  # fmt: skip
_HAN_BESIDE_LATIN = re.compile(r"(?<=[\u4e00-\u9fff])(?=[A-Za-z0-9])|(?<=[A-Za-z0-9])(?=[\u4e00-\u9fff])")
_RUN_TOGETHER = re.compile("f[fil]|[ir]ll|rn|œ")
_CROWDED = [re.compile(pattern) for pattern in (r"([flrt])\1", "[fijlrt]{3}|r[nm]", "[frvwy]$")]
_SPACE_BY_WIDE = re.compile(r"(?<=[\u3000-\uffef]) +| +(?=[\u3000-\uffef])")


class TextMaker:
    def __init__(self, corpus: Corpus, alphabet: str) -> None:
        self.corpus = corpus
        self.alphabet = frozenset(alphabet) - {alphabets.UNKNOWN}
        self._han = [char for char in alphabet if alphabets.is_han(char)]
        self._rare = frozenset(filter(alphabets.is_rare, alphabet))
        self._narrow = [
            c for c in alphabet if not alphabets.is_rare(c) and c not in alphabets.CHINESE_PUNCTUATION
        ]
        self._languages = [language for language in corpus.words if not language.startswith("zh")]
        self._shares = [_LANGUAGE_SHARES.get(language, 1) for language in self._languages]
        self._sign_shares = [_SIGN_SHARES.get(language, 1) for language in self._languages]
        self._words_with: dict[str, list[str]] = defaultdict(list)
        for word in (word for language in self._languages for word in corpus.words[language].common(15_000)):
            for letter in () if word.isascii() else self.alphabet.intersection(word):
                if letter in alphabets.ACCENTED:
                    self._words_with[letter].append(word)
        self._words_with["ß"] = _SHARP_S_WORDS
        self._accents = [letter for letter in sorted(self._words_with) if len(self._words_with[letter]) > 20]
        self._words_with |= {letter: words.split() for letter, words in _MISSING_WORDS.items()}
        if turkish := corpus.words.get("tr"):
            dotted = [word for word in turkish.common(5000) if "i" in word]
            self._words_with["İ"] = [word.replace("i", "İ").upper() for word in dotted[:300]]
            self._words_with["İ"] += [f"İ{word[1:]}" for word in dotted if word[0] == "i"]
        self._accents += 2 * [letter for letter in _WIDELY_USED if self._words_with.get(letter)]
        self._han_frequencies = dict.fromkeys(self._han, _RAREST)
        for language, share in _CHINESE_SHARES.items():
            known = corpus.words[language].character_frequencies() if language in corpus.words else {}
            for char in self._han:
                self._han_frequencies[char] += share * known.get(char, 0)
        self.can_drill = bool(self._han and corpus.words)
        self._chinese_shares = {
            name: share for name, share in _CHINESE_SHARES.items() if name in corpus.words
        }
        self._drill_weights = list(accumulate(f**DRILL_FLATTENING for f in self._han_frequencies.values()))

    def favour(self, language: str) -> None:
        """Give one of the Latin-script languages most of the words. Raises DataError for another."""
        if language not in self._languages:
            raise DataError(f"no words of {language!r}; choose among {', '.join(sorted(self._languages))}")
        for shares in (self._shares, self._sign_shares):
            shares[self._languages.index(language)] = 5 * sum(shares)

    def drill_log_odds(self) -> dict[str, float]:
        """How much likelier each rare character is in a drill than in other lines, up to a constant."""
        power = DRILL_FLATTENING - WORD_FLATTENING
        return {char: power * math.log(frequency) for char, frequency in self._han_frequencies.items()}

    def drill(self, rng: random.Random, length: int) -> str:
        """Unrelated Han characters, far more evenly drawn than in text, where most are too rare to learn."""
        return "".join(rng.choices(self._han, cum_weights=self._drill_weights, k=max(1, length // 2)))

    def line(self, rng: random.Random, length: int, chinese: bool = False) -> str:
        """Text about as wide as `length` Latin letters, within the alphabet. It may be empty."""
        if chinese and self._han and self._chinese_shares:
            text = _SPACE_BY_WIDE.sub("", self._chinese(rng, max(1, length // 2)))
            if rng.random() < 0.35:  # Many writers set Latin words and numbers off with spaces.
                text = _HAN_BESIDE_LATIN.sub(" ", text)
        else:
            text = self._latin(rng, length)
        return self.within_alphabet(text)

    def sign(self, rng: random.Random) -> str:
        """A word or two, as on a shop front or a label. It may be empty."""
        language = rng.choices(self._languages, self._sign_shares)[0]
        words = self.corpus.words[language]
        draw = words.draw if language == "vi" else words.draw_long  # All of its words are short.
        text = " ".join(draw(rng) for _ in range(1 if rng.random() < 0.85 else 2))
        text += rng.choice(["'s", ".", "!", ",", ".com", " &"]) if rng.random() < 0.05 else ""
        return self.within_alphabet(rng.choices([text.upper(), string.capwords(text), text], [11, 6, 3])[0])

    def sentence(self, rng: random.Random, length: int) -> str:
        """Running text, with more than its share of names, years and letters that run together."""
        language = rng.choices(self._languages, self._shares)[0]
        has_prose = language in self.corpus.prose and rng.random() < 0.6
        words = (self._prose if has_prose else self._words)(rng, language, length).split() or [""]
        vocabulary, place, kind = self.corpus.words[language], rng.randrange(len(words)), rng.random()
        if kind < 0.3:
            words[place] = vocabulary.draw_where(rng, _RUN_TOGETHER.search) or words[place]
        elif kind < 0.5:
            words[place] = " ".join(vocabulary.draw_long(rng).capitalize() for _ in range(rng.randint(1, 2)))
        elif kind < 0.62:
            words[place] = str(rng.choice([rng.randint(1000, 2030), rng.randint(1, 120)]))
        if kind < 0.62 and rng.random() < 0.4:
            words[place] += rng.choice(",,,..;:")
        if rng.random() < 0.15:
            place = rng.randrange(len(words))
            words[place] = rng.choice(_SPEECH) % words[place].strip("\"'.,;:")
        return self.within_alphabet(_curled(" ".join(words)))

    def word(self, rng: random.Random, chinese: bool) -> str:
        """A word or two, as on a form."""
        if chinese and self._chinese_shares:
            words = self.corpus.words[self._chinese_language(rng)]
            return "".join(words.draw(rng) for _ in range(rng.randint(1, 2)))
        return self._words(rng, "en", 1).strip(",.;:!?-").capitalize()

    def within_alphabet(self, text: str) -> str:
        return " ".join("".join(char for char in text if char in self.alphabet).split())

    def _latin(self, rng: random.Random, length: int) -> str:
        language = rng.choices(self._languages, self._shares)[0]
        kind = rng.random()
        if length <= 2 and kind < 0.8:
            return figures.lone_mark(rng)
        if length <= 7 and kind < 0.02:
            return figures.page_number(rng)
        if kind < 0.04:
            pool = self._narrow if rng.random() < 0.5 else string.printable[:95]
            return "".join(rng.choice(pool) if rng.random() < 0.85 else " " for _ in range(length))
        if rng.random() < 0.26:
            return notation.latin_line(rng, self.corpus.words["en"], length)
        if rng.random() < 0.12:
            text = self._crowded_words(rng, language, length)
        elif rng.random() < 0.17:
            text = self._accented_words(rng, length)
        elif kind < 0.28 and language in self.corpus.prose:
            text = self._prose(rng, language, length)
            text = _curled(text) if rng.random() < 0.6 else text
        elif kind < 0.38 and language in self.corpus.fields:
            text = _window(rng, rng.choice(self.corpus.fields[language]), length + 4)
        elif kind < 0.68:
            text = self._words(rng, language, length)
        else:
            text = self._entry(rng, language, length)
        return text.upper() if rng.random() < (0.1 if kind < 0.28 else 0.3) else text

    def _prose(self, rng: random.Random, language: str, length: int) -> str:
        return _window(rng, self.corpus.prose[language], length)

    def _words(self, rng: random.Random, language: str, length: int) -> str:
        capitals = rng.choice([0.1, 0.2, 1.0])
        text = ""
        while len(text) < length - 2 or not text:
            word = self.corpus.words[language].draw(rng)
            if language == "de" and rng.random() < 0.08:
                word = rng.choice(_SHARP_S_WORDS)
            if language in ("fr", "it") and word[0] in "aeéiouœ" and rng.random() < 0.5:
                word = rng.choice("llld") + rng.choice("’’'") + word  # wordfreq splits these off.
            if rng.random() < capitals:
                word = word.capitalize()
            mark = rng.random()
            if mark < 0.2:
                word += rng.choice(",,,,,.....;;::!?-")
            elif mark < 0.28:
                word = rng.choice(_WRAPPERS) % word
            text += word + (" " if rng.random() < 0.95 or mark < 0.28 else rng.choice("--/—"))
        return text[:-1]

    def _crowded_words(self, rng: random.Random, language: str, length: int) -> str:
        """What is lost most easily: narrow letters in a row, and a stop tucked under the letter before it."""
        vocabulary = self.corpus.words[language]
        words: list[str] = []
        while sum(map(len, words)) < length - 3 or not words:
            pattern = rng.choices(_CROWDED, [4, 3, 2])[0]
            word = vocabulary.draw_where(rng, pattern.search) or vocabulary.draw(rng)
            word = word.capitalize() if rng.random() < 0.25 else word
            has_stop = rng.random() < (0.7 if pattern is _CROWDED[-1] else 0.1)
            words.append(word + has_stop * rng.choice("....,,,,;:"))
        return " ".join(words)

    def _accented_words(self, rng: random.Random, length: int) -> str:
        """Every accented letter often, however small its languages."""
        words: list[str] = []
        while sum(map(len, words)) < length - 3 or not words:
            word = rng.choice(self._words_with[rng.choice(self._accents)])
            word = word.capitalize() if word.islower() and rng.random() < 0.25 else word
            words.append(rng.choice(_WRAPPERS) % word if rng.random() < 0.15 else word)
        return " ".join(words)

    def _entry(self, rng: random.Random, language: str, length: int) -> str:
        """A row of a receipt, form or table."""
        parts: list[str] = []
        while sum(map(len, parts)) + len(parts) < length - 3 or not parts:
            kind = rng.random()
            if kind < 0.58:
                parts.append(figures.figure(rng))
            elif kind < 0.78:
                parts.append(rng.choice(figures.CAPTIONS) + rng.choice(["", "", ":", ":", " :", ".", " #"]))
            else:
                parts.append(
                    self.corpus.words[language].draw(rng).capitalize() + rng.choice(["", "", "", ":", ","])
                )
        return " ".join(parts)

    def _chinese_language(self, rng: random.Random) -> str:
        return rng.choices(list(self._chinese_shares), list(self._chinese_shares.values()))[0]

    def _chinese(self, rng: random.Random, length: int) -> str:
        language = self._chinese_language(rng)
        kind = rng.random()
        if kind < 0.1 and language in self.corpus.prose:
            return self._prose(rng, language, length)
        if kind < 0.25 and language in self.corpus.fields:
            return _window(rng, rng.choice(self.corpus.fields[language]), length + 2)
        text = ""
        while len(text) < length:
            text += self._chinese_phrase(rng, language)
        return text[: length + 3]

    def _chinese_phrase(self, rng: random.Random, language: str) -> str:
        kind = rng.random()
        if kind < 0.06:
            return rng.choice([figures.figure, figures.chinese_date])(rng)
        if kind < 0.11:
            return rng.choice(figures.CHINESE_CAPTIONS) + rng.choice(["：", "：", ":", ""])
        if kind < 0.13:
            return rng.choice(alphabets.CHINESE_PUNCTUATION + "—…·×¥")
        if kind < 0.17:
            return self._words(rng, "en", rng.randint(3, 12))
        if kind > 0.94:
            return notation.chinese_phrase(rng, self.corpus.words[language])
        word = self.corpus.words[language].draw(rng)
        if kind < 0.24:
            return rng.choice(_CHINESE_WRAPPERS) % word
        return word + (rng.choice("，，，，。。、、、、；：？！,") if kind < 0.39 else "")


def _curled(text: str) -> str:
    return re.sub(r'(?<![^\s(])"(?=\S)', "“", text).replace('"', "”").replace("'", "’").replace("--", "—")


def _window(rng: random.Random, text: str, length: int) -> str:
    return window(text, rng.randrange(max(1, len(text) - length + 1)), length)


def window(text: str, start: int, length: int) -> str:
    """About `length` characters from about `start`: whole words where there are spaces, and whole letters."""
    space = text.rfind(" ", max(0, start - 12), start + 1)
    start = space + 1 if space >= 0 else start
    end = text.find(" ", start + max(1, length - 3), start + length + 6)
    end = end if end >= 0 else start + length
    while 0 < start < len(text) and is_attached(text[start]):
        start -= 1
    while end < len(text) and is_attached(text[end]):
        end += 1
    return text[start:end]
