"""Training the detector."""

import random
from collections.abc import Iterator
from itertools import islice

import torch
from torch import Tensor

from glyphline.evaluation.metrics import page_scores
from glyphline.labels import Box
from glyphline.models.manifest import DetectorSpec
from glyphline.stages.boxes import find_boxes, text_levels
from glyphline.stages.prepare import page_input, tensor
from glyphline.training import db
from glyphline.training.networks.detector import Detector
from glyphline.training.page_data import CROP_SIDE, PageData
from glyphline.training.recipe import Recipe
from glyphline.training.sources import Split, split_labels
from glyphline.training.tasks.base import Batch, Task, device_of, stacked

_SPEC = DetectorSpec()


class DetectorTask(Task):
    def __init__(self, recipe: Recipe, splits: list[Split] | None = None) -> None:
        super().__init__(recipe)
        self._data = PageData(recipe, splits or split_labels(recipe))

    def batches(self, rng: random.Random) -> Iterator[Batch]:
        stream = self._data.crops(rng)
        while True:
            crops = list(islice(stream, self.recipe.batch_size))
            yield {
                "images": stacked([tensor(crop.image, _SPEC.pixels) for crop in crops]),
                "maps": stacked([db.targets(crop.quads, crop.ignored, CROP_SIDE) for crop in crops]),
            }

    def loss(self, network: Detector, batch: Batch) -> Tensor:
        return db.db_loss(*network.maps(batch["images"]), batch)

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
