"""Training the direction classifier."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import ClassVar

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from glyphline.models.manifest import ClassifierSpec
from glyphline.pipeline.prepare import direction_input
from glyphline.synth.lines import LineSample
from glyphline.training.distillation import divergence
from glyphline.training.line_data import LineData
from glyphline.training.networks.classifier import Classifier
from glyphline.training.recipe import Recipe
from glyphline.training.sources import drawn_alphabet, split_labels
from glyphline.training.tasks.base import Arguments, Batch, NetworkTask, device_of, stacked


class ClassifierTask(NetworkTask):
    measure = "accuracy"
    axes: ClassVar = {"images": {0: "batch"}, "directions": {0: "batch"}}

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self._spec = self.spec(self.arguments)
        self._data = LineData(recipe, split_labels(recipe), drawn_alphabet(recipe))

    def batches(self, rng: random.Random, plain: bool = False) -> Iterator[Batch]:
        samples = self._data.samples(rng, lambda: self.spent.value, plain)
        while True:
            yield both_ways_up(list(islice(samples, max(1, self.recipe.batch_size // 2))), self._spec)

    def loss(self, network: Classifier, batch: Batch) -> Tensor:
        logits, smoothing = network.outputs(batch["images"]).float(), self.recipe.label_smoothing
        losses = F.cross_entropy(logits, batch["flipped"], reduction="none", label_smoothing=smoothing)
        return self.mined(losses) + self.distilled(network, logits, batch["images"])

    @torch.no_grad()
    def validate(self, network: Classifier) -> dict[str, float]:
        scores: dict[str, float] = {}
        for name, samples in self._data.validation.items():
            batch = both_ways_up([sample for sample in samples if sample.text] or samples, self._spec)
            guesses = network(batch["images"].to(device_of(network))).argmax(1).cpu()
            scores[f"{name}/accuracy"] = 100 * (guesses == batch["flipped"]).float().mean().item()
        return scores

    @staticmethod
    def spec(arguments: Arguments) -> ClassifierSpec:
        return ClassifierSpec(**{key: arguments[key] for key in ("height", "width") if key in arguments})

    @staticmethod
    def meaning(spec: ClassifierSpec, outputs: list[np.ndarray]) -> int:
        return int(outputs[0].argmax())

    @staticmethod
    def agreement(ours: list[int], theirs: list[int]) -> float:
        return 100 * float(np.equal(ours, theirs).mean())

    @staticmethod
    def divergence(network: Classifier, outputs: Tensor, teacher: Classifier, taught: Tensor) -> Tensor:
        return divergence(outputs, taught) / len(outputs)


def both_ways_up(samples: Sequence[LineSample], spec: ClassifierSpec) -> Batch:
    crops = [crop for sample in samples for crop in (sample.image, cv2.rotate(sample.image, cv2.ROTATE_180))]
    return {
        "images": stacked([direction_input(crop, spec) for crop in crops]),
        "flipped": torch.arange(len(crops)) % 2,
    }
