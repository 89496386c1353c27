"""The CRNN recogniser: a backbone, a sequence layer, and a head in two levels.

The common head scores every frame over the blank, the Latin characters and one gate class that means
"a Han character". The rare head says which, and runs only on the frames where the gate wins. It holds
most of the weights, so Latin text is read as fast as by a model that has no Han characters at all.
"""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import filterfalse
from typing import Any

import torch
from torch import Tensor, nn

from glyphline.core.alphabets import UNKNOWN, is_han, is_rare
from glyphline.training.design import RECOGNIZER_CHANNELS
from glyphline.training.networks import backbones
from glyphline.training.networks.base import Network, Shapes
from glyphline.training.networks.columns import Columns
from glyphline.training.networks.layers import Residual, Stages, conv
from glyphline.training.networks.sequences import sequence_layer

FRAME_WIDTH = 4
_LEAST_GATE = (2.0, -1.0, 1e-4)  # For each `detail`: above it, the rare head runs although the gate lost.


def head_levels(characters: str, syllables: bool) -> tuple[str, str]:
    """The common head's characters and the rare head's. With `syllables`, Hangul is rare too."""
    belongs = is_rare if syllables else is_han
    distinct = dict.fromkeys(characters)
    return "".join(filterfalse(belongs, distinct)), "".join(filter(belongs, distinct))


class RareHead(nn.Linear):
    """With `hidden`, it has a residual layer of its own: depth that costs nothing on Latin text."""

    def __init__(self, features: int, characters: int, hidden: int | None) -> None:
        super().__init__(features, characters)
        self.body = None
        if hidden:
            back = nn.Linear(hidden, features, bias=False)
            nn.init.zeros_(back.weight)
            self.body = nn.Sequential(nn.Linear(features, hidden), nn.ReLU(), back)

    def features(self, input: Tensor) -> Tensor:
        return input if self.body is None else input + self.body(input)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(self.features(input))


class _GateAsUnknown(nn.Linear):
    """A common head that has lost its rare one. Its last row, the gate, now speaks for the unknown letter."""

    def __init__(self, features: int, classes: int, unknown: int) -> None:
        super().__init__(features, classes + 1)
        self.unknown = unknown

    def forward(self, input: Tensor) -> Tensor:
        logits, at = super().forward(input), self.unknown
        either = torch.maximum(logits[..., at : at + 1], logits[..., -1:])
        return torch.cat([logits[..., :at], either, logits[..., at + 1 : -1]], -1)


class Recognizer(Network):
    def __init__(
        self,
        alphabet: str,
        channels: Sequence[int] = RECOGNIZER_CHANNELS,
        hidden: int = 64,
        features: int | None = None,
        syllables: bool = False,
        *,
        backbone: str = "plain",
        scale: float = 1.0,
        squeeze_excitation: bool = True,
        first_stride: int = 1,
        height: int = 32,
        pixels: str = "standardised",
        attention: bool = False,
        fusion: bool = False,
        sequence: str = "lstm",
        layers: int = 1,
        projection: int | None = None,
        rare_hidden: int | None = None,
        extra_blocks: Sequence[int] = (0, 0, 0),
        keeps_gate: bool = False,
        pruned: Shapes | None = None,
        clips: bool = False,
    ) -> None:
        """With `features`, a linear layer of that width joins the sequence layer's input and output.

        `pixels` says how the input is prepared, and changes no layer.
        """
        super().__init__()
        common, rare = head_levels(alphabet, syllables)
        self.alphabet = common + rare
        self.gate = 1 + len(common)  # Also the class of the first rare character.
        if backbone == "plain":
            # The deep layers step 8 pixels and emit two frames a step: twice the weights for the same work.
            self.body, frames_a_step, features = _plain(channels, extra_blocks, height), 2, features or 160
        else:
            strides = backbones.line_strides(first_stride)
            self.body, frames_a_step = backbones.published(backbone, strides, scale, squeeze_excitation), 1
        self.columns = Columns(
            self.body.shapes(height, 8 * FRAME_WIDTH), 8 // frames_a_step, attention, fusion
        )
        self.sequence = sequence  # Its tensors are stored under this name.
        self.add_module(sequence, sequence_layer(sequence, self.columns.channels, hidden, layers, projection))
        joined = self.columns.channels + 2 * hidden
        self.to_frames = nn.Linear(joined, frames_a_step * features) if features else None
        self.dropout = nn.Dropout(0)
        width = features or 2 * hidden
        if keeps_gate and not rare and UNKNOWN in common:
            self.common_head: Any = _GateAsUnknown(width, self.gate, 1 + common.index(UNKNOWN))
        else:
            self.common_head = nn.Linear(width, self.gate + bool(rare))
        self.rare_head = RareHead(width, len(rare), rare_hidden) if rare else None
        self.slim(pruned, clips)

    def frames(self, images: Tensor) -> Tensor:
        """Features as (line, frame, feature)."""
        steps = self.columns(self.body.levels(images))
        x = self.get_submodule(self.sequence)(steps)
        if self.to_frames is not None:
            x = self.to_frames(torch.cat([steps, x], 2))
        return self.dropout(x.transpose(0, 1).reshape(images.shape[0], -1, self.common_head.in_features))

    def outputs(self, images: Tensor) -> Tensor:
        return self.frames(images)

    def forward(self, images: Tensor, detail: Tensor) -> tuple[Tensor, ...]:
        """Each frame's best class and its probability, as (line, frame); log-probabilities; the common
        head's probabilities; the rare head's; and the frames that those are for.

        The log-probabilities have a row for each frame of each line if `detail` is 1, else no rows and no
        cost. The rare head runs where the gate wins or, if `detail` is 2, wherever it has a chance.
        """
        features = self.frames(images)
        lines, frames = features.shape[0], features.shape[1]
        flat = features.flatten(0, 1)
        common = self.common_head(flat).softmax(1)
        probabilities, classes = common.max(1)
        wanted = flat.shape[0] * (detail % 2)
        full, rare, rows = common[:wanted], common[:0, :0], classes[:0]
        if self.rare_head is not None:
            gated = classes == self.gate
            least = common.new_tensor(_LEAST_GATE)[detail]
            rows = (gated | (common[:, self.gate] > least)).nonzero().squeeze(1)
            rare = self.rare_head(flat[rows]).softmax(1)
            best, index = rare.max(1)
            classes = torch.where(gated, classes.scatter(0, rows, index + self.gate), classes)
            probabilities = torch.where(
                gated, probabilities * probabilities.scatter(0, rows, best), probabilities
            )
            full = torch.cat([full[:, : self.gate], full[:, self.gate :] * rare[:wanted]], 1)
        classes, probabilities = classes.reshape(lines, frames), probabilities.reshape(lines, frames)
        return classes, probabilities, full.clamp(min=1e-30).log(), common, rare, rows

    def inherit(self, other: Any) -> None:
        """Take over another recogniser's weights. Characters that both know keep their rows of the heads."""
        bodies = [name for name in self.state_dict() if "_head.body." in name]
        tensors = other.state_dict().items()
        self.take_over({name: value for name, value in tensors if "_head." not in name or name in bodies})
        theirs = other.head_rows()
        with torch.no_grad():
            for key, (head, row) in self.head_rows().items():
                if key in theirs:
                    source, source_row = theirs[key]
                    head.weight[row], head.bias[row] = source.weight[source_row], source.bias[source_row]

    @torch.no_grad()
    def seed_rows(self, new: Sequence[str]) -> None:
        """A new letter starts as its plain form, or as "unknown", which is what was read in its place."""
        rows = self.head_rows()
        plain = {char: unicodedata.normalize("NFKD", char)[0] for char in new if not is_rare(char)}
        parents = {
            char: form if form in rows and form not in plain else UNKNOWN for char, form in plain.items()
        }
        heirs = Counter(parents.values())
        for char, parent in parents.items():
            if parent in rows and not is_rare(parent):
                (head, row), (_, source) = rows[char], rows[parent]
                head.weight[row] = head.weight[source]
                head.bias[row] = head.bias[source] - math.log(1 + heirs[parent])

    def head_rows(self) -> dict[str, tuple[nn.Linear, int]]:
        """Where each character, the "blank" and the "gate" are scored."""
        common = ["blank", *self.alphabet[: self.gate - 1], "gate"][: self.common_head.out_features]
        rows = {key: (self.common_head, row) for row, key in enumerate(common)}
        if self.rare_head is not None:
            rows |= {char: (self.rare_head, row) for row, char in enumerate(self.alphabet[self.gate - 1 :])}
        return rows


def _plain(channels: Sequence[int], extra: Sequence[int], height: int) -> Stages:
    """Dense: on CPUs, depthwise convolutions train far slower."""
    a, b, c, d = channels
    return Stages(
        conv(1, a, kernel=4, stride=2),
        conv(a, b, stride=2),
        Residual(b, extra=extra[0]),
        conv(b, c, stride=2),
        Residual(c, extra=extra[1]),
        conv(c, d, kernel=(height // 8, 1), padding=0),
        Residual(d, (1, 3), (0, 1)),
        Residual(d, (1, 3), (0, 1), extra[2]),
    )
