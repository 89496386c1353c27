"""Text that is easily dropped or turned, from readings that are made without a model."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from glyphline.core import geometry
from glyphline.decoding.greedy import Decoded
from glyphline.models.devices import Device
from glyphline.models.manifest import ClassifierSpec, DetectorSpec, RecognizerSpec
from glyphline.pipeline.direction import page_turns
from glyphline.pipeline.networks import Networks
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.recognize.boxes import read_boxes
from glyphline.pipeline.refine.choice import choose
from glyphline.pipeline.refine.proposers import grown_column, refine
from glyphline.pipeline.scripts.unknown import is_foreign
from glyphline.pipeline.select import select
from glyphline.pipeline.view import View
from glyphline.workers.threads import Workers

CROP, LINE = np.zeros((32, 400), np.uint8), geometry.rectangle(0, 0, 400, 32)


def view_of(image, read, upside_down=0.0):
    """With networks that give `read(quad)` for any crop."""
    recognizer = SimpleNamespace(
        read=lambda _, quad: read(quad),
        read_many=lambda cuts, **_: [read(quad) for _, quad in cuts],
        device=Device.cpu,
        spec=RecognizerSpec(),
    )
    recognizer.larger = recognizer
    classifier = SimpleNamespace(
        spec=ClassifierSpec(), upside_down=lambda crops: np.full(len(crops), upside_down)
    )
    networks = Networks(
        SimpleNamespace(lines_within=lambda *_: [], spec=DetectorSpec(short_ends=False)),
        classifier,
        recognizer,
        None,
    )
    return View(image, image, networks, Workers(1))


def reading(text, probability, quad):
    return Reading(
        quad, Decoded(list(text), [probability] * len(text), list(range(len(text)))), 1 / len(text), CROP
    )


@pytest.mark.parametrize(("bottom", "wholes"), [(180, 1), (222, 0)])
def test_a_column_is_read_again_only_if_it_runs_on_beyond_its_box(bottom, wholes):
    image, box = np.full((400, 300), 255, np.uint8), geometry.rectangle(100, 95, 154, bottom)
    for top in (100, 140, 180):
        image[top : top + 37, 108:145] = 0
    piece = replace(reading("合计", 0.99, geometry.turned(box, 1)), vertical=True)
    assert len(list(grown_column(view_of(image, lambda _: piece), piece, box))) == wholes


def test_an_unsure_letter_stays_in_a_row_with_sure_text_and_nowhere_else():
    label = reading("Town", 0.99, geometry.rectangle(0, 0, 80, 24))
    beside, below = (reading("Y", 0.55, geometry.rectangle(200, top, 220, top + 24)) for top in (0, 90))
    assert select([label, beside, below], RecognizerSpec()) == [label, beside]
    assert select([label, beside], RecognizerSpec(very_sure=0.995)) == [label]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("P<UTOSMITH<<ANNA" + "\ufffd" * 20, False), ("\ufffdpe\ufffdo\ufffd c\ufffdo\ufffdo 1\ufffd", True)],
)
def test_a_long_legible_run_saves_a_line_whose_fillers_are_unknown(text, expected):
    assert is_foreign(reading(text, 0.9, geometry.rectangle(0, 0, 400, 20))) == expected


@pytest.mark.parametrize(("as_is", "expected"), [(0.8, "up"), (0.4, "dn")])
def test_two_legible_letters_alone_are_not_turned_over(as_is, expected):
    def read(quad):
        return reading("up", as_is, quad) if quad[0, 0] < quad[1, 0] else reading("dn", 0.98, quad)

    view = view_of(np.full((100, 100), 255, np.uint8), read, upside_down=1.0)
    boxes = [geometry.rectangle(30, 30, 60, 52)]
    turns = page_turns(view, boxes)
    [[best]] = refine(view, read_boxes(view, boxes, turns), boxes, turns)
    assert best.text == expected


@pytest.mark.parametrize(
    ("first", "others", "winner"),
    [
        (0.8, [0.84], 0),  # No more than chance.
        (0.8, [0.86], 1),
        (0.2, [0.5], 0),  # Better, but no text.
        (0.6, [0.8, 0.88], 2),
        (0.6, [0.95, 0.99], 1),  # Once one is sure, the rest are not tried.
    ],
)
def test_a_candidate_wins_by_removing_a_share_of_the_doubt(first, others, winner):
    candidates = [[reading("word", chance, LINE)] for chance in (first, *others)]
    assert choose(candidates[0], candidates[1:], RecognizerSpec()) is candidates[winner]
