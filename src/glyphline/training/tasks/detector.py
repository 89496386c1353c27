"""Training the detector."""

import random
from collections.abc import Iterator
from itertools import islice
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from glyphline.evaluation.metrics import page_scores
from glyphline.labels import Box
from glyphline.models.manifest import DetectorSpec
from glyphline.pipeline.detect.boxes import find_boxes, text_levels
from glyphline.pipeline.prepare import page_input, tensor
from glyphline.training import db
from glyphline.training.distillation import divergence
from glyphline.training.networks.detector import Detector
from glyphline.training.page_data import CROP_SIDE, PageData
from glyphline.training.recipe import Recipe
from glyphline.training.sources import Split, split_labels
from glyphline.training.tasks.base import Arguments, Batch, NetworkTask, device_of, stacked

_SPEC = DetectorSpec()
Maps = tuple[Tensor, Tensor]


class DetectorTask(NetworkTask):
    measure = "hmean"
    axes: ClassVar = {
        "images": {0: "batch", 2: "height", 3: "width"},
        "text": {0: "batch", 2: "rows", 3: "columns"},
    }

    def __init__(self, recipe: Recipe, splits: list[Split] | None = None) -> None:
        super().__init__(recipe)
        self._data = PageData(recipe, splits or split_labels(recipe))

    def batches(self, rng: random.Random, plain: bool = False) -> Iterator[Batch]:
        stream = self._data.crops(rng, lambda: self.spent.value)
        while True:
            crops = list(islice(stream, self.recipe.batch_size))
            yield {
                "images": stacked([tensor(crop.image, _SPEC.pixels) for crop in crops]),
                "maps": stacked([db.targets(crop.quads, crop.ignored, CROP_SIDE) for crop in crops]),
            }

    def loss(self, network: Detector, batch: Batch) -> Tensor:
        maps = network.outputs(batch["images"])
        loss = db.db_loss(*maps, batch, self.recipe.label_smoothing)
        return loss + self.distilled(network, maps, batch["images"])

    @torch.no_grad()
    def validate(self, network: Detector) -> dict[str, float]:
        scores: dict[str, float] = {}
        for name, pages in self._data.validation.items():
            results = []
            for page in pages:
                image = page_input(page.image, _SPEC)
                probability = network(stacked([image], device_of(network)))[0, 0].cpu().numpy()
                quads = find_boxes(text_levels(probability, image.shape[1:]), _SPEC)
                results.append((page.boxes, [Box("", quad) for quad in quads]))
            found = page_scores(results)
            scores |= {f"{name}/{measure}": found[measure] for measure in ("precision", "recall", "hmean")}
        return scores

    @staticmethod
    def spec(arguments: Arguments) -> DetectorSpec:
        return _SPEC

    @staticmethod
    def meaning(spec: DetectorSpec, outputs: list[np.ndarray]) -> np.ndarray:
        return outputs[0].ravel() > spec.threshold

    @staticmethod
    def finds_anything(meanings: list[np.ndarray]) -> bool:
        return any(text.any() for text in meanings)

    @staticmethod
    def agreement(ours: list[np.ndarray], theirs: list[np.ndarray]) -> float:
        """On the text pixels: most of a page is paper."""
        a, b = np.concatenate(ours), np.concatenate(theirs)
        return 100 * float(1 - (a != b).sum() / max(1, a.sum() + b.sum()))

    @staticmethod
    def divergence(network: Detector, outputs: Maps, teacher: Detector, taught: Maps) -> Tensor:
        ours, theirs = (torch.cat([text, torch.zeros_like(text)], 1) for text, _ in (outputs, taught))
        border = (outputs[1].float().sigmoid() - taught[1].float().sigmoid()).square().mean()
        return 10 * divergence(ours, theirs) / outputs[0].numel() + border
