"""From a line's characters to its words and their boxes."""

import math
import re
import unicodedata

import numpy as np

from glyphline import geometry
from glyphline.alphabets import is_wide
from glyphline.document import Line, Quad, Word
from glyphline.stages.recognize import Reading

_RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066a-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LEFT_TO_RIGHT_RUN = re.compile(r"[A-Za-z\dÀ-ž]+(?:[-.,:/@%+]+[A-Za-z\dÀ-ž]+)*|.")


def build_line(reading: Reading, page_shape: tuple[int, ...]) -> Line:
    decoded = reading.decoded
    groups = _word_groups(decoded.characters)
    centres = [centre * reading.frame_width for centre in decoded.centres]
    width, height = geometry.size(reading.quad)
    reach = height / width / 2  # No character's ink lies further than this from its centre.
    # Neighbouring words meet in the middle of their gap at the closest.
    cuts = [
        0.0,
        *((centres[a[-1]] + centres[b[0]]) / 2 for a, b in zip(groups, groups[1:], strict=False)),
        1.0,
    ]
    spans = [
        (max(before, centres[group[0]] - reach), min(after, centres[group[-1]] + reach))
        for group, before, after in zip(groups, cuts, cuts[1:], strict=False)
    ]
    spans[0], spans[-1] = (0.0, spans[0][1]), (spans[-1][0] if len(spans) > 1 else 0.0, 1.0)
    corners = np.stack(
        [reading.quad, *(geometry.part(reading.quad, left, 0, right, 1) for left, right in spans)]
    )
    line_quad, *quads = _as_quads(corners, page_shape)
    words = [
        Word(
            unicodedata.normalize("NFC", _logical("".join(decoded.characters[index] for index in group))),
            round(math.prod(decoded.probabilities[index] for index in group), 4),
            quad,
        )
        for group, quad in zip(groups, quads, strict=True)
    ]
    if _RIGHT_TO_LEFT.search(reading.text):
        words = _right_to_left(words)
    return Line(" ".join(word.text for word in words), round(reading.confidence, 4), line_quad, tuple(words))


def _word_groups(characters: list[str]) -> list[list[int]]:
    """The indices of each word's characters. A gap between two Han characters is not a space."""
    groups: list[list[int]] = []
    previous, spaced = "", False
    for index, char in enumerate(characters):
        if char.isspace():
            spaced = True
            continue
        if not groups or (spaced and not (is_wide(previous) and is_wide(char))):
            groups.append([])
        groups[-1].append(index)
        previous, spaced = char, False
    return groups


def _as_quads(corners: np.ndarray, page_shape: tuple[int, ...]) -> list[Quad]:
    inside = np.clip(corners.astype(float), 0, [page_shape[1], page_shape[0]]).round(1).tolist()
    return [(tuple(a), tuple(b), tuple(c), tuple(d)) for a, b, c, d in inside]


def _logical(word: str) -> str:
    """Frames run left to right, so Arabic and Hebrew come out backwards, but not the numbers in them."""
    return "".join(_LEFT_TO_RIGHT_RUN.findall(word)[::-1]) if _RIGHT_TO_LEFT.search(word) else word


def _right_to_left(words: list[Word]) -> list[Word]:
    """Reverse the words, but not the order within a run of Latin ones."""
    runs: list[list[Word]] = []
    was_latin = False
    for word in words:
        is_latin = bool(re.search("[A-Za-z]", word.text)) and not _RIGHT_TO_LEFT.search(word.text)
        if not (is_latin and was_latin):
            runs.append([])
        runs[-1].append(word)
        was_latin = is_latin
    return [word for run in runs[::-1] for word in run]
