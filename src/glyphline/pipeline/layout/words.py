"""From a line's characters to its words and their boxes."""

import math
import re
import unicodedata
from bisect import bisect
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from glyphline.core import geometry
from glyphline.core.alphabets import is_square, is_wide
from glyphline.core.result import Line, Point, Quad, Word
from glyphline.decoding.bidirectional import is_attached, logical_words
from glyphline.decoding.greedy import Decoded
from glyphline.pipeline.reading import Reading

_NARROW, _BROAD = re.compile(r"[iljtfrI!.,:;'’|()\[\]-]"), re.compile("[mwMW@%—]")
_WIDE_POWER = 0.6  # Much of a wide character's doubt is only which frame has it. Fitted on synthetic pages.


def build_line(reading: Reading, page_shape: tuple[int, ...]) -> Line:
    """Its words are in logical order."""
    characters = reading.decoded.characters
    groups = _word_groups(characters)
    edges, confidences = _character_edges(reading, groups), _confidences(reading.decoded, groups)
    line_quad, *quads = _quads(reading.quad, [(0, 1), *((cuts[0], cuts[-1]) for cuts in edges)], page_shape)
    words = []
    seen_words = ["".join([characters[index] for index in group]) for group in groups]
    for number, logical in logical_words(seen_words, reading.on_leftward_page):
        group, cuts, quad, seen = groups[number], edges[number], quads[number], seen_words[number]
        text = unicodedata.normalize("NFC", logical)
        start, length = cuts[0], max(cuts[-1] - cuts[0], 1e-6)
        fractions = [round(1000 * (cut - start) / length) / 1000 for cut in cuts]
        if len(text) != len(group):  # Marks were composed, so the edges no longer match the characters.
            fractions = []
        confidence = confidences[number]
        words.append(Word(text, confidence, quad, tuple(fractions if text == seen else fractions[::-1])))
    return Line(
        " ".join(word.text for word in words),
        round(reading.confidence, 4),
        line_quad,
        tuple(words),
        vertical=reading.vertical,
    )


def cut_up(reading: Reading, parts: list[Decoded]) -> list[Reading]:
    """A reading for each part of a line, with a quad and a crop of its own. Every part must have some ink."""
    characters = [char for part in parts for char in part.characters]
    joined = Decoded(characters, [], [centre for part in parts for centre in part.centres])
    bounds = pairwise(accumulate((len(part.characters) for part in parts), initial=0))
    groups = [[index for index in range(*bound) if not characters[index].isspace()] for bound in bounds]
    readings = []
    for part, cuts in zip(parts, _character_edges(replace(reading, decoded=joined), groups), strict=True):
        left, right = cuts[0], max(cuts[-1], cuts[0] + reading.frame_width)
        moved = replace(part, centres=[centre - left / reading.frame_width for centre in part.centres])
        quad = geometry.part(reading.quad, left, 0, right, 1)
        crop = _columns(reading.crop, left, right)
        width = reading.frame_width / (right - left)
        piece = replace(reading, quad=quad, decoded=moved, frame_width=width, crop=crop)
        readings.append(replace(piece, looks=(), likely=None, rivals=None))  # Those are of the whole line.
    return readings


def _columns(crop: np.ndarray, left: float, right: float) -> np.ndarray:
    """Those between two fractions of the width, and at least one."""
    start = min(round(left * crop.shape[1]), crop.shape[1] - 1)
    return crop[:, start : max(round(right * crop.shape[1]), start + 1)]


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


def _confidences(decoded: Decoded, groups: list[list[int]]) -> list[float]:
    """A word is right if its characters are, the spaces beside it are true, and nothing was lost between.

    Beside a wide character a space is optional, so neither a space nor a doubt there counts.
    """
    characters, probabilities = decoded.characters, decoded.probabilities
    if not "".join(characters).isascii():
        pairs = zip(characters, probabilities, strict=True)
        probabilities = [chance**_WIDE_POWER if is_wide(char) else chance for char, chance in pairs]
    chances = [math.prod([probabilities[index] for index in group]) for group in groups]
    for number, (left, right) in enumerate(pairwise(groups)):
        if not (is_wide(characters[left[-1]]) or is_wide(characters[right[0]])):
            chances[number] *= probabilities[left[-1] + 1]
            chances[number + 1] *= probabilities[right[0] - 1]
    if decoded.doubts:
        ends = [decoded.centres[group[-1] + 1] for group in groups[:-1]]
        for centre, blank in decoded.doubts:
            gap = bisect(decoded.centres, centre)
            if not any(map(is_wide, characters[max(0, gap - 1) : gap + 1])):
                chances[bisect(ends, centre)] *= blank
    return [round(chance, 4) for chance in chances]


def _character_edges(reading: Reading, groups: list[list[int]]) -> list[list[float]]:
    """For each word, where its characters begin and end, as fractions of the line.

    CTC gives only centres. The room between two is shared by how broad such characters usually are.
    """
    width, height = geometry.size(reading.quad)
    centres = [min(centre * reading.frame_width, 1.0) for centre in reading.decoded.centres]
    reaches = [_half_width(char) * height / width for char in reading.decoded.characters]

    def between(a: int, b: int) -> float:
        return centres[a] + (centres[b] - centres[a]) * reaches[a] / (reaches[a] + reaches[b])

    gaps = [0.0, *(between(left[-1], right[0]) for left, right in pairwise(groups)), 1.0]
    slack = 0.12 * height / width
    edges = [
        [
            max(before, centres[group[0]] - reaches[group[0]] - slack),
            *map(between, group, group[1:]),
            min(after, centres[group[-1]] + reaches[group[-1]] + slack),
        ]
        for group, (before, after) in zip(groups, pairwise(gaps), strict=True)
    ]
    edges[0][0], edges[-1][-1] = 0.0, 1.0
    return edges


@cache
def _half_width(char: str) -> float:
    """In line heights."""
    if is_attached(char):
        return 0.05
    if is_square(char) or _BROAD.match(char):
        return 0.44
    return 0.17 if _NARROW.match(char) else 0.33 if char.isupper() else 0.28


def _quads(line: np.ndarray, spans: list[tuple[float, float]], page_shape: tuple[int, ...]) -> list[Quad]:
    """The pieces of a line between fractions of its width, kept inside the page."""
    a, b, c, d = line.tolist()
    height, width = map(float, page_shape[:2])

    def along(start: list[float], end: list[float], part: float) -> Point:
        x = round(10 * (start[0] + part * (end[0] - start[0]))) / 10
        y = round(10 * (start[1] + part * (end[1] - start[1]))) / 10
        is_inside = 0 <= x <= width and 0 <= y <= height
        return (x, y) if is_inside else (min(max(x, 0.0), width), min(max(y, 0.0), height))

    return [(along(a, b, u), along(a, b, v), along(d, c, v), along(d, c, u)) for u, v in spans]
