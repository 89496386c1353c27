"""ResNet (He et al., arXiv 1512.03385), and its "vd" form: a deep stem, and shortcuts that average."""

from collections.abc import Sequence

from torch import Tensor, nn

from glyphline.training.networks.layers import Stages, conv, pointwise, scaled


class _Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: tuple[int, int], vd: bool) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            conv(inputs, outputs, stride=stride), conv(outputs, outputs, activation="none")
        )
        self.shortcut: nn.Module
        if inputs == outputs and stride == (1, 1):
            self.shortcut = nn.Identity()
        elif vd:
            self.shortcut = nn.Sequential(
                nn.AvgPool2d(stride, ceil_mode=True), pointwise(inputs, outputs, "none")
            )
        else:
            self.shortcut = conv(inputs, outputs, 1, stride, 0, activation="none")

    def forward(self, x: Tensor) -> Tensor:
        return (self.branch(x) + self.shortcut(x)).relu()


def resnet(depths: Sequence[int], strides: Sequence[tuple[int, int]], scale: float, vd: bool) -> Stages:
    half, inputs = scaled(32, scale), scaled(64, scale)
    if vd:
        stages = Stages(Stages(conv(1, half, stride=2), conv(half, half), conv(half, inputs)))
    else:
        stages = Stages(conv(1, inputs, kernel=7, stride=2, padding=3))
    for number, (depth, stride) in enumerate(zip(depths, strides, strict=True)):
        outputs, stage = scaled(64 << number, scale), Stages()
        if number == 0 and stride != (1, 1):
            stage.append(nn.MaxPool2d(3, stride, 1))
        for index in range(depth):
            stage.append(_Block(inputs, outputs, stride if number and not index else (1, 1), vd))
            inputs = outputs
        stages.append(stage)
    return stages
