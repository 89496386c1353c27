"""A recogniser's output for a stretch of a line, and how well a given text fits it."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from glyphline.alphabets import is_wide
from glyphline.decoding.greedy import Decoded, decode_greedy
from glyphline.decoding.spelling import without_case

BLANK = ""
Candidates = list[tuple[str, float]]  # A frame's likely characters with their probabilities, best first.
_MOST_CANDIDATES = 20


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
    scores: np.ndarray  # Log-probabilities, as (frame, class).
    best: np.ndarray  # Each frame's best class.
    symbols: Symbols
    width: float  # Of one frame, as a fraction of the line.
    first: int = 0  # The line's frame that this stretch begins with.

    @classmethod
    def of_line(cls, scores: np.ndarray, symbols: Symbols, width: float) -> "Frames":
        """A gap between two Han characters is not a space, so there it becomes a blank, in `scores` too."""
        best = scores.argmax(1)
        spaces = symbols.cased.get(" ", [])
        inked = [(frame, index) for frame, index in enumerate(best.tolist()) if index and index not in spaces]
        wide = [(frame, is_wide(symbols.alphabet[index - 1])) for frame, index in inked]
        for (left, left_is_wide), (right, right_is_wide) in pairwise(wide):
            if left_is_wide and right_is_wide:
                gap = scores[left + 1 : right]
                gap[:, 0] = np.logaddexp.reduce(gap[:, [0, *spaces]], axis=1)
                gap[:, spaces] = -np.inf
                best[left + 1 : right] = 0
        return cls(scores, best, symbols, width)

    def __len__(self) -> int:
        return len(self.scores)

    @cached_property
    def best_scores(self) -> np.ndarray:
        return self.scores[np.arange(len(self)), self.best]

    @cached_property
    def greedy(self) -> Decoded:
        if not len(self):
            return Decoded([], [], [])
        return self._in_line(decode_greedy(self.best, np.exp(self.best_scores), self.symbols.alphabet))

    def part(self, start: int, end: int) -> "Frames":
        return replace(
            self, scores=self.scores[start:end], best=self.best[start:end], first=self.first + start
        )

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
        scores, columns = self.scores, None
        if caseless:
            columns = np.sort(
                [0, *(index for char in caseless for index in self.symbols.caseless.get(char, []))]
            )
            scores = scores[:, columns]
        near = np.flatnonzero(scores >= (self.best_scores - reach)[:, None])
        frames, classes = np.divmod(near, scores.shape[1])
        values = scores[frames, classes]
        if columns is not None:
            classes = columns[classes]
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
        if (emissions := self._emissions(text, caseless)) is None:
            return -math.inf
        combine = np.logaddexp if summed else np.maximum
        return float(combine.reduce(_trellis(emissions, _skips(text, caseless), combine)[-1, -2:]))

    def aligned(self, text: str, caseless: bool = False) -> Decoded | None:
        """Each character's place and probability on the text's best alignment, if it has one."""
        seen = "".join(self.greedy.characters)
        if seen == text and len(text) == len(self.greedy.characters):
            return self.greedy
        if (emissions := self._emissions(text, caseless)) is None:
            return None
        skips = _skips(text, caseless)
        trellis = _trellis(emissions, skips, np.maximum)
        if trellis[-1, -2:].max() == -np.inf:
            return None
        states = [2 * len(text) - int(trellis[-1, -2] > trellis[-1, -1])]
        for row in trellis[-2:0:-1]:
            state = states[-1]
            stay, step, skip = row[state + 2], row[state + 1], row[state] + skips[state]
            states.append(state - (0 if stay >= max(step, skip) else 1 if step >= skip else 2))
        path = np.array(states[::-1])
        probabilities = np.exp(np.minimum(emissions[np.arange(len(path)), path], 0))
        return self._in_line(decode_greedy(path % 2 * (path + 1) // 2, probabilities, text))

    def _in_line(self, decoded: Decoded) -> Decoded:
        return replace(decoded, centres=[centre + self.first for centre in decoded.centres])

    def _emissions(self, text: str, caseless: bool) -> np.ndarray | None:
        """(frame, state), where the states are the characters with a blank on either side of each."""
        classes = self.symbols.caseless if caseless else self.symbols.cased
        groups = [classes.get(char, []) for char in (without_case(text) if caseless else text)]
        if not all(groups) or not len(self):
            return None
        emissions = np.repeat(self.scores[:, :1].astype(float), 2 * len(text) + 1, axis=1)
        if groups:
            starts = np.cumsum([0, *map(len, groups[:-1])])
            columns = self.scores[:, [index for group in groups for index in group]]
            emissions[:, 1::2] = np.logaddexp.reduceat(columns, starts, axis=1)
        return emissions


def _skips(text: str, caseless: bool) -> np.ndarray:
    """0 for a state that may follow the one two before it, else minus infinity: repeats need a blank."""
    skips = np.full(2 * len(text) + 1, -np.inf)
    skips[3::2] = [-np.inf if a == b else 0 for a, b in pairwise(without_case(text) if caseless else text)]
    return skips


def _trellis(emissions: np.ndarray, skips: np.ndarray, combine: np.ufunc) -> np.ndarray:
    """CTC's forward recursion, with a row for the start and two columns of padding on the left."""
    trellis = np.full((len(emissions) + 1, emissions.shape[1] + 2), -np.inf)
    trellis[0, 2] = 0
    for last, row, emission in zip(trellis, trellis[1:, 2:], emissions, strict=False):
        np.add(combine(combine(last[2:], last[1:-1]), last[:-2] + skips), emission, out=row)
    return trellis
