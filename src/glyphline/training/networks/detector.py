"""The DB detector: a backbone, a feature pyramid, and maps at half the input's size."""

from collections.abc import Sequence
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from glyphline.training.design import DETECTOR_CHANNELS
from glyphline.training.networks import backbones
from glyphline.training.networks.base import Network, Shapes
from glyphline.training.networks.layers import Residual, Stages, conv, pointwise


class _Pyramid(nn.Module):
    """DB's own: every level is brought to one width, and all are joined at the finest."""

    def __init__(self, channels: Sequence[int], width: int) -> None:
        super().__init__()
        self.lateral = nn.ModuleList(nn.Conv2d(n, width, 1, bias=False) for n in channels)
        self.smooth = nn.ModuleList(nn.Conv2d(width, width // 4, 3, padding=1, bias=False) for _ in channels)

    def forward(self, levels: list[Tensor]) -> Tensor:
        x, parts = None, []
        for index in reversed(range(len(levels))):
            lateral = self.lateral[index](levels[index])
            x = lateral if x is None else lateral + F.interpolate(x, scale_factor=2.0)
            part = self.smooth[index](x)
            parts.append(F.interpolate(part, scale_factor=2.0**index) if index else part)
        return torch.cat(parts, 1)


class Detector(Network):
    def __init__(
        self,
        channels: Sequence[int] = DETECTOR_CHANNELS,
        *,
        backbone: str = "plain",
        scale: float = 1.0,
        squeeze_excitation: bool = True,
        pyramid: int | None = None,
        extra_blocks: Sequence[int] = (0, 0, 0),
        pruned: Shapes | None = None,
        clips: bool = False,
    ) -> None:
        """Without a width for DB's `pyramid`, a lighter one narrows level by level."""
        super().__init__()
        if backbone == "plain":
            self.down = _plain(channels, extra_blocks)
        else:
            self.down = backbones.published(backbone, backbones.PAGE_STRIDES, scale, squeeze_excitation)
            channels = [shape[0] for shape in self.down.shapes(32, 32)[-4:]]
        self.pyramid = _Pyramid(channels, pyramid) if pyramid else None
        if self.pyramid is None:
            self.top = pointwise(channels[-1], channels[-2])
            self.up = nn.ModuleList(conv(a, b) for a, b in pairwise([*channels[-2::-1], channels[0]]))
        self.dropout = nn.Dropout(0)
        self.probability_head = _head(channels[0], pyramid)
        self.threshold_head = _head(channels[0], pyramid)
        self.slim(pruned, clips)

    def features(self, images: Tensor) -> Tensor:
        levels = self.down.levels(images)[-4:]
        if self.pyramid is not None:
            return self.pyramid(levels)
        x = self.top(levels.pop())
        for stage in self.up:
            x = stage(levels.pop() + F.interpolate(x, scale_factor=2.0))
        return x

    def outputs(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of text probability and of the threshold."""
        x = self.dropout(self.features(images))
        return F.pixel_shuffle(self.probability_head(x), 2), F.pixel_shuffle(self.threshold_head(x), 2)

    def forward(self, images: Tensor) -> Tensor:
        return F.pixel_shuffle(self.probability_head(self.features(images)).sigmoid(), 2)


def _plain(channels: Sequence[int], extra: Sequence[int]) -> Stages:
    entries = [
        conv(1, channels[0], kernel=6, stride=4),
        *(conv(a, b, stride=2) for a, b in pairwise(channels)),
    ]
    levels = zip(entries, channels, [0, *extra], strict=True)
    return Stages(*(Stages(entry, Residual(n, extra=more)) for entry, n, more in levels))


def _head(finest: int, pyramid: int | None) -> nn.Module:
    """Each cell at stride 4 predicts 2 x 2 cells of a map."""
    if pyramid is None:
        return nn.Conv2d(finest, 4, 1)
    return nn.Sequential(conv(pyramid, pyramid // 4), nn.Conv2d(pyramid // 4, 4, 1))
