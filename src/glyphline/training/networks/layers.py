"""Blocks that the networks share. They are dense: on CPUs, depthwise convolutions train far slower."""

from torch import Tensor, nn

Pair = int | tuple[int, int]


def conv(inputs: int, outputs: int, kernel: Pair = 3, stride: Pair = 1, padding: Pair = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    """The ReLU comes before the sum, so that INT8 runs the whole branch as one operator."""

    def __init__(self, channels: int, kernel: Pair = 3, padding: Pair = 1) -> None:
        super().__init__()
        self.branch = conv(channels, channels, kernel, padding=padding)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.branch(x)
