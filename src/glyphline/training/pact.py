"""Starting and regularising PACT's clips. The layer itself is `networks.layers.Clip`."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from glyphline.training.networks.base import Network
from glyphline.training.networks.layers import Clip

_UNCLIPPED = 0.9999


@torch.no_grad()
def fit_clips(network: Network, samples: Sequence[Tensor]) -> None:
    """PaddleOCR starts them all at 20, from where a short run would never bring them down."""
    seen: dict[Clip, list[float]] = defaultdict(list)

    def note(clip: Clip, inputs: tuple[Tensor, ...]) -> None:
        sizes = clip.activation(inputs[0]).clamp(min=clip.least).abs().flatten()
        seen[clip].append(sizes.topk(1 + int(len(sizes) * (1 - _UNCLIPPED))).values[-1].item())

    hooks = [clip.register_forward_pre_hook(note) for clip in _clips(network)]
    for clip in _clips(network):
        clip.alpha.fill_(1e4)
    for images in samples:
        network.eval().outputs(images)
    for hook in hooks:
        hook.remove()
    for clip, highs in seen.items():
        clip.alpha.fill_(max(*highs, 0.1))


def penalty(network: nn.Module, l2: float) -> Tensor:
    return l2 / 2 * torch.stack([clip.alpha for clip in _clips(network)]).square().sum()


def _clips(network: nn.Module) -> list[Clip]:
    return [layer for layer in network.modules() if isinstance(layer, Clip)]
