"""The recogniser's task: learn the user's lines, and go on answering ordinary ones as it did.

The ordinary lines need no labels. A frozen copy of the starting network reads them, and its whole
distribution is the target. That holds thousands of characters in place with only a few fonts.
"""

import copy
import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from glyphline.core.alphabets import is_rare, knows_chinese
from glyphline.pipeline.prepare import line_input, line_width
from glyphline.synth.lines import LineMix, draw_line
from glyphline.synth.ordinary import ordinary_material
from glyphline.training.finetuning.lessons import Lessons
from glyphline.training.networks.recognizer import Recognizer, head_levels
from glyphline.training.recipe import Recipe
from glyphline.training.tasks.base import Batch, Task, stacked
from glyphline.training.tasks.recognizer import RecognizerTask, drill_offsets, labelled_batches, line_loss

_ORDINARY = LineMix(photographed=0.08, longest=36)
_CHINESE = 0.55
_REHEARSED = 0.25  # Ordinary pixels for each of the user's.
_REHEARSAL_WEIGHT = 0.5
_NEVER = -100.0


class AdaptationTask(Task):
    def __init__(self, recipe: Recipe, lessons: Lessons, trim: bool) -> None:
        super().__init__(recipe)
        assert self.start and isinstance(self.start.network, Recognizer)
        self._lessons, base, taught = lessons, self.start.network, lessons.characters()
        kept = [char for char in base.alphabet if char in taught or not (trim and is_rare(char))]
        self.new_characters = sorted(taught - set(base.alphabet))
        common, rare = head_levels("".join(kept + self.new_characters), syllables=True)
        self.arguments |= {"alphabet": common + rare, "syllables": True}
        self._spec = RecognizerTask.spec(self.arguments)
        self.untuned = Recognizer(**self.arguments)
        self.untuned.inherit(base)
        self.untuned.seed_rows(self.new_characters)
        self._teacher = _without(self.untuned, self.new_characters)
        self._learns_rare = any(map(is_rare, taught))
        self._offsets = drill_offsets([lessons.material], rare)
        self.keeps_chinese = not trim and knows_chinese(base.alphabet)
        if not self.keeps_chinese:
            self._teacher.rare_head = None  # No rare character is rehearsed.
        self._ordinary = ordinary_material(common + rare)

    def new_network(self) -> Recognizer:
        network = copy.deepcopy(self.untuned)
        if network.rare_head is not None:
            network.rare_head.requires_grad_(self._learns_rare)
        return network

    def batches(self, rng: random.Random, plain: bool = False) -> Iterator[Batch]:
        classes = {char: index for index, char in enumerate(self.untuned.alphabet, 1)}
        samples = self._lessons.samples(rng)
        for batch in labelled_batches(
            rng, samples, self.recipe.batch_size, classes, self._offsets, self._spec
        ):
            lines, _, _, width = batch["images"].shape
            strips = [self._strip(rng, width) for _ in range(max(1, int(lines * _REHEARSED + rng.random())))]
            yield {**batch, "ordinary": stacked(strips)}

    def _strip(self, rng: random.Random, width: int) -> np.ndarray:
        """Ordinary lines end to end. As wide as the user's, they go through in one batch with them."""
        mix = replace(_ORDINARY, chinese=float(self.keeps_chinese and rng.random() < _CHINESE))
        pieces: list[np.ndarray] = []
        while sum(piece.shape[2] for piece in pieces) < width:
            crop = draw_line(rng, self._ordinary, mix).image
            pieces.append(line_input(crop, self._spec, line_width(crop, self._spec)))
        return np.concatenate(pieces, 2)[..., :width]

    def samples(self) -> list[Tensor]:
        batches = list(islice(self.batches(random.Random("samples")), 8))
        return [batch[kind][:4] for kind in ("images", "ordinary") for batch in batches]

    def keeps_statistics(self, batch: Batch) -> bool:
        return True  # The user's lines would pull them away from ordinary text.

    def loss(self, network: Recognizer, batch: Batch) -> Tensor:
        features = network.frames(torch.cat([batch["images"], batch["ordinary"]]))
        own, ordinary = features.split([len(batch["images"]), len(batch["ordinary"])])
        teacher = self._teacher.to(features.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        drift = RecognizerTask.divergence(network, ordinary, teacher, teacher.frames(batch["ordinary"]))
        return line_loss(network, own, batch) + _REHEARSAL_WEIGHT * drift

    def validate(self, network: Recognizer) -> dict[str, float]:
        return {}  # What counts is the exported model, which is measured afterwards.


@torch.no_grad()
def _without(network: Recognizer, characters: list[str]) -> Recognizer:
    """A frozen copy that never reads these characters."""
    frozen = copy.deepcopy(network).eval().requires_grad_(False)
    rows = frozen.head_rows()
    for head, row in (rows[char] for char in characters):
        head.weight[row], head.bias[row] = 0, _NEVER
    return frozen
