"""Blocks that the networks share. They are dense: on CPUs, depthwise convolutions train far slower."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

Pair = int | tuple[int, int]


class _ConvBlock(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        layer, norm, activation = self
        if norm.training or torch.jit.is_tracing():
            return super().forward(input)
        # Fixed statistics fold into the weights, which spares several passes over the activations.
        scale = norm.weight * (norm.running_var + norm.eps).rsqrt()
        weight, bias = layer.weight * scale[:, None, None, None], norm.bias - norm.running_mean * scale
        return activation(F.conv2d(input, weight, bias, layer.stride, layer.padding))


def conv(inputs: int, outputs: int, kernel: Pair = 3, stride: Pair = 1, padding: Pair = 1) -> nn.Sequential:
    return _ConvBlock(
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
