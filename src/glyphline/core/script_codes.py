"""The script of a text, as its code in ISO 15924."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

from glyphline.core.alphabets import UNKNOWN, is_han

NO_LETTERS, UNKNOWN_SCRIPT = "Zyyy", "Zzzz"

# By the first word of a letter's name, which spares most pages the import of `regex`.
_BY_NAME = {
    "LATIN": "Latn", "CJK": "Hani", "HIRAGANA": "Jpan", "KATAKANA": "Jpan", "HANGUL": "Kore",
    "CYRILLIC": "Cyrl", "GREEK": "Grek", "ARABIC": "Arab", "HEBREW": "Hebr", "DEVANAGARI": "Deva",
    "THAI": "Thai",
}  # fmt: skip
# The other scripts of Unicode 16.
_OTHERS = """
Adlm Aghb Ahom Armi Armn Avst Bali Bamu Bass Batk Beng Bhks Bopo Brah Bugi Buhd Cakm Cans Cari Cham Cher Chrs
Copt Cpmn Cprt Diak Dogr Dsrt Dupl Egyp Elba Elym Ethi Gara Geor Glag Gong Gonm Goth Gran Gujr Gukh Guru Hano
Hatr Hluw Hmng Hmnp Hung Ital Java Kali Kawi Khar Khmr Khoj Kits Knda Krai Kthi Lana Laoo Lepc Limb Lina Linb
Lisu Lyci Lydi Mahj Maka Mand Mani Marc Medf Mend Merc Mero Mlym Modi Mong Mroo Mtei Mult Mymr Nagm Nand Narb
Nbat Newa Nkoo Nshu Ogam Olck Onao Orkh Orya Osge Osma Ougr Palm Pauc Perm Phag Phli Phlp Phnx Prti Plrd Rjng
Rohg Runr Samr Sarb Saur Shaw Shrd Sidd Sind Sinh Sogd Sogo Sora Soyo Sund Sunu Sylo Syrc Tagb Takr Tale Talu
Taml Tang Tavt Telu Tfng Tglg Thaa Tibt Tirh Tnsa Todr Toto Tutg Ugar Vaii Vith Wara Wcho Xpeo Xsux Yezi Yiii
Zanb
"""
_LATIN_LETTER = re.compile("[A-Za-z]")
# Symbols come in ones and twos, and have no accent and no letter that looks Latin.
_GREEK_WORD = re.compile("[Α-ω]{3}|[Ά-ΒΕ-ΗΙΚΜΝΟΡΤΥΧΪ-ΰοςϊ-ώἀ-ῼ]")
_ENCODINGS = {"Jpan": "cp932", "Kore": "cp949"}
_LEAST_SHARE = 0.2  # Of the text with Han. One の in an advertisement does not make a Chinese page Japanese.


class _ScriptTable(dict[int, str | None]):
    """For `str.translate`: each letter becomes its script's code and a space, and the rest is dropped."""

    def __missing__(self, code: int) -> str | None:
        script = script_of_letter(chr(code))
        self[code] = script and script + " "
        return self[code]


_TABLE = _ScriptTable()


def script_of(text: str) -> str:
    """That of most of its letters, not counting Latin ones beside others. Han goes with kana or Hangul."""
    if text.isascii():
        return "Latn" if _LATIN_LETTER.search(text) else NO_LETTERS
    letters = text.translate(_TABLE)
    found = set(letters.split())
    if "Grek" in found and not _GREEK_WORD.search(text):
        found.remove("Grek")
    if len(found) > 1 and text.count(UNKNOWN) == 1:  # That may be any sign.
        found.remove(UNKNOWN_SCRIPT)
    if found & {"Jpan", "Kore"}:
        found.discard("Hani")
    return max(sorted(found - {"Latn"} or found), key=letters.count, default=NO_LETTERS)


def scripts_on_one_page(texts: Sequence[str]) -> list[str]:
    """The script of each. Those with only Han are Japanese or Korean if enough of the others are."""
    scripts, lengths = list(map(script_of, texts)), dict.fromkeys(("Hani", "Jpan", "Kore"), 0)
    for script, text in zip(scripts, texts, strict=True):
        if script in lengths:
            lengths[script] += len(text)
    other = max("Jpan", "Kore", key=lengths.__getitem__)
    han = other if lengths[other] >= _LEAST_SHARE * sum(lengths.values()) else "Hani"
    pairs = zip(scripts, texts, strict=True)
    return [han if script == "Hani" and _can_be(han, text) else script for script, text in pairs]


def _can_be(script: str, text: str) -> bool:
    """A page in two languages may have Simplified Chinese, which no Japanese or Korean standard has."""
    encoding = _ENCODINGS.get(script)
    return not encoding or all(char.encode(encoding, "ignore") for char in text if is_han(char))


def script_of_letter(char: str) -> str | None:
    """None for what is no letter, or a letter of no one script, as µ, ℵ and 𝑥 are."""
    if char == UNKNOWN:
        return UNKNOWN_SCRIPT
    if not char.isalpha() or char in "ªµºー":
        return None
    name = unicodedata.name(char, "").removeprefix("FULLWIDTH ").removeprefix("HALFWIDTH ")
    if script := _BY_NAME.get(name.partition(" ")[0]):
        return script
    match = _any_script().match(char)
    return match and match.lastgroup


@cache
def _any_script() -> Any:
    import regex

    return regex.compile("|".join(rf"(?P<{code}>\p{{sc={code}}})" for code in ["Hani", *_OTHERS.split()]))
