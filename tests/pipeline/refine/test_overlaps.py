"""Boxes that hold the same ink, from readings that are placed without a model."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from drawing import draw_at, font

from glyphline import Reader
from glyphline.core import geometry
from glyphline.decoding import Decoding
from glyphline.decoding.greedy import Decoded
from glyphline.pipeline.detect.detector import Detection, Detector
from glyphline.pipeline.layout.words import build_line
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.refine.overlaps import joined_where_doubled, without_crossings, without_known

PITCH = 12


def reading(text, cell, top=100, height=24, degrees=0, probability=0.99):
    """Its first character stands in the given cell of a grid."""
    quad = geometry.rectangle(cell * PITCH, top, (cell + len(text)) * PITCH, top + height)
    quad = cv2.transform(quad[None], cv2.getRotationMatrix2D((300, 300), degrees, 1))[0]
    decoded = Decoded(list(text), [probability] * len(text), [n + 0.5 for n in range(len(text))])
    return Reading(quad, decoded, 1 / len(text), np.zeros((height, len(text) * PITCH), np.uint8))


def texts(readings):
    return sorted(one.text for one in readings)


@pytest.mark.parametrize(
    ("tops", "height", "left"),
    [
        ([100, 124, 148, 172], 24, []),
        ([124], 24, ["黄", "昃往"]),
        ([196], 24, ["黄荒昃往"]),
        ([100], 96, ["黄荒昃往"]),
    ],
)
def test_a_column_leaves_its_characters_to_the_rows_of_its_size_that_cross_it(tops, height, left):
    quad = geometry.turned(geometry.rectangle(72, 100, 96, 196), 1)
    column = replace(reading("黄荒昃往", 0), quad=quad, vertical=True)
    rows = [reading("ABCDEFGH", 0, top, height) for top in tops]
    assert [one.text for one in without_crossings([column, *rows])] == left + ["ABCDEFGH"] * len(rows)


def test_rows_across_columns_give_way_if_their_characters_stand_further_apart():
    def placed(text, quad, vertical=False):
        return replace(reading(text, 0), quad=quad, vertical=vertical)

    columns = [
        placed(text, geometry.turned(geometry.rectangle(left, 100, left + 24, 196), 1), vertical=True)
        for text, left in [("天地玄黄", 96), ("宇宙洪荒", 64), ("日月盈昃", 32)]
    ]
    across, heading = (
        placed(text, geometry.rectangle(28, top, 124, top + 24))
        for text, top in [("月宙地", 124), ("千字文", 60)]
    )
    assert without_crossings([heading, across, *columns]) == [heading, *columns]


@pytest.mark.parametrize("degrees", [0, 7, 90, 180])
@pytest.mark.parametrize(
    ("pieces", "left"),
    [
        ([("01Aug2018", 0), ("8 Clearing", 8)], ["01Aug2018", "Clearing"]),
        ([("Price of one A", 0), ("Amount", 13)], ["Amount", "Price of one"]),
        ([("Mr. L. Gordon", 0), ("Gordon", 7), ("Mr.", 0)], ["Mr. L. Gordon"]),
        ([("twice", 0), ("twice", 0)], ["twice"]),
        ([("110", 0), ("011", 3)], ["011", "110"]),
        ([("Name    Date", 0), ("Jo", 5)], ["Jo", "Name    Date"]),
    ],
)
def test_each_character_stays_once_where_the_joint_box_reads_badly(pieces, left, degrees):
    readings = [reading(text, cell, degrees=degrees) for text, cell in pieces]
    kept = joined_where_doubled(readings, lambda quad: reading("x" * 30, 0, probability=0.3))
    assert texts(kept) == left
    assert all(one.crop.shape[1] == pytest.approx(geometry.size(one.quad)[0], abs=1) for one in kept)


def test_a_word_in_two_boxes_is_read_again_whole():
    whole = reading("DISCOVER", 0, degrees=10)

    def read(quad):
        assert quad == pytest.approx(whole.quad, abs=0.01)
        return whole

    assert joined_where_doubled([reading("DIS", 0, degrees=10), reading("SCOVER", 2, degrees=10)], read) == [
        whole
    ]


@pytest.mark.parametrize("other", [{"top": 115}, {"top": 80, "height": 64}, {"top": 100, "degrees": 180}])
def test_a_tight_row_a_stamp_and_text_that_runs_another_way_are_other_ink(other):
    top = 476 if "degrees" in other else 100
    readings = [reading("the first line", 18, top), reading("PAID", 22, **other)]
    assert geometry.overlap(*(one.quad for one in readings)) > 0
    assert joined_where_doubled(readings, None) == readings


def test_characters_on_known_words_go():
    known = [build_line(reading("Tax", 4), (600, 600))]
    assert texts(without_known([reading("x(€)", 6), reading("Tax", 4), reading("No.", 1)], known)) == [
        "(€)",
        "No.",
    ]
    assert texts(without_known([reading("see Tax below", 0)], known)) == ["below", "see"]


@pytest.mark.parametrize("decoding", [None, Decoding(n_best=2)])
def test_a_page_whose_boxes_share_a_digit(decoding, monkeypatch):
    def x(text):
        return 40 + font(24).getlength(text)

    quads = [
        geometry.rectangle(36, 38, x("Paid 2018") + 3, 70),
        geometry.rectangle(x("Paid 201"), 38, x("Paid 2018 Clearing") + 4, 70),
    ]
    monkeypatch.setattr(Detector, "detect", lambda _, image, *rest: Detection(quads, image, image))
    page = draw_at((400, 110), [(40, 40, "Paid 2018 Clearing")])
    assert Reader().read(page, decoding=decoding).pages[0].text == "Paid 2018 Clearing"


def test_a_box_that_reaches_over_a_gutter_is_not_joined_to_the_next_column():
    readings = [reading("to find the   o", 0), reading("other side", 14)]
    kept = joined_where_doubled(readings, lambda quad: reading("to find the   other side", 0))
    assert texts(kept) == ["other side", "to find the"]
