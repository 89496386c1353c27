"""Latin handwriting from a pen's path. Unlike a script face's, its letters join, and blur into each other."""

import random
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from glyphline.synth.fonts import EM
from glyphline.synth.noise import grain, log_uniform
from glyphline.synth.typeset import BASELINE, HEIGHT, MARGIN, Setting

_X_HEIGHT = 10  # In the units of the forms.
_STEPS = 5  # Of the pen, from one point of a form to the next.
_FINE = 2  # Drawn this many times larger, for smooth edges.
_OVALS = "acdgoq"


@dataclass(frozen=True)
class _Form:
    strokes: list[np.ndarray]
    marks: list[np.ndarray]  # Dots and bars, which join nothing.


@dataclass(frozen=True)
class _Writer:
    forms: dict[str, list[_Form]]  # The two that this hand has for each character.
    width: float
    tallness: tuple[float, float]  # Of what rises above small letters, and of what hangs below.
    gap: float
    word_gap: float
    joins: float  # How often a letter runs on into the next.
    shakiness: float
    flourish: float  # The length of a word's last stroke.


def can_write(text: str) -> bool:
    is_plain = all(char.islower() or char.isascii() or char in _forms() for char in text)
    return is_plain and all(char in _forms() for char in unicodedata.normalize("NFD", text.replace(" ", "")))


def written(rng: random.Random, text: str) -> Setting:
    """The text in a hand that nobody had before."""
    writer = _new_writer(rng, text)
    paths: list[np.ndarray] = []
    spans, x = [], 0.0
    for word in text.split(" "):
        strokes, edges = _word(rng, writer, word)
        size, rise, slope = rng.gauss(1, 0.07), rng.gauss(0, 0.8), rng.gauss(0, 0.015)
        paths += [stroke @ np.array([[size, slope], [0, size]]) + (x, rise) for stroke in strokes]
        spans += [(x + size * left, x + size * right) for left, right in edges]
        x = spans[-1][1] + writer.flourish + writer.word_gap * log_uniform(rng, 0.75, 1.35)
        spans.append((spans[-1][1], x))
    scale = EM * rng.uniform(0.3, 0.42) / _X_HEIGHT
    lean = np.array([[1, 0], [rng.triangular(-0.3, 0.75, 0.1), -1]]) * scale
    haste = rng.uniform(0.5, 2.4)
    ink, start = _inked(rng, [_smoothed(path, haste) @ lean for path in paths])
    left, top, width, height = cv2.boundingRect(ink)
    places = np.array(spans[:-1], np.float32) * scale + lean[1, 0] * _X_HEIGHT / 2 + start
    return Setting(
        text=text, ink=ink, spans=places, box=(left, top, left + width, top + height), baseline=BASELINE
    )


def _new_writer(rng: random.Random, text: str) -> _Writer:
    """Each of a writer's forms is bent in a way of its own, the same each time."""
    oddness = rng.uniform(0.2, 0.8)

    def habitual(form: _Form) -> _Form:
        shape = np.eye(2) * (log_uniform(rng, 0.8, 1.25), log_uniform(rng, 0.88, 1.12))
        return _Form(
            *([_shaken(rng, one @ shape, oddness) for one in part] for part in (form.strokes, form.marks))
        )

    characters = dict.fromkeys(unicodedata.normalize("NFD", text.replace(" ", "")))
    return _Writer(
        {char: [habitual(form) for form in rng.choices(_forms()[char], k=2)] for char in characters},
        width=log_uniform(rng, 0.75, 1.6),
        tallness=(log_uniform(rng, 0.55, 1.4), log_uniform(rng, 0.6, 1.4)),
        gap=rng.uniform(0.5, 4),
        word_gap=log_uniform(rng, 8, 26),
        joins=rng.choice([0.1, 0.5, 0.8, 0.95]),
        shakiness=rng.uniform(0.2, 0.7),
        flourish=rng.choice([0, 0, 3, 8]),
    )


def _word(
    rng: random.Random, writer: _Writer, word: str
) -> tuple[list[np.ndarray], list[tuple[float, float]]]:
    """Its strokes, and each character's left and right."""
    strokes: list[np.ndarray] = []
    marks: list[np.ndarray] = []
    edges, x, may_join = [], 0.0, False
    for char in word:
        letter, *accents = list(unicodedata.normalize("NFD", char))
        form = writer.forms[letter][rng.random() < 0.2]
        shape = np.array([writer.width, 1]) * (rng.gauss(1, 0.1), rng.gauss(1, 0.08))
        own = [_placed(rng, writer, stroke, shape, x) for stroke in form.strokes]
        right = max(x + 1, *(float(stroke[:, 0].max()) for stroke in own))
        added = [] if accents and letter == "i" else form.marks
        marks += [_placed(rng, writer, mark, shape, x + rng.gauss(0.5, 1.2)) for mark in added]
        for mark in (mark for accent in accents for mark in writer.forms[accent][0].strokes):
            marks.append(_placed(rng, writer, mark, shape, (x + right) / 2))
        if may_join and letter.islower() and rng.random() < writer.joins:
            over = [[[x + 1, 7.5]]] if letter in _OVALS and own[0][0, 1] < 12 else []
            own[0] = np.concatenate([strokes.pop(), *over, own[0]])
        strokes += own
        edges.append((x, right))
        may_join = letter.isalpha() and strokes[-1][-1, 0] > (x + right) / 2
        x = right + writer.gap * rng.uniform(0.4, 1.6)
    if may_join and writer.flourish:
        strokes[-1] = np.vstack(
            [strokes[-1], strokes[-1][-1] + (writer.flourish * rng.random(), rng.random())]
        )
    return strokes + marks, edges


def _placed(
    rng: random.Random, writer: _Writer, stroke: np.ndarray, shape: np.ndarray, x: float
) -> np.ndarray:
    points, (above, below) = _shaken(rng, stroke, writer.shakiness), writer.tallness
    middle = points[:, 1].clip(0, _X_HEIGHT)
    beyond = points[:, 1] - middle
    points[:, 1] = middle + beyond * np.where(beyond > 0, above, below)
    return points * shape + (x, 0)


def _shaken(rng: random.Random, points: np.ndarray, reach: float) -> np.ndarray:
    return points + grain(rng, points.shape) * reach


def _smoothed(path: np.ndarray, haste: float) -> np.ndarray:
    """A quick hand cuts corners."""
    steps = cv2.resize(path, (2, _STEPS * len(path)), interpolation=cv2.INTER_CUBIC)
    return cv2.GaussianBlur(steps, (1, 0), 0, sigmaY=haste, borderType=cv2.BORDER_REPLICATE)


def _inked(rng: random.Random, paths: list[np.ndarray]) -> tuple[np.ndarray, float]:
    """The ink, and the column in it of the paths' origin."""
    columns = np.concatenate(paths)[:, 0]
    start, width = MARGIN - float(columns.min()), round(float(np.ptp(columns))) + 2 * MARGIN
    ink = np.zeros((HEIGHT * _FINE, width * _FINE), np.uint8)
    fixed = [(np.add(path, (start, BASELINE)) * _FINE).astype(np.int32) for path in paths]
    cv2.polylines(ink, fixed, False, 255, rng.choice([2, 2, 2, 3, 3, 5]))
    return cv2.resize(ink, (width, HEIGHT), interpolation=cv2.INTER_AREA), start


@cache
def _forms() -> dict[str, list[_Form]]:
    def strokes(text: str) -> list[np.ndarray]:
        parts = filter(str.strip, text.split(";"))
        return [np.array([point.split(",") for point in part.split()], float) for part in parts]

    table = tomllib.loads(files(__package__).joinpath("cursive.toml").read_text("utf-8"))
    return {
        char: [_Form(*map(strokes, form.partition("+")[::2])) for form in forms]
        for char, forms in table.items()
    }
