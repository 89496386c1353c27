"""Lists the common words of the Latin-script languages, from wordfreq. Needs the `synth` extra."""

import lzma
import math
import re
from collections import Counter

import wordfreq

from glyphline.core.alphabets import plain_letters
from glyphline.decoding.common_words import WORDS_FILE

SHARES = {"en": 0.7, "de": 0.06, "fr": 0.06, "es": 0.06, "it": 0.03, "pt": 0.03, "nl": 0.02, "pl": 0.02}
COUNT = 60_000

frequencies: Counter[str] = Counter()
for language, share in SHARES.items():
    for word, frequency in wordfreq.get_frequency_dict(language).items():
        if re.fullmatch("[a-z]{2,}", word := plain_letters(word)):
            frequencies[word] += share * frequency
rows = (f"{word}{round(math.log10(frequency) + 9)}" for word, frequency in frequencies.most_common(COUNT))
text = "\n".join(sorted(rows))
WORDS_FILE.write_bytes(lzma.compress(text.encode(), preset=9 | lzma.PRESET_EXTREME))
