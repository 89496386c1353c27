"""Counts how likely each letter is after two others, in wordfreq's lists. Needs the `synth` extra."""

import re
from itertools import islice

import numpy as np
import wordfreq

from glyphline.core.alphabets import plain_letters
from glyphline.decoding.word_likeness import LETTERS, STEPS_A_NAT, TABLE_FILE, triples

SHARES = {
    "en": 10,
    "de": 1,
    "fr": 1,
    "es": 1,
    "it": 0.5,
    "pt": 0.5,
    "pl": 0.5,
    "nl": 0.3,
    "cs": 0.3,
    "tr": 0.3,
}
UNIFORM = 0.1  # Names and codes may have any letters.

counts = np.zeros((len(LETTERS),) * 3)
for language, share in SHARES.items():
    for word, frequency in islice(wordfreq.get_frequency_dict(language).items(), 30_000):
        if re.fullmatch("[a-z]+", word := plain_letters(word)):
            for triple in triples(word):
                counts[triple] += share * frequency**0.5
chances = (1 - UNIFORM) * counts / (counts.sum(2, keepdims=True) + 1e-3) + UNIFORM / len(LETTERS)
np.save(TABLE_FILE, (-np.log(chances) * STEPS_A_NAT).round().astype(np.uint8))
