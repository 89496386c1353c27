"""Where a line's invisible text stands: on its ink, and such that viewers take it for one line."""

import cmath
import math
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from glyphline.core.alphabets import is_unspaced
from glyphline.core.result import Line, Word
from glyphline.decoding.bidirectional import has_right_to_left, is_attached
from glyphline.outputs.pdf_font import ASCENT, DESCENT, width
from glyphline.outputs.pdf_leftward import as_seen

_STEEPEST = 0.3  # A slope. Steeper lines are set as they lie.
# All lengths below are in units of the line's font size.
_LEAST_GAP = 0.18  # Poppler ignores a narrower space,
_LEAST_GAP_BETWEEN_LONE_CHARACTERS = 0.42  # and takes these for one letter-spaced word.
_MARGIN = 0.08  # Keeps apart the cells whose boxes touch.
_MOST_RISE = 0.4  # From a line's first word. At 0.5, Poppler starts another line.
_MOST_STRAY = 0.6  # Up or down, at which a word still covers the middle of its ink.
_ONE_ROW = 0.6  # PDFium takes strings whose baselines are closer for one row.
_CLEAR = 1.6  # Strings this far apart share no height.


class Piece(NamedTuple):
    """A word, a space or one character of a script without spaces, along its line's baseline."""

    text: str
    end: float
    rise: float
    actual: str = ""  # What readers are to take for its text, if that is another.

    @property
    def natural(self) -> float:
        return sum(map(width, self.text))


class Setting(NamedTuple):
    origin: complex
    along: complex  # One unit of the baseline, in pixels.
    lean: float  # The slope of the ink against that baseline. The glyphs lean by as much.
    is_whole: bool  # One string.
    gap: float
    pieces: list[Piece]

    @property
    def has_leftward(self) -> bool:
        return any(has_right_to_left(piece.text) for piece in self.pieces)

    @property
    def is_broken(self) -> bool:
        """Whether Poppler would take it for several lines."""
        rises = [piece.rise for piece in self.pieces]
        return max(rises) - min(rises) > _MOST_RISE + 2 * _MOST_STRAY

    def scaled(self, ratio: float) -> "Setting":
        """In a font that many times the size, with its words where they were."""
        pieces = [piece._replace(end=piece.end / ratio, rise=piece.rise / ratio) for piece in self.pieces]
        return self._replace(along=self.along * ratio, pieces=pieces)

    def flattened(self) -> "Setting":
        """Drawn together so that Poppler sees one line, unless that would take its ends off their ink."""
        rises = [piece.rise for piece in self.pieces]
        low, high = min(rises), max(rises)
        stray = (high - low - (0 if self.is_whole else _MOST_RISE)) / 2
        if not 0 < stray <= _MOST_STRAY:
            return self
        rises = [min(max(rise, low + stray), high - stray) for rise in rises]
        pieces = [
            piece._replace(end=piece.end + self.lean * (piece.rise - rise + rises[0]), rise=rise - rises[0])
            for piece, rise in zip(self.pieces, rises, strict=True)
        ]
        return self._replace(origin=self.origin - 1j * rises[0] * self.along, pieces=pieces)

    def parting(self, last: complex, following: "Setting | None", shown: complex) -> float:
        """How far above the last string a space must stand, or PDFium sorts the next line before it; or 0."""
        if following is None:
            return 0.0
        if self.has_leftward:  # PDFium would reverse two lines as one. A space clear of this one ends it.
            rises = [piece.rise for piece in self.pieces]
            is_near = abs(((following.origin - last) / self.along).imag) < 1 + max(rises) - min(rises)
            return max(rises) - rises[-1] + _CLEAR if is_near else 0.0
        step, row = (following.origin - last) / shown, _ONE_ROW * max(abs(self.along), abs(following.along))
        if step.real >= 0 or abs(step.imag) >= row:
            return 0.0
        return math.copysign(row / abs(self.along), step.imag * (self.along / shown).real)

    def point(self, pen: float, rise: float) -> complex:
        return self.origin + self.along * complex(pen + self.lean * rise, -rise)


def set_line(line: Line, shown: complex) -> Setting:
    """`shown` is the direction, in pixels, that a viewer has running to the right."""
    words = [word for word in line.words if word.text] or [Word(line.text, line.confidence, line.quad)]
    a, b, c, d = (complex(*corner) for corner in line.quad)
    angle = cmath.phase(b + c - a - d)
    height = abs(((d + c - a - b) / 2 / cmath.rect(1, angle)).imag)
    size = max(1, round(height * 1000 / (ASCENT + DESCENT)))
    # Poppler breaks slanted words in pieces, so a skewed line is set as level words, in steps.
    level = round(angle / (math.pi / 2)) * math.pi / 2
    lean = math.tan(angle - level)
    # PDFium sorts the strings of a row from left to right, so an upside-down line is one string: no steps.
    # So is a column, which it may break between two strings.
    is_whole = line.vertical or ((b - a) / shown).real < -0.5 * abs(b - a)
    longest = abs(b - a) if is_whole else max(math.dist(*word.quad[:2]) / len(_parts(word)) for word in words)
    if longest * abs(lean) > 2 * _MOST_STRAY * size or abs(lean) > _STEEPEST:
        level, lean = angle, 0
    along = cmath.rect(size, level)
    if has_right_to_left(line.text):
        return _leftward(words, along, lean, is_whole)
    return _along(words, along, lean, is_whole)


def _leftward(words: list[Word], along: complex, lean: float, is_whole: bool) -> Setting:
    """Each box gets the word that is seen there, which may have the punctuation of another."""
    placed = sorted(words, key=lambda word: _span(word, along)[0].real)
    is_leftward = placed.index(words[0]) > placed.index(words[-1])
    seen = as_seen(" ".join(word.text for word in words), is_leftward)
    texts = seen.glyphs.split(" ", len(words) - 1)
    placed = [replace(word, text=text, cuts=()) for word, text in zip(placed, texts, strict=True)]
    setting = _along(placed, along, lean, is_whole)
    if is_whole:
        return setting

    pieces: list[Piece] = []
    rest, start = iter(seen.actual), 0.0
    for piece in setting.pieces:
        stretch = (piece.end - start) / piece.natural
        for differs, pairs in groupby(zip(piece.text, rest, strict=False), lambda pair: pair[0] != pair[1]):
            text, actual = map("".join, zip(*pairs, strict=True))
            start += stretch * sum(map(width, text))
            pieces.append(Piece(text, start, piece.rise, actual if differs else ""))
    for index in reversed(range(len(pieces) - 1)):
        if pieces[index].actual:  # PDFium would take a step after so short a string for a new line.
            pieces[index] = pieces[index]._replace(rise=pieces[index + 1].rise)
    return setting._replace(pieces=pieces)


def _along(words: list[Word], along: complex, lean: float, is_whole: bool) -> Setting:
    spans = sorted((_span(word, along) for word in words), key=lambda span: span[0].real)
    gap = _LEAST_GAP if any(len(word.text) > 1 for word in words) else _LEAST_GAP_BETWEEN_LONE_CHARACTERS
    edges = [edge.real for start, end, _ in spans for edge in (start, end)]
    margin = min(_MARGIN, (edges[-1] - edges[0]) / 10)
    edges[0], edges[-1] = edges[0] + margin, edges[-1] - margin
    for index in range(1, len(edges) - 1, 2):
        lack = max(0.0, gap - (edges[index + 1] - edges[index])) / 2
        edges[index], edges[index + 1] = edges[index] - lack, edges[index + 1] + lack

    pieces: list[Piece] = []
    for (start, end, word), left, right in zip(spans, edges[::2], edges[1::2], strict=True):
        texts, cuts = zip(*_parts(word), strict=True)
        rises = [-(start + (end - start) * (a + b) / 2).imag for a, b in pairwise((0, *cuts))]
        if pieces:  # Level with the next word, or on a sideways page PDFium would sort it behind that.
            pieces.append(Piece(" ", left - edges[0], rises[0]))
        pieces += map(Piece, texts, (left + (right - left) * cut - edges[0] for cut in cuts), rises)
    rises = [piece.rise for piece in pieces]
    origin = complex(edges[0], (ASCENT - DESCENT) / 2000 - rises[0]) * along
    pieces = [
        Piece(piece.text, piece.end - lean * (rise - rises[0]), rise - rises[0])
        for piece, rise in zip(pieces, rises, strict=True)
    ]
    return Setting(origin, along, lean, is_whole, gap, pieces)


def _span(word: Word, along: complex) -> tuple[complex, complex, Word]:
    a, b, c, d = (complex(*corner) / along for corner in word.quad)
    return (a + d) / 2, (b + c) / 2, word


def _parts(word: Word) -> list[tuple[str, float]]:
    """Each with the fraction of the word's width at which it ends."""
    text = word.text
    if len(word.cuts) == len(text) + 1 and any(map(is_unspaced, text)):
        starts = [index for index, char in enumerate(text) if not (index and is_attached(char))]
        cuts = (*word.cuts[:-1], 1.0)
        return [(text[start:end], cuts[end]) for start, end in pairwise([*starts, len(text)])]
    return [(text, 1.0)]
