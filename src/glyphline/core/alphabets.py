"""The named alphabets of the embedded models."""

import string
from collections.abc import Iterable

UNKNOWN = "\ufffd"  # What a recogniser reads for a letter of a script that it lacks.
ASCII = " " + string.digits + string.ascii_letters + string.punctuation
_LOWER_ACCENTED = "àáâãäåāăąæçćĉċčďđðèéêëēėęěəĝğġģĥħìíîïīįĵķĺļľłñńņňŋòóôõöøőœŕřśŝşšșţťțŧþùúûüūŭůűųŵẁẃẅýÿŷỳźżž"
ACCENTED = _LOWER_ACCENTED + _LOWER_ACCENTED.upper() + "ßẞıİ"
SIGNS = "‘’‚“”„‹›«»–—…·•¡¿§¶†´°±×÷≤≥µ²³½¼¾ªº©®™‰€£¥¢₺₽₹"
CHINESE_PUNCTUATION = "，。、；：？！（）《》〈〉【】「」『』〔〕～〇□☑√○●■★※→①②③④⑤⑥⑦⑧⑨⑩"


def _decoded(encoding: str, first: int, last: int) -> str:
    """The characters of a range of two-byte codes, which has holes."""
    codes = (code.to_bytes(2, "big") for code in range(first, last + 1))
    return "".join(char for code in codes for char in code.decode(encoding, "ignore") if is_han(char))


def is_han(char: str) -> bool:
    return "\u3400" <= char <= "\u9fff" or "\U00020000" <= char <= "\U0003ffff"


def is_rare(char: str) -> bool:
    """Whether a character is one of thousands, for the second level of the head: Han or a Hangul syllable."""
    return is_han(char) or "\uac00" <= char <= "\ud7a3"


def is_wide(char: str) -> bool:
    """Whether a character belongs to text that is set without spaces: Han, kana, their punctuation."""
    return is_han(char) or "\u3000" <= char <= "\u30ff" or "\uff01" <= char <= "\uff60"


def is_square(char: str) -> bool:
    """Whether a character is about as wide as its line is high."""
    return is_wide(char) or is_rare(char)


def knows_chinese(alphabet: Iterable[str]) -> bool:
    """Whether it has enough Han characters for ordinary Chinese text."""
    return sum(map(is_han, alphabet)) > 5000


def han() -> str:
    """GB 2312's 6,763 characters, then the rest of Big5's frequently used block."""
    return "".join(dict.fromkeys(_decoded("gb2312", 0xB0A1, 0xF7FE) + _decoded("big5", 0xA440, 0xC67E)))


def named(name: str) -> str:
    """The characters of `default` or `latin`. Han characters come last."""
    latin = ASCII + ACCENTED + SIGNS + UNKNOWN
    return {"latin": latin, "default": latin + CHINESE_PUNCTUATION + han()}[name]
