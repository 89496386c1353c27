"""Setting a drop capital back into its line. Else it is boxed apart, or wrecks the lines beside it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from glyphline.core import geometry
from glyphline.pipeline.prepare import as_grey, resized
from glyphline.pipeline.recognize.recognizer import Recognizer
from glyphline.pipeline.rectify import rectify, warped
from glyphline.pipeline.view import View

_LINE = 28  # A line's height in a window, in pixels. These are in line heights:
_PROSE, _THICK, _INDENT = 10, 1.25, 0.2
_LOWEST, _REACH = 1.25, 6  # Of a drop capital.
_CAPITAL, _BEARING = 0.57, 0.06  # Of an ordinary one.
_WINDOW = geometry.rectangle(-_REACH, -_REACH, 2 * _REACH, 1)  # From the foot of a line's start.
_LEAST_LETTERS = 8
_MOST_LINES = 400  # Every two are compared.


class _Blot(NamedTuple):
    """Ink that hangs together."""

    left: int
    top: int
    right: int
    bottom: int
    label: int


def with_initials_in_line(view: View, quads: Sequence[np.ndarray], turns: int) -> View:
    """A view with each drop capital shrunk to the start of its first line; the same one, if it has none."""
    for quad in _likely_places([geometry.turned(quad, turns) for quad in quads]):
        window = warped(view.unread, quad, *(round(_LINE * side) for side in geometry.size(_WINDOW)))
        if (mended := _mended(window, view.networks.recognizer)) is not None:
            image, unread = (_pasted(page, quad, window, mended) for page in (view.image, view.unread))
            view = replace(view, image=image, unread=unread)
    return view


def _likely_places(quads: list[np.ndarray]) -> Iterator[np.ndarray]:
    """A window on each thick box of prose, and on the last of several indented ones."""
    sizes = np.reshape([geometry.size(quad) for quad in quads], (-1, 2))
    heights = sizes[sizes[:, 0] > _PROSE * sizes[:, 1], 1]
    if len(heights) < 2:
        return
    height = float(np.median(heights))
    long = np.flatnonzero(sizes[:, 0] > _PROSE * height)[:_MOST_LINES]
    corners = np.array(quads)[long] @ np.array([1, 1j])
    step = height * np.exp(1j * np.angle((corners[:, 1] - corners[:, 0]).sum()))
    feet = corners[:, 3] / step
    offsets = feet - feet[:, None]
    is_next = (abs(offsets.real) < _REACH) & (abs(offsets.imag) > 0.5) & (abs(offsets.imag) < 1.8)
    above = (is_next & (offsets.imag < 0) & (offsets.real > -1)).any(1)
    below = (is_next & (offsets.imag > 0) & (offsets.real < -_INDENT)).any(1)
    for foot in feet[(above & below) | (sizes[long, 1] > _THICK * height)]:
        points = (foot + _WINDOW @ np.array([1, 1j])) * step
        yield np.column_stack([points.real, points.imag]).astype(np.float32)


def _mended(window: np.ndarray, recognizer: Recognizer) -> np.ndarray | None:
    """None, unless it has a large letter with which the line beside its top begins a word."""
    ink = cv2.threshold(as_grey(window), 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    ink = 1 - ink if 2 * cv2.countNonZero(ink) > ink.size else ink
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    blots = [_Blot(x, y, x + w, y + h, n) for n, (x, y, w, h, _) in enumerate(stats.tolist()) if n]
    if not (initial := min(filter(_may_be_initial, blots), default=None)):
        return None
    beside = [one for one in blots if one.left > initial.left and one.bottom - one.top > _LINE / 4]
    first = [one for one in beside if 0 < (one.top + one.bottom) / 2 - initial.top < 0.7 * _LINE]
    others = [one for one in beside if initial.top + _LINE < one.bottom and one.top < initial.bottom]
    if min(len(first), len(others)) < _LEAST_LETTERS or min(first).left > initial.right + _LINE:
        return None
    # The first line may be tucked under the letter, or begin with a space.
    right = min(first + others).left - round(_BEARING * _LINE)
    baseline = int(np.median([one.bottom for one in sorted(first)[:_LEAST_LETTERS]]))
    letter = np.isin(labels, [one.label for one in (initial, *_accents(initial, blots))])
    mended = _with_shrunken(window, letter, initial.bottom - initial.top + 2, right, baseline)
    quad = geometry.rectangle(right - _LINE, baseline - 0.8 * _LINE, window.shape[1], baseline + _LINE / 4)
    reading, spec = recognizer.read(rectify(mended, quad), quad), recognizer.spec
    is_legible = reading.text and reading.decoded.probabilities[0] >= spec.least_confidence
    return mended if is_legible and begins_a_word(reading.text, spec.common_words) else None


def _may_be_initial(blot: _Blot) -> bool:
    """It is whole, and stands on the window's last line or hangs a little below it."""
    width, height = blot.right - blot.left, blot.bottom - blot.top
    is_placed = blot.left > 0 and blot.top > 0 and -1 < blot.bottom / _LINE - _REACH < 0.9
    return is_placed and height > _LOWEST * _LINE and height / 16 < width < 1.7 * height


def _accents(initial: _Blot, blots: list[_Blot]) -> list[_Blot]:
    """What lies just over it, unless that is part of a line."""
    reach = (initial.bottom - initial.top) / 4
    above = [one for one in blots if initial.top - reach < one.bottom <= initial.top]
    over = [one for one in above if initial.left < (one.left + one.right) / 2 < initial.right]
    return over if len(over) <= 2 and len(above) < _LEAST_LETTERS else []


def _with_shrunken(
    window: np.ndarray, letter: np.ndarray, body: int, right: int, baseline: int
) -> np.ndarray:
    """A copy in which the letter, `body` high without accents, is an ordinary capital and ends at `right`."""
    mask = cv2.dilate(letter.astype(np.uint8), np.ones((3, 3), np.uint8))
    x, y, across, down = cv2.boundingRect(mask)
    mended, alone, height = window.copy(), window.copy(), round(_CAPITAL * _LINE * down / body)
    mended[mask > 0] = alone[mask == 0] = np.median(window, axis=(0, 1))
    place = mended[:baseline, : max(right, 1)][-height:, -max(1, round(across * height / down)) :]
    place[:] = resized(alone[y : y + down, x : x + across], place.shape[1], len(place))
    return mended


def begins_a_word(text: str, knows_words: bool) -> bool:
    """Whether the first letter belongs. A logo would spoil a word, or mend none that is in capitals."""
    from glyphline.decoding.common_words import zipf

    word = re.match(r"([^\W\d_])( ?)([^\W\d_]+)", text)
    if not word or not word[1].isupper():
        return False
    whole, rest = (zipf(word[0]), zipf(word[3])) if knows_words and not word[2] else (0, 0)
    return bool(whole or not rest) if word[3].islower() else whole > rest


def _pasted(page: np.ndarray, quad: np.ndarray, window: np.ndarray, mended: np.ndarray) -> np.ndarray:
    """A copy with what has changed in the window, which was cut from `quad`."""
    warp = cv2.getAffineTransform(geometry.rectangle(0, 0, *window.shape[1::-1])[:3] - 0.5, quad[:3] - 0.5)
    changed = (mended != window).astype(np.uint8) * 255
    mask, patch = (cv2.warpAffine(one, warp, page.shape[1::-1]) for one in (changed, mended))
    return np.where(mask, patch, page)
