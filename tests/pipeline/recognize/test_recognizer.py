"""How lines are gathered into calls of a network."""

from types import SimpleNamespace

import numpy as np

from glyphline.core import geometry
from glyphline.models.manifest import RecognizerSpec
from glyphline.pipeline.recognize.recognizer import Recognizer


def test_lines_of_nearly_one_width_share_a_call_and_keep_their_places():
    calls = []

    def run(lines, outputs, detail):
        calls.append((len(lines), lines.shape[-1]))
        classes = np.zeros((len(lines), lines.shape[-1] // 4), int)
        classes[:, classes.shape[1] // 2] = 1
        return classes, np.ones(classes.shape)

    recognizer = Recognizer(RecognizerSpec(alphabet="a"), SimpleNamespace(run=run, outputs=["classes"]))
    widths = [216, 64, 200, 1600, 208, 1608]
    cuts = [(np.zeros((32, width), np.uint8), geometry.rectangle(0, 0, width, 32)) for width in widths]
    readings = recognizer.read_many(cuts, evened=True)
    assert sorted(calls) == [(1, 64), (1, 1600), (1, 1608), (3, 208)]
    assert [reading.crop.shape[1] for reading in readings] == widths
    assert all(abs(one.decoded.centres[0] * one.frame_width - 0.5) < 0.04 for one in readings)
