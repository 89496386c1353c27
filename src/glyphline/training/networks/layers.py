"""Blocks that the networks share."""

import math
from typing import Any, Literal, cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

Pair = int | tuple[int, int]
Activation = Literal["relu", "hardswish", "none"]

_ACTIVATION_STEPS, _WEIGHT_STEPS = 255, 64  # Those of the exported file: 8 bits, and 7 with a sign.
_HARDSWISH_LEAST = -0.375


class ConvBlock(nn.Sequential):
    """A convolution, its normalisation and its activation."""

    def forward(self, input: Tensor) -> Tensor:
        if torch.jit.is_tracing():
            return super().forward(input)
        layer, norm, activation = cast(tuple[Any, Any, nn.Module], self)
        weight, bias = layer.weight, layer.bias
        if isinstance(activation, Clip) and activation.training:
            weight = _rounded(weight, weight.abs().amax((1, 2, 3), keepdim=True) / _WEIGHT_STEPS)
        folds = not (isinstance(norm, nn.Identity) or norm.training)
        if folds:  # Fixed statistics fold into the weights, which spares several passes over the activations.
            weight, bias = self.folded(weight)
        stride = layer.stride
        if layer.kernel_size == (1, 1) and stride != (1, 1):
            # On AVX-512, oneDNN's gradient of a strided 1 x 1 convolution can write out of bounds.
            input, stride = input[..., :: stride[0], :: stride[1]], 1
        x = F.conv2d(input, weight, bias, stride, layer.padding, groups=layer.groups)
        return activation(x if folds else norm(x))

    def folded(self, weight: Tensor) -> tuple[Tensor, Tensor]:
        """The weight and bias of one convolution that also normalises, by the running statistics."""
        layer, norm, _ = cast(tuple[Any, Any, nn.Module], self)
        if isinstance(norm, nn.Identity):
            return weight, layer.bias
        scale = norm.weight * (norm.running_var + norm.eps).rsqrt()
        return weight * scale[:, None, None, None], norm.bias - norm.running_mean * scale


def conv(
    inputs: int,
    outputs: int,
    kernel: Pair = 3,
    stride: Pair = 1,
    padding: Pair = 1,
    *,
    groups: int = 1,
    norm: bool = True,
    activation: Activation = "relu",
) -> ConvBlock:
    activations = {"relu": nn.ReLU(inplace=True), "hardswish": nn.Hardswish(), "none": nn.Identity()}
    return ConvBlock(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, groups=groups, bias=not norm),
        nn.BatchNorm2d(outputs) if norm else nn.Identity(),
        activations[activation],
    )


def pointwise(inputs: int, outputs: int, activation: Activation = "relu") -> ConvBlock:
    return conv(inputs, outputs, kernel=1, padding=0, activation=activation)


def depthwise(channels: int, kernel: int, stride: Pair, activation: Activation) -> ConvBlock:
    return conv(channels, channels, kernel, stride, kernel // 2, groups=channels, activation=activation)


def scaled(channels: int, scale: float) -> int:
    """The nearest multiple of 8 that is not a tenth too small."""
    nearest = max(8, int(channels * scale + 4) // 8 * 8)
    return nearest + 8 * (nearest < 0.9 * channels * scale)


class Residual(nn.Module):
    """The ReLU comes before the sum, so that INT8 runs the whole branch as one operator."""

    def __init__(self, channels: int, kernel: Pair = 3, padding: Pair = 1, extra: int = 0) -> None:
        """`extra` more blocks follow. They add little at first, so a trained network can be given them."""
        super().__init__()
        self.branch = conv(channels, channels, kernel, padding=padding)
        self.extra = nn.Sequential(*(Residual(channels, kernel, padding) for _ in range(extra)))
        for norm in self.extra.modules():
            if isinstance(norm, nn.BatchNorm2d):
                nn.init.constant_(norm.weight, 0.03)

    def forward(self, x: Tensor) -> Tensor:
        return self.extra(x + self.branch(x))


class Stages(nn.Sequential):
    """Layers in a row, which can give every output, and can trade time for memory."""

    recompute = False  # Keep only each layer's input, and run it again for the gradient.

    def levels(self, x: Tensor) -> list[Tensor]:
        outputs = []
        for stage in self:
            again = self.recompute and torch.is_grad_enabled() and not isinstance(stage, Stages)
            x = checkpoint(stage, x, use_reentrant=False) if again else stage(x)
            outputs.append(x)
        return outputs

    def forward(self, input: Tensor) -> Tensor:
        return self.levels(input)[-1]

    @torch.no_grad()
    def shapes(self, height: int, width: int) -> list[torch.Size]:
        """Each level's channels, rows and columns for a grey image."""
        was_training = self.training
        levels = self.eval().levels(torch.zeros(1, 1, height, width))
        self.train(was_training)
        return [level.shape[1:] for level in levels]


class Clip(nn.Module):
    """PACT (Choi et al., arXiv 1805.06085): an activation cut off on both sides, at a learnt `alpha`.

    In training, it and its block's weights are also rounded as INT8 will round them.
    """

    def __init__(self, activation: nn.Module) -> None:
        super().__init__()
        self.least = {nn.ReLU: 0.0, nn.Hardswish: _HARDSWISH_LEAST}.get(type(activation), -math.inf)
        self.activation = nn.Identity() if isinstance(activation, nn.ReLU) else activation
        self.alpha = nn.Parameter(torch.tensor(20.0))

    def forward(self, x: Tensor) -> Tensor:
        high = self.alpha.clamp(min=1e-3)
        low = (-high).clamp(min=self.least)
        if not self.training:
            return self.activation(x).clamp(low.item(), high.item())
        return _rounded(self.activation(x).float().clamp(low, high), (high - low) / _ACTIVATION_STEPS)


def _rounded(x: Tensor, step: Tensor) -> Tensor:
    """The gradient passes straight through."""
    with torch.no_grad():
        step = step.clamp(min=1e-12)
        error = (x / step).round() * step - x
    return x + error
