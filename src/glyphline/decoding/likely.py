"""The few scores of a line that are not next to nothing. All of them would take 40 kB a frame."""

from typing import NamedTuple

import numpy as np

LEAST_PROBABILITY = 1e-5
_LEAST_RIVAL = 3e-4  # Of the rare head, which may spread its doubt over thousands.
_SURE = 0.995


class Likely(NamedTuple):
    """The arrays have one entry for each likely class of each frame, in any order."""

    frames: np.ndarray
    classes: np.ndarray
    probabilities: np.ndarray
    length: int  # In frames.

    @classmethod
    def of(cls, probabilities: np.ndarray, least: float = LEAST_PROBABILITY) -> "Likely":
        """From those of every class, as (frame, class)."""
        places = np.flatnonzero(probabilities > least)
        return cls(*np.divmod(places, probabilities.shape[1]), probabilities.take(places), len(probabilities))

    @classmethod
    def where_unsure(
        cls, best: np.ndarray, chances: np.ndarray, common: np.ndarray, rare: np.ndarray, gated: np.ndarray
    ) -> "Likely":
        """As `of_heads`, but quicker: a frame that is sure of its `best` class gets no other."""
        sure, unsure = np.flatnonzero(chances >= _SURE), np.flatnonzero(chances < _SURE)
        rows = chances[gated] < _SURE
        few = cls.of_heads(common[unsure], rare[rows], unsure.searchsorted(gated[rows]), _LEAST_RIVAL)
        return cls(
            np.concatenate([sure, unsure[few.frames]]),
            np.concatenate([best[sure], few.classes]),
            np.concatenate([chances[sure], few.probabilities]),
            len(best),
        )

    @classmethod
    def of_heads(
        cls, common: np.ndarray, rare: np.ndarray, gated: np.ndarray, least_rare: float = LEAST_PROBABILITY
    ) -> "Likely":
        """From a head in two levels. `rare` shares out the last class of `common`, on the `gated` frames."""
        first = cls.of(common)
        if not rare.size:
            return first
        gate, second = common.shape[1] - 1, cls.of(rare, least_rare)
        frames = gated[second.frames]
        chances = second.probabilities * common[frames, gate]
        ours, theirs = first.classes != gate, chances > LEAST_PROBABILITY
        return cls(
            np.concatenate([first.frames[ours], frames[theirs]]),
            np.concatenate([first.classes[ours], gate + second.classes[theirs]]),
            np.concatenate([first.probabilities[ours], chances[theirs]]),
            len(common),
        )

    def split(self, lines: int) -> list["Likely"]:
        """Those of each line of a batch."""
        length = self.length // lines
        numbers, frames = np.divmod(self.frames, length)
        parts = (numbers == number for number in range(lines))
        return [Likely(frames[part], self.classes[part], self.probabilities[part], length) for part in parts]
