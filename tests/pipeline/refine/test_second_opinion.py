"""The larger recogniser: when it is loaded and asked, and what becomes of its answer."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from glyphline.core import geometry
from glyphline.decoding.options import Decoding
from glyphline.models.manifest import DetectorSpec, RecognizerSpec
from glyphline.pipeline.networks import Networks
from glyphline.pipeline.recognize.recognizer import Recognizer
from glyphline.pipeline.refine.proposers import refine
from glyphline.pipeline.refine.second_opinion import with_second_opinion
from glyphline.pipeline.search import Searcher
from glyphline.pipeline.single_line.vote import read_level_line
from glyphline.pipeline.view import View
from glyphline.workers.threads import Workers

ALPHABET = "abcde\ufffd"
CROP, QUAD = np.full((32, 200), 255, np.uint8), geometry.rectangle(0, 0, 200, 32)


def network(text, probabilities):
    """It reads any line so."""
    scores = np.full((3 * len(text) + 1, len(ALPHABET) + 1), 1e-4, np.float32)
    scores[:, 0] = 1
    for place, (char, probability) in enumerate(zip(text, probabilities, strict=True)):
        scores[3 * place + 1] = (1 - probability) / len(ALPHABET)
        scores[3 * place + 1, ALPHABET.index(char) + 1] = probability
    return SimpleNamespace(run=lambda lines: [scores[None]], outputs=["scores"])


def cascade(small, larger):
    """A recogniser, and a list that gains an entry when it loads the larger network."""
    loads, spec = [], RecognizerSpec(alphabet=ALPHABET, output="softmax")
    return Recognizer(spec, small, load_larger=lambda: loads.append(1) or larger), loads


def on_a_page(recognizer, others=()):
    detector = SimpleNamespace(lines_within=lambda *_: [], spec=DetectorSpec())
    view = View(CROP, CROP, Networks(detector, None, recognizer, None), Workers(1))
    readings = [recognizer.read(CROP, QUAD), *others]
    [best], *_ = refine(view, readings, [QUAD] * len(readings), 0)
    return best


def as_a_single_line(recognizer):
    return read_level_line(recognizer, CROP)


@pytest.mark.parametrize("read", [on_a_page, as_a_single_line])
@pytest.mark.parametrize(("probability", "text", "count"), [(0.99, "abc", 0), (0.6, "abd", 1)])
def test_only_an_unsure_line_loads_the_larger_network(read, probability, text, count):
    recognizer, loads = cascade(network("abc", [0.99, 0.99, probability]), network("abd", [0.99] * 3))
    assert (read(recognizer).text, len(loads)) == (text, count)


def test_on_a_page_a_hopeless_box_is_not_asked_about():
    recognizer, loads = cascade(network("abc", [0.25] * 3), network("abd", [0.99] * 3))
    assert (on_a_page(recognizer).text, loads) == ("abc", [])


@pytest.mark.parametrize(("sure_lines", "text"), [(19, "abd"), (20, "abc")])
def test_a_printed_document_does_without_it(sure_lines, text):
    recognizer, _ = cascade(network("abc", [0.99, 0.99, 0.6]), network("abd", [0.99] * 3))
    sure = recognizer.larger.read(CROP, QUAD)
    assert on_a_page(recognizer, [sure] * sure_lines).text == text


def test_the_surer_wins_each_place_and_a_disputed_character_is_unsure():
    recognizer, _ = cascade(network("abc", [0.9, 0.7, 0.5]), network("ebd", [0.6, 0.9, 0.8]))
    both = with_second_opinion(recognizer, replace(recognizer.read(CROP, QUAD), vertical=True))
    assert both.text == "abd" and both.vertical
    assert both.decoded.probabilities == pytest.approx([0.45, 0.8, 0.4])


@pytest.mark.parametrize("change", [{"by_second": True}, {"by_larger": True}])
def test_a_line_in_another_script_is_left_alone_and_none_is_asked_about_twice(change):
    recognizer, loads = cascade(network("abc", [0.5] * 3), network("abd", [0.99] * 3))
    first = replace(recognizer.read(CROP, QUAD), **change)
    assert with_second_opinion(recognizer, first) is first and not loads


def test_an_unknown_letter_does_not_outvote_a_known_one():
    recognizer, _ = cascade(network("abc", [0.7] * 3), network("a\ufffdc", [0.99] * 3))
    assert with_second_opinion(recognizer, recognizer.read(CROP, QUAD)).text == "abc"


def test_without_a_larger_network_the_first_reading_stays():
    recognizer = replace(cascade(network("abc", [0.5] * 3), None)[0], load_larger=None)
    first = recognizer.read(CROP, QUAD)
    assert with_second_opinion(recognizer, first) is first


def test_a_search_asks_both_networks_about_a_line_that_both_read():
    recognizer, _ = cascade(network("abc", [0.99, 0.99, 0.4]), network("ebd", [0.4, 0.99, 0.99]))
    [(line, _)] = Searcher(Decoding(n_best=2), [recognizer]).whole(on_a_page(recognizer), CROP.shape)
    assert line.text == "abd"
