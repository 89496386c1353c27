"""Giving each character once where two boxes hold the same ink."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import cv2
import numpy as np

from glyphline.core import geometry
from glyphline.core.result import Line
from glyphline.pipeline.layout.words import cut_up
from glyphline.pipeline.reading import Reading

_SAME_PLACE = 0.25  # In line heights. Neighbouring characters stand further apart.
_SAME_SIZE = 1.6  # A stamp across a line, or small print beside a large letter, is other ink.
_SAME_WAY = np.radians(20)
_WORD_SPACE = 0.3  # Between two boxes, each of which has its margin; in line heights.
_AS_SURE = 0.03


class _Words(NamedTuple):
    """Where a line has ink. Points are complex numbers."""

    quad: np.ndarray
    firsts: np.ndarray  # The middle of each word's first character,
    lasts: np.ndarray  # and of its last.


def joined_where_doubled(readings: list[Reading], read: Callable[[np.ndarray], Reading]) -> list[Reading]:
    """The readings, with those that share a character made one.

    `read` reads a quad of the page. If the joint box reads worse, as on a curve, or would bridge a gutter,
    the pieces stay, and what is shared goes to the longest, unless that would break a word.
    """
    result: list[Reading] = []
    for group in _groups(readings):
        if len(group) > 1:
            group.sort(key=lambda reading: -len(reading.text) * reading.confidence)
            group = min(_first_come(group), _first_come(group[::-1]), key=_word_count)
        if len(group) > 1 and _adjoin(group) and _reads_as_well(whole := read(_around(group)), group):
            group = [whole]
        result += group
    return result


def without_known(readings: list[Reading], known: Sequence[Line]) -> list[Reading]:
    """What is left of the readings without the characters that lie on the words of `known` lines."""
    near = geometry.touching([one.quad for one in readings], [np.array(line.quad) for line in known])
    return [
        piece
        for reading, numbers in zip(readings, near, strict=True)
        for piece in _apart_from(reading, [_words_known(known[number]) for number in numbers])
    ]


def without_crossings(readings: list[Reading]) -> list[Reading]:
    """The readings, with each character that both a row and a column hold left to one of them.

    A block of Han characters or of digits that is set close may be boxed both ways. It runs the way in
    which its characters stand closer.
    """
    columns = [one for one in readings if one.vertical]
    if not columns:
        return readings
    rows = [one for one in readings if not one.vertical]
    both_ways = _crossed(columns, rows), _crossed(rows, columns)
    doubled = max(filter(None, both_ways), key=_pitch, default=both_ways[0])
    return [piece for one in readings for piece in (_without(one, doubled[one]) if one in doubled else [one])]


def _crossed(lines: list[Reading], others: list[Reading]) -> dict[Reading, np.ndarray]:
    """The lines that have characters in others of their size, with a mark for each character."""
    marks, quads = {}, [one.quad for one in others]
    for line, near in zip(lines, geometry.touching([one.quad for one in lines], quads), strict=True):
        height = geometry.size(line.quad)[1]
        cores = [
            _core(quads[number])
            for number in near
            if 1 / _SAME_SIZE <= geometry.size(quads[number])[1] / height <= _SAME_SIZE
        ]
        points = [(middle.real, middle.imag) for middle in _middles(line).tolist()]
        inside = [any(cv2.pointPolygonTest(core, point, False) > 0 for core in cores) for point in points]
        if any(inside):
            marks[line] = np.array(inside)
    return marks


def _pitch(lines: Iterable[Reading]) -> float:
    """The usual length of line for each character."""
    return float(np.median([geometry.size(one.quad)[0] / len(one.text) for one in lines]))


def _core(quad: np.ndarray) -> np.ndarray:
    """The band through a line in which its characters' middles lie."""
    return geometry.part(quad, 0, 0.5 - _SAME_PLACE, 1, 0.5 + _SAME_PLACE)


def _groups(readings: list[Reading]) -> list[list[Reading]]:
    """In the order of their first members. Most have only one."""
    cores = [_core(one.quad) for one in readings]
    groups = [[number] for number in range(len(readings))]
    for a, near in enumerate(geometry.touching(cores, cores)):
        for b in near:
            if groups[a] is groups[b] or not geometry.overlap(cores[a], cores[b]):
                continue
            if _lies_on(readings[a], _words_read(readings[b])).any():
                groups[a] += groups[b]
                for member in groups[b]:
                    groups[member] = groups[a]
    return [[readings[n] for n in group] for number, group in enumerate(groups) if group[0] == number]


def _first_come(group: list[Reading]) -> list[Reading]:
    """Each without what those before it have."""
    pieces: list[Reading] = []
    for reading in group:
        pieces += _apart_from(reading, [_words_read(piece) for piece in pieces])
    return pieces


def _adjoin(pieces: list[Reading]) -> bool:
    """Whether no more than a word's space is left between them."""
    direction, height = _direction(pieces[0].quad), geometry.size(pieces[0].quad)[1]
    spans = np.sort([(_points(piece.quad[:2]) / direction).real for piece in pieces], axis=0)
    return bool((spans[1:, 0] - spans[:-1, 1]).max() < _WORD_SPACE * height)


def _word_count(pieces: list[Reading]) -> int:
    return sum(len(piece.text.split()) for piece in pieces)


def _apart_from(reading: Reading, others: list[_Words]) -> list[Reading]:
    """The stretches of a reading that do not lie on the others' words."""
    return (
        _without(reading, np.any([_lies_on(reading, other) for other in others], axis=0))
        if others
        else [reading]
    )


def _without(reading: Reading, doubled: np.ndarray) -> list[Reading]:
    """The stretches of a reading between the characters that are marked as `doubled`."""
    if not doubled.any():
        return [reading]
    runs = [list(run) for _, run in groupby(_inked(reading), key=doubled.__getitem__)]
    pieces = cut_up(reading, [reading.decoded[run[0] : run[-1] + 1] for run in runs])
    return [piece for piece, run in zip(pieces, runs, strict=True) if not doubled[run[0]]]


def _lies_on(reading: Reading, other: _Words) -> np.ndarray:
    """For each of the reading's characters, whether it is one of the other's."""
    middles = _middles(reading)
    lower, higher = sorted(geometry.size(quad)[1] for quad in (reading.quad, other.quad))
    ours, theirs = _direction(reading.quad), _direction(other.quad)
    # A column's characters were laid side by side to be read, so their places are only rough.
    if reading.vertical or higher > _SAME_SIZE * lower or abs(np.angle(ours / theirs)) > _SAME_WAY:
        return np.zeros(len(middles), bool)
    offsets, lengths = (middles[:, None] - other.firsts) / theirs, np.abs(other.lasts - other.firsts)
    distances = np.abs(offsets - offsets.real.clip(0, lengths))
    is_inked = [not char.isspace() for char in reading.decoded.characters]
    return np.asarray((distances < _SAME_PLACE * lower).any(1) & np.array(is_inked, bool))


def _words_read(reading: Reading) -> _Words:
    characters, middles = reading.decoded.characters, _middles(reading)
    runs = groupby(range(len(characters)), key=lambda index: characters[index].isspace())
    words = [list(run) for is_space, run in runs if not (is_space or reading.vertical)]
    return _Words(reading.quad, middles[[word[0] for word in words]], middles[[word[-1] for word in words]])


def _words_known(line: Line) -> _Words:
    quad = np.array(line.quad, np.float32)
    ends = []
    for word in filter(lambda word: word.text, line.words):
        middles = _points(np.array([character.quad for character in word.characters])).mean(1)
        along = (middles / _direction(quad)).real  # Right-to-left text begins at the far end.
        ends.append(middles[[along.argmin(), along.argmax()]])
    return _Words(quad, *np.reshape(ends, (-1, 2)).T)


def _inked(reading: Reading) -> list[int]:
    return [index for index, char in enumerate(reading.decoded.characters) if not char.isspace()]


def _points(corners: np.ndarray) -> np.ndarray:
    return corners @ np.array([1, 1j])


def _middles(reading: Reading) -> np.ndarray:
    a, b, c, d = _points(reading.quad)
    return np.asarray((a + d + (b + c - a - d) * reading.frame_width * np.array(reading.decoded.centres)) / 2)


def _direction(quad: np.ndarray) -> complex:
    a, b, c, d = _points(quad)
    return complex(np.exp(1j * np.angle(b + c - a - d)))


def _around(pieces: list[Reading]) -> np.ndarray:
    """The quad that holds them all, and runs as the first does."""
    direction = _direction(pieces[0].quad)
    level = _points(np.concatenate([piece.quad for piece in pieces])) / direction
    bounds = level.real.min(), level.imag.min(), level.real.max(), level.imag.max()
    corners = _points(geometry.rectangle(*bounds)) * direction
    return np.column_stack([corners.real, corners.imag]).astype(np.float32)


def _reads_as_well(whole: Reading, pieces: list[Reading]) -> bool:
    counts = [len(_inked(piece)) for piece in pieces]
    usual = np.average([piece.confidence for piece in pieces], weights=counts)
    return len(_inked(whole)) >= sum(counts) and bool(whole.confidence > usual - _AS_SURE)
