"""Text that is easily dropped or turned, from readings that are made without a model."""

from types import SimpleNamespace

import numpy as np
import pytest

from glyphline import geometry
from glyphline.decoding.greedy import Decoded
from glyphline.models.devices import Device
from glyphline.parallel import Workers
from glyphline.stages.orient import Orienter
from glyphline.stages.parting import parted
from glyphline.stages.recognize import Reading
from glyphline.stages.scripts import is_foreign
from glyphline.stages.select import select


def reading(text, probability, quad):
    return Reading(
        quad, Decoded(list(text), [probability] * len(text), list(range(len(text)))), 1 / len(text)
    )


def test_a_line_that_was_boxed_with_its_drop_capital_is_sought_without_it():
    image = np.full((200, 600), 255, np.uint8)
    image[30:110, 30:110] = 0
    capital = reading("W", 0.99, geometry.rectangle(20, 20, 120, 120))
    merged = reading("Weert", 0.4, geometry.rectangle(20, 20, 580, 100))
    line = reading("hen the tide", 0.99, geometry.rectangle(130, 20, 580, 50))
    detector = SimpleNamespace(lines_within=lambda seen, quad: [quad] if seen.min() == 0 else [line.quad])
    orienter = SimpleNamespace(read=lambda _, quads: [[line if q is line.quad else merged] for q in quads])
    assert list(parted(image, [merged], [capital], detector, orienter)) == [line]
    assert list(parted(image, [merged], [], detector, orienter)) == [merged]


def test_an_unsure_letter_stays_in_a_row_with_sure_text_and_nowhere_else():
    label = reading("Town", 0.99, geometry.rectangle(0, 0, 80, 24))
    beside, below = (reading("Y", 0.55, geometry.rectangle(200, top, 220, top + 24)) for top in (0, 90))
    assert select([label, beside, below], [], 0.6) == [label, beside]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("P<UTOSMITH<<ANNA" + "\ufffd" * 20, False), ("\ufffdpe\ufffdo\ufffd c\ufffdo\ufffdo 1\ufffd", True)],
)
def test_a_long_legible_run_saves_a_line_whose_fillers_are_unknown(text, expected):
    assert is_foreign(reading(text, 0.9, geometry.rectangle(0, 0, 400, 20))) == expected


@pytest.mark.parametrize(("as_is", "expected"), [(0.8, "up"), (0.4, "dn")])
def test_two_legible_letters_alone_are_not_turned_over(as_is, expected, monkeypatch):
    def read(crop, quad):
        return reading("up", as_is, quad) if quad[0, 0] < quad[1, 0] else reading("dn", 0.98, quad)

    recognizer = SimpleNamespace(
        read=read,
        read_many=lambda cuts: [read(*cut) for cut in cuts],
        device=Device.cpu,
        spec=SimpleNamespace(height=32),
    )
    monkeypatch.setattr(Orienter, "_upside_down", lambda _, image, quads: np.ones(len(quads)))
    model = SimpleNamespace(manifest=SimpleNamespace(classifier=None))
    orienter = Orienter(model, recognizer, Workers(1), Device.cpu)
    [[found]] = orienter.read(np.full((100, 100), 255, np.uint8), [geometry.rectangle(30, 30, 60, 52)])
    assert found.text == expected
