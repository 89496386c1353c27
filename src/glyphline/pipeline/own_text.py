"""Checking a PDF's own text against its pixels. What fails loses its text, and is left to the recogniser.

Each page is judged by itself, so the result is the same in whatever order or company pages are read.
"""

import re
import string
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np
from rapidfuzz.distance import Levenshtein

from glyphline.core import geometry
from glyphline.core.alphabets import UNKNOWN, is_wide
from glyphline.inputs.pdf_glyphs import Glyphs, Showing, changes, spans
from glyphline.inputs.pdf_lines import OwnText
from glyphline.models.manifest import RecognizerSpec
from glyphline.pipeline.own_columns import part_at_gutters
from glyphline.pipeline.prepare import as_grey
from glyphline.pipeline.reading import Cut, Reading
from glyphline.pipeline.recognize.recognizer import Recognizer
from glyphline.pipeline.rectify import rectify

_LONGEST_SAMPLE, _LEAST_EVIDENCE = 10, 4  # Characters.
_CANDIDATES, _MOST_SAMPLES, _WITNESSES = 48, 8, 3  # Words.
_SMALLEST = 9  # Pixels. Smaller print is not legible enough to overrule anything.
_MARGIN = 0.06  # Of a word's height, on either side.
_UNLIKE = 0.3  # Of a word's characters, the part that may agree by chance.
_WRONG_SHARE = 0.7
_MANY_SWAPS = 3
_LEAST_CONTRAST, _FAINT = 16, 0.25  # In grey levels, and as a part of the page's usual contrast.
_LIGATURES = frozenset(["ff", "fi", "fl", "ffi", "ffl", "ft", "ti", "tt", "tti", "th"])
_ODD_IN_A_WORD = re.compile(r"[a-z][^a-z\s'’.,:;/)\]”\"?!–—-]|[a-z][!\"][a-z]|^[^\w(\[“‘\"'][a-z]{2}")
# What a recogniser may take for each other: Cyrillic and Greek for Latin, and letters for figures.
_ALIKE = str.maketrans("авгеиікмнопрстухьαβγεζηικμνορτυχωσıi1|0", "abreulkmhonpctyxbabyeznlkuvoptuxwollllo")

Piece = range  # The places of glyphs of one word, in one font.


class _Sample(NamedTuple):
    claimed: str  # Both as `_skeleton` gives them.
    seen: str
    is_sure: bool
    known: float  # The part of the claimed characters that the model has.

    @property
    def is_legible(self) -> bool:
        return self.known == 1

    @property
    def likeness(self) -> float:
        return Levenshtein.normalized_similarity(self.claimed, self.seen)

    @property
    def is_evidence(self) -> bool:
        """A script that the model lacks reads as unknown letters, as similar Han, or as a few marks."""
        if self.is_legible:
            return self.is_sure
        is_as_long = abs(len(self.seen) - len(self.claimed)) <= 1 and len(self.seen) >= _LEAST_EVIDENCE
        would_agree = self.known > _UNLIKE or not any(map(is_wide, self.seen))  # If the claim were right.
        return self.is_sure and is_as_long and would_agree and UNKNOWN not in self.seen


Look = Callable[[Sequence[Piece]], list[_Sample]]


def check_own_text(own: OwnText, image: np.ndarray, recognizer: Recognizer) -> None:
    """Strike what the page does not show, and part the lines that cross a gutter."""
    glyphs, spec = own.glyphs, recognizer.spec
    known: dict[Piece, _Sample] = {}

    def look(pieces: Sequence[Piece]) -> list[_Sample]:
        if new := [piece for piece in dict.fromkeys(pieces) if piece not in known]:
            readings = recognizer.read_many(_cuts(own, new, image, spec.height))
            for piece, reading in zip(new, readings, strict=True):
                known[piece] = _sample(_as_seen(glyphs, piece), reading, spec)
        return [known[piece] for piece in pieces]

    is_doubtful = own.in_words_with(glyphs.showing == Showing.DOUBTFUL_LAYER) & ~glyphs.in_column
    if (glyphs.showing != Showing.DRAWN).any():
        _strike(glyphs, _without_ink(own, image))
        doubtful = [word for word in spans(own.begins_word) if is_doubtful[word[0]] and _text(glyphs, word)]
        _strike(glyphs, list(compress(doubtful, map(_is_other_text, look(doubtful)))))
    for pieces in _by_font(own, is_doubtful | own.in_words_with(glyphs.text == "")):
        _strike(glyphs, _wrong(glyphs, pieces, look))
    part_at_gutters(own)


def _cuts(own: OwnText, pieces: list[Piece], image: np.ndarray, height: int) -> list[Cut]:
    cuts, heights = [], own.glyphs.height[[piece[0] for piece in pieces]].tolist()
    for tight, glyph_height in zip(own.quads(pieces).astype(np.float32), heights, strict=True):
        margin = _MARGIN * glyph_height / max(geometry.size(tight)[0], 1)
        quad = geometry.part(tight, -margin, 0, 1 + margin, 1)
        cuts.append((rectify(image, quad, height), quad))
    return cuts


@cache
def _characters(alphabet: str | tuple[str, ...]) -> frozenset[str]:
    return frozenset(alphabet)


def _text(glyphs: Glyphs, piece: Piece) -> str:
    return "".join(glyphs.letters(piece))


def _strike(glyphs: Glyphs, pieces: Sequence[Piece]) -> None:
    for piece in pieces:
        glyphs.text[piece.start : piece.stop] = ""


def _by_font(own: OwnText, left_out: np.ndarray) -> list[list[Piece]]:
    """A word that ends in the object that it began in stays whole."""
    style, words = own.glyphs.style, own.begins_word.cumsum() - 1
    firsts, lasts = np.flatnonzero(own.begins_word)[words], words.searchsorted(words, "right") - 1
    begins = own.begins_word | (changes(style.font) & (style.owner[firsts] != style.owner[lasts]))
    keys = zip(style.font[begins].tolist(), own.glyphs.showing[firsts[begins]].tolist(), strict=True)
    fonts = defaultdict(list)
    for key, piece in compress(zip(keys, spans(begins), strict=True), (~left_out[begins]).tolist()):
        fonts[key].append(piece)
    return list(fonts.values())


def _wrong(glyphs: Glyphs, pieces: list[Piece], look: Look) -> list[Piece]:
    """Of one font's pieces, those that the page does not show: all, those with some characters, or none."""
    # A column of Han has upright glyphs in a line that runs down.
    can_be_read = (glyphs.height >= _SMALLEST) & ~glyphs.in_column
    readable = list(compress(pieces, can_be_read[[piece.start for piece in pieces]].tolist()))
    texts = [_text(glyphs, piece) for piece in readable]
    if sum(map(len, texts)) < _LEAST_EVIDENCE:
        return []
    first = [_short(readable[index]) for index in _first_choice(texts)]
    if not any(
        sample.likeness <= 0.5 or _swaps(glyphs, piece, sample)
        for piece, sample in zip(first, look(first), strict=True)
    ):
        return []
    more = [_short(readable[index]) for index in _most_varied(texts, _MOST_SAMPLES)]
    chosen = first + [piece for piece in more if piece not in first]
    samples = look(chosen)
    evidence = [sample for sample in samples if sample.is_evidence]
    against = sum(len(sample.claimed) for sample in evidence if sample.likeness <= _UNLIKE)
    total = sum(len(sample.claimed) for sample in evidence)
    # Among many unreadable words, one may read as something by chance.
    if against >= max(_LEAST_EVIDENCE, _WRONG_SHARE * total) and 2 * len(evidence) >= len(samples):
        return pieces
    # An OCR layer has no map, and may read better than we do.
    if glyphs.showing[pieces[0][0]] != Showing.DRAWN:
        return [] if any(sample.seen for sample in samples) else pieces
    wrong = _wrong_characters(_steady_swaps(glyphs, chosen, readable, look))
    return [piece for piece in pieces if wrong.intersection(glyphs.letters(piece))] if wrong else []


def _short(piece: Piece) -> Piece:
    return piece[:_LONGEST_SAMPLE]


def _first_choice(texts: list[str]) -> list[int]:
    """A word and a number, since a map may be wrong for only one kind, and a word that looks garbled."""
    numbers = [index for index, text in enumerate(texts) if text[-1].isdecimal() or text[0].isdecimal()]
    odd = [index for index, text in enumerate(texts) if _ODD_IN_A_WORD.search(text[:_LONGEST_SAMPLE])]
    words = sorted(set(range(len(texts))).difference(numbers))
    chosen: list[int] = []
    for kind in (words, numbers, odd):
        chosen += [kind[index] for index in _most_varied([texts[each] for each in kind], 1)]
    return list(dict.fromkeys(chosen))


def _most_varied(texts: list[str], count: int) -> list[int]:
    """The indices of texts that together have many different characters."""
    step = 1 + len(texts) // _CANDIDATES
    left = {index: set(texts[index][:_LONGEST_SAMPLE]) for index in range(0, len(texts), step)}
    chosen: list[int] = []
    covered: set[str] = set()
    while left and len(chosen) < count:
        chosen.append(max(left, key=lambda index: (len(left[index] - covered), len(left[index]))))
        covered |= left.pop(chosen[-1])
    return chosen


def _wrong_characters(swaps: dict[str, str]) -> set[str]:
    """A typeface's odd 1 may always read as 7, so it takes several swaps, or two that are each other's."""
    pairs = {(_skeleton(char), seen) for char, seen in swaps.items()}
    wrong = {char for char, seen in swaps.items() if seen in _LIGATURES or (seen, _skeleton(char)) in pairs}
    for kind in (string.digits, string.ascii_letters):
        if sum(char in kind for char in swaps) >= _MANY_SWAPS:
            wrong.update(kind)
    return wrong


def _steady_swaps(glyphs: Glyphs, chosen: list[Piece], pieces: list[Piece], look: Look) -> dict[str, str]:
    """The characters that read as one and the same other thing in several words, and that thing."""
    swaps, tried = {}, set()
    waiting = list(chosen)
    while waiting:
        piece = waiting.pop()
        for char, seen in _swaps(glyphs, piece, look([piece])[0]).items():
            if char in tried:
                continue
            tried.add(char)
            having = [_around(glyphs, one, char) for one in pieces if char in _text(glyphs, one)]
            words = list({_text(glyphs, one): one for one in having if len(one) > 1}.values())[:_WITNESSES]
            votes = Counter(
                _swaps(glyphs, one, sample).get(char) for one, sample in zip(words, look(words), strict=True)
            )
            if votes[seen] >= (1 if seen in _LIGATURES else 2) and votes[seen] == len(words):
                swaps[char] = seen
                waiting += words
    return swaps


def _around(glyphs: Glyphs, piece: Piece, char: str) -> Piece:
    place = next((index for index, text in enumerate(glyphs.letters(piece)) if char in text), 0)
    return _short(piece if place < _LONGEST_SAMPLE else piece[place - _LONGEST_SAMPLE // 2 :])


def _swaps(glyphs: Glyphs, piece: Piece, sample: _Sample) -> dict[str, str]:
    """The glyphs that surely read as another letter or figure, or as a ligature, and what they read as."""
    owners = [text for text in _as_seen(glyphs, piece) for _ in _skeleton(text)]
    if sample.claimed == sample.seen or not sample.is_sure or len(owners) != len(sample.claimed):
        return {}
    if len(sample.seen) == len(sample.claimed):
        pairs = zip(owners, sample.claimed, sample.seen, strict=True)
        return {
            char: seen
            for char, claimed, seen in pairs
            if claimed != seen and char.isascii() and char.isalnum() and seen.isascii() and seen.isalnum()
        }
    ligatures = {_skeleton(ligature): ligature for ligature in sorted(_LIGATURES)}
    return {
        char: ligature
        for index, char in enumerate(owners)
        for shape, ligature in ligatures.items()
        if sample.claimed[index] not in shape
        and sample.seen == sample.claimed.replace(sample.claimed[index], shape)
    }


def _as_seen(glyphs: Glyphs, piece: Piece) -> list[str]:
    """Its glyphs' texts from left to right, as the recogniser reads Arabic and Hebrew too."""
    return glyphs.letters(piece)[:: -1 if glyphs.left[piece[-1]] < glyphs.left[piece[0]] else 1]


def _sample(letters: list[str], reading: Reading, spec: RecognizerSpec) -> _Sample:
    text = "".join(letters)
    claimed, alphabet = unicodedata.normalize("NFKC", text), _characters(spec.alphabet)
    known = sum(char in alphabet for char in claimed) / len(claimed)
    is_sure = reading.confidence >= (spec.sure if known == 1 else spec.very_sure)
    return _Sample("".join(map(_skeleton, text)), "".join(map(_skeleton, reading.text)), is_sure, known)


@cache
def _skeleton(char: str) -> str:
    """Without case, accents and spaces, and with one sign for those that look alike."""
    plain = unicodedata.normalize("NFKD", char).casefold().translate(_ALIKE)
    return "".join(
        "." if unicodedata.category(part)[0] == "P" else part
        for part in plain
        if unicodedata.category(part)[0] not in "MZC"
    )


def _is_other_text(sample: _Sample) -> bool:
    if sample.is_evidence and sample.is_legible:
        return sample.claimed.strip(".") != sample.seen.strip(".")
    if sample.is_evidence or sample.is_legible:
        return sample.likeness <= _UNLIKE
    return 2 * len(sample.seen) < len(sample.claimed)  # Print in any script reads as about as many marks.


def _without_ink(own: OwnText, image: np.ndarray) -> list[Piece]:
    """The words of a layer that lie on bare paper or on a bar, or on text that is drawn."""
    glyphs, every = own.glyphs, spans(own.begins_word)
    is_drawn, places = glyphs.showing[own.begins_word] == Showing.DRAWN, own.quads(every).astype(np.float32)
    words, quads, drawn = list(compress(every, ~is_drawn)), list(places[~is_drawn]), list(places[is_drawn])
    contrasts = [_contrast(image, quad, _text(glyphs, word)) for word, quad in zip(words, quads, strict=True)]
    least = max(_LEAST_CONTRAST, _FAINT * median(contrasts))
    return [
        word
        for word, quad, contrast, near in zip(
            words, quads, contrasts, geometry.touching(quads, drawn), strict=True
        )
        if contrast < least or sum(geometry.overlap(quad, drawn[n]) for n in near) > geometry.area(quad) / 2
    ]


def _contrast(image: np.ndarray, quad: np.ndarray, text: str) -> float:
    """The usual one along a word, in squares. Only its middle counts, since a bar need not fill its box."""
    crop = as_grey(
        rectify(image, geometry.part(quad, 0.05, 0.3, 0.95, 0.75) if any(map(str.isalnum, text)) else quad)
    )
    width, height = geometry.size(quad)
    count = min(max(1, round(width / max(height, 1))), crop.shape[1])
    ranges = [cv2.minMaxLoc(square)[:2] for square in np.array_split(crop, count, axis=1)]
    return median(lightest - darkest for darkest, lightest in ranges)
