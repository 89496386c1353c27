"""From a PDF's characters to the words and lines that a detector would have found."""

import unicodedata
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from glyphline.core.result import Line, Quad, Word
from glyphline.decoding.bidirectional import has_right_to_left, logical_words, mostly_leftward
from glyphline.inputs.pdf_glyphs import Glyphs, changes, spans
from glyphline.inputs.pdf_runs import join_columns, lay_on_ink, run_beginnings, word_beginnings
from glyphline.inputs.pdf_spelling import mark_scripts, with_accents_joined


@dataclass(frozen=True)
class OwnText:
    """A page's words, as glyphs from left to right. A check may still empty their text, or part runs."""

    glyphs: Glyphs
    begins_run: np.ndarray  # For each glyph.
    begins_word: np.ndarray
    size: tuple[int, int]

    @classmethod
    def of(cls, glyphs: Glyphs, size: tuple[int, int]) -> "OwnText":
        glyphs = with_accents_joined(glyphs[_on_page(glyphs, size)])
        begins_run = run_beginnings(glyphs)
        mark_scripts(glyphs, begins_run)
        join_columns(glyphs, begins_run)
        lay_on_ink(glyphs, begins_run)
        return cls(glyphs, begins_run, begins_run | word_beginnings(glyphs), size)

    def part(self, corner: tuple[int, int], size: tuple[int, int]) -> "OwnText":
        """The glyphs whose centres lie in a part of the page, in the pixels of that part."""
        moved = self.glyphs.moved(-complex(*corner))
        inside = _on_page(moved, size)
        runs, words = self.begins_run.cumsum()[inside], self.begins_word.cumsum()[inside]
        return OwnText(moved[inside], changes(runs), changes(words), size)

    def in_words_with(self, marked: np.ndarray) -> np.ndarray:
        """Whether each glyph's word has a marked glyph."""
        words = self.begins_word.cumsum() - 1
        return np.asarray(np.bincount(words, marked)[words] > 0)

    def quads(self, pieces: list[range]) -> np.ndarray:
        """The four corners around each span of glyphs."""
        starts, counts = np.array([one.start for one in pieces], int), np.array(list(map(len, pieces)), int)
        firsts = counts.cumsum() - counts
        places = np.arange(counts.sum()) + (starts - firsts).repeat(counts)
        return _quads(self.glyphs[places], firsts, self.size)

    def lines(self) -> tuple[Line, ...]:
        """A word with a glyph that has no text is left to the recogniser."""
        glyphs, starts = self.glyphs, np.flatnonzero(self.begins_word)
        is_real = ~self.in_words_with(glyphs.text == "")
        begins = self.begins_run | changes(is_real)
        words, firsts = self._words(starts), np.flatnonzero(begins)
        quads = _as_tuples(_quads(glyphs, firsts, self.size))
        lines, leftward = [], mostly_leftward([word.text for word in words])
        for span, quad, first in zip(spans(begins[starts]), quads, firsts.tolist(), strict=True):
            if is_real[first]:
                own, vertical = words[span.start : span.stop], bool(glyphs.in_column[first])
                text = " ".join([word.text for word in own])
                if has_right_to_left(text):
                    own = _in_logical_order(own, leftward)
                    text = " ".join([word.text for word in own])
                lines.append(Line(text, 1.0, quad, own, embedded=True, vertical=vertical))
        return tuple(lines)

    def _words(self, starts: np.ndarray) -> tuple[Word, ...]:
        letters, bounds = self.glyphs.text.tolist(), [*starts.tolist(), len(self.glyphs)]
        texts = [unicodedata.normalize("NFC", "".join(letters[at])) for at in map(slice, bounds, bounds[1:])]
        quads, cuts = _as_tuples(_quads(self.glyphs, starts, self.size)), _cuts(self.glyphs, self.begins_word)
        return tuple(
            Word(text, 1.0, quad, edges if len(edges) == len(text) + 1 else ())
            for text, quad, edges in zip(texts, quads, cuts, strict=True)
        )


def _in_logical_order(seen: tuple[Word, ...], leftward: bool) -> tuple[Word, ...]:
    words = []
    for number, logical in logical_words([word.text for word in seen], leftward):
        word, text = seen[number], unicodedata.normalize("NFC", logical)
        if text != word.text:
            fits = len(word.cuts) == len(text) + 1
            cuts = word.cuts if fits else np.linspace(0, 1, len(text) + 1).round(3).tolist()
            word = replace(word, text=text, cuts=tuple(cuts[::-1]))
        words.append(word)
    return tuple(words)


def _on_page(glyphs: Glyphs, size: tuple[int, int]) -> np.ndarray:
    """The places of those that are. Text of less than a pixel is there to be copied, not seen."""
    centre, height = glyphs.centre, glyphs.height
    is_seen = (height > 0) & ((glyphs.style.size >= 1) | (height >= 1))
    is_inside = (centre.real >= 0) & (centre.real <= size[0]) & (centre.imag >= 0) & (centre.imag <= size[1])
    return np.flatnonzero(is_seen & is_inside)


def _quads(glyphs: Glyphs, starts: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Around the glyphs from each start up to the next, to a tenth of a pixel."""
    left, top = np.minimum.reduceat(glyphs.left, starts), np.minimum.reduceat(glyphs.top, starts)
    right, bottom = np.maximum.reduceat(glyphs.right, starts), np.maximum.reduceat(glyphs.bottom, starts)
    corners = np.array([left, right, right, left]) + 1j * np.array([top, top, bottom, bottom])
    corners *= glyphs.direction[starts]
    xs, ys = corners.real.clip(0, size[0]), corners.imag.clip(0, size[1])
    return np.ascontiguousarray(abs(np.array([xs, ys]).T).round(1))


def _as_tuples(quads: np.ndarray) -> list[Quad]:
    corners: list[Any] = [zip(xs, ys, strict=True) for xs, ys in quads.transpose(1, 2, 0).tolist()]
    return list(zip(*corners, strict=True))


def _cuts(glyphs: Glyphs, begins_word: np.ndarray) -> list[tuple[float, ...]]:
    """For each word, its glyphs' edges in the text's order, as fractions of its width; none if that is 0."""
    starts, words = np.flatnonzero(begins_word), begins_word.cumsum() - 1
    stops = starts + np.bincount(words)
    left = np.minimum.reduceat(glyphs.left, starts)
    width = np.maximum.reduceat(glyphs.right, starts) - left
    leftwards = glyphs.left[stops - 1] < glyphs.left[starts]
    sign = np.where(leftwards, -1, 1)[words]
    # The letters of a ligature share one box.
    begins_box = begins_word | changes(glyphs.left, glyphs.right)
    boxes = begins_box.cumsum() - 1
    share = (np.arange(len(boxes)) - np.flatnonzero(begins_box)[boxes]) / np.bincount(boxes)[boxes]
    edges = np.where(sign < 0, glyphs.right, glyphs.left) + sign * share * (glyphs.right - glyphs.left)
    edges = ((edges - left[words]) / np.where(width, width, 1)[words]).round(3)
    edges = edges[np.argsort(3 * words + sign * edges, kind="stable")]
    every = tuple(np.insert(edges, stops, ~leftwards).tolist())
    firsts = starts + np.arange(len(starts))
    ends = firsts + (stops - starts + 1) * (width > 0)
    return [every[at] for at in map(slice, firsts.tolist(), ends.tolist())]
