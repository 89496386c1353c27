"""Which saved correction belongs to a line, and the line with that text."""

import hashlib
from dataclasses import replace
from itertools import accumulate

import numpy as np

from glyphline.core import geometry
from glyphline.core.result import Line, Word
from glyphline.decoding.bidirectional import logical_word_order


def line_id(file_digest: bytes, page: int, line: Line) -> str:
    """The same whenever this file is read with the same detector, whatever the file is called."""
    corners = [round(value) for point in line.quad for value in point]
    return hashlib.sha256(file_digest + f"{page} {corners}".encode()).hexdigest()[:32]


def corrected(line: Line, text: str) -> Line:
    """Words keep their boxes if there are as many as before. Otherwise they share the line's by length."""
    texts = text.split()
    if len(texts) == len(line.words):
        words = [
            Word(new, 1.0, old.quad, old.cuts if new == old.text else ())
            for new, old in zip(texts, line.words, strict=True)
        ]
    else:
        seen = logical_word_order(texts)
        starts = dict(zip(seen, accumulate((len(texts[n]) + 1 for n in seen), initial=0), strict=False))
        words = [_word_at(line, word, starts[n], len(text)) for n, word in enumerate(texts)]
    return replace(line, text=text, confidence=1.0, words=tuple(words), alternatives=())


def _word_at(line: Line, text: str, start: int, length: int) -> Word:
    quad = geometry.part(np.array(line.quad, np.float32), start / length, 0, (start + len(text)) / length, 1)
    a, b, c, d = ((round(x, 1), round(y, 1)) for x, y in quad.tolist())
    return Word(text, 1.0, (a, b, c, d))
