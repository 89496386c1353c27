"""DenseNet-BC (Huang et al., arXiv 1608.06993), with four blocks of four layers.

Normalisation follows each convolution, where the paper has it before, so that it folds away for reading.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from glyphline.training.networks.layers import Stages, conv, pointwise, scaled

_LAYERS_A_BLOCK = 4


class _Layer(nn.Module):
    def __init__(self, inputs: int, growth: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(pointwise(inputs, 4 * growth), conv(4 * growth, growth))

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([x, self.branch(x)], 1)


def densenet(strides: Sequence[tuple[int, int]], scale: float) -> Stages:
    growth = scaled(32, scale)
    channels = 2 * growth
    stages = Stages(conv(1, channels, stride=2))
    for number, stride in enumerate(strides):
        stage = Stages()
        if number:
            stage.append(pointwise(channels, channels // 2))
            channels //= 2
        if stride != (1, 1):
            stage.append(nn.AvgPool2d(stride, ceil_mode=True))
        for _ in range(_LAYERS_A_BLOCK):
            stage.append(_Layer(channels, growth))
            channels += growth
        stages.append(stage)
    return stages
