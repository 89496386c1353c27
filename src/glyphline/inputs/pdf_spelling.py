"""From a PDF's glyphs to the characters that a reader sees in them: plain forms, accents, raised figures."""

import unicodedata
from functools import lru_cache

import numpy as np

from glyphline.inputs.pdf_glyphs import Glyphs, Showing, changes, spans

_NOT_TEXT = ("Cc", "Co", "Cs")  # Control codes, private use and lone surrogates.
DIRECTION_MARKS = frozenset("\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
# The radicals from U+2E80 on, by Unicode's property Equivalent_Unified_Ideograph.
_RADICALS = (
    "⺀厂乛乚乙亻冂𠘨刀刂卜㔾小小兀尣尢𡯂巳幺彑彐忄心扌攵\u2e9a旡日月歺母民氵氺灬爫爫丬牛"
    "犭王𤴔目示礻𥫗糹纟罓罒㓁冗𦉫羊𦍌𦍋耂肀聿肉𦥑艹艹艹虎衤覀西见角𧢲讠贝𧾷车辶辶辶邑"
    "钅長镸长门𨸏阝雨青韦页风飞食𩙿飠饣𩠐马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟"
)
# Many fonts map a Han character to the radical that looks the same. Ligatures become their letters.
_PLAIN_FORMS = {
    **{chr(code): han for code, han in enumerate(_RADICALS, 0x2E80)},
    **{
        chr(code): unicodedata.normalize("NFKC", chr(code))
        for code in (*range(0x2F00, 0x2FD6), *range(0xFB00, 0xFB07))
    },
}
_ACCENTS = {
    **{accent: unicodedata.normalize("NFKD", accent)[1] for accent in "´¨¯¸˘˙˚˛˜˝"},
    **dict(zip("`ˋˊ^ˆ~ˇˉ", "\u0300\u0300\u0301\u0302\u0302\u0303\u030c\u0304", strict=True)),
}
_DOTTED = {"ı": "i", "ȷ": "j"}
_FIGURES = "0123456789+-−–=()"
RAISED = dict(zip(_FIGURES + ",.", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾,.", strict=True))
_LOWERED = dict(zip(_FIGURES + ",.", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎,.", strict=True))
# As fractions of the size of the text beside them.
_SMALLEST, _LARGEST = 0.4, 0.9
_LEAST_RISE, _LEAST_DROP, _MOST_SHIFT = 0.2, 0.08, 0.7
# A footnote's mark may stand a space away. A longer number there is a value in smaller print.
_WIDEST_GAP, _WIDEST_GAP_OF_A_MARK = 0.15, 0.4
_LONGEST_MARK = 2  # Characters.


@lru_cache(2**15)
def plain(units: str) -> str:
    """What some UTF-16 units stand for; "" if that is no real text."""
    text = units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if "\ufffd" in text or any(unicodedata.category(char) in _NOT_TEXT for char in text):
        return ""
    return "".join(_PLAIN_FORMS.get(char, char) for char in text)


def with_accents_joined(glyphs: Glyphs) -> Glyphs:
    """TeX and typewriters draw an accent as a glyph of its own, over its letter."""
    joined, text, centres = np.zeros(len(glyphs), bool), glyphs.text, glyphs.centre
    for accent in np.flatnonzero(glyphs.among(_ACCENTS)).tolist():
        if letters := _letters_under(glyphs, accent):
            letter = letters[abs(centres[letters] - centres[accent]).argmin()]
            plain = _DOTTED.get(text[letter], text[letter])
            text[letter] = unicodedata.normalize("NFC", plain + _ACCENTS[text[accent]])
            joined[accent] = True
    return glyphs.closed_up(joined)


def _letters_under(glyphs: Glyphs, accent: int) -> list[int]:
    """PDFium may sort an accent that was drawn apart to the end of its letter's word or line."""
    start, middle = max(0, accent - 100), (glyphs.left[accent] + glyphs.right[accent]) / 2
    near = glyphs[start : accent + 100]
    under = start + np.flatnonzero(
        (near.left < middle)
        & (middle < near.right)
        & (near.direction == glyphs.direction[accent])
        & (abs(near.style.baseline - glyphs.style.baseline[accent]) < 0.5 * near.style.size)
    )
    return [n for n in under.tolist() if glyphs.text[n][:1].isalpha() and glyphs.text[n] not in _ACCENTS]


def mark_scripts(glyphs: Glyphs, begins_run: np.ndarray) -> None:
    """Give the raised and lowered figures of each line Unicode's forms, so that 10⁹ does not become 109."""
    runs, every = begins_run.cumsum() - 1, spans(begins_run)
    is_resized = changes(glyphs.style.size) & ~begins_run & (glyphs.showing == Showing.DRAWN)
    for number in set(runs[is_resized].tolist()):
        _mark_scripts_of(glyphs[every[number].start : every[number].stop])


def _mark_scripts_of(run: Glyphs) -> None:
    levels = spans(changes(run.style.size, run.style.baseline.round()))
    for number, level in enumerate(levels):
        text = "".join(run.letters(level))
        if not set(text) <= RAISED.keys() or not text.strip(",."):
            continue
        # A sign with both a raised and a lowered figure is two levels back. A footnote's mark comes first.
        beside = [before[-1] for before in reversed(levels[max(0, number - 2) : number])]
        beside += [after[0] for after in levels[number + 1 : number + 2]]
        if forms := next(filter(None, (_forms(run, level, base) for base in beside)), None):
            run.text[level] = [forms.get(char, char) for char in run.letters(level)]


def _forms(run: Glyphs, level: range, base: int) -> dict[str, str] | None:
    style, first, size = run.style, level[0], run.style.size[base]
    gap = max(run.left[first] - run.right[base], run.left[base] - run.right[level[-1]])
    if not (size and _SMALLEST < style.size[first] / size < _LARGEST):
        return None
    rise = (style.baseline[base] - style.baseline[first]) / size
    widest = _WIDEST_GAP_OF_A_MARK if len(level) <= _LONGEST_MARK and rise > 0 else _WIDEST_GAP
    if gap > widest * size or abs(rise) > _MOST_SHIFT:
        return None
    return RAISED if rise > _LEAST_RISE else _LOWERED if rise < -_LEAST_DROP else None
