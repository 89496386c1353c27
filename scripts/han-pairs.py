"""Grades the commonest pairs of Han characters within words, from wordfreq. Needs the `synth` extra."""

import gzip
import lzma
import math
from collections import Counter
from itertools import groupby, pairwise

import msgpack
import wordfreq
from wordfreq.util import data_path

from glyphline.core.alphabets import han
from glyphline.decoding.han_pairs import PAIRS_FILE

COUNT = 62_000

known, singles, pairs = set(han()), Counter[str](), Counter[tuple[str, str]]()
for word, frequency in wordfreq.get_frequency_dict("zh").items():
    if known.issuperset(word):
        singles.update(dict.fromkeys(word, frequency))
        pairs.update(dict.fromkeys(pairwise(word), frequency))
total = singles.total()
grades = {
    (a, b): min(9, round(math.log1p(2 * frequency * total / (singles[a] * singles[b]))))
    for (a, b), frequency in pairs.most_common()
}
kept = sorted([pair for pair, grade in grades.items() if grade][:COUNT])

with gzip.open(data_path("_chinese_mapping.msgpack.gz")) as file:
    mapping = msgpack.load(file, strict_map_key=False)
forms = {chr(code): form for code, form in sorted(mapping.items()) if chr(code) in known and form in singles}
rows = ["".join(forms), "".join(forms.values())]
for first, group in groupby(kept, lambda pair: pair[0]):
    followers = [second for _, second in group]
    rows.append(f"{first}{''.join(followers)} {''.join(str(grades[first, one]) for one in followers)}")
PAIRS_FILE.write_bytes(lzma.compress("\n".join(rows).encode(), preset=9 | lzma.PRESET_EXTREME))
