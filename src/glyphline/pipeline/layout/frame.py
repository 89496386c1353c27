"""Where things would stand if their page lay straight: turned level, and without a photo's perspective."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import median

import cv2
import numpy as np

from glyphline.core.alphabets import is_unspaced, is_wide
from glyphline.core.placed import Placed
from glyphline.core.result import Line, Quad
from glyphline.decoding.bidirectional import is_attached
from glyphline.pipeline.detect.skew import fitted_skew
from glyphline.pipeline.layout.measures import mirrored, usual

_SAME_WAY = math.cos(math.radians(30))
_LEAST_PROSE, _MOST_COMPARED = 12, 100  # Lines.
_LEAST_SLANT, _LIKE_SLANT, _MOST_SLANT = 0.008, 0.02, 0.2
_CORNERS = [[0, 1], [2, 1], [2, 3], [0, 3]]  # Of a box of left, top, right and bottom.

_Warp = Callable[[np.ndarray], np.ndarray]  # Of points as complex numbers.


@dataclass(frozen=True)
class Frame:
    angle: float  # In radians, by which the text is turned clockwise.
    matrix: np.ndarray  # The homography from the page's pixels to the straight page.
    size: tuple[int, int]  # The page's width and height.
    is_mirrored: bool = False  # Then `boxes` swaps left and right, and `quads` swaps them back.

    @property
    def degrees(self) -> float:
        return round(180 - (180 - round(math.degrees(self.angle), 1)) % 360, 1)

    @property
    def page(self) -> np.ndarray:
        """The box of the whole page. It leaves the perspective out, whose horizon may lie on the page."""
        corners = np.array([0, 0, *self.size])[_CORNERS] @ np.array([1, 1j]) * np.exp(-1j * self.angle)
        return np.array([corners.real.min(), corners.imag.min(), corners.real.max(), corners.imag.max()])

    def boxes(self, quads: np.ndarray) -> np.ndarray:
        """The left, top, right and bottom of each quad on the straight page."""
        boxes = _extents(_transformed(quads, self.matrix) @ np.array([1, 1j]))
        return mirrored(boxes) if self.is_mirrored else boxes

    def quads(self, boxes: np.ndarray) -> list[Quad]:
        """The inverse of `boxes`, kept inside the page."""
        boxes = mirrored(boxes) if self.is_mirrored else boxes
        corners = _transformed(boxes[:, _CORNERS], np.linalg.inv(self.matrix)).clip(0, self.size).round(1)
        return [
            ((a, b), (c, d), (e, f), (g, h)) for a, b, c, d, e, f, g, h in corners.reshape(-1, 8).tolist()
        ]


def quads_of(pieces: Sequence[Placed]) -> np.ndarray:
    corners = chain.from_iterable(chain.from_iterable(piece.quad for piece in pieces))
    return np.fromiter(corners, float).reshape(-1, 4, 2)


def fitted_frame(
    lines: Sequence[Line],
    page_shape: tuple[int, ...],
    quads: np.ndarray | None = None,
    leftward: bool = False,
) -> Frame:
    """Not mirrored. `quads` are the lines' own, if at hand. `leftward` lines start on the right."""
    corners = (quads_of(lines) if quads is None else quads) @ np.array([1, 1j])
    angle = _direction(corners[:, 1] - corners[:, 0], lines) if lines else 0.0
    cos, sin = math.cos(angle), math.sin(angle)
    matrix = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    corners = corners * np.exp(-1j * angle)
    prose = np.array([_is_prose(line.text) for line in lines], bool)
    fan = _fan(corners) if lines else None
    slant = _slant(_extents((fan(corners) if fan else corners)[prose]), leftward)
    if fan or slant:
        box = np.array([corners.real.min(), corners.imag.min(), corners.real.max(), corners.imag.max()])
        moved = box[_CORNERS] @ np.array([1, 1j])
        for warp in filter(None, (fan, slant)):
            moved = warp(moved)
        target = np.stack([moved.real, moved.imag], 1).astype(np.float32)
        if cv2.isContourConvex(target) and cv2.contourArea(target, oriented=True) > 1:
            matrix = cv2.getPerspectiveTransform(box[_CORNERS].astype(np.float32), target) @ matrix
    return Frame(angle, matrix, (page_shape[1], page_shape[0]))


def _transformed(quads: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(quads.astype(np.float64), matrix) if len(quads) else np.zeros((0, 4, 2))


def _extents(corners: np.ndarray) -> np.ndarray:
    """By the middles of the sides, so that a line's own slant does not make it taller."""
    ys = (corners.imag + corners.imag[:, [3, 0, 1, 2]]) / 2
    return np.stack([corners.real.min(1), ys.min(1), corners.real.max(1), ys.max(1)], 1).astype(np.float32)


def _direction(runs: np.ndarray, lines: Sequence[Line]) -> float:
    """The way that most text runs. Within that, the median by length: long lines show the skew best."""
    turns = np.exp(1j * np.angle(runs))
    most = turns[0]
    if ((turns / most).real <= _SAME_WAY).any():
        votes = [_votes(line, turn.real > _SAME_WAY) for line, turn in zip(lines, turns, strict=True)]
        choices = turns[:: 1 + len(turns) // _MOST_COMPARED]
        most = choices[(votes @ ((turns[:, None] / choices).real > _SAME_WAY)).argmax()]
    runs = runs[(turns / most).real > _SAME_WAY]
    rough = runs.sum() or 1
    return float(np.angle(rough) + usual(np.angle(runs / rough), np.abs(runs)))


def _votes(line: Line, is_upright: bool) -> float:
    """A chart's turned labels may outnumber its title, so they count for less."""
    wide = sum(map(is_wide, line.text))
    is_label = not (is_upright or _is_prose(line.text) or (line.vertical and wide))
    return (len(line.text) + wide) / (3 if is_label else 1)


def _fan(corners: np.ndarray) -> _Warp | None:
    """What moves points up or down so that rows that fan out run level."""
    runs, centres = corners[:, 1] - corners[:, 0], corners.mean(1)
    skew = fitted_skew(np.angle(runs, deg=True), centres.imag, np.abs(runs))
    if not skew or not skew.growth:
        return None
    slope, growth = np.radians([skew.degrees, skew.growth])

    def level(points: np.ndarray) -> np.ndarray:
        across = points.real - centres.real.mean()
        below = (points.imag - skew.middle - across * slope) / np.maximum(1 + across * growth, 0.2)
        return points.real + 1j * (skew.middle + below)

    return level


def _slant(prose: np.ndarray, leftward: bool) -> _Warp | None:
    """What rights the edges of columns, which lean in a photo. The starts of nearby lines show how."""
    prose = prose[:: 1 + len(prose) // _MOST_COMPARED]
    if len(prose) < _LEAST_PROSE:
        return None
    starts = prose[:, 2 if leftward else 0]
    middles, heights = (prose[:, 1] + prose[:, 3]) / 2, prose[:, 3] - prose[:, 1]
    across, down = starts - starts[:, None], middles - middles[:, None]
    is_pair = (down > 3 * heights) & (down < 20 * heights) & (np.abs(across) < _MOST_SLANT * down)
    places, slants = starts[is_pair.nonzero()[0]], across[is_pair] / down[is_pair]
    if len(slants) < 2 * len(prose):
        return None
    centre = places.mean().clip(places.min(), places.max())  # Rounding can put it beside equal places.
    halves = (places <= centre, places >= centre)
    (left, left_slant), (right, right_slant) = (
        (median(places[half].tolist()), median(slants[half].tolist())) for half in halves
    )
    is_one_column = right - left <= 8 * heights.mean()
    agree = np.abs(slants - np.where(halves[0], left_slant, right_slant)) < _LIKE_SLANT
    gain = agree.mean() - (np.abs(slants) < _LEAST_SLANT).mean()  # Indents lean too, but beside plumb edges.
    if (
        is_one_column
        or agree.mean() < 0.5
        or gain < 0.45
        or max(abs(left_slant), abs(right_slant)) < _LEAST_SLANT
    ):
        return None

    def upright(points: np.ndarray) -> np.ndarray:
        slant = left_slant + (right_slant - left_slant) * (points.real - left) / (right - left)
        return points - (points.imag - middles.mean()) * slant

    return upright


def _is_prose(text: str) -> bool:
    is_long = (len(text) >= 18 and text.count(" ") >= 2) or sum(map(is_unspaced, text)) >= 10
    if not is_long:
        return False
    lacking = 0.6 * len(text) - sum(map(str.isalpha, text))
    return lacking <= 0 or (not text.isascii() and sum(map(is_attached, text)) >= lacking)
