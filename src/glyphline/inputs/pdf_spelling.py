"""From a PDF's glyphs to the characters that a reader sees in them: plain forms, accents, raised figures."""

import unicodedata
from itertools import groupby

from glyphline.inputs.pdf_glyphs import Glyph, Showing, close_up

# The radicals from U+2E80 on, by Unicode's property Equivalent_Unified_Ideograph.
_RADICALS = (
    "⺀厂乛乚乙亻冂𠘨刀刂卜㔾小小兀尣尢𡯂巳幺彑彐忄心扌攵\u2e9a旡日月歺母民氵氺灬爫爫丬牛"
    "犭王𤴔目示礻𥫗糹纟罓罒㓁冗𦉫羊𦍌𦍋耂肀聿肉𦥑艹艹艹虎衤覀西见角𧢲讠贝𧾷车辶辶辶邑"
    "钅長镸长门𨸏阝雨青韦页风飞食𩙿飠饣𩠐马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟"
)
# Many fonts map a Han character to the radical that looks the same. Ligatures become their letters.
PLAIN_FORMS = {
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


def with_accents_joined(glyphs: list[Glyph]) -> list[Glyph]:
    """TeX and typewriters draw an accent as a glyph of its own, over its letter."""
    joined = set()
    for index in [index for index, glyph in enumerate(glyphs) if glyph.text in _ACCENTS]:
        accent = glyphs[index]
        # PDFium may sort an accent that was drawn apart to the end of its letter's word or line.
        near = glyphs[max(0, index - 100) : index + 100]
        letter = min(
            (one for one in near if _lies_on(accent, one)),
            key=lambda one: abs(one.centre - accent.centre),
            default=None,
        )
        if letter:
            letter.text = unicodedata.normalize(
                "NFC", _DOTTED.get(letter.text, letter.text) + _ACCENTS[accent.text]
            )
            joined.add(index)
            if index + 1 < len(glyphs):
                close_up(glyphs[index + 1], accent)
    return [glyph for index, glyph in enumerate(glyphs) if index not in joined] if joined else glyphs


def _lies_on(accent: Glyph, letter: Glyph) -> bool:
    return (
        letter.left < (accent.left + accent.right) / 2 < letter.right
        and letter.text[:1].isalpha()
        and letter.text not in _ACCENTS
        and letter.direction == accent.direction
        and abs(letter.style.baseline - accent.style.baseline) < 0.5 * letter.style.size
    )


def mark_scripts(run: list[Glyph]) -> None:
    """Give the raised and lowered figures of a line Unicode's forms, so that 10⁹ does not become 109."""
    if run[0].showing is not Showing.DRAWN or len({glyph.style.size for glyph in run}) == 1:
        return
    levels = [
        list(level)
        for _, level in groupby(run, key=lambda glyph: (glyph.style.size, round(glyph.style.baseline)))
    ]
    for number, level in enumerate(levels):
        text = "".join(glyph.text for glyph in level)
        if not set(text) <= RAISED.keys() or not text.strip(",."):
            continue
        # A sign with both a raised and a lowered figure is two levels back. A footnote's mark comes first.
        beside = [before[-1] for before in reversed(levels[max(0, number - 2) : number])]
        beside += [after[0] for after in levels[number + 1 : number + 2]]
        if forms := next(filter(None, (_forms(level, base) for base in beside)), None):
            for glyph in level:
                glyph.text = forms.get(glyph.text, glyph.text)


def _forms(level: list[Glyph], base: Glyph) -> dict[str, str] | None:
    style, size = level[0].style, base.style.size
    gap = max(level[0].left - base.right, base.left - level[-1].right)
    rise = (base.style.baseline - style.baseline) / size
    widest = _WIDEST_GAP_OF_A_MARK if len(level) <= _LONGEST_MARK and rise > 0 else _WIDEST_GAP
    if not _SMALLEST < style.size / size < _LARGEST or gap > widest * size or abs(rise) > _MOST_SHIFT:
        return None
    return RAISED if rise > _LEAST_RISE else _LOWERED if rise < -_LEAST_DROP else None
