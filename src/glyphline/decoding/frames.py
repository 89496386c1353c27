"""A recogniser's output for a stretch of a line, and how well a given text fits it."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from glyphline.core.alphabets import is_wide
from glyphline.decoding.alignment import Trellis
from glyphline.decoding.greedy import Decoded, decode_greedy
from glyphline.decoding.spelling import without_case

BLANK = ""
Candidates = list[tuple[str, float]]  # A frame's likely characters with their probabilities, best first.
_MOST_CANDIDATES = 20
_KEPT_CLASSES, _WORTH_KEEPING = 32, math.log(1e-9)  # Of each frame of a long line.
_UNLIKELY = math.log(1e-30)  # The score of the others, and the least that a recogniser gives.


class Symbols:
    """An alphabet, and the classes that stand for each character."""

    def __init__(self, alphabet: Sequence[str]) -> None:
        self.alphabet = alphabet
        self.cased: dict[str, list[int]] = {BLANK: [0]}
        self.caseless: dict[str, list[int]] = {BLANK: [0]}
        for index, char in enumerate(alphabet, 1):
            self.cased.setdefault(char, []).append(index)
            self.caseless.setdefault(without_case(char), []).append(index)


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
    def of_line(
        cls, scores: np.ndarray, symbols: Symbols, width: float, classes: np.ndarray | None = None
    ) -> "Frames":
        """A gap between two Han characters is not a space, so there it becomes a blank, in `scores` too."""
        frames, columns = np.arange(len(scores)), scores.argmax(1)
        best = columns if classes is None else classes[frames, columns]
        spaces = symbols.cased.get(" ", [])
        space_columns = spaces if classes is None else list(range(1, len(spaces) + 1))
        inked = [(frame, index) for frame, index in enumerate(best.tolist()) if index and index not in spaces]
        wide = [(frame, is_wide(symbols.alphabet[index - 1])) for frame, index in inked]
        for (left, left_is_wide), (right, right_is_wide) in pairwise(wide):
            if left_is_wide and right_is_wide:
                gap = scores[left + 1 : right]
                gap[:, 0] = np.logaddexp.reduce(gap[:, [0, *space_columns]], axis=1)
                gap[:, space_columns] = -np.inf
                best[left + 1 : right] = columns[left + 1 : right] = 0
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
        if caseless:
            wanted = np.isin(
                classes, [0, *(n for char in caseless for n in self.symbols.caseless.get(char, []))]
            )
            frames, classes, values = frames[wanted], classes[wanted], values[wanted]
        order = np.lexsort((-values, frames))
        order = order[np.arange(len(order)) - frames.searchsorted(frames) < _MOST_CANDIDATES]
        found: list[dict[str, float]] = [{} for _ in range(len(self))]
        rows = zip(frames[order].tolist(), classes[order].tolist(), values[order].tolist(), strict=True)
        for frame, index, value in rows:
            char = self.symbols.alphabet[index - 1] if index else BLANK
            char = without_case(char) if caseless else char
            found[frame][char] = found[frame].get(char, 0.0) + math.exp(value)
        return [sorted(frame.items(), key=lambda pair: -pair[1]) for frame in found]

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
        if self.classes is not None:
            scores = np.full((len(scores), len(self.symbols.alphabet) + 1), _UNLIKELY, scores.dtype)
            np.put_along_axis(scores, self.classes[rows], self.scores[rows], 1)
        if groups:
            starts = np.cumsum([0, *map(len, groups[:-1])])
            columns = scores[:, [index for group in groups for index in group]]
            emissions[:, 1::2] = np.logaddexp.reduceat(columns, starts, axis=1)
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
