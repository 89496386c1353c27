"""The one training loop."""

import copy
import ctypes
import logging
import platform
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import torch
from accelerate import Accelerator
from torch import nn
from torch.utils.data import DataLoader, IterableDataset, get_worker_info
from torch.utils.tensorboard import SummaryWriter

from glyphline.errors import DataError
from glyphline.parallel import allowed_cores
from glyphline.training.checkpoint import RunState
from glyphline.training.optimizer import build_optimizers, learning_rate
from glyphline.training.recipe import Recipe
from glyphline.training.tasks.base import Batch, Task
from glyphline.training.tasks.classifier import ClassifierTask
from glyphline.training.tasks.detector import DetectorTask
from glyphline.training.tasks.recognizer import RecognizerTask
from glyphline.training.weights import Trained, save_weights, write_tensors

CHECKPOINT_NAME = "checkpoint.safetensors"
SAMPLES_NAME = "samples.safetensors"
_SETTLING = 0.8  # The part of the budget after which batch statistics are frozen.
TASKS: dict[str, type[Task]] = {
    "detector": DetectorTask,
    "classifier": ClassifierTask,
    "recognizer": RecognizerTask,
}

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Report:
    step: int
    spent: float  # The part of the budget, from 0 to 1.
    loss: float
    scores: dict[str, float]  # Empty but after a validation.


class _Batches(IterableDataset[Batch]):
    def __init__(self, task: Task, seed: str) -> None:
        self.task, self.seed = task, seed

    def __iter__(self) -> Iterator[Batch]:
        cv2.setNumThreads(1)
        worker = get_worker_info()
        return self.task.batches(random.Random(f"{self.seed}/{worker.id if worker else 0}"))


class _Loss(nn.Module):
    """Puts a task's whole loss behind one forward call, where Accelerate casts and synchronises."""

    def __init__(self, task: Task, network: nn.Module) -> None:
        super().__init__()
        self.task, self.network = task, network

    def forward(self, batch: Batch) -> torch.Tensor:
        return self.task.loss(self.network, batch)


def train(recipe: Recipe, folder: Path, report: Callable[[Report], None] = lambda _: None) -> Path:
    """Train, or resume the run in `folder`. Returns the path of the weights."""
    weights = folder / f"{recipe.task}.safetensors"
    if weights.exists() and not (folder / CHECKPOINT_NAME).exists():
        raise DataError(f"{weights} exists and no run made it here; choose a new folder")
    return run(TASKS[recipe.task](recipe), folder, report)


def run(task: Task, folder: Path, report: Callable[[Report], None]) -> Path:
    recipe = task.recipe
    checkpoint, weights = folder / CHECKPOINT_NAME, folder / f"{recipe.task}.safetensors"
    _keep_freed_memory()
    accelerator = Accelerator(cpu=not torch.cuda.is_available(), mixed_precision=_precision(recipe))
    torch.set_num_threads(min(torch.get_num_threads(), allowed_cores()))
    torch.manual_seed(recipe.seed)
    torch.set_flush_denormal(True)  # A confident softmax is full of denormals, which CPUs crawl through.
    network = task.new_network().to(accelerator.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    identity = {"task": recipe.task, "arguments": task.arguments}
    state = RunState(
        identity, network, copy.deepcopy(network).eval(), build_optimizers(network, recipe.optimizer)
    )
    if checkpoint.exists():
        state.restore(checkpoint)
    spent = recipe.budget.spent(state.step, state.seconds)
    if spent >= 1:
        logger.warning("%s: this run has already spent its budget; raise it, or choose a new folder", folder)
    elif state.step:
        logger.warning("%s: resuming from step %d", folder, state.step)
    loss_of = accelerator.prepare(_Loss(task, network.train()))
    # Seeded by the step too, so that a resumed run does not see its first batches again.
    stream = _Batches(task, f"{recipe.seed}/{state.step}/{accelerator.process_index}")
    batches = iter(DataLoader(stream, batch_size=None, num_workers=recipe.workers))
    log = (
        SummaryWriter(folder / "tensorboard", purge_step=state.step + 1)
        if accelerator.is_main_process
        else None
    )

    if log is not None and spent < 1:
        write_tensors(folder / SAMPLES_NAME, {str(n): t.half() for n, t in enumerate(task.samples())}, {})

    while spent < 1:
        started = time.monotonic()
        batch = {name: value.to(accelerator.device) for name, value in next(batches).items()}
        rate = learning_rate(recipe.optimizer, state.step, spent)
        _freeze_statistics(network, spent > _SETTLING or task.keeps_statistics(batch))
        loss = _step(accelerator, state, loss_of(batch), rate)
        # Summed over the processes, so that all of them agree on when to stop.
        used = torch.tensor([time.monotonic() - started, len(batch["images"])], device=accelerator.device)
        seconds, count = accelerator.reduce(used, "sum").tolist()
        state.seconds += seconds / accelerator.num_processes
        state.samples += round(count)
        spent = recipe.budget.spent(state.step, state.seconds)
        if log is None:
            continue
        if spent >= 1 or state.step % recipe.save_every == 0:
            state.save(checkpoint)
            save_weights(weights, Trained(state.average, state.facts()))
        scores = task.validate(state.average) if spent >= 1 or state.step % recipe.validate_every == 0 else {}
        for name, value in {"train/loss": loss, "train/learning_rate": rate, **scores}.items():
            log.add_scalar(name, value, state.step)
        report(Report(state.step, min(spent, 1), loss, scores))
    if log is not None:
        log.close()
        save_weights(
            weights, Trained(state.average, state.facts())
        )  # A kill may have fallen between the two saves.
    accelerator.wait_for_everyone()
    return weights


def _step(accelerator: Accelerator, state: RunState, loss: torch.Tensor, rate: float) -> float:
    accelerator.backward(loss)
    if not torch.isfinite(nn.utils.clip_grad_norm_(state.network.parameters(), 5.0)):
        raise DataError(f"training diverged at step {state.step + 1}; lower optimizer.learning_rate")
    for optimizer in state.optimizers:
        optimizer.param_groups[0]["lr"] = rate
        optimizer.step()
        optimizer.zero_grad()
    state.step += 1
    # The moving average is what is validated and kept: it reads well long before the rate has fallen.
    pull = max(0.004, 10 / (state.step + 9))
    with torch.no_grad():
        for kept, new in zip(
            state.average.state_dict().values(), state.network.state_dict().values(), strict=True
        ):
            if kept.is_floating_point():
                kept.lerp_(new, pull)
    return loss.item()


def _freeze_statistics(network: nn.Module, frozen: bool) -> None:
    """Normalise as reading does. Lines are batched by width, so a batch's own statistics hint at its text."""
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.train(not frozen)


def _keep_freed_memory() -> None:
    """glibc hands each large tensor back to the system, and pays for its pages again at the next step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 1 << 25)


def _precision(recipe: Recipe) -> str:
    """bfloat16 only where the hardware has it: emulated, it is many times slower than float32."""
    if recipe.precision != "auto":
        return {"float32": "no", "bfloat16": "bf16"}[recipe.precision]
    if torch.cuda.is_available():
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "no"
    return "bf16" if torch.cpu._is_avx512_bf16_supported() else "no"
