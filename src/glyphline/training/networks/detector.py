"""The DB detector: a small encoder, a feature pyramid, and maps at half the input's size."""

from collections.abc import Sequence
from itertools import pairwise

import torch.nn.functional as F
from torch import Tensor, nn

from glyphline.training.networks.layers import Residual, conv


class Detector(nn.Module):
    def __init__(self, channels: Sequence[int] = (16, 32, 64, 96)) -> None:
        super().__init__()
        finest = channels[0]
        entries = [
            conv(1, finest, kernel=6, stride=4),
            *(conv(a, b, stride=2) for a, b in pairwise(channels)),
        ]
        self.down = nn.ModuleList(
            nn.Sequential(entry, Residual(n)) for entry, n in zip(entries, channels, strict=True)
        )
        self.top = conv(channels[-1], channels[-2], kernel=1, padding=0)
        self.up = nn.ModuleList(conv(a, b) for a, b in pairwise([*channels[-2::-1], finest]))
        # Each cell at stride 4 predicts 2 x 2 cells of a map.
        self.probability_head = nn.Conv2d(finest, 4, 1)
        self.threshold_head = nn.Conv2d(finest, 4, 1)

    def features(self, x: Tensor) -> Tensor:
        levels = []
        for stage in self.down:
            x = stage(x)
            levels.append(x)
        x = self.top(levels.pop())
        for stage in self.up:
            x = stage(levels.pop() + F.interpolate(x, scale_factor=2.0))
        return x

    def maps(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of text probability and of the threshold, for training."""
        x = self.features(images)
        return F.pixel_shuffle(self.probability_head(x), 2), F.pixel_shuffle(self.threshold_head(x), 2)

    def forward(self, images: Tensor) -> Tensor:
        return F.pixel_shuffle(self.probability_head(self.features(images)).sigmoid(), 2)
