"""Pooling the scores of characters that have one shape, among which a recogniser splits its confidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glyphline.pipeline.scripts import look_alikes, persian

_OTHER_TWIN = 0.1  # In nats, so that the recogniser's own choice wins a tie.
_NEVER = -69.0


@dataclass(frozen=True)
class Twins:
    classes: np.ndarray  # A row for each shape, filled up with 0.

    @classmethod
    def of(cls, alphabet: Sequence[str]) -> "Twins | None":
        """None for an alphabet that has no two such characters."""
        shapes = [
            *zip(*look_alikes.SHAPES.values(), strict=True),
            *zip(persian.ARABIC, persian.PERSIAN, strict=True),
        ]
        rows = [
            [alphabet.index(char) + 1 for char in shape if char != " " and char in alphabet]
            for shape in shapes
        ]
        table = [[*row, 0][:3] for row in rows if len(row) > 1]
        return cls(np.array(table)) if table else None

    def best(self, classes: np.ndarray, probabilities: np.ndarray, common: np.ndarray) -> list[np.ndarray]:
        """Each frame's best class and its probability, from those outputs and the common head's."""
        chances = common[:, self.classes] * (self.classes > 0)
        frames, shapes = np.arange(len(common)), chances.sum(2).argmax(1)
        own = chances[frames, shapes]
        pooled = np.minimum(own.sum(1), 1).reshape(classes.shape)
        twins = self.classes[shapes, own.argmax(1)].reshape(classes.shape)
        return [np.where(pooled > probabilities, twins, classes), np.maximum(pooled, probabilities)]

    def log_scores(self, scores: np.ndarray, any_twin: bool) -> np.ndarray:
        """`scores`, changed in place: the likeliest twin has the sum or, if `any_twin`, each does."""
        is_class = self.classes > 0
        own = np.where(is_class, scores[:, self.classes], _NEVER)
        pooled = np.minimum(np.logaddexp.reduce(own, axis=2, keepdims=True), 0)
        is_best = own.argmax(2)[..., None] == np.arange(own.shape[2])
        shared = np.where(is_best, pooled, pooled - _OTHER_TWIN if any_twin else _NEVER)
        scores[:, self.classes[is_class]] = shared[:, is_class]
        return scores
