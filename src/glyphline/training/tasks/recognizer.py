"""Training the recogniser."""

import copy
import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, cast

import numpy as np
import torch
from torch import Tensor, nn

from glyphline.core.errors import DataError, ModelError
from glyphline.decoding.greedy import decode_greedy
from glyphline.evaluation.metrics import line_scores
from glyphline.models.manifest import Pixels, RecognizerSpec
from glyphline.pipeline.prepare import line_input, line_width
from glyphline.synth.lines import LineSample
from glyphline.synth.material import Material
from glyphline.training import ctc
from glyphline.training.distillation import divergence
from glyphline.training.line_batches import by_width
from glyphline.training.line_data import LineData
from glyphline.training.networks.recognizer import FRAME_WIDTH, Recognizer, head_levels
from glyphline.training.quantize import Feed
from glyphline.training.recipe import Recipe
from glyphline.training.sources import REDUCED, Split, drawn_alphabet, split_labels
from glyphline.training.tasks.base import Arguments, Batch, NetworkTask, device_of, stacked
from glyphline.training.weights import Trained

PRETEXT_ALPHABET = "\ufdd0\ufdd1\ufdd2"  # Of a pre-trained network. Unicode keeps these out of all text.
NARROW_WIDTH = 56  # Lone characters are too unlike other lines to give batch statistics.
_SPEC = RecognizerSpec()
_AS_LOW = 0.03  # Nats for each 16 pixels.
_NEVER = -30.0  # The score of a character that a teacher lacks.


class RecognizerTask(NetworkTask):
    measure = "character_accuracy"
    axes: ClassVar = {
        "images": {0: "batch", 3: "width"},
        "classes": {0: "batch", 1: "frames"},
        "probabilities": {0: "batch", 1: "frames"},
        "log_probabilities": {0: "detailed_frames"},
        "common": {0: "all_frames"},
        "rare": {0: "gated_frames"},
        "rare_frames": {0: "gated_frames"},
    }

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        splits = split_labels(recipe)
        common, rare = head_levels(self._alphabet(splits), self.arguments.get("syllables", False))
        self.alphabet = self.arguments["alphabet"] = common + rare
        self._spec = self.spec(self.arguments)
        self._classes = {char: index for index, char in enumerate(self.alphabet, 1)}
        self._fold = str.lower if recipe.alphabet == "reduced" else str
        self._data = LineData(
            recipe, splits, drawn_alphabet(recipe) if self._fold is not str else self.alphabet
        )
        self._offsets = drill_offsets(
            [self._data.material, *(one.material for one in self._data.scripts if one.is_known)], rare
        )

    def new_network(self) -> Recognizer:
        network = cast(Recognizer, super().new_network())
        if self.start:
            network.seed_rows(sorted(set(self.alphabet) - set(self.start.facts["arguments"]["alphabet"])))
        return network

    def _alphabet(self, splits: list[Split]) -> str:
        first_use: dict[str, str] = {}
        binding = (split for split in splits if not split.settings.drop_unknown)
        for label in (label for split in binding for label in split.training + split.validation):
            for char in label.text + "".join(box.text for box in label.boxes or () if not box.ignored):
                first_use.setdefault(char, label.place)
        name, drawn = self.recipe.alphabet, drawn_alphabet(self.recipe)
        known = self.arguments.get("alphabet", "").removeprefix(PRETEXT_ALPHABET)
        if name == "data":
            return known + "".join(sorted({" ", *first_use, *drawn}))
        if "alphabet" not in self.recipe.model_fields_set:  # Nothing is dropped unasked.
            drawn += known
        for char, place in first_use.items():
            if char not in drawn:
                raise DataError(
                    f'{place}: {char!r} is not in the {name} alphabet; set alphabet = "data", or drop_unknown'
                )
        return REDUCED if name == "reduced" else drawn

    def _spelt(self, sample: LineSample) -> LineSample:
        """As the alphabet writes it. Only real lines, which have no spans, can lose characters."""
        text = self._fold(sample.text)
        if any(char not in self._classes for char in text):
            text = " ".join("".join(char for char in text if char in self._classes).split())
        return sample if text == sample.text else replace(sample, text=text)

    def batches(self, rng: random.Random, plain: bool = False) -> Iterator[Batch]:
        samples = map(self._spelt, self._data.samples(rng, lambda: self.spent.value, plain))
        return labelled_batches(
            rng, samples, self.recipe.batch_size, self._classes, self._offsets, self._spec
        )

    def keeps_statistics(self, batch: Batch) -> bool:
        return batch["images"].shape[-1] < NARROW_WIDTH

    def loss(self, network: Recognizer, batch: Batch) -> Tensor:
        features = network.frames(batch["images"])
        losses = line_losses(network, features, batch)
        loss = self.mined(losses)
        if smoothing := self.recipe.label_smoothing:
            evenness = -network.common_head(features).float().log_softmax(2).mean()
            loss = (1 - smoothing) * loss + smoothing * evenness
        if (settings := self.recipe.distillation) and settings.where_right:
            return loss + settings.weight * self._reminded(network, features, batch, losses.detach())
        return loss + self.distilled(network, features, batch["images"])

    def _reminded(
        self, network: Recognizer, features: Tensor, batch: Batch, losses: Tensor
    ) -> Tensor | float:
        """The teacher's part of the loss, from the lines on which its own is about as low as `losses`."""
        lines = (batch["columns"] < network.gate).all(1)
        if not lines.any():
            return 0.0
        part = {name: batch[name][lines] for name in ("images", *ctc.ENCODED)}
        teacher = cast(Recognizer, self.teacher).to(features.device)
        taught = teacher.frames(part["images"])
        right = line_losses(teacher, taught, part) < losses[lines] + _AS_LOW
        ours, theirs = network.common_head(features[lines][right]), teacher.common_head(taught[right])
        return divergence(ours.flatten(0, 1), theirs.flatten(0, 1)) / (
            features.shape[0] * features.shape[1] / 4
        )

    def validate(self, network: Recognizer) -> dict[str, float]:
        scores: dict[str, float] = {}
        for name, samples in self._data.validation.items():
            pairs = []
            for sample in map(self._spelt, samples):
                read = read_line(network, sample.image, self._spec)
                pairs.append(
                    (sample.text.upper(), read.upper()) if sample.case_blind else (sample.text, read)
                )
            scores |= {f"{name}/{measure}": value for measure, value in line_scores(pairs).items()}
        return scores

    @staticmethod
    def spec(arguments: Arguments) -> RecognizerSpec:
        if arguments["alphabet"] == PRETEXT_ALPHABET:
            raise ModelError("a recognizer that is only pre-trained reads nothing; give it to start_from")
        pixels = Pixels(mean=(0.5,), std=(0.5,)) if arguments.get("pixels") == "fixed" else _SPEC.pixels
        height = arguments.get("height", _SPEC.height)
        return RecognizerSpec(pixels=pixels, height=height, alphabet=arguments["alphabet"])

    @staticmethod
    def feed(images: Tensor) -> Feed:
        return {"images": images.numpy(), "detail": np.array(0, np.int64)}

    @staticmethod
    def meaning(spec: RecognizerSpec, outputs: list[np.ndarray]) -> str:
        return "".join(decode_greedy(outputs[0][0], outputs[1][0], spec.alphabet).characters)

    @staticmethod
    def finds_anything(meanings: list[str]) -> bool:
        return any(meanings)

    @staticmethod
    def agreement(ours: list[str], theirs: list[str]) -> float:
        return line_scores(list(zip(ours, theirs, strict=True)))["character_accuracy"]

    @staticmethod
    def divergence(network: Recognizer, outputs: Tensor, teacher: Recognizer, taught: Tensor) -> Tensor:
        """For each 16 pixels."""
        ours, theirs = outputs.flatten(0, 1), taught.flatten(0, 1)
        common = teacher.common_head(theirs)
        total = divergence(network.common_head(ours), common)
        if network.rare_head is not None and teacher.rare_head is not None:
            gated = common.argmax(1) == teacher.gate
            total = total + divergence(network.rare_head(ours[gated]), teacher.rare_head(theirs[gated]))
        return total / (len(ours) / 4)

    @classmethod
    def as_teacher(cls, teacher: Trained, student: Arguments, source: Path, whole: bool = True) -> Recognizer:
        """With the student's classes, in the student's order."""
        theirs = teacher.facts["arguments"]
        missing = sorted(set(student["alphabet"]) - set(theirs["alphabet"]))
        if missing and whole:
            raise DataError(
                f"{source}: the teacher lacks {len(missing):,} of its student's characters "
                f"({' '.join(missing[:8])})"
            )
        classes = {"alphabet": student["alphabet"], "syllables": student.get("syllables", False)}
        network = Recognizer(**theirs | classes)
        network.inherit(super().as_teacher(teacher, student, source))
        for head, row in map(network.requires_grad_(False).head_rows().__getitem__, missing):
            head.weight[row], head.bias[row] = 0, _NEVER
        if capitals := set(filter(str.isupper, theirs["alphabet"])) - set(student["alphabet"]):
            network.common_head = _EitherCase(network, teacher.network, capitals)
        return network.eval().requires_grad_(False)


class _EitherCase(nn.Module):
    """A teacher's head for a student that reads `capitals` as small letters: the likelier case speaks."""

    def __init__(self, network: Recognizer, teacher: Any, capitals: set[str]) -> None:
        head, theirs = network.common_head, teacher.head_rows()
        super().__init__()
        self.in_features = head.in_features
        self.small, self.capitals = head, copy.deepcopy(head).requires_grad_(False)
        for char, (_, row) in network.head_rows().items():
            if char.upper() in capitals:
                source, its_row = theirs[char.upper()]
                self.capitals.weight[row], self.capitals.bias[row] = (
                    source.weight[its_row],
                    source.bias[its_row],
                )

    def forward(self, input: Tensor) -> Tensor:
        return torch.maximum(self.small(input), self.capitals(input))


def labelled_batches(
    rng: random.Random,
    samples: Iterable[LineSample],
    size: int,
    classes: dict[str, int],
    offsets: Tensor,
    spec: RecognizerSpec = _SPEC,
) -> Iterator[Batch]:
    for lines, images in by_width(rng, samples, size, spec):
        batch = {"images": images, **ctc.encode(lines, images.shape[-1] // FRAME_WIDTH, classes)}
        if len(offsets) and any(drills := [line.is_drill for line in lines]):
            # Added to the logits, so that drills teach shapes but not their false frequencies.
            batch |= {"drills": torch.tensor(drills).float(), "rare_offsets": offsets}
        yield batch


def drill_offsets(materials: Iterable[Material | None], rare: str) -> Tensor:
    """For each character of the rare head, how much likelier drills make it, as a logarithm."""
    odds = {char: value for one in materials if one for char, value in one.text.drill_log_odds().items()}
    undrilled = min(odds.values(), default=0.0)
    return torch.tensor([odds.get(char, undrilled) for char in rare])


def line_losses(network: Recognizer, features: Tensor, batch: Batch) -> Tensor:
    """For each 16 pixels, about a character, so that every batch weighs the same."""
    return ctc.ctc_loss(network, features, batch) / (features.shape[1] / 4)


def line_loss(network: Recognizer, features: Tensor, batch: Batch) -> Tensor:
    return line_losses(network, features, batch).mean()


@torch.no_grad()
def read_line(network: Recognizer, crop: np.ndarray, spec: RecognizerSpec = _SPEC) -> str:
    """In the frames' order, as labels are in training."""
    image = stacked([line_input(crop, spec, line_width(crop, spec))], device_of(network))
    classes, probabilities, *_ = network(image, torch.tensor(0))
    decoded = decode_greedy(classes[0].cpu().numpy(), probabilities[0].cpu().numpy(), network.alphabet)
    return "".join(decoded.characters).strip()
