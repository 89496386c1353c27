"""Training the direction classifier."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice

import cv2
import torch
import torch.nn.functional as F
from torch import Tensor

from glyphline.models.manifest import ClassifierSpec
from glyphline.stages.prepare import direction_input
from glyphline.synth.lines import LineSample
from glyphline.training.line_data import LineData
from glyphline.training.networks.classifier import Classifier
from glyphline.training.recipe import Recipe
from glyphline.training.sources import drawn_alphabet, split_labels
from glyphline.training.tasks.base import Batch, Task, device_of, stacked


class ClassifierTask(Task):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self._data = LineData(recipe, split_labels(recipe), drawn_alphabet(recipe))

    def batches(self, rng: random.Random) -> Iterator[Batch]:
        samples = self._data.samples(rng)
        while True:
            yield _both_ways_up(list(islice(samples, max(1, self.recipe.batch_size // 2))))

    def loss(self, network: Classifier, batch: Batch) -> Tensor:
        return F.cross_entropy(network.logits(batch["images"]).float(), batch["flipped"])

    @torch.no_grad()
    def validate(self, network: Classifier) -> dict[str, float]:
        scores: dict[str, float] = {}
        for name, samples in self._data.validation.items():
            batch = _both_ways_up([sample for sample in samples if sample.text] or samples)
            guesses = network(batch["images"].to(device_of(network))).argmax(1).cpu()
            scores[f"{name}/accuracy"] = 100 * (guesses == batch["flipped"]).float().mean().item()
        return scores


def _both_ways_up(samples: Sequence[LineSample]) -> Batch:
    crops = [crop for sample in samples for crop in (sample.image, cv2.rotate(sample.image, cv2.ROTATE_180))]
    spec = ClassifierSpec()
    return {
        "images": stacked([direction_input(crop, spec) for crop in crops]),
        "flipped": torch.arange(len(crops)) % 2,
    }
