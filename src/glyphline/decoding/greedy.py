"""Greedy CTC decoding: take each frame's best class, merge repeats, drop blanks."""

import math
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from glyphline.core.alphabets import is_square

_SURE_FRAME = 0.99
_OWN_FRAMES = 1.75  # So near a character, a blank's doubt is mostly where that character ends.


@dataclass(frozen=True)
class Decoded:
    """The lists have one entry a character."""

    characters: list[str]
    probabilities: list[float]
    centres: list[float]  # In frames from the line's start.
    # Where a character may be lost or doubled: the centre of each such frame, and the chance that none is.
    doubts: Sequence[tuple[float, float]] = ()

    @property
    def chance(self) -> float:
        """That all its characters are right, and none is lost."""
        return math.prod([*self.probabilities, *(blank for _, blank in self.doubts)])

    def __getitem__(self, part: slice) -> "Decoded":
        return Decoded(self.characters[part], self.probabilities[part], self.centres[part])

    def __add__(self, other: "Decoded") -> "Decoded":
        return Decoded(
            self.characters + other.characters,
            self.probabilities + other.probabilities,
            self.centres + other.centres,
        )

    def spliced(self, start: int, end: int, new: "Decoded") -> "Decoded":
        """With `new` in the place of the entries from `start` to `end`."""
        return replace(self[:start] + new + self[end:], doubts=self.doubts)

    def doubted_as(self, first: "Decoded") -> "Decoded":
        """With the doubts of a `first` reading, unless it has settled them by changing the text."""
        return replace(self, doubts=first.doubts) if self.characters == first.characters else self

    def stretched(self, scale: float) -> "Decoded":
        """With its centres in frames of which `scale` make one of its own."""
        return Decoded(self.characters, self.probabilities, [centre * scale for centre in self.centres])


def decode_line(classes: np.ndarray, probabilities: np.ndarray, alphabet: Sequence[str]) -> Decoded:
    """The greedy text, without its echoes and with its doubts."""
    decoded = without_echoes(decode_greedy(classes, probabilities, alphabet))
    return with_doubts(decoded, classes, probabilities)


def decode_greedy(classes: np.ndarray, probabilities: np.ndarray, alphabet: Sequence[str]) -> Decoded:
    """A line has so few frames that a loop beats NumPy, whose code the network has pushed out of cache."""
    characters, best, centres, previous = [], [], [], 0
    for frame, (index, probability) in enumerate(zip(classes.tolist(), probabilities.tolist(), strict=True)):
        if index and index != previous:
            characters.append(alphabet[index - 1])
            best.append(probability)
            centres.append(frame + 0.5)
        elif index:
            best[-1] = max(best[-1], probability)
            centres[-1] += 0.5
        previous = index
    return Decoded(characters, best, centres)


def with_doubts(decoded: Decoded, classes: np.ndarray, probabilities: np.ndarray) -> Decoded:
    """With the unsure frames far from any character, and those that decide whether one is there twice."""
    doubts, padded = [], [0, *classes.tolist(), 0]
    for frame in (probabilities < _SURE_FRAME).nonzero()[0].tolist():
        before, own, after = padded[frame : frame + 3]
        start, end = (bisect(decoded.centres, frame + 0.5 + reach) for reach in (-_OWN_FRAMES, _OWN_FRAMES))
        near = decoded.characters[start:end]
        is_between_like = before == after != 0 and own in (0, before) and " " not in near
        is_lone_blank = own == 0 and not near
        if is_between_like or is_lone_blank:
            doubts.append((frame + 0.5, probabilities.item(frame)))
    return Decoded(decoded.characters, decoded.probabilities, decoded.centres, doubts)


def without_echoes(decoded: Decoded) -> Decoded:
    """A Han character or a kana is many frames wide, so the same one again two frames on is the same ink."""
    characters, centres = decoded.characters, decoded.centres
    if "".join(characters).isascii():
        return decoded
    for index in reversed(range(1, len(characters))):
        char = characters[index]
        is_close = centres[index] - centres[index - 1] <= 2
        if (
            char == characters[index - 1]
            and is_close
            and (char in "。，" or (is_square(char) and char.isalpha()))
        ):
            weaker = min(index - 1, index, key=decoded.probabilities.__getitem__)
            decoded = decoded[:weaker] + decoded[weaker + 1 :]
    return decoded
