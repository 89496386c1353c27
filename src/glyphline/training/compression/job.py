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

    @property
    def trains(self) -> bool:
        return bool(self.prune or self.pact or self.teacher)

    @property
    def advice(self) -> str:
        """What may mend a result that lost too much."""
        remedies = {
            "prune less": self.prune,
            "give more --minutes": self.trains,
            "add --pact": self.int8 and not self.pact,
            "keep --float32": self.int8 and not self.trains,
        }
        return ", or ".join(remedy for remedy, applies in remedies.items() if applies)


def table(scores: Sequence[Score]) -> str:
    width = max(len(score.name) for score in scores)
    rows = (f"{score.name:{width}}  {score.before:9,.2f}  {score.after:9,.2f}" for score in scores)
    return "\n".join([f"{'':{width}}  {'Before':>9}  {'After':>9}", *rows])
