"""Measuring exported networks: their speed, and the direction classifier's accuracy."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from torch import Tensor

from glyphline.models.runtime import Network
from glyphline.reader import Reader
from glyphline.synth.lines import LineSample
from glyphline.training.loop import TASKS
from glyphline.training.tasks.classifier import both_ways_up

_ROUNDS = 3


@dataclass(frozen=True)
class DirectionExam:
    name: str
    lines: Sequence[LineSample]

    def score(self, reader: Reader) -> float:
        spec = reader.model.manifest.classifier
        assert spec
        batch = both_ways_up(self.lines, spec)
        network = Network(reader.model.folder / spec.file)
        guesses = [network.run(image.numpy())[0].argmax() for image in batch["images"].split(1)]
        return 100 * float((batch["flipped"].numpy() == guesses).mean())


def milliseconds(task: str, paths: Sequence[Path], samples: Sequence[Tensor]) -> list[float]:
    """Of one thread for an image: the best of a few rounds, in which the files take turns."""
    networks = [Network(path) for path in paths]
    feeds = [TASKS[task].feed(image) for batch in samples for image in batch[:4].split(1)]
    calls = [(feed.pop("images"), feed) for feed in feeds]

    def once(network: Network) -> float:
        started = time.thread_time()
        for images, others in calls:
            network.run(images, None, **others)
        return 1000 * (time.thread_time() - started) / len(calls)

    rounds = [[once(network) for network in networks] for _ in range(_ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]
