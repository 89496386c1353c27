"""Training the recogniser."""

import random
from collections.abc import Iterable, Iterator

import numpy as np
import torch
from torch import Tensor

from glyphline import alphabets
from glyphline.decoding.greedy import decode_greedy
from glyphline.errors import DataError
from glyphline.evaluation.metrics import line_scores
from glyphline.models.manifest import RecognizerSpec
from glyphline.stages.prepare import line_input, line_width
from glyphline.synth.lines import LineSample
from glyphline.synth.material import Material
from glyphline.training import ctc
from glyphline.training.line_batches import by_width
from glyphline.training.line_data import LineData
from glyphline.training.networks.recognizer import FRAME_WIDTH, Recognizer, head_levels
from glyphline.training.recipe import Recipe
from glyphline.training.sources import Split, drawn_alphabet, split_labels
from glyphline.training.tasks.base import Batch, Task, device_of, stacked

_SPEC = RecognizerSpec()
_NARROW_WIDTH = 56


class RecognizerTask(Task):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        splits = split_labels(recipe)
        common, rare = head_levels(self._alphabet(splits), self.arguments.get("syllables", False))
        self.alphabet = self.arguments["alphabet"] = common + rare
        self._classes = {char: index for index, char in enumerate(self.alphabet, 1)}
        self._data = LineData(recipe, splits, self.alphabet)
        self._offsets = drill_offsets(self._data.material, rare)

    def _alphabet(self, splits: list[Split]) -> str:
        first_use: dict[str, str] = {}
        for label in (label for split in splits for label in split.training + split.validation):
            for char in label.text + "".join(box.text for box in label.boxes or () if not box.ignored):
                first_use.setdefault(char, label.place)
        if self.recipe.alphabet == "data":
            return self.arguments.get("alphabet", "") + "".join(
                sorted({" ", *first_use, *drawn_alphabet(self.recipe)})
            )
        alphabet = alphabets.named(self.recipe.alphabet)
        for char, place in first_use.items():
            if char not in alphabet:
                raise DataError(
                    f'{place}: {char!r} is not in the {self.recipe.alphabet} alphabet; set alphabet = "data"'
                )
        return alphabet

    def new_network(self) -> Recognizer:
        network = Recognizer(**self.arguments)
        if self.start:
            assert isinstance(self.start.network, Recognizer)
            network.inherit(self.start.network)
        return network

    def batches(self, rng: random.Random) -> Iterator[Batch]:
        yield from labelled_batches(
            rng, self._data.samples(rng), self.recipe.batch_size, self._classes, self._offsets
        )

    def keeps_statistics(self, batch: Batch) -> bool:
        return batch["images"].shape[-1] < _NARROW_WIDTH  # Lone characters are too unlike other lines.

    def loss(self, network: Recognizer, batch: Batch) -> Tensor:
        return line_loss(network, network.frames(batch["images"]), batch)

    def validate(self, network: Recognizer) -> dict[str, float]:
        scores: dict[str, float] = {}
        for name, samples in self._data.validation.items():
            pairs = []
            for sample in samples:
                read = read_line(network, sample.image)
                pairs.append(
                    (sample.text.upper(), read.upper()) if sample.case_blind else (sample.text, read)
                )
            scores |= {f"{name}/{measure}": value for measure, value in line_scores(pairs).items()}
        return scores


def labelled_batches(
    rng: random.Random, samples: Iterable[LineSample], size: int, classes: dict[str, int], offsets: Tensor
) -> Iterator[Batch]:
    for lines, images in by_width(rng, samples, size):
        batch = {"images": images, **ctc.encode(lines, images.shape[-1] // FRAME_WIDTH, classes)}
        if len(offsets) and any(drills := [line.is_drill for line in lines]):
            # Added to the logits, so that drills teach shapes but not their false frequencies.
            batch |= {"drills": torch.tensor(drills).float(), "rare_offsets": offsets}
        yield batch


def drill_offsets(material: Material | None, rare: str) -> Tensor:
    """For each character of the rare head, how much likelier drills make it, as a logarithm."""
    odds = material.text.drill_log_odds() if material else {}
    undrilled = min(odds.values(), default=0.0)
    return torch.tensor([odds.get(char, undrilled) for char in rare])


def line_loss(network: Recognizer, features: Tensor, batch: Batch) -> Tensor:
    """For each 16 pixels, about a character, so that every batch weighs the same."""
    return ctc.ctc_loss(network, features, batch).mean() / (features.shape[1] / 4)


@torch.no_grad()
def read_line(network: Recognizer, crop: np.ndarray) -> str:
    """In the frames' order, as labels are in training."""
    image = stacked([line_input(crop, _SPEC, line_width(crop, _SPEC))], device_of(network))
    classes, probabilities, _ = network(image, torch.tensor(0))
    decoded = decode_greedy(classes[0].cpu().numpy(), probabilities[0].cpu().numpy(), network.alphabet)
    return "".join(decoded.characters).strip()
