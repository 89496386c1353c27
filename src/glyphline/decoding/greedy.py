"""Greedy CTC decoding: take each frame's best class, merge repeats, drop blanks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glyphline.alphabets import is_rare


@dataclass(frozen=True)
class Decoded:
    """One entry a character."""

    characters: list[str]
    probabilities: list[float]
    centres: list[float]  # In frames from the line's start.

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
        return self[:start] + new + self[end:]

    def stretched(self, scale: float) -> "Decoded":
        """With its centres in frames of which `scale` make one of its own."""
        return Decoded(self.characters, self.probabilities, [centre * scale for centre in self.centres])


def decode_greedy(classes: np.ndarray, probabilities: np.ndarray, alphabet: Sequence[str]) -> Decoded:
    edges = np.flatnonzero(np.concatenate(([True], classes[1:] != classes[:-1], [True])))
    starts, ends = edges[:-1], edges[1:]
    kept = classes[starts] != 0
    return Decoded(
        [alphabet[index - 1] for index in classes[starts[kept]].tolist()],
        np.maximum.reduceat(probabilities, starts)[kept].tolist(),
        ((starts + ends)[kept] / 2).tolist(),
    )


def without_echoes(decoded: Decoded) -> Decoded:
    """A Han character is many frames wide, so the same one again two frames on is the same ink."""
    characters, centres = decoded.characters, decoded.centres
    if "".join(characters).isascii():
        return decoded
    for index in reversed(range(1, len(characters))):
        char = characters[index]
        is_close = centres[index] - centres[index - 1] <= 2
        if char == characters[index - 1] and is_close and (is_rare(char) or char in "。，"):
            weaker = min(index - 1, index, key=decoded.probabilities.__getitem__)
            decoded = decoded[:weaker] + decoded[weaker + 1 :]
    return decoded
