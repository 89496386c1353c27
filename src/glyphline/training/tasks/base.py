"""What the training loop asks of a task, and what export and compression ask of a network's own task."""

import multiprocessing
import random
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from glyphline.core.errors import DataError
from glyphline.training import pact
from glyphline.training.networks.base import Network
from glyphline.training.quantize import Feed
from glyphline.training.recipe import Recipe
from glyphline.training.weights import NETWORKS, Trained, load_network

Batch = dict[str, Tensor]  # The first holds the network's main input.
Arguments = dict[str, Any]  # A network's.


class Task(ABC):
    measure: ClassVar[str] = ""  # The score that early stopping and the plateau schedule watch.

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.spent = multiprocessing.RawValue("d", 1.0)  # Of the budget. Workers see the loop change it.
        self.start = load_network(recipe.start_from, recipe.task) if recipe.start_from else None
        self.arguments: Arguments = recipe.network.model_dump(mode="json", exclude_none=True)
        if self.start:
            try:
                self.arguments = recipe.network.grown_from(self.start.facts["arguments"], recipe.task)
            except ValueError as error:
                raise DataError(str(error)) from None
        if recipe.pact:
            self.arguments["clips"] = True

    def new_network(self) -> Network:
        network = NETWORKS[self.recipe.task](**self.arguments)
        if self.start:
            network.inherit(self.start.network)
            if self.recipe.pact and not self.start.facts["arguments"].get("clips"):
                pact.fit_clips(network, [images[:4] for images in self.samples()])
        return network

    @abstractmethod
    def batches(self, rng: random.Random, plain: bool = False) -> Iterator[Batch]:
        """Without end. `plain` leaves out the augmentations, after which a line may be anyone's guess."""

    def samples(self) -> list[Tensor]:
        """Inputs on which export calibrates INT8 and checks its result."""
        return [batch["images"] for batch in islice(self.batches(random.Random("samples"), plain=True), 12)]

    def keeps_statistics(self, batch: Batch) -> bool:
        """Whether to normalise the batch by the running statistics, and not by its own."""
        return False

    @abstractmethod
    def loss(self, network: Any, batch: Batch) -> Tensor: ...

    @abstractmethod
    def validate(self, network: Any) -> dict[str, float]:
        """Scores, each named "set/measure"."""

    def mined(self, losses: Tensor) -> Tensor:
        """The mean over the hardest samples of a batch."""
        if self.recipe.hardest < 1:
            losses = losses.topk(max(1, round(self.recipe.hardest * len(losses)))).values
        return losses.mean()


class NetworkTask(Task):
    """Trains one of a model's three networks on labels, and knows what its tensors mean."""

    axes: ClassVar[dict[str, dict[int, str]]]  # The exported tensors, and their axes of any size.
    teacher: Network | None = None

    @staticmethod
    @abstractmethod
    def spec(arguments: Arguments) -> Any:
        """The network's part of the manifest."""

    @staticmethod
    def feed(images: Tensor) -> Feed:
        """The exported network's inputs."""
        return {"images": images.numpy()}

    @staticmethod
    @abstractmethod
    def meaning(spec: Any, outputs: list[np.ndarray]) -> Any:
        """What reading takes from the outputs for one image."""

    @staticmethod
    def finds_anything(meanings: list[Any]) -> bool:
        """A network that finds nothing agrees perfectly with any export of it."""
        return True

    @staticmethod
    @abstractmethod
    def agreement(ours: list[Any], theirs: list[Any]) -> float:
        """Of two lists of meanings, in percent."""

    @staticmethod
    @abstractmethod
    def divergence(network: Any, outputs: Any, teacher: Any, taught: Any) -> Tensor:
        """How far a network's `outputs` are from a teacher's for the same images."""

    @classmethod
    def as_teacher(cls, teacher: Trained, student: Arguments, source: Path, whole: bool = True) -> Network:
        """Unless it is to teach the `whole` task, it may lack some of the student's classes."""
        ours, theirs = cls.spec(student), cls.spec(teacher.facts["arguments"])
        for key in ("height", "width", "pixels"):
            if getattr(ours, key, None) != getattr(theirs, key, None):
                raise DataError(f"{source}: a teacher must have the same network.{key} as its student")
        return teacher.network.eval().requires_grad_(False)

    def new_network(self) -> Network:
        network = super().new_network()
        if settings := self.recipe.distillation:
            trained = load_network(settings.teacher, self.recipe.task)
            self.teacher = self.as_teacher(
                trained, self.arguments, settings.teacher, not settings.where_right
            )
        return network

    def distilled(self, network: Network, outputs: Any, images: Tensor) -> Tensor | float:
        """The teacher's part of the loss."""
        if self.teacher is None or self.recipe.distillation is None:
            return 0.0
        taught = self.teacher.to(images.device).outputs(images)
        return self.recipe.distillation.weight * self.divergence(network, outputs, self.teacher, taught)


def stacked(images: list[np.ndarray], device: torch.device | None = None) -> Tensor:
    return torch.from_numpy(np.stack(images)).to(device)


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters()).device
