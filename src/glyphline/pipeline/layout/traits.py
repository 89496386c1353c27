"""What the layout networks are told of a piece of text: the shape of its wording, and the look of its ink."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from glyphline.core.alphabets import is_square
from glyphline.decoding.bidirectional import is_attached

# A text's shape has one of these for each character. Caseless letters count as small ones, unless square.
_SHAPES = "aAW0 .,:-()*+$?"
_SIGNS = {
    ".": ".!?。！？…؟۔।॥",
    ",": ",;，；、،؛٫٬",
    ":": ":：",
    "-": "-‐‑–—−­_־",
    "(": "([{（【《「『“‘<",
    ")": ")]}）】》」』”’>",
    "*": "*•●○◦▪■□·‣†‡▶►✓",
    "$": "%$€£¥/٪₪฿₩₽₹₫",
}
_OPENINGS = [
    re.compile(pattern)
    for pattern in (
        r"(?i)(fig|tab(le|\.|el|la)|chart|graph|diagram|exhibit|plate|abb|box|[图表圖])\w*\.? ?[A-Z]?[\dIVX]"
        r"|(рис|табл|πίνακας|σχήμα|図|그림|표|(ال)?(جدول|شكل|شکل)|טבלה|איור)\w*\.? ?\(?\d",
        r"(?i)(sources?|notes?|资料来源|来源|注)\s*[:：.]",
        r"\d{1,2}(\.\d{1,2})+\.? ?[^\W\d]|(?i:chapter|section|part|appendix) |第.{1,3}[章节節部]",
        r"[(（]?(\d{1,2}|[a-zA-Z]|[ivxIVX]{1,4}|[一二三四五六七八九十]+)[.)）、](\D|$)|\[\d+\]",
        r"[\d⁰¹²³⁴-⁹]{1,3} ?[^\W\d]",
    )
]
_SPELT = 4  # Characters whose shapes are given: the first three, and the last.
TEXT_TRAITS = (_SPELT + 1) * len(_SHAPES) + len(_OPENINGS) + 3
# The traits that matter of a table's words.
WORD_START = [*range(len(_SHAPES)), *range(_SPELT * len(_SHAPES), _SPELT * len(_SHAPES) + 4)]
WORD_END = [*range((_SPELT - 1) * len(_SHAPES), _SPELT * len(_SHAPES))]

# The ink's traits. Strokes are measured at the start, the middle and the end of a line.
STROKES, SLANT, INK, PAPER, DENSITY = slice(0, 3), 3, 4, 5, 6
INK_TRAITS = 7
_ACROSS, _DOWN = np.arange(48, dtype=np.float32), np.linspace(0.33, 0.72, 5, dtype=np.float32)
_WINDOW, _WINDOWS = 4.0, np.array([0, 0.5, 1], np.float32)  # In line heights; and where along a line.
_LINES_AT_ONCE = 1024


class _ShapeTable(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        if char.isalpha():
            shape = "A" if char.isupper() else "W" if is_square(char) else "a"
        elif char.isdigit() or char.isspace():
            shape = "0" if char.isdigit() else " "
        else:
            other = "+" if unicodedata.category(char) == "Sm" else "?"
            shape = next((shape for shape, signs in _SIGNS.items() if char in signs), other)
        self[code] = chr(_SHAPES.index(shape))
        return self[code]


class _UnmarkedTable(dict[int, int | None]):
    """Drops vowel signs and other marks, which would count as odd signs."""

    def __missing__(self, code: int) -> int | None:
        self[code] = None if is_attached(chr(code)) else code
        return self[code]


_TABLE, _UNMARKED = _ShapeTable(), _UnmarkedTable()


def text_traits(texts: Sequence[str]) -> np.ndarray:
    """For each text, the shapes of its ends, each shape's share, how it opens, and its length."""
    texts = [(text if text.isascii() else text.translate(_UNMARKED)) or "?" for text in texts]
    lengths = np.array([len(text) for text in texts], int)
    shapes = np.frombuffer("".join(texts).translate(_TABLE).encode(), np.uint8)
    ends, owners = lengths.cumsum(), np.arange(len(texts)).repeat(lengths)
    spelt = np.minimum((ends - lengths)[:, None] + [0, 1, 2, len(shapes)], ends[:, None] - 1)
    counts = np.bincount(owners * len(_SHAPES) + shapes, minlength=len(texts) * len(_SHAPES))
    counts = counts.reshape(-1, len(_SHAPES))
    openings = [bool(opening.match(text)) for text in texts for opening in _OPENINGS]
    words = counts[:, _SHAPES.index(" ")] + 1
    return np.column_stack(
        [
            np.eye(len(_SHAPES))[shapes[spelt]].reshape(-1, _SPELT * len(_SHAPES)),
            np.sqrt(counts / lengths[:, None]),
            np.reshape(openings, (-1, len(_OPENINGS))),
            np.minimum(counts[:, _SHAPES.index("A")] / words, 1.5),
            np.log(words) / 2,
            np.log(lengths) / 3,
        ]
    ).astype(np.float32)


def letters(traits: np.ndarray) -> np.ndarray:
    """The length of each text, in small Latin letters."""
    shares = traits[:, _SPELT * len(_SHAPES) :] ** 2
    return np.exp(3 * traits[:, -1]) * (1 + 1.1 * shares[:, 2] + 0.35 * shares[:, 1])


def ink_traits(grey: np.ndarray, quads: np.ndarray) -> np.ndarray:
    """For each line, the log of its strokes' width, their slant, and the shades of ink and paper."""
    parts = (quads[start : start + _LINES_AT_ONCE] for start in range(0, len(quads), _LINES_AT_ONCE))
    return np.concatenate([np.zeros((0, INK_TRAITS), np.float32), *(_measured(grey, part) for part in parts)])


def _measured(grey: np.ndarray, quads: np.ndarray) -> np.ndarray:
    corners = quads.astype(np.float32)
    run, fall = corners[:, 1] - corners[:, 0], corners[:, 3] - corners[:, 0]
    width, height = np.hypot(*run.T) + 1e-3, np.hypot(*fall.T) + 1e-3
    window = np.minimum(_WINDOW * height / width, 1)[:, None]
    along = ((1 - window) * _WINDOWS)[:, :, None] + (window / len(_ACROSS) * _ACROSS)[:, None]
    x, y = (
        (along * run[:, axis, None, None])[:, :, None]
        + (corners[:, 0, axis, None] + fall[:, axis, None] * _DOWN)[:, None, :, None]
        for axis in (0, 1)
    )
    places = y.astype(np.int32) * grey.shape[1] + x.astype(np.int32)
    samples = grey.take(places, mode="clip").astype(np.float32)  # Line, window, down, across.
    flat = samples.reshape(len(quads), -1)
    darkest, lightest = flat.min(1), flat.max(1)
    # Paper shows in the corners of a box.
    rim = grey.take(corners[..., 1].astype(int) * grey.shape[1] + corners[..., 0].astype(int), mode="clip")
    is_light = rim.mean(1) < (darkest + lightest) / 2
    ink, paper = np.where(is_light, lightest, darkest), np.where(is_light, darkest, lightest)
    amount = np.abs(samples.mean((2, 3)) - paper[:, None])
    edges = np.abs(samples[..., 1:] - samples[..., :-1]).mean((2, 3)) + 1
    step = window * width[:, None] / len(_ACROSS)
    rising = np.abs(samples[..., 1:, :-1] - samples[..., :-1, 1:]).sum((1, 2, 3))
    falling = np.abs(samples[..., 1:, 1:] - samples[..., :-1, :-1]).sum((1, 2, 3))
    slant = (falling - rising) / (falling + rising + 1)
    density = amount.mean(1) / (lightest - darkest + 1)
    strokes = np.log(2 * (amount + 1) / edges * step + 0.1)
    return np.column_stack([strokes, slant, ink / 255, paper / 255, density]).astype(np.float32)
