"""Reading lines again with what the caller knows, and parting what matches from what does not."""

import math
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate

import numpy as np

from glyphline.core.errors import DataError
from glyphline.core.result import Alternative, Line, Quad, Word
from glyphline.core.script_codes import script_of
from glyphline.decoding.bidirectional import logical_word_order, other_order
from glyphline.decoding.constraint import Constraint, check_alphabet
from glyphline.decoding.frames import Frames, Symbols
from glyphline.decoding.greedy import Decoded
from glyphline.decoding.options import Decoding
from glyphline.decoding.search import FEW_ENTRIES, Found, Search
from glyphline.decoding.spelling import as_framed, without_case
from glyphline.decoding.tokens import tokens
from glyphline.decoding.voting import voted
from glyphline.pipeline.layout.words import build_line, cut_up
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.recognize.recognizer import Recognizer
from glyphline.pipeline.scripts.spelling import respelt, spelling

Piece = tuple[Line, bool]  # With whether it is a result, as against text that matched nothing.
# Most of a page is not what is sought, so there a correction is less likely to be right.
_PAGE_LENIENCY = 0.5
_MOST_TOLERANCE = 7.0  # Beyond it, the search tries characters whose scores a reading does not keep.


class Searcher:
    """For one call. The first recogniser is the reader's own."""

    def __init__(
        self,
        decoding: Decoding | None,
        recognizers: Sequence[Recognizer],
        other_scripts: Callable[[], Recognizer] | None = None,
    ) -> None:
        self.decoding, self._recognizers = decoding or Decoding(), recognizers
        self._other_scripts, self._seeks_other_script = other_scripts, False
        try:
            check_alphabet(self.decoding, recognizers[0].symbols)
        except DataError:
            if other_scripts is None:
                raise
            check_alphabet(
                self.decoding, _joint_symbols(recognizers[0].spec.alphabet, other_scripts().spec.alphabet)
            )
            self._seeks_other_script = True

    @property
    def needs_only_likely(self) -> bool:
        """Whether a line's likeliest scores will do. An ensemble's members also score what is unlikely."""
        return not self._recognizers[1:] and self.decoding.tolerance <= _MOST_TOLERANCE

    def whole(self, reading: Reading, page_shape: tuple[int, ...]) -> list[Piece]:
        """The line as one value."""
        reading = self._for_its_searcher(reading)
        if entry := self._sure_entry(reading):
            return [(build_line(replace(reading, decoded=entry), page_shape), True)]
        members = [*self._frames(reading), *self._other_looks(reading)]
        found = Search(self.decoding, members).whole()
        if found is None:
            return [(build_line(reading, page_shape), not self.decoding.is_constrained)]
        if reading.looks and not self.decoding.is_constrained and self.decoding.n_best == 1:
            others = (self._searched_look(reading, look.crop, members[0].width) for look in reading.looks)
            found = replace(found, decoded=voted([found.decoded, *others]))
        decoded = found.decoded if self.decoding.is_constrained else found.decoded.doubted_as(reading.decoded)
        reading = replace(reading, decoded=decoded, frame_width=members[0].width)
        return [(self._line(reading, found, page_shape), True)]

    def within(self, reading: Reading, page_shape: tuple[int, ...]) -> list[Piece]:
        """A line of a page, which may hold any number of values among other text. Nothing, if it has none."""
        if not self.decoding.is_constrained:
            return self.whole(reading, page_shape)
        members = self._frames(self._for_its_searcher(reading))
        free = members[0].greedy
        parts: list[tuple[Decoded, Found | None]] = []
        done = 0
        for replaced, found in Search(self.decoding, members, _PAGE_LENIENCY).stretches():
            parts += [(free[done : replaced.start], None), (found.decoded, found)]
            done = replaced.stop
        if not parts:
            return []
        parts.append((free[done:], None))
        parts = [part for part in parts if "".join(part[0].characters).strip()]
        reading = replace(reading, frame_width=members[0].width)  # A GPU first read it at another width.
        readings = cut_up(reading, [decoded for decoded, _ in parts])
        pieces = [
            (self._line(part, found, page_shape), found is not None)
            for part, (_, found) in zip(readings, parts, strict=True)
        ]
        return [pieces[index] for index in logical_word_order([line.text for line, _ in pieces])]

    def within_embedded(self, line: Line) -> list[Piece]:
        """A PDF's own text is certain, so it matches exactly or not at all."""
        if not self.decoding.is_constrained:
            return [(line, True)]
        pieces: list[Piece] = []
        done = 0
        for start, end, text in self._exact_matches(line.text):
            pieces += [(_part(line, done, start), False), (_respelt(_part(line, start, end), text), True)]
            done = end
        pieces.append((_part(line, done, len(line.text)), False))
        return [piece for piece in pieces if piece[0].words]

    def _for_its_searcher(self, reading: Reading) -> Reading:
        """What is sought in another script may look Latin, as a Russian number plate does."""
        if self._seeks_other_script and script_of(reading.text) != "Hani":
            return replace(reading, by_second=True, likely=None)
        return reading

    def _readers(self, reading: Reading) -> Sequence[Recognizer]:
        if reading.by_second and self._other_scripts:
            return [self._other_scripts()]
        return [self._recognizers[0].larger, *self._recognizers] if reading.by_larger else self._recognizers

    def _sure_entry(self, reading: Reading) -> Decoded | None:
        """A sure greedy reading that is in the lexicon needs no search, nor the frames, which cost more."""
        decoding, decoded = self.decoding, reading.decoded
        has_other_aims = decoding.language_model or decoding.length_penalty or decoding.n_best > 1
        if not decoding.lexicon or has_other_aims or self._recognizers[1:]:
            return None
        constraint = Constraint(decoding)
        legal = list(filter(constraint.is_valid, constraint.spellings(without_case(reading.text))))
        if not legal or not _is_sure(reading) or len(legal[0]) != len(decoded.characters):
            return None
        if reading.text in legal:
            return decoded
        return None if legal[1:] else replace(decoded, characters=list(legal[0]))

    def _exact_matches(self, text: str) -> Iterator[tuple[int, int, str]]:
        constraint, words, done = Constraint(self.decoding), tokens(text), 0
        for number, first in enumerate(words):
            if first.start < done:
                continue
            longest = None
            for last in words[number:]:
                seen = as_framed(text[first.start : last.stop])
                key = without_case(seen) if self.decoding.lexicon else seen
                if legal := list(filter(constraint.is_valid, constraint.spellings(key))):
                    longest = first.start, last.stop, other_order(seen if seen in legal else legal[0])
                elif key and key == other_order(key) and not constraint.can_begin(key):
                    break
            if longest:
                done = longest[1]
                yield longest

    def _frames(self, reading: Reading) -> list[Frames]:
        if reading.likely:
            return [Frames.of_likely(reading.likely, self._recognizers[0].symbols, reading.frame_width)]
        return [
            recognizer.frames(reading.crop, self.decoding.is_constrained)
            for recognizer in self._readers(reading)
        ]

    def _searched_look(self, reading: Reading, look: np.ndarray, frame_width: float) -> Decoded:
        """With its centres in frames of this width."""
        members = [recognizer.frames(look) for recognizer in self._readers(reading)]
        found = Search(self.decoding, members).whole()
        return found.decoded.stretched(members[0].width / frame_width) if found else Decoded([], [], [])

    def _other_looks(self, reading: Reading) -> list[Frames]:
        """They score a small lexicon together. Other constraints leave too many texts for that."""
        lexicon = self.decoding.lexicon
        if not lexicon or len(lexicon) >= FEW_ENTRIES or self._recognizers[1:]:
            return []
        return [self._readers(reading)[0].frames(look.crop, any_twin=True) for look in reading.looks]

    def _line(self, reading: Reading, found: Found | None, page_shape: tuple[int, ...]) -> Line:
        line = build_line(
            respelt(reading) if not found or self._may_respell(reading.text, reading) else reading, page_shape
        )
        if found is None or self.decoding.n_best == 1:
            return line
        ranked: dict[str, float] = {}
        for text, score in found.ranked:
            ranked.setdefault(spelling(text, reading) if self._may_respell(text, reading) else text, score)
        alternatives = (
            Alternative(
                unicodedata.normalize("NFC", other_order(text)), float(f"{math.exp(min(score, 0)):.4g}")
            )
            for text, score in ranked.items()
        )
        return replace(line, alternatives=tuple(alternatives))

    def _may_respell(self, text: str, reading: Reading) -> bool:
        """A constraint may ask for the look-alikes of one script."""
        if self.decoding.lexicon or (spelt := spelling(text, reading)) == text:
            return False
        constraint = Constraint(self.decoding)
        return bool(constraint.spellings(spelt)) and constraint.is_valid(spelt)


@lru_cache(1)
def _joint_symbols(first: Sequence[str], second: Sequence[str]) -> Symbols:
    return Symbols([*first, *second])


def _is_sure(reading: Reading) -> bool:
    return math.prod(reading.decoded.probabilities) >= 0.5


def _part(line: Line, start: int, end: int) -> Line:
    """The characters of `line.text` from `start` to `end`."""
    words = []
    offsets = accumulate((len(word.text) + 1 for word in line.words), initial=0)
    for word, offset in zip(line.words, offsets, strict=False):
        left, right = max(start - offset, 0), min(end - offset, len(word.text))
        if right - left == len(word.text):
            words.append(word)
        elif left < right:
            cuts = word.cuts[left : right + 1]
            fractions = tuple(round((cut - min(cuts)) / (max(cuts) - min(cuts) or 1), 3) for cut in cuts)
            quad = _around([character.quad for character in word.characters[left:right]])
            words.append(Word(word.text[left:right], word.confidence, quad, fractions))
    quad = _around([word.quad for word in words]) if words else line.quad
    return replace(line, text=" ".join(word.text for word in words), quad=quad, words=tuple(words))


def _around(quads: list[Quad]) -> Quad:
    """From the first to the last, whichever way the text runs."""
    a, b = quads[0], quads[-1]
    if math.dist(a[0], b[1]) < math.dist(b[0], a[1]):
        a, b = b, a
    return a[0], b[1], b[2], a[3]


def _respelt(line: Line, text: str) -> Line:
    """In a lexicon's own case."""
    if list(map(len, text.split(" "))) != [len(word.text) for word in line.words]:
        return replace(line, text=text, words=(Word(text, line.confidence, line.quad),))
    words = (replace(word, text=spelt) for word, spelt in zip(line.words, text.split(" "), strict=True))
    return replace(line, text=text, words=tuple(words))
