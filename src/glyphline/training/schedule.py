"""The learning rate over a run, and the record of validations that it and early stopping go by."""

import math
from dataclasses import dataclass

from glyphline.training.recipe import Optimizer


@dataclass
class Record:
    best: float | None = None
    stale: int = 0  # Validations since the best.
    plateaus: int = 0

    def note(self, score: float, patience: int) -> None:
        if self.best is None or score > self.best:
            self.best, self.stale = score, 0
        else:
            self.stale += 1
            self.plateaus += self.stale % (patience + 1) == 0


def learning_rate(settings: Optimizer, step: int, spent: float, plateaus: int = 0) -> float:
    """`spent` is the part of the budget, so that schedules work in minutes as they do in steps."""
    match settings.schedule:
        case "linear":  # Until the fall begins, the budget can still be changed.
            left = min(1.0, (1 - spent) / settings.decay) if settings.decay else 1.0
        case "constant":
            left = 1.0
        case "cosine":
            left = (1 + math.cos(math.pi * spent)) / 2
        case "step":
            left = settings.factor ** int(spent * (settings.cuts + 1))
        case "exponential":
            left = settings.factor ** (spent * settings.cuts)
        case "plateau":
            left = settings.factor**plateaus
    return settings.learning_rate * min(1.0, (step + 1) / (settings.warmup_steps + 1)) * left
