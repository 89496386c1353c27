"""Writes the commonest pairs of Han characters within words, from the dictionary of jieba 0.42.1.

Usage: han-pairs.py DICT.TXT
"""

import sys
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

from glyphline.core.alphabets import han
from glyphline.pipeline.refine.han_context import PAIRS_FILE

COUNT = 30_000

known, counts = set(han()), Counter[tuple[str, str]]()
for row in Path(sys.argv[1]).read_text("utf-8").splitlines():
    word, count, _ = row.split()
    counts.update(dict.fromkeys(filter(known.issuperset, pairwise(word)), int(count)))
followers = defaultdict(str)
for first, second in sorted(pair for pair, _ in counts.most_common(COUNT)):
    followers[first] += second
PAIRS_FILE.write_text("".join(f"{first}{rest}\n" for first, rest in followers.items()), "utf-8")
