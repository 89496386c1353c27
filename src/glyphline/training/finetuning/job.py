"""What is asked of fine-tuning, and what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


@dataclass(frozen=True)
class Job:
    output: Path
    labels: Sequence[Path] = ()
    fonts: Sequence[Path] = ()
    text: Path | None = None
    base: str = "default"
    minutes: float = 10.0
    detector: bool = False
    trim: bool = False  # Drop the Han characters and syllables that the material lacks.
    max_loss: float = 2.0  # In points, on each kind of ordinary text.


class Score(NamedTuple):
    """A measure of a model: a percentage, unless its name says otherwise."""

    name: str
    before: float
    after: float
    must_gain: bool = False  # If not, it may lose a little.

    def __str__(self) -> str:
        return f"{self.name}: {self.before:.1f} before, {self.after:.1f} after"


def as_provenance(scores: Sequence[Score]) -> dict[str, list[float]]:
    return {score.name: [round(score.before, 2), round(score.after, 2)] for score in scores}
