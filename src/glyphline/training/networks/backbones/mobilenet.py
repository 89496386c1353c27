"""MobileNetV3 (Howard et al., arXiv 1905.02244, tables 1 and 2)."""

from collections.abc import Sequence
from typing import NamedTuple

import torch.nn.functional as F
from torch import Tensor, nn

from glyphline.training.networks.layers import Activation, Stages, conv, depthwise, pointwise, scaled


class _Row(NamedTuple):
    kernel: int
    expanded: int
    outputs: int
    excites: bool = False
    activation: Activation = "relu"


def _hard(kernel: int, expanded: int, outputs: int, excites: bool = True) -> _Row:
    return _Row(kernel, expanded, outputs, excites, "hardswish")


# The blocks of the stem, then of each stage.
SMALL: Sequence[Sequence[_Row]] = [
    [],
    [_Row(3, 16, 16, True)],
    [_Row(3, 72, 24), _Row(3, 88, 24)],
    [_hard(5, 96, 40), _hard(5, 240, 40), _hard(5, 240, 40), _hard(5, 120, 48), _hard(5, 144, 48)],
    [_hard(5, 288, 96), _hard(5, 576, 96), _hard(5, 576, 96)],
]
LARGE: Sequence[Sequence[_Row]] = [
    [_Row(3, 16, 16)],
    [_Row(3, 64, 24), _Row(3, 72, 24)],
    [_Row(5, 72, 40, True), _Row(5, 120, 40, True), _Row(5, 120, 40, True)],
    [*(_hard(3, n, 80, False) for n in (240, 200, 184, 184)), _hard(3, 480, 112), _hard(3, 672, 112)],
    [_hard(5, 672, 160), _hard(5, 960, 160), _hard(5, 960, 160)],
]


class _SqueezeExcitation(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.squeeze = nn.Conv2d(channels, channels // 4, 1)
        self.excite = nn.Conv2d(channels // 4, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        return x * F.hardsigmoid(self.excite(self.squeeze(F.adaptive_avg_pool2d(x, 1)).relu()))


class _Block(nn.Module):
    def __init__(self, inputs: int, row: _Row, stride: tuple[int, int]) -> None:
        super().__init__()
        self.adds = inputs == row.outputs and stride == (1, 1)
        self.branch = nn.Sequential(
            pointwise(inputs, row.expanded, row.activation),
            depthwise(row.expanded, row.kernel, stride, row.activation),
            _SqueezeExcitation(row.expanded) if row.excites else nn.Identity(),
            pointwise(row.expanded, row.outputs, "none"),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + self.branch(x) if self.adds else self.branch(x)


def mobilenet(
    table: Sequence[Sequence[_Row]], strides: Sequence[tuple[int, int]], scale: float, excites: bool
) -> Stages:
    channels = scaled(16, scale)
    stages = [Stages(conv(1, channels, stride=2, activation="hardswish")), *(Stages() for _ in strides)]
    for stage, rows, stride in zip(stages, table, [(1, 1), *strides], strict=True):
        for index, row in enumerate(rows):
            expanded, outputs = scaled(row.expanded, scale), scaled(row.outputs, scale)
            row = row._replace(expanded=expanded, outputs=outputs, excites=row.excites and excites)
            stage.append(_Block(channels, row, (1, 1) if index else stride))
            channels = outputs
    stages[-1].append(pointwise(channels, expanded, "hardswish"))
    return Stages(*stages)
