"""From a backbone's maps to the steps of a sequence, with optional attention and fusion of scales."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

_FUSED_SCALES = 3


class _SpatialAttention(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.score = nn.Conv2d(channels, 1, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        return x * self.score(x).sigmoid()


class Columns(nn.Module):
    def __init__(self, shapes: Sequence[torch.Size], steps: int, attention: bool, fusion: bool) -> None:
        """`shapes` are those of the backbone's levels for a line that is to have this many steps."""
        super().__init__()
        last_of_height = {rows: index for index, (_, rows, _) in enumerate(shapes)}
        self.taken = list(last_of_height.values())[-_FUSED_SCALES if fusion else -1 :]
        used = [shapes[index] for index in self.taken]
        self.windows = [(rows, columns // steps) for _, rows, columns in used]
        self.channels = sum(channels for channels, _, _ in used)
        self.attention = nn.ModuleList(
            _SpatialAttention(channels) if attention else nn.Identity() for channels, _, _ in used
        )

    def forward(self, levels: Sequence[Tensor]) -> Tensor:
        """As (step, line, channel)."""
        parts = []
        for index, window, attend in zip(self.taken, self.windows, self.attention, strict=True):
            x = attend(levels[index])
            parts.append(x if window == (1, 1) else F.max_pool2d(x, window, ceil_mode=True))
        x = torch.cat(parts, 1) if len(parts) > 1 else parts[0]
        if x.requires_grad:  # Left in the order of steps, it puts normalisation on a far slower path.
            x.register_hook(lambda gradient: gradient.contiguous(memory_format=torch.channels_last))
        return x.squeeze(2).permute(2, 0, 1)
