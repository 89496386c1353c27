"""The recogniser's task: learn the user's lines, and go on answering ordinary ones as it did.

The ordinary lines need no labels. A frozen copy of the starting network reads them, and its whole
distribution is the target. That holds thousands of characters in place with only a few fonts.
"""

import copy
import math
import random
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice

import torch
import torch.nn.functional as F
from torch import Tensor

from glyphline.alphabets import UNKNOWN, is_han, is_rare
from glyphline.synth.lines import LineMix, draw_line
from glyphline.synth.ordinary import ordinary_material
from glyphline.training.finetuning.lessons import Lessons
from glyphline.training.line_batches import by_width
from glyphline.training.networks.recognizer import Recognizer, head_levels
from glyphline.training.recipe import Recipe
from glyphline.training.tasks.base import Batch, Task
from glyphline.training.tasks.recognizer import drill_offsets, labelled_batches, line_loss

_REHEARSED = 0.3  # Ordinary pixels for each of the user's.
_REHEARSAL_WEIGHT = 1.0
_TEMPERATURE = 2.0
_NEVER = -100.0


class AdaptationTask(Task):
    def __init__(self, recipe: Recipe, lessons: Lessons, trim: bool) -> None:
        super().__init__(recipe)
        assert self.start and isinstance(self.start.network, Recognizer)
        self._lessons, base, taught = lessons, self.start.network, lessons.characters()
        kept = [char for char in base.alphabet if char in taught or not (trim and is_rare(char))]
        self.new_characters = sorted(taught.keys() - set(base.alphabet))
        common, rare = head_levels("".join(kept + self.new_characters), syllables=True)
        self.arguments |= {"alphabet": common + rare, "syllables": True}
        self.untuned = Recognizer(**self.arguments)
        self.untuned.inherit(base)
        _seed_rows(self.untuned, self.new_characters)
        self._teacher = _without(self.untuned, self.new_characters)
        self._learns_rare = any(map(is_rare, taught))
        self._offsets = drill_offsets(lessons.material, rare)
        self.keeps_chinese = not trim and sum(map(is_han, base.alphabet)) > 5000
        self._ordinary = ordinary_material(common + rare)
        self._mix = LineMix(chinese=0.55 * self.keeps_chinese, photographed=0.08, longest=20)

    def new_network(self) -> Recognizer:
        network = copy.deepcopy(self.untuned)
        if network.rare_head is not None:
            network.rare_head.requires_grad_(self._learns_rare)
        return network

    def batches(self, rng: random.Random) -> Iterator[Batch]:
        classes = {char: index for index, char in enumerate(self.untuned.alphabet, 1)}
        size = self.recipe.batch_size
        drawn = (draw_line(rng, self._ordinary, self._mix) for _ in count())
        own = labelled_batches(rng, self._lessons.samples(rng), size, classes, self._offsets)
        for batch, (_, ordinary) in zip(own, by_width(rng, drawn, round(size * _REHEARSED)), strict=True):
            yield {**batch, "ordinary": ordinary}

    def samples(self) -> list[Tensor]:
        batches = list(islice(self.batches(random.Random("samples")), 6))
        return [batch[kind][:8] for kind in ("images", "ordinary") for batch in batches]

    def keeps_statistics(self, batch: Batch) -> bool:
        return True

    def loss(self, network: Recognizer, batch: Batch) -> Tensor:
        return line_loss(network, batch) + _REHEARSAL_WEIGHT * self._drift(network, batch["ordinary"])

    def _drift(self, network: Recognizer, images: Tensor) -> Tensor:
        """How far the network's answers are from the teacher's, for each 16 pixels."""
        teacher = self._teacher.to(images.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        ours, theirs = network.frames(images).flatten(0, 1), teacher.frames(images).flatten(0, 1)
        common = teacher.common_head(theirs)
        drift = _divergence(network.common_head(ours), common)
        if network.rare_head is not None and self.keeps_chinese:
            gated = common.argmax(1) == teacher.gate
            drift = drift + _divergence(network.rare_head(ours[gated]), teacher.rare_head(theirs[gated]))
        return drift / (len(ours) / 4)

    def validate(self, network: Recognizer) -> dict[str, float]:
        return {}  # What counts is the exported model, which is measured afterwards.


def _divergence(logits: Tensor, target: Tensor) -> Tensor:
    ours, theirs = ((one.float() / _TEMPERATURE).log_softmax(1) for one in (logits, target))
    return F.kl_div(ours, theirs, reduction="sum", log_target=True) * _TEMPERATURE


@torch.no_grad()
def _seed_rows(network: Recognizer, new: list[str]) -> None:
    """A new letter starts as its plain form, or as "unknown", which is what was read in its place."""
    rows = network.head_rows()
    plain = {char: unicodedata.normalize("NFKD", char)[0] for char in new if not is_rare(char)}
    parents = {char: form if form in rows and form not in plain else UNKNOWN for char, form in plain.items()}
    heirs = Counter(parents.values())
    for char, parent in parents.items():
        if parent in rows and not is_rare(parent):
            (head, row), (_, source) = rows[char], rows[parent]
            head.weight[row] = head.weight[source]
            head.bias[row] = head.bias[source] - math.log(1 + heirs[parent])


@torch.no_grad()
def _without(network: Recognizer, characters: list[str]) -> Recognizer:
    """A frozen copy that never reads these characters."""
    frozen = copy.deepcopy(network).eval().requires_grad_(False)
    rows = frozen.head_rows()
    for head, row in (rows[char] for char in characters):
        head.weight[row], head.bias[row] = 0, _NEVER
    return frozen
