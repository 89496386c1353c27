"""Showing lines more than once."""

import random
from collections import Counter

from glyphline.training.echoing import echoed


def test_without_echoes_the_samples_pass_as_they_are():
    assert list(echoed(random.Random(0), range(50), 0, waiting=10)) == list(range(50))


def test_each_sample_comes_at_once_and_its_echoes_after_a_wait():
    shown = list(echoed(random.Random(0), range(1000), 2, waiting=100))
    assert shown[:51] == list(range(51)) and list(dict.fromkeys(shown)) == list(range(1000))
    counts = Counter(shown)
    assert len(shown) == 3000 - 100 and all(counts[sample] == 3 for sample in range(300))
