"""Choosing an unsure Han character by its page and its neighbours."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from glyphline.decoding.han_pairs import affinity
from glyphline.decoding.likely import Likely
from glyphline.models.manifest import RecognizerSpec
from glyphline.pipeline.refine.han_context import in_context
from pipeline.readings import reading

ALPHABET = "盜盗酉西醬酱油由國圍"


def doubting(text, rivals, chance):
    """A reading of the text, in which each key of `rivals` has this chance beside its value."""
    line, scores = reading(text), np.zeros((6 * len(text), len(ALPHABET) + 1))
    for char, rival in rivals.items():
        place = text.index(char)
        line.decoded.probabilities[place] = chance
        scores[6 * place + 3, [ALPHABET.index(char) + 1, ALPHABET.index(rival) + 1]] = chance, 1 - chance
    return replace(line, rivals=Likely.of(scores))


def settled(page, line, reads_chinese=True):
    recognizer = SimpleNamespace(spec=RecognizerSpec(alphabet=ALPHABET), reads_chinese=reads_chinese)
    first, second = in_context([reading(page), line], recognizer)
    assert first.text == page
    return second


@pytest.mark.parametrize(
    ("page", "reads_chinese", "stray", "expected"),
    [
        ("这" * 30, True, 0.8, "盗"),
        ("这" * 30, True, 0.95, "盜"),  # The network is sure enough.
        ("这" * 5, True, 0.8, "盜"),  # Too little to go by.
        ("这" * 30 + "這" * 10, True, 0.8, "盜"),  # A page in both.
        ("這" * 30, True, 0.8, "盜"),
        ("这" * 30, False, 0.8, "盜"),  # Japanese.
    ],
)
def test_an_unsure_traditional_character_gives_way_on_a_simplified_page(page, reads_chinese, stray, expected):
    assert settled(page, doubting("盜", {"盜": "盗"}, stray), reads_chinese).text == expected


@pytest.mark.parametrize(
    ("page", "text", "chance", "expected"),
    [
        ("这", "山酉省", 0.85, "山西省"),
        ("这", "酉安", 0.85, "西安"),
        ("这", "山酉省", 0.95, "山酉省"),  # The network is sure enough.
        ("这", "王酉", 0.85, "王酉"),  # Neither makes a word.
        ("这", "乙酉年", 0.55, "乙酉年"),  # It makes one already.
        ("這", "廣酉", 0.85, "廣西"),
    ],
)
def test_an_unsure_character_gives_way_to_one_that_makes_a_word(page, text, chance, expected):
    assert settled(page, doubting(text, {"酉": "西"}, chance)).text == expected


def test_two_unsure_neighbours_are_settled_together():
    assert settled("这", doubting("酉由", {"酉": "酱", "由": "油"}, 0.6)).text == "酱油"


def test_a_word_vouches_for_a_character_but_leaves_a_changed_one_marked_for_review():
    kept = settled("这", doubting("山西省", {"西": "酉"}, 0.6))
    changed = settled("这", doubting("山酉省", {"酉": "西"}, 0.6))
    assert kept.text == changed.text == "山西省"
    assert kept.decoded.probabilities[1] > 0.9 > changed.decoded.probabilities[1]


def test_a_pair_has_one_affinity_in_both_forms_and_none_backwards():
    assert affinity("醬", "油") == affinity("酱", "油") > affinity("油", "盗") == 0
