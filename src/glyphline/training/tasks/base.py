"""What the training loop asks of a task."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from glyphline.errors import DataError
from glyphline.training.recipe import Recipe
from glyphline.training.weights import NETWORKS, load_weights

Batch = dict[str, Tensor]  # Always has "images".


class Task(ABC):
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.start = load_weights(recipe.start_from) if recipe.start_from else None
        self.arguments: dict[str, Any] = recipe.network.model_dump(mode="json", exclude_none=True)
        if self.start:
            if self.start.facts["task"] != recipe.task:
                raise DataError(
                    f"{recipe.start_from} holds a {self.start.facts['task']}, not a {recipe.task}"
                )
            if self.arguments:
                raise DataError("start_from brings its own network; remove the [network] section")
            self.arguments = dict(self.start.facts["arguments"])

    def new_network(self) -> nn.Module:
        return self.start.network if self.start else NETWORKS[self.recipe.task](**self.arguments)

    @abstractmethod
    def batches(self, rng: random.Random) -> Iterator[Batch]:
        """Training batches, without end."""

    def samples(self) -> list[Tensor]:
        """Inputs on which export calibrates INT8 and checks its result."""
        return [batch["images"] for batch in islice(self.batches(random.Random("samples")), 12)]

    def keeps_statistics(self, batch: Batch) -> bool:
        """Whether to normalise the batch by the running statistics, and not by its own."""
        return False

    @abstractmethod
    def loss(self, network: Any, batch: Batch) -> Tensor: ...

    @abstractmethod
    def validate(self, network: Any) -> dict[str, float]:
        """Scores, each named "set/measure"."""


def stacked(images: list[np.ndarray], device: torch.device | None = None) -> Tensor:
    return torch.from_numpy(np.stack(images)).to(device)


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters()).device
