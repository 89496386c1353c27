"""ShuffleNetV2 (Ma et al., arXiv 1807.11164, table 5)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from glyphline.training.networks.layers import Stages, conv, depthwise, pointwise, scaled

_FIRST_STAGE = {0.5: 48, 1.0: 116, 1.5: 176}  # The paper's widths are not in proportion to their names.


class _Unit(nn.Module):
    """With a `stride`, both sides see the whole input. Without, half of it passes untouched."""

    order: Tensor

    def __init__(self, inputs: int, outputs: int, stride: tuple[int, int] | None) -> None:
        super().__init__()
        self.side = side = outputs // 2
        self.shortcut = (
            nn.Sequential(depthwise(inputs, 3, stride, "none"), pointwise(inputs, side)) if stride else None
        )
        self.branch = nn.Sequential(
            pointwise(inputs if stride else side, side),
            depthwise(side, 3, stride or 1, "none"),
            pointwise(side, side),
        )
        self.register_buffer("order", torch.arange(outputs).reshape(2, side).T.flatten(), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        kept, changed = (self.shortcut(x), x) if self.shortcut else x.split(self.side, 1)
        return torch.cat([kept, self.branch(changed)], 1).index_select(1, self.order)


def shufflenet(strides: Sequence[tuple[int, int]], scale: float) -> Stages:
    inputs, outputs = 24, _FIRST_STAGE.get(scale, scaled(116, scale))
    stages = [Stages(conv(1, inputs, stride=2)), Stages(nn.MaxPool2d(3, strides[0], 1))]
    for depth, stride in zip((4, 8, 4), strides[1:], strict=True):
        units = (_Unit(outputs, outputs, None) for _ in range(depth - 1))
        stages.append(Stages(_Unit(inputs, outputs, stride), *units))
        inputs, outputs = outputs, 2 * outputs
    stages[-1].append(pointwise(inputs, 1024 if scale >= 0.5 else scaled(2048, scale)))
    return Stages(*stages)
