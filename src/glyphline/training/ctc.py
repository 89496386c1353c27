"""CTC loss for the two-level head, with optional windows and case-blind labels.

A line's loss involves only the blank and the line's own characters, so only those columns of the
log-probabilities are formed. Where the synthesiser knows a character's place, the character may be emitted
only in a window around it. That shortens CTC's slow start, puts each peak on its ink, which gives word boxes,
and spares the rare head all other frames.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from glyphline.core.alphabets import is_rare
from glyphline.synth.lines import LineSample
from glyphline.training.networks.recognizer import Recognizer
from glyphline.training.sampled_softmax import log_probabilities

ENCODED = ("targets", "lengths", "columns", "other_case", "allowed")
_OUTSIDE_WINDOW = -30.0  # Finite, so that a crowded line still has a path.
_PEAK = math.log(0.3)  # The gate's least probability at a frame that stands for its character.


def frames_needed(text: str) -> int:
    """Repeats need a blank between them."""
    return len(text) + sum(a == b for a, b in zip(text.lower(), text.lower()[1:], strict=False))


def encode(samples: Sequence[LineSample], frames: int, classes: Mapping[str, int]) -> dict[str, Tensor]:
    """Give each distinct character of a line a column, with its class, its other case and its frames."""
    shape = (len(samples), max(1, *(len(sample.text) for sample in samples)))
    targets, columns, other_case = (np.zeros(shape, np.int64) for _ in range(3))
    allowed = np.zeros((shape[0], frames, shape[1]), bool)
    for line, sample in enumerate(samples):
        distinct: dict[int, int] = {}
        spans = None if sample.spans is None else (sample.spans * frames).tolist()
        for position, char in enumerate(sample.text):
            own = classes[char]
            other = classes.get(char.swapcase(), own) if sample.case_blind else own
            column = distinct.setdefault(min(own, other), len(distinct))
            targets[line, position], columns[line, column], other_case[line, column] = column + 1, own, other
            window = slice(None) if spans is None else _window(char, spans[position], frames)
            allowed[line, window, column] = True
    lengths = np.array([len(sample.text) for sample in samples])
    arrays = targets, lengths, columns, other_case, allowed
    return dict(zip(ENCODED, map(torch.from_numpy, arrays), strict=True))


def _window(char: str, span: list[float], frames: int) -> slice:
    left, right = span
    # At least two steps wide. Forced into one, a character on its edge is read twice or not at all.
    reach = 2.0 if is_rare(char) else 2.5 + (max(0, right - left) / 2 if char == " " else 0)
    centre = min(max((left + right) / 2, 0.5), frames - 0.5)
    return slice(max(0, round(centre - reach)), round(centre + reach))


def ctc_loss(network: Recognizer, features: Tensor, batch: Mapping[str, Tensor]) -> Tensor:
    """Minus the log-probability of each line's label."""
    lines, frames, _ = features.shape
    columns, other_case, allowed = batch["columns"], batch["other_case"], batch["allowed"]
    common = network.common_head(features).float().log_softmax(2)

    def of_common(classes: Tensor) -> Tensor:
        return common.gather(2, classes.clamp(max=network.gate)[:, None].expand(-1, frames, -1))

    emitted = of_common(columns)
    emitted = torch.where(
        (other_case != columns)[:, None], torch.logaddexp(emitted, of_common(other_case)), emitted
    )
    if network.rare_head is not None:
        gated = columns >= network.gate
        line, frame = (allowed & gated[:, None]).any(2).nonzero(as_tuple=True)
        wanted, is_peak = (columns - network.gate).clamp(min=0)[line], common[line, frame, -1] > _PEAK
        offsets = (batch["drills"][line], batch["rare_offsets"]) if "rare_offsets" in batch else None
        which = log_probabilities(network.rare_head, features[line, frame], wanted, is_peak, offsets)
        which = which * gated[line]
        emitted = emitted.index_put((line, frame), which, accumulate=True)
    scores = torch.cat([common[:, :, :1], emitted + ~allowed * _OUTSIDE_WINDOW], 2)
    losses = F.ctc_loss(
        scores.transpose(0, 1),
        batch["targets"],
        torch.full((lines,), frames),
        batch["lengths"],
        reduction="none",
    )
    # PyTorch's gradient includes that of a softmax over the columns. Ours are only some of the classes.
    mass = scores.exp().sum((1, 2))
    return losses - (mass - mass.detach())
