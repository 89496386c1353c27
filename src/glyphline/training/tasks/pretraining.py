"""Self-supervised pre-training of a recogniser, after PP-OCRv3's TextRotNet.

Each unlabelled line is shown as it is, mirrored, flipped or turned over, and every frame must say which. That
takes knowing what letters look like. The four answers stand in the place of the blank and an alphabet.
"""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from glyphline.core.errors import DataError, InputError
from glyphline.inputs.folders import expand
from glyphline.inputs.opening import load_image
from glyphline.labels import refuse_bad_rows
from glyphline.pipeline.prepare import line_input, line_width, resized
from glyphline.progress import track
from glyphline.synth.augmentation import augmented
from glyphline.synth.lines import LineSample
from glyphline.training.line_batches import by_width
from glyphline.training.networks.recognizer import Recognizer
from glyphline.training.recipe import Recipe
from glyphline.training.tasks.base import Batch, Task, device_of, stacked
from glyphline.training.tasks.recognizer import PRETEXT_ALPHABET, RecognizerTask

_FLIPS = [(), (-1,), (-2,), (-2, -1)]
_HELD_SHARE = 0.05


class PretrainingTask(Task):
    measure = "accuracy"

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self._spec = RecognizerTask.spec(self.arguments | {"alphabet": ""})
        self.arguments["alphabet"] = PRETEXT_ALPHABET
        lines = self._load()
        if len(lines) < 2:
            raise DataError("pre-training takes at least 2 unlabelled images")
        random.Random(0).shuffle(lines)
        held = min(recipe.validation_size, max(1, int(len(lines) * _HELD_SHARE)))
        self._held, self._lines = lines[:held], lines[held:]

    def _load(self) -> list[np.ndarray]:
        lines, problems = [], []
        files = list(expand(map(str, self.recipe.unlabelled), lambda error: problems.append(str(error))))
        for file in track(files, "Loading lines"):
            try:
                image = load_image(Path(file))
                lines.append(resized(image, line_width(image, self._spec), self._spec.height))
            except InputError as error:
                problems.append(str(error))
        refuse_bad_rows(problems)
        return lines

    def batches(self, rng: random.Random, plain: bool = False) -> Iterator[Batch]:
        def lines() -> Iterator[LineSample]:
            while True:
                yield augmented(rng, LineSample(rng.choice(self._lines), ""), self.recipe.augmentations)

        for _, images in by_width(rng, lines(), self.recipe.batch_size, self._spec):
            yield _flipped(images, [rng.randrange(len(_FLIPS)) for _ in images])

    def loss(self, network: Recognizer, batch: Batch) -> Tensor:
        logits = network.common_head(network.frames(batch["images"])).float().transpose(1, 2)
        wanted, smoothing = batch["flips"][:, None].expand(-1, logits.shape[2]), self.recipe.label_smoothing
        return self.mined(
            F.cross_entropy(logits, wanted, reduction="none", label_smoothing=smoothing).mean(1)
        )

    @torch.no_grad()
    def validate(self, network: Recognizer) -> dict[str, float]:
        right = []
        for line in self._held:
            copies = stacked([line_input(line, self._spec, line.shape[1])] * len(_FLIPS), device_of(network))
            batch = _flipped(copies, list(range(len(_FLIPS))))
            guesses = network.common_head(network.frames(batch["images"])).mean(1).argmax(1).cpu()
            right += (guesses == batch["flips"]).tolist()
        return {"unlabelled/accuracy": 100 * sum(right) / len(right)}


def _flipped(images: Tensor, flips: list[int]) -> Batch:
    shown = [image.flip(_FLIPS[flip]) for image, flip in zip(images, flips, strict=True)]
    return {"images": torch.stack(shown), "flips": torch.tensor(flips)}
