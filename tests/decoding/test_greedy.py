"""Greedy decoding, and the confidence that it gives."""

import numpy as np
import pytest

from glyphline.core import geometry
from glyphline.decoding.greedy import Decoded, decode_greedy, with_doubts, without_echoes
from glyphline.pipeline.layout.words import build_line
from glyphline.pipeline.reading import Reading


def test_greedy_merges_repeats_before_dropping_blanks():
    decoded = decode_greedy(np.array([1, 1, 0, 1, 2, 0]), np.array([0.5, 0.75, 1, 0.25, 1, 1]), "ab")
    assert (decoded.characters, decoded.probabilities, decoded.centres) == (
        ["a", "a", "b"],
        [0.75, 0.25, 1],
        [1, 3.5, 4.5],
    )
    assert decode_greedy(np.zeros(3, int), np.ones(3), "ab").characters == []


@pytest.mark.parametrize("wide", "人か")
def test_a_wide_character_twice_in_its_own_width_is_one_but_letters_may_be_so_close(wide):
    classes = np.array([1, 0, 1, 0, 0, 0, 0, 1, 2, 0, 2])
    decoded = without_echoes(decode_greedy(classes, np.linspace(0.5, 1, 11), wide + "l"))
    assert decoded.characters == [wide, wide, "l", "l"] and decoded.probabilities[0] == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("frames", "unsure", "confidences"),
    [
        ("a___b_ _a", 0, [0.5, 1]),
        ("a___b_ _a", 6, [0.5, 0.5]),  # The space may be false.
        ("a___b_ _a", 2, [0.5, 1]),  # A letter may be lost.
        ("a___b_ _a", 1, [1, 1]),  # Only where the a ends is in doubt.
        ("aaa_b_ _a", 1, [0.5, 1]),  # The a may be two.
        ("a_a_b_ _a", 1, [0.5, 1]),  # The two may be one.
        ("aaa_b_ _a", 2, [1, 1]),
        ("a_   _b_a", 3, [1, 1]),  # Two spaces are as one.
        ("人人人_人_ _a", 1, [1, 1]),
        ("人___人_ _a", 0, [0.5**0.6, 1]),
        ("人___人_ _a", 6, [1, 1]),
        ("人___人_ _a", 2, [1, 1]),
    ],
)
def test_a_words_confidence_with_one_frame_in_doubt(frames, unsure, confidences):
    classes, probabilities = np.array(["_ab 人".index(char) for char in frames]), np.ones(len(frames))
    probabilities[unsure] = 0.5
    decoded = with_doubts(decode_greedy(classes, probabilities, "ab 人"), classes, probabilities)
    line = build_line(
        Reading(geometry.rectangle(0, 0, 90, 20), decoded, 1 / len(frames), np.zeros((20, 90), np.uint8)),
        (20, 90),
    )
    assert [word.confidence for word in line.words] == pytest.approx(confidences, abs=1e-4)


def test_doubts_outlast_a_second_reading_only_if_it_agrees():
    first = Decoded(["a", "b"], [1, 1], [0.5, 5.5], [(3.5, 0.6)])
    assert Decoded(["a", "b"], [1, 1], [1, 5]).doubted_as(first).doubts == first.doubts
    assert not Decoded(["a", "l", "b"], [1, 1, 1], [1, 3, 5]).doubted_as(first).doubts
