"""Training the recogniser."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator

import torch
from torch import Tensor

from glyphline import alphabets
from glyphline.decoding.greedy import decode_greedy
from glyphline.errors import DataError
from glyphline.evaluation.metrics import line_scores
from glyphline.models.manifest import RecognizerSpec
from glyphline.stages.prepare import line_input, line_width
from glyphline.synth.lines import LineSample
from glyphline.training import ctc
from glyphline.training.line_data import LineData
from glyphline.training.networks.recognizer import FRAME_WIDTH, Recognizer, head_order
from glyphline.training.recipe import Recipe
from glyphline.training.sources import Split, drawn_alphabet, split_labels
from glyphline.training.tasks.base import Batch, Task, device_of, stacked

_SPEC = RecognizerSpec()
_TYPICAL_WIDTH = (
    192  # `batch_size` counts lines this wide; a batch holds more short lines, or fewer long ones.
)
_NARROW_WIDTH = 56
_BUCKET_RATIO = 1.16


class RecognizerTask(Task):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        splits = split_labels(recipe)
        self.alphabet = self.arguments["alphabet"] = head_order(self._alphabet(splits))
        self._classes = {char: index for index, char in enumerate(self.alphabet, 1)}
        self._data = LineData(recipe, splits, self.alphabet)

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
        """Lines are stretched a little to their bucket's width, so nothing is padded, as in reading."""
        drill_log_odds = torch.tensor(self._data.drill_log_odds)
        buckets: dict[int, list[LineSample]] = defaultdict(list)
        for sample in self._data.samples(rng):
            width = _bucket_width(rng, sample)
            buckets[width].append(sample)
            if len(buckets[width]) >= max(2, self.recipe.batch_size * _TYPICAL_WIDTH // width):
                samples = buckets.pop(width)
                images = stacked([line_input(sample.image, _SPEC, width) for sample in samples])
                batch = {"images": images, **ctc.encode(samples, width // FRAME_WIDTH, self._classes)}
                if any(drills := [sample.is_drill for sample in samples]):
                    # Added to the logits, so that drills teach shapes but not their false frequencies.
                    batch |= {"drills": torch.tensor(drills).float(), "rare_offsets": drill_log_odds}
                yield batch

    def is_untypical(self, batch: Batch) -> bool:
        return batch["images"].shape[-1] < _NARROW_WIDTH  # Lone characters.

    def loss(self, network: Recognizer, batch: Batch) -> Tensor:
        features = network.frames(batch["images"])
        # For each 16 pixels, about a character, so that every batch weighs the same.
        return ctc.ctc_loss(network, features, batch).mean() / (features.shape[1] / 4)

    @torch.no_grad()
    def validate(self, network: Recognizer) -> dict[str, float]:
        scores: dict[str, float] = {}
        for name, samples in self._data.validation.items():
            pairs = []
            for sample in samples:
                image = stacked(
                    [line_input(sample.image, _SPEC, line_width(sample.image, _SPEC))], device_of(network)
                )
                classes, probabilities, _ = network(image, torch.tensor(0))
                decoded = decode_greedy(
                    classes[0].cpu().numpy(), probabilities[0].cpu().numpy(), self.alphabet
                )
                read = "".join(decoded.characters).strip()
                pairs.append(
                    (sample.text.upper(), read.upper()) if sample.case_blind else (sample.text, read)
                )
            scores |= {f"{name}/{measure}": value for measure, value in line_scores(pairs).items()}
        return scores


def _bucket_width(rng: random.Random, sample: LineSample) -> int:
    """The bucket just below or just above the width at which the line will be read."""
    step = _SPEC.width_step
    bucket = int(math.log(line_width(sample.image, _SPEC) / step, _BUCKET_RATIO) + rng.random())
    while (width := round(_BUCKET_RATIO**bucket) * step) < ctc.frames_needed(sample.text) * FRAME_WIDTH:
        bucket += 1
    return width
