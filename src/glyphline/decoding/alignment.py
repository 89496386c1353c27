"""CTC's forward recursion for one text, in memory that does not grow with the square of its length."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

_BLOCK = 256  # Frames.
_ASTRAY = 128  # Alignments that end a block so many characters from the best one are given up.


class _Block(NamedTuple):
    frames: slice
    characters: slice
    start: np.ndarray  # The scores of its first states before its first frame.


class Trellis:
    """The states are the text's characters with a blank on either side of each.

    `emissions` gives (frame, state) log-probabilities for some frames and some of the characters.
    `combine` joins alignments: np.logaddexp sums them, and np.maximum takes the best.
    """

    def __init__(
        self, text: str, frames: int, emissions: Callable[[slice, slice], np.ndarray], combine: np.ufunc
    ) -> None:
        self._emissions, self._combine = emissions, combine
        # 0 for a state that may follow the one two before it: repeats need a blank.
        self._skips = np.full(2 * len(text) + 1, -np.inf)
        self._skips[3::2] = [-np.inf if a == b else 0 for a, b in pairwise(text)]
        self._blocks: list[_Block] = []
        first, row = 0, np.zeros(1)
        for frame in range(0, frames, _BLOCK):
            best = int(row.argmax()) // 2
            passed = max(0, best - _ASTRAY)
            first, row = first + passed, row[2 * passed : 2 * (best + _ASTRAY) + 1]
            end = min(len(text), first + len(row) // 2 + _BLOCK)
            self._blocks.append(_Block(slice(frame, frame + _BLOCK), slice(first, end), row))
            self._last = self._filled(self._blocks[-1])
            row = self._last[0][-1, 2:].copy()
        self.score = float(combine.reduce(row[-2:])) if end == len(text) else -np.inf

    def best_path(self) -> tuple[np.ndarray, np.ndarray]:
        """Each frame's state, and that state's emission. The score must be finite."""
        last_row = self._last[0][-1]
        state = len(self._skips) - 1 - int(last_row[-2] > last_row[-1])
        states, scores = [], []
        for block in reversed(self._blocks):
            trellis, emissions = self._last if block is self._blocks[-1] else self._filled(block)
            for row, emission in zip(trellis[-2::-1], emissions[::-1], strict=True):
                at = state - 2 * block.characters.start
                states.append(state)
                scores.append(emission[at])
                stay, step, skip = row[at + 2], row[at + 1], row[at] + self._skips[state]
                state -= 0 if stay >= max(step, skip) else 1 if step >= skip else 2
        return np.array(states[::-1]), np.array(scores[::-1])

    def _filled(self, block: _Block) -> tuple[np.ndarray, np.ndarray]:
        """Its trellis, with a row for the start and two columns of padding on the left; and its emissions."""
        emissions, combine = self._emissions(block.frames, block.characters), self._combine
        skips = self._skips[2 * block.characters.start : 2 * block.characters.stop + 1]
        trellis = np.full((len(emissions) + 1, emissions.shape[1] + 2), -np.inf)
        trellis[0, 2 : 2 + len(block.start)] = block.start
        for last, row, emission in zip(trellis, trellis[1:, 2:], emissions, strict=False):
            np.add(combine(combine(last[2:], last[1:-1]), last[:-2] + skips), emission, out=row)
        return trellis, emissions
