"""One network's way: scan, prune, recover, and learn its INT8 ranges."""

import random
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import torch

from glyphline.core.errors import ModelError
from glyphline.models import hub
from glyphline.models.store import find_model
from glyphline.training import loop
from glyphline.training.compression.job import Job
from glyphline.training.compression.plot import plot_scan
from glyphline.training.compression.pruning import Pruner
from glyphline.training.compression.recovery import RecoveryTask, images_for
from glyphline.training.finetuning.lessons import Lessons
from glyphline.training.networks.base import Network
from glyphline.training.recipe import Budget, Optimizer, Pact, Recipe, Synthetic, TaskName
from glyphline.training.weights import load_network, load_weights, save_weights

_BATCH_SIZES = {"recognizer": 32, "detector": 6, "classifier": 64}
_SAMPLE_BATCHES = 12
_SCANNED_IMAGES = {"recognizer": 4, "detector": 1, "classifier": 8}  # Of each of those batches.
_PACT_SHARE = 0.3  # Of the training, if recovery comes first.
_RECOVERY = Optimizer(learning_rate=0.002, weight_decay=0.02, warmup_steps=20, decay=0.7)
_PACT = Optimizer(learning_rate=0.0002, weight_decay=0, warmup_steps=20, decay=0.7)

Progress = Callable[[str, float], None]  # What is being done, and how much of it, from 0 to 1.


class Slimming:
    def __init__(
        self, job: Job, task: TaskName, weights: Path, lessons: Lessons, alphabet: str, chinese: bool
    ) -> None:
        """Checks all that can be checked before any training."""
        self.task, self._job = task, job
        self.trained = load_network(weights, task)
        arguments = self.trained.facts["arguments"]
        source = _teachers_folder(job.teacher) if job.teacher else weights
        self._teacher = loop.TASKS[task].as_teacher(load_network(source, task), arguments, source)
        material = {"assets": job.assets} if job.assets else {"bundled": True}
        self._recipe = Recipe(
            task=task,
            budget=job.budget,
            alphabet="default" if chinese else "latin",
            synthetic=Synthetic.model_validate({"chinese": 0.4 * chinese, **material}),
            batch_size=_BATCH_SIZES[task],
            save_every=10**9,
            validate_every=10**9,
            validation_size=1,
        )
        self._images = images_for(self._recipe, arguments, lessons, alphabet)
        self.samples = list(islice(self._images(random.Random("samples")), _SAMPLE_BATCHES))

    @torch.no_grad()
    def prune(self, picture: Path) -> None:
        whole, divergence = self.trained.network, loop.TASKS[self.task].divergence
        batches = [images[: _SCANNED_IMAGES[self.task]] for images in self.samples]
        answers = [whole.outputs(images) for images in batches]

        def loss(network: Network) -> float:
            pairs = zip(batches, answers, strict=True)
            return sum(float(divergence(network, network.outputs(x), whole, y)) for x, y in pairs) / len(
                batches
            )

        pruner = Pruner(self.trained, batches[0])
        scan = pruner.scan(loss)
        plan = pruner.plan(scan, self._job.prune)
        plot_scan(picture, self.task, scan, plan)
        self.trained = pruner.pruned(plan)

    def train(self, share: float, scratch: Path, progress: Progress) -> None:
        """For this share of the job's budget."""
        recovers = bool(self._job.prune or self._job.teacher)
        if recovers:
            self._learn("Recovering", share * (1 - _PACT_SHARE * self._job.pact), None, scratch, progress)
        if self._job.pact:
            self._learn("Quantising", share * (_PACT_SHARE if recovers else 1), Pact(), scratch, progress)

    def _learn(self, doing: str, share: float, pact: Pact | None, scratch: Path, progress: Progress) -> None:
        folder, whole = scratch / f"{self.task}-{doing}", self._job.budget
        save_weights(folder / "start.safetensors", self.trained)
        budget = Budget(
            steps=whole.steps and max(1, round(share * whole.steps)),
            minutes=whole.minutes and share * whole.minutes,
        )
        settings = {
            "start_from": folder / "start.safetensors",
            "budget": budget,
            "optimizer": _PACT if pact else _RECOVERY,
            "pact": pact,
        }
        was_pruned = bool(self._job.prune) and not pact
        task = RecoveryTask(self._recipe.model_copy(update=settings), self._images, self._teacher, was_pruned)
        self.trained = load_weights(
            loop.run(task, folder, lambda report: progress(f"{doing} the {self.task}", report.spent))
        )


def _teachers_folder(name: str) -> Path:
    if name in hub.PRESETS:  # Not worth a download.
        raise ModelError(f"{name} has no weights to teach with; use a model that Glyphline trained")
    return find_model(name).folder
