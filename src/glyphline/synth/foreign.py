"""Made-up words in scripts that the alphabet lacks, so that a recogniser learns to say "unknown" for them."""

import random
import unicodedata
from collections.abc import Container

from glyphline.core.alphabets import UNKNOWN, han


def _span(first: int, last: int) -> str:
    return "".join(chr(code) for code in range(first, last + 1) if unicodedata.category(chr(code)) != "Cn")


def _arabic(form: str) -> str:
    """Cached glyphs are not shaped, so Arabic is drawn from its ready-joined forms."""
    return "".join(char for char in _span(0xFE81, 0xFEF4) if form in unicodedata.name(char))


SCRIPTS = {
    "cyrillic": _span(0x430, 0x44F) + "аеиинноттсвлк",
    "greek": _span(0x3B1, 0x3C9).replace("μ", "") + "άέήώ",
    "armenian": _span(0x561, 0x586),
    "georgian": _span(0x10D0, 0x10F0),
    "hebrew": _span(0x5D0, 0x5EA),
    "arabic": _arabic("MEDIAL"),
    "devanagari": _span(0x915, 0x928) + _span(0x92A, 0x930) + "लवशषसह" + "ाािीेंु" * 2,
    "bengali": _span(0x995, 0x9B9) + "াািীে" * 2,
    "tamil": _span(0xB95, 0xBB9) + "ாி்ெ",
    "gurmukhi": _span(0xA15, 0xA32) + "ਾਾਿੀੇੰੁ" * 2,
    "gujarati": _span(0xA95, 0xAB9) + "ાાિીેંુ" * 2,
    "telugu": _span(0xC15, 0xC33) + "ాుుంి",
    "kannada": _span(0xC95, 0xCB9) + "ಾುುಂಿ",
    "malayalam": _span(0xD15, 0xD28) + _span(0xD2A, 0xD39) + "ാിുെ്",
    "sinhala": _span(0xD9A, 0xDB1) + "ාිෙු්",
    "lao": "ກຂຄງຈຊຍດຕຖທນບປຜຝພຟມຢຣລວສຫອຮ" + "າາເແໄະັິີ່້",
    "khmer": _span(0x1780, 0x179C) + "ាាិុេ",
    "myanmar": _span(0x1000, 0x1021) + "ာိုေး်",
    "tibetan": _span(0xF40, 0xF42) + _span(0xF44, 0xF47) + _span(0xF5E, 0xF68) + "་" * 8 + "ིེོ",
    "thai": _span(0xE01, 0xE2E) + "าาเแไะัิี่้",
    "ethiopic": _span(0x1200, 0x1247) + _span(0x1260, 0x1287),
    "hangul": "".join(
        code.to_bytes(2, "big").decode("euc-kr")
        for row in range(0xB0, 0xC9)
        for code in range(row * 256 + 0xA1, row * 256 + 0xFF, 5)
    ),
    "han": han()[:3755:5],  # For the Latin model, and among kana.
    "kana": _span(0x3041, 0x3093) + "アイウキクサシスツテナネノフマミメラリルレン",
}
_SHARES = {"han": 8, "cyrillic": 5, "greek": 2, "arabic": 2, "hangul": 2, "kana": 2}  # Others: 1.
_JAMO = {syllable: unicodedata.normalize("NFD", syllable) for syllable in SCRIPTS["hangul"]}
# With no final consonant, or one of the five commonest.
_COMMON_SYLLABLES = [syllable for syllable, jamo in _JAMO.items() if jamo[2:] in "ᆨᆫᆯᆷᆼ"]
_STACKED_SYLLABLES = [syllable for syllable in _COMMON_SYLLABLES if _JAMO[syllable][1] in "ᅩᅭᅮᅲᅳ"]
_ARABIC_FIRST, _ARABIC_LAST = _arabic("INITIAL"), _arabic("FINAL")
CHARACTERS = frozenset(
    "".join(SCRIPTS.values())
    + (SCRIPTS["cyrillic"] + SCRIPTS["greek"]).upper()
    + _ARABIC_FIRST
    + _ARABIC_LAST
)
# A letter that looks just like a Latin one is labelled as that one; "unknown" would make Latin text doubtful.
_TWINS = dict(
    zip(
        "аеорсухіјѕАВЕКМНОРСТХЗІЈЅΑΒΕΖΗΙΚΜΝΟΡΤΥΧονօոսհ",
        "aeopcyxijsABEKMHOPCTX3IJSABEZHIKMNOPTYXovonuh",
        strict=True,
    )
)


def pick_script(rng: random.Random, scripts: list[str]) -> str:
    return rng.choices(scripts, [_SHARES.get(script, 1) for script in scripts])[0]


def made_up_text(rng: random.Random, script: str, length: int) -> str:
    words: list[str] = []
    while sum(map(len, words)) < length * (0.5 if script in ("han", "hangul", "kana") else 0.85):
        word = "".join(rng.choices(SCRIPTS[script], k=rng.randint(2, 8)))
        if script == "arabic":
            word = (
                rng.choice(_ARABIC_LAST) + word[3:] + rng.choice(_ARABIC_FIRST) + rng.choice(["", "ﺍ", "ﻭ"])
            )
        elif script in ("cyrillic", "greek"):
            word = rng.choice([word, word, word, word.capitalize(), word.upper()])
        words.append(word)
    return " ".join(words)


def korean_text(rng: random.Random, length: int) -> str:
    """Short words. Many have only flat vowels, and look like a row of short lines on their sides."""
    pools = rng.choices([_COMMON_SYLLABLES, _STACKED_SYLLABLES], [3, 2], k=1 + length // 6)
    return " ".join("".join(rng.choices(pool, k=rng.randint(1, 4))) for pool in pools)


def japanese_text(rng: random.Random, length: int) -> str:
    """Random kana and Han characters, in about the usual proportion."""
    return "".join(rng.choice(SCRIPTS[script]) for script in rng.choices(["kana", "han"], [7, 3], k=length))


def as_label(text: str, known: Container[str] = "") -> str:
    return "".join(char if char == " " or char in known else _TWINS.get(char, UNKNOWN) for char in text)
