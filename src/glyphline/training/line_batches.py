"""Lines gathered into batches of one width."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import torch

from glyphline.models.manifest import RecognizerSpec
from glyphline.pipeline.prepare import BUCKET_RATIO, line_input, line_width
from glyphline.synth.lines import LineSample
from glyphline.training import ctc
from glyphline.training.networks.recognizer import FRAME_WIDTH

_TYPICAL_WIDTH = 192  # A batch's size counts lines this wide: it holds more short lines, or fewer long ones.


def by_width(
    rng: random.Random, samples: Iterable[LineSample], size: int, spec: RecognizerSpec
) -> Iterator[tuple[list[LineSample], torch.Tensor]]:
    """Lines are stretched a little to their bucket's width, so nothing is padded, as in reading."""
    buckets: dict[int, list[LineSample]] = defaultdict(list)
    for sample in samples:
        width = _bucket_width(rng, sample, spec)
        buckets[width].append(sample)
        if len(buckets[width]) >= max(2, size * _TYPICAL_WIDTH // width):
            lines = buckets.pop(width)
            yield lines, torch.from_numpy(np.stack([line_input(line.image, spec, width) for line in lines]))


def _bucket_width(rng: random.Random, sample: LineSample, spec: RecognizerSpec) -> int:
    """The bucket just below or just above the width at which the line will be read."""
    step = spec.width_step
    bucket = int(math.log(line_width(sample.image, spec) / step, BUCKET_RATIO) + rng.random())
    while (width := round(BUCKET_RATIO**bucket) * step) < ctc.frames_needed(sample.text) * FRAME_WIDTH:
        bucket += 1
    return width
