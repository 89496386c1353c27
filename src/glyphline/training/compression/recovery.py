"""Training a slimmed network to answer as its teacher does.

That needs no labels, and so holds thousands of characters in place with only a few fonts.
"""

import random
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor

from glyphline.pipeline.prepare import tensor
from glyphline.synth.lines import LineMix, LineSample, draw_line
from glyphline.training.finetuning.lessons import Lessons
from glyphline.training.line_batches import by_width
from glyphline.training.loop import TASKS
from glyphline.training.networks.base import Network
from glyphline.training.networks.recognizer import Recognizer
from glyphline.training.page_data import PageData
from glyphline.training.recipe import Real, Recipe
from glyphline.training.sources import Split, load_material
from glyphline.training.tasks.base import Arguments, Batch, Task, stacked
from glyphline.training.tasks.classifier import both_ways_up
from glyphline.training.tasks.recognizer import NARROW_WIDTH

_OWN_SHARE = 0.5

Images = Callable[[random.Random], Iterator[Tensor]]  # Batches without end.


def images_for(recipe: Recipe, arguments: Arguments, lessons: Lessons, alphabet: str) -> Images:
    """The recipe's synthetic text, and as much of the user's material."""
    spec, size, synthetic = TASKS[recipe.task].spec(arguments), recipe.batch_size, recipe.synthetic
    assert synthetic
    if recipe.task == "detector":
        own = [Split("own", Real(labels=Path()), lessons.pages, [])] if lessons.pages else []
        data = PageData(recipe, own)

        def pages(rng: random.Random) -> Iterator[Tensor]:
            crops = data.crops(rng, lambda: 1.0)
            while True:
                yield stacked([tensor(crop.image, spec.pixels) for crop in islice(crops, size)])

        return pages
    material, mix = load_material(synthetic, alphabet), LineMix(synthetic.chinese, synthetic.photos)

    def lines(rng: random.Random) -> Iterator[LineSample]:
        own = lessons.samples(rng) if lessons.lines or lessons.material else None
        while True:
            yield next(own) if own and rng.random() < _OWN_SHARE else draw_line(rng, material, mix)

    def directions(rng: random.Random) -> Iterator[Tensor]:
        stream = lines(rng)
        while True:
            yield both_ways_up(list(islice(stream, size // 2)), spec)["images"]

    def widths(rng: random.Random) -> Iterator[Tensor]:
        return (images for _, images in by_width(rng, lines(rng), size, spec))

    return directions if recipe.task == "classifier" else widths


class RecoveryTask(Task):
    def __init__(self, recipe: Recipe, images: Images, teacher: Network, was_pruned: bool) -> None:
        super().__init__(recipe)
        self._images, self._teacher, self._was_pruned = images, teacher, was_pruned

    def new_network(self) -> Network:
        network = super().new_network()
        if isinstance(network, Recognizer) and network.rare_head is not None:
            network.rare_head.requires_grad_(False)  # A short run sees few of its characters.
        return network

    def batches(self, rng: random.Random, plain: bool = False) -> Iterator[Batch]:
        return ({"images": images} for images in self._images(rng))

    def keeps_statistics(self, batch: Batch) -> bool:
        """Only pruning makes them wrong."""
        return not self._was_pruned or batch["images"].shape[-1] < NARROW_WIDTH

    def loss(self, network: Network, batch: Batch) -> Tensor:
        images = batch["images"]
        teacher = self._teacher.to(images.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        return TASKS[self.recipe.task].divergence(
            network, network.outputs(images), teacher, teacher.outputs(images)
        )

    def validate(self, network: Network) -> dict[str, float]:
        return {}  # What counts is the exported model, which is measured afterwards.
