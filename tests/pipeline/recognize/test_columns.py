"""Cutting a column of upright characters."""

import numpy as np
import pytest

from glyphline.core import geometry
from glyphline.pipeline.recognize.columns import column_as_row, evenly_cut, whole_column


@pytest.mark.parametrize("pitch", [30, 50, 70])
def test_a_column_on_an_uneven_ground_is_cut_between_its_characters(pitch):
    shades = [0, 40, 80, 20]
    column = np.repeat(np.linspace(255, 170, 4 * pitch, dtype=np.uint8)[:, None], 56, 1)
    for number, shade in enumerate(shades):
        column[number * pitch + 4 : (number + 1) * pitch - 4, 12:44:8] = shade
    cells = np.hsplit(evenly_cut(column), 4)
    assert [cell.shape for cell in cells] == [(56, 56)] * 4
    assert [int(cell[28].min()) for cell in cells] == shades


def inked(size, *boxes):
    """Each box is a left, top, width and height."""
    image = np.full(size, 255, np.uint8)
    for left, top, width, height in boxes:
        image[top : top + height, left : left + width] = 0
    return image


def cells_of(*boxes):
    """The box of the ink in each cell, for a column whose em is 40 pixels."""
    row = column_as_row(inked((240, 54), *boxes))
    assert len(row) == 54
    found = (np.nonzero(cell == 0) for cell in np.hsplit(row, row.shape[1] // 42))
    return [(xs.min(), ys.min(), np.ptp(xs) + 1, np.ptp(ys) + 1) for ys, xs in found]


def square(top):
    return 8, top, 37, 37


def test_the_strokes_of_a_character_stay_together_and_touching_characters_part():
    strokes = (8, 46, 37, 3), (8, 60, 37, 3), (8, 74, 37, 3)
    cells = cells_of(square(2), *strokes, square(82), (25, 119, 2, 3), square(122))
    assert [height for *_, height in cells] == pytest.approx([37, 31, 37, 37], abs=3)


def test_a_long_vowel_mark_is_turned_and_an_exclamation_mark_is_not():
    _, bar, mark = cells_of(square(2), (25, 44, 3, 32), (25, 84, 4, 22), (25, 112, 4, 4))
    assert bar[2:] == (32, 3) and mark[2:] == (4, 32)


def test_a_full_stop_goes_to_the_baseline_and_apart_from_the_bracket_in_its_em():
    _, stop, bracket, _ = cells_of(square(2), (32, 43, 11, 11), (8, 62, 26, 13), square(82))
    assert stop[2:] == (11, 11) and stop[1] > 30 and bracket[2:] == (13, 26)


def test_the_edge_of_the_next_column_is_left_out():
    assert cells_of(square(2), square(42), (50, 10, 4, 60)) == cells_of(square(2), square(42))


@pytest.mark.parametrize("scale", [1, 5])
def test_a_column_grows_up_to_a_wide_gap_or_the_outline_of_its_balloon(scale):
    characters = [(108, top, 37, 37) for top in (100, 140, 180, 220, 360)]
    image = inked((500, 300), *characters, (40, 85, 200, 3)).repeat(scale, 0).repeat(scale, 1)
    grown = whole_column(image, scale * geometry.rectangle(100, 138, 154, 220)) / scale
    assert [grown[0, 1], grown[2, 1]] == pytest.approx([95, 262], abs=2)
