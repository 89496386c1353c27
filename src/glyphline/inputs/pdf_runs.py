"""Which of a PDF's glyphs follow each other in a line, and where its words begin."""

import cmath
from dataclasses import replace

import numpy as np

from glyphline.core.alphabets import is_wide
from glyphline.inputs.pdf_glyphs import Glyphs, Showing, changes, spans

# As fractions of the line's height.
_WIDEST_SPACE = 1.0  # A wider gap parts cells or columns.
_NARROWEST_SPACE = 0.12


def run_beginnings(glyphs: Glyphs) -> np.ndarray:
    """Whether each glyph does not follow the one before."""
    begins, height = row_beginnings(glyphs), glyphs.height
    begins[1:] |= ~(_gaps(glyphs) < _WIDEST_SPACE * np.maximum(height[:-1], height[1:]))
    return begins


def row_beginnings(glyphs: Glyphs) -> np.ndarray:
    """Whether each glyph is not level with the one before."""
    before, after = glyphs[:-1], glyphs[1:]
    shared = np.minimum(before.bottom, after.bottom) - np.maximum(before.top, after.top)
    is_level = shared > 0.5 * np.minimum(before.height, after.height)
    if glyphs.style.skew.any():  # Our own layer sets a skewed line in steps, from left to right.
        is_skewed = (before.style.skew != 0) & (after.style.skew != 0)
        is_alike = ~changes(glyphs.style.skew, glyphs.style.size)[1:]
        is_level |= is_skewed & is_alike & (shared > 0) & (2 * after.left > before.left + before.right)
        is_level &= ~(is_skewed & (after.right < before.left))
    begins = changes(glyphs.showing == Showing.DRAWN)
    begins[1:] |= ~(is_level & (abs(after.direction - before.direction) < 0.001))
    return begins


def word_beginnings(glyphs: Glyphs) -> np.ndarray:
    """Whether a space parts each glyph from the one before."""
    begins, is_guessed = glyphs.space == " ", glyphs.space == "?"
    is_guessed[1:] |= (glyphs.space[1:] == "\n") & (_gaps(glyphs) > _NARROWEST_SPACE * glyphs.height[1:])
    guessed = np.flatnonzero(is_guessed)
    pairs = zip(glyphs.text[guessed - 1].tolist(), glyphs.text[guessed].tolist(), strict=True)
    begins[guessed] = [not (is_wide(before) and is_wide(after)) for before, after in pairs]
    return np.asarray(begins)


def _gaps(glyphs: Glyphs) -> np.ndarray:
    """Between each and the next, on either side."""
    return np.asarray(np.maximum(glyphs.left[1:] - glyphs.right[:-1], glyphs.left[:-1] - glyphs.right[1:]))


def join_columns(glyphs: Glyphs, begins: np.ndarray) -> None:
    """Make runs of vertical Chinese and Japanese, which come as lone characters, one below another."""
    lone = np.flatnonzero(begins & np.roll(begins, -1))
    if len(lone) < 2:
        return
    down = _downwards(glyphs[lone])
    for stack in spans(run_beginnings(down) | changes(lone - np.arange(len(lone)))):
        if len(stack) > 1 and 2 * sum(map(is_wide, down.letters(stack))) > len(stack):
            glyphs[lone[stack]] = down[stack.start : stack.stop]
            begins[lone[stack[1:]]] = False


def _downwards(glyphs: Glyphs) -> Glyphs:
    return replace(
        glyphs,
        direction=glyphs.direction * 1j,
        left=glyphs.top,
        top=-glyphs.right,
        right=glyphs.bottom,
        bottom=-glyphs.left,
        space=np.where(glyphs.space == " ", " ", ""),
        in_column=np.ones(len(glyphs), bool),
    )


def lay_on_ink(glyphs: Glyphs, begins: np.ndarray) -> None:
    """Turn each line that was set level on a skewed scan about its middle, to lie as the scan does."""
    for span in spans(begins):
        if skew := glyphs.style.skew[span.start]:
            run, turn = glyphs[span.start : span.stop], cmath.rect(1, skew)
            direction, middle = run.direction[0] * turn, run.centre[[0, -1]].mean()
            level, turned, height = middle / run.direction[0], middle / direction, run.height
            run.direction[:] = direction
            run.left[:] = turned.real + (run.left - level.real) / turn.real
            run.right[:] = turned.real + (run.right - level.real) / turn.real
            run.top[:], run.bottom[:] = turned.imag - height / 2, turned.imag + height / 2
