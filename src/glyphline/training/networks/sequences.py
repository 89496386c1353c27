"""Sequence layers. Each maps (step, line, channel) to (step, line, 2 x hidden)."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class _Lstm(nn.LSTM):
    def forward(self, steps: Tensor) -> Tensor:  # type: ignore[override]
        return super().forward(steps)[0]


class _Gru(nn.GRU):
    def forward(self, steps: Tensor) -> Tensor:  # type: ignore[override]
        return super().forward(steps)[0]


class _Positions(nn.Module):
    """Sinusoids, which unlike a learnt table have no longest line."""

    def forward(self, steps: Tensor) -> Tensor:
        pairs = int(steps.shape[2]) // 2
        rates = 1e-4 ** (torch.arange(pairs, device=steps.device) / pairs)
        angles = torch.arange(steps.shape[0], device=steps.device).float()[:, None, None] * rates
        return steps + torch.cat([angles.sin(), angles.cos()], 2)


class _EncoderLayer(nn.Module):
    """PyTorch's own exports for one length only."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads, self.width = math.gcd(4, width), width
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        parts = self.project(x).reshape(x.shape[0], -1, 3, self.heads, self.width // self.heads)
        query, key, value = parts.permute(2, 1, 3, 0, 4).unbind(0)
        attended = F.scaled_dot_product_attention(query, key, value).permute(2, 0, 1, 3)
        x = x + self.merge(attended.reshape(x.shape[0], -1, self.width))
        return x + self.feed_forward(x)


def sequence_layer(kind: str, inputs: int, hidden: int, layers: int, projection: int | None) -> nn.Module:
    """`projection` is the width of a linear layer between recurrent ones, as the original CRNN has."""
    width = 2 * hidden
    if kind == "transformer":
        encoder = (_EncoderLayer(width) for _ in range(layers))
        return nn.Sequential(nn.Linear(inputs, width), _Positions(), *encoder, nn.LayerNorm(width))
    recurrent = {"lstm": _Lstm, "gru": _Gru}[kind]
    if projection is None:
        return recurrent(inputs, hidden, layers, bidirectional=True)
    stack = nn.Sequential(recurrent(inputs, hidden, bidirectional=True))
    for _ in range(layers - 1):
        stack.extend([nn.Linear(width, projection), recurrent(projection, hidden, bidirectional=True)])
    return stack
