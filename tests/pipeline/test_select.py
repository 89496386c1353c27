"""Which readings are kept."""

from dataclasses import replace

import numpy as np
import pytest

from glyphline.core import geometry
from glyphline.models.manifest import RecognizerSpec
from glyphline.pipeline.select import select
from pipeline.readings import reading

SPEC = RecognizerSpec()


def test_a_few_scraps_among_false_boxes_are_no_text_but_a_word_or_a_lone_digit_is():
    false = [reading("x", 0.3, 100 * row) for row in range(6, 12)]
    scrap, word = reading("9", 0.85), reading("EXIT", 0.9, 500)
    assert select([scrap, *false], SPEC) == []
    assert select([scrap, *false[:2]], SPEC) == [scrap]
    assert select([scrap, word, *false], SPEC) == [scrap, word]


def test_a_sure_headline_replaces_pieces_that_part_a_word_or_double_a_letter():
    def placed(text, first, probability=1.0):
        piece = reading(text, probability)
        return replace(piece, quad=piece.quad + np.float32([24 * first, 0]))

    whole = replace(placed("LONGER MOON", 0), headline=True)
    assert select([placed("LONGER M", 0), placed("MOON", 7), whole], SPEC) == [whole]
    assert select([placed("LONGER MO", 0), placed("ON", 9), whole], SPEC) == [whole]
    pieces = [placed("LONGER", 0), placed("MOON.", 7)]
    assert select([*pieces, whole], SPEC) == pieces
    assert select([*pieces, replace(placed("LONGER MOON.", 0, 0.85), headline=True)], SPEC) == pieces
    cells = [placed("LONGER", 0), placed("MOON", 7)]
    assert select([*cells, whole], SPEC) == cells


@pytest.mark.parametrize(("whole", "stays"), [("Harbour Tea HHouse", False), ("GRAND OPENING", True)])
def test_a_loose_box_round_a_line_stays_only_if_it_holds_other_text(whole, stays):
    line = replace(reading("Harbour Tea House", 0.999), quad=geometry.rectangle(21, 25, 255, 52))
    loose = replace(reading(whole, 0.86), quad=geometry.rectangle(-9, -9, 285, 69), headline=True)
    assert select([line, loose], SPEC) == [line] + [loose] * stays


def test_what_counts_as_sure_is_the_models_own():
    scrap, false = reading("9", 0.85), [reading("x", 0.3, 100 * row) for row in range(6, 12)]
    assert select([scrap, *false], RecognizerSpec(very_sure=0.84)) == [scrap]
