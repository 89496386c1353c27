"""Scores that characters of one shape share."""

import numpy as np

from glyphline.core.alphabets import named
from glyphline.pipeline.scripts.twins import Twins

ALPHABET = "A" + "А" + "Д"  # Latin, then Cyrillic.
CHANCES = np.array([[0.05, 0.25, 0.3, 0.4], [0.9, 0.05, 0.03, 0.02]], np.float32)


def test_latin_and_chinese_have_none():
    assert Twins.of(named("default")) is None


def test_twins_win_together_as_the_likelier_one():
    classes, probabilities = Twins.of(ALPHABET).best(CHANCES.argmax(1)[None], CHANCES.max(1)[None], CHANCES)
    assert classes.tolist() == [[2, 0]] and np.allclose(probabilities, [[0.55, 0.9]])


def test_only_a_constraint_may_choose_the_other_twin():
    free, constrained = (
        np.exp(Twins.of(ALPHABET).log_scores(np.log(CHANCES), flag)) for flag in (False, True)
    )
    assert np.allclose(free[0], [0.05, 0, 0.55, 0.4], atol=1e-6)
    assert 0.45 < constrained[0, 1] < constrained[0, 2] == free[0, 2]
