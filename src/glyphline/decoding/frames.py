"""A recogniser's output for a stretch of a line, and how well a given text fits it."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import itemgetter

import numpy as np

from glyphline.core.alphabets import is_wide
from glyphline.decoding.alignment import Trellis
from glyphline.decoding.greedy import Decoded, decode_greedy
from glyphline.decoding.likely import Likely
from glyphline.decoding.spelling import without_case

BLANK = ""
Candidates = list[tuple[str, float]]  # A frame's likely characters with their probabilities, best first.
_MOST_CANDIDATES, _CHANCE = 20, itemgetter(1)
_KEPT_CLASSES, _WORTH_KEEPING = 32, math.log(1e-9)  # Of each frame of a long line.
_UNLIKELY = math.log(1e-30)  # The score of the others, and the least that a recogniser gives.


class Symbols:
    """An alphabet, and the classes that stand for each character."""

    def __init__(self, alphabet: Sequence[str]) -> None:
        self.alphabet, self.by_class = alphabet, [BLANK, *alphabet]
        self.cased = _classes_of(self.by_class)
        self.is_gap = np.isin(np.arange(len(alphabet) + 1), [0, *self.cased.get(" ", [])])

    @cached_property
    def caseless_by_class(self) -> list[str]:
        """`by_class` without case. Only a lexicon needs it, and making it would delay a first page."""
        return list(map(without_case, self.by_class))

    @cached_property
    def caseless(self) -> dict[str, list[int]]:
        return _classes_of(self.caseless_by_class)


def _classes_of(characters: list[str]) -> dict[str, list[int]]:
    classes: dict[str, list[int]] = {}
    for index, char in enumerate(characters):
        classes.setdefault(char, []).append(index)
    return classes


@dataclass(frozen=True, eq=False)
class Frames:
    scores: np.ndarray  # Log-probabilities, as (frame, column). Column 0 is the blank.
    classes: np.ndarray | None  # Each score's class. None: there is a column for every class, in order.
    best: np.ndarray  # Each frame's best class,
    best_scores: np.ndarray  # and its score.
    symbols: Symbols
    width: float  # Of one frame, as a fraction of the line.
    first: int = 0  # The line's frame that this stretch begins with.

    @classmethod
    def of_long_line(cls, stretches: Iterable[np.ndarray], symbols: Symbols, length: float) -> "Frames":
        """From consecutive scores, of which only the likeliest are kept. `length` is all theirs, in lines."""
        kept = map(partial(_likeliest, symbols=symbols), stretches)
        scores, classes = map(np.concatenate, zip(*kept, strict=True))
        return cls.of_line(scores, symbols, length / len(scores), classes)

    @classmethod
    def of_likely(cls, likely: Likely, symbols: Symbols, width: float) -> "Frames":
        """Each frame has columns for the blank, the spaces, and then its other likely classes."""
        fixed = [0, *symbols.cased.get(" ", [])]
        is_other = ~symbols.is_gap[likely.classes]
        order = np.lexsort((likely.frames, is_other))
        frames, classes, others = likely.frames[order], likely.classes[order], is_other[order]
        columns, theirs = np.searchsorted(fixed, classes), frames[others]
        columns[others] = len(fixed) + np.arange(len(theirs)) - theirs.searchsorted(theirs)
        shape = likely.length, columns.max(initial=len(fixed)) + 1
        scores, table = np.full(shape, _UNLIKELY, np.float32), np.zeros(shape, np.int32)
        scores[frames, columns], table[frames, columns] = np.log(likely.probabilities[order]), classes
        table[:, : len(fixed)] = fixed
        return cls.of_line(scores, symbols, width, table)

    @classmethod
    def of_line(
        cls, scores: np.ndarray, symbols: Symbols, width: float, classes: np.ndarray | None = None
    ) -> "Frames":
        """A gap between two Han characters is not a space, so there it becomes a blank, in `scores` too."""
        frames, columns = np.arange(len(scores)), scores.argmax(1)
        best = columns if classes is None else classes[frames, columns]
        spaces = symbols.cased.get(" ", [])
        space_columns = spaces if classes is None else list(range(1, len(spaces) + 1))
        is_gap = symbols.is_gap[best]
        # Whether the character before each frame is wide, and the one after it.
        wide = np.array([False, *(is_wide(symbols.by_class[n]) for n in best[~is_gap].tolist()), False])
        if wide.any():
            passed = np.cumsum(~is_gap)
            gaps = np.flatnonzero(is_gap & wide[passed] & wide[passed + 1])
            scores[gaps, 0] = np.logaddexp.reduce(scores[gaps[:, None], [0, *space_columns]], axis=1)
            scores[gaps[:, None], space_columns] = -np.inf
            best[gaps] = columns[gaps] = 0
        return cls(scores, classes, best, scores[frames, columns], symbols, width)

    def __len__(self) -> int:
        return len(self.scores)

    @cached_property
    def greedy(self) -> Decoded:
        if not len(self):
            return Decoded([], [], [])
        return self._in_line(decode_greedy(self.best, np.exp(self.best_scores), self.symbols.alphabet))

    def part(self, start: int, end: int) -> "Frames":
        rows = slice(start, end)
        classes = None if self.classes is None else self.classes[rows]
        arrays = self.scores[rows], classes, self.best[rows], self.best_scores[rows]
        return Frames(*arrays, self.symbols, self.width, self.first + start)

    def stripped(self) -> "Frames":
        """Without the frames of leading and trailing spaces."""
        spaces, best = self.symbols.cased.get(" ", []), self.best.tolist()
        inked = [frame for frame, index in enumerate(best) if index and index not in spaces]
        spaced = [frame for frame, index in enumerate(best) if index in spaces]
        if not inked or not spaced:
            return self
        start = max((frame + 1 for frame in spaced if frame < inked[0]), default=0)
        return self.part(start, min((frame for frame in spaced if frame > inked[-1]), default=len(self)))

    def candidates(self, reach: float, caseless: Collection[str] | None = None) -> list[Candidates]:
        """For each frame, the characters within `reach` nats of its best.

        Given `caseless`, only those characters, each with its cases taken together.
        """
        near = np.flatnonzero(self.scores >= (self.best_scores - reach)[:, None])
        frames, columns = np.divmod(near, self.scores.shape[1])
        values = self.scores[frames, columns]
        classes = columns if self.classes is None else self.classes[frames, columns]
        order = np.lexsort((-values, frames))
        characters = self.symbols.caseless_by_class if caseless else self.symbols.by_class
        found: list[dict[str, float]] = [{} for _ in range(len(self))]
        chances = np.exp(values[order], dtype=float).tolist()
        for frame, index, chance in zip(
            frames[order].tolist(), classes[order].tolist(), chances, strict=True
        ):
            char, choices = characters[index], found[frame]
            if len(choices) < _MOST_CANDIDATES and (not (caseless and index) or char in caseless):
                choices[char] = choices.get(char, 0.0) + chance
        return [sorted(choices.items(), key=_CHANCE, reverse=True) for choices in found]

    def log_likelihood(self, text: str, caseless: bool = False, summed: bool = True) -> float:
        """Of all the text's alignments, or of its best. Minus infinity if the frames cannot spell it."""
        trellis = self._trellis(text, caseless, np.logaddexp if summed else np.maximum)
        return trellis.score if trellis else -math.inf

    def aligned(self, text: str, caseless: bool = False) -> Decoded | None:
        """Each character's place and probability on the text's best alignment, if it has one."""
        seen = "".join(self.greedy.characters)
        if seen == text and len(text) == len(self.greedy.characters):
            return self.greedy
        trellis = self._trellis(text, caseless, np.maximum)
        if not trellis or trellis.score == -math.inf:
            return None
        path, scores = trellis.best_path()
        probabilities = np.exp(np.minimum(scores, 0))
        return self._in_line(decode_greedy(path % 2 * (path + 1) // 2, probabilities, text))

    def _in_line(self, decoded: Decoded) -> Decoded:
        return replace(decoded, centres=[centre + self.first for centre in decoded.centres])

    def _trellis(self, text: str, caseless: bool, combine: np.ufunc) -> Trellis | None:
        key = without_case(text) if caseless else text
        classes = self.symbols.caseless if caseless else self.symbols.cased
        groups = [classes.get(char, []) for char in key]
        if not all(groups) or not len(self):
            return None
        return Trellis(key, len(self), lambda rows, chars: self._emissions(rows, groups[chars]), combine)

    def _emissions(self, rows: slice, groups: list[list[int]]) -> np.ndarray:
        """(frame, state), where the states are the groups of classes with a blank on either side of each."""
        scores = self.scores[rows]
        emissions = np.repeat(scores[:, :1].astype(float), 2 * len(groups) + 1, axis=1)
        if not groups:
            return emissions
        wanted = np.concatenate(groups)
        if self.classes is not None:
            places = np.zeros(len(self.symbols.by_class), int)  # All the others share the first column.
            places[wanted] = 1 + np.arange(len(wanted))
            scores, wanted = np.full((len(scores), 1 + len(wanted)), _UNLIKELY, scores.dtype), places[wanted]
            np.put_along_axis(scores, places[self.classes[rows]], self.scores[rows], 1)
        starts = np.cumsum([0, *map(len, groups[:-1])])
        emissions[:, 1::2] = np.logaddexp.reduceat(scores[:, wanted], starts, axis=1)
        return emissions


def _likeliest(scores: np.ndarray, symbols: Symbols) -> tuple[np.ndarray, np.ndarray]:
    """The scores that each frame keeps, and their classes: the blank, the spaces, then the best others."""
    fixed = [0, *symbols.cased.get(" ", [])]
    peaks = scores.max(0, initial=_UNLIKELY)
    peaks[fixed] = -np.inf
    count = min(_KEPT_CLASSES, len(peaks) - len(fixed))
    likely = (-peaks).argsort()[: max(count, np.count_nonzero(peaks > _WORTH_KEEPING))]  # Few, mostly.
    others = likely[(-scores[:, likely]).argpartition(count - 1, axis=1)[:, :count]]
    classes = np.hstack([np.tile(fixed, (len(scores), 1)), others], dtype=np.int32)
    return np.take_along_axis(scores, classes, 1), classes
