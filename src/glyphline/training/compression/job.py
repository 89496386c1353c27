"""What is asked of compression, and what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from glyphline.training.finetuning.job import Score
from glyphline.training.quantize import Calibration
from glyphline.training.recipe import Budget, TaskName


@dataclass(frozen=True)
class Job:
    model: str
    output: Path
    only: Sequence[TaskName] = ()  # By default, every network that has its weights.
    prune: float = 0.0  # The share of the convolutions' weights to remove.
    pact: bool = False
    teacher: str | None = None
    int8: bool = True
    calibration: Calibration = "average"
    budget: Budget = field(default_factory=lambda: Budget(minutes=10))  # For all training together.
    max_loss: float = 1.0  # In points, on each exam.
    labels: Sequence[Path] = ()
    fonts: Sequence[Path] = ()
    text: Path | None = None
    assets: Path | None = None


def table(scores: Sequence[Score]) -> str:
    width = max(len(score.name) for score in scores)
    rows = (f"{score.name:{width}}  {score.before:9,.2f}  {score.after:9,.2f}" for score in scores)
    return "\n".join([f"{'':{width}}  {'Before':>9}  {'After':>9}", *rows])
