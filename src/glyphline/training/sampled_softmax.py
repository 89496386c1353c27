"""The rare head's softmax over a sample of its classes. Over all of them, it takes half of a training step.

Classes are drawn by how likely the network finds them in this batch, so every look-alike is among them. Each
stands in for those as likely that were not drawn, which keeps the denominator unbiased (priority sampling).
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from glyphline.training.networks.recognizer import RareHead

SAMPLE_SIZE = 1280  # Or twice the classes that are wanted, if that is more.
_LEAST_MASS = 1e-3  # Frames that are no peaks may prefer any class.


def log_probabilities(
    head: RareHead, frames: Tensor, wanted: Tensor, is_peak: Tensor, offsets: tuple[Tensor, Tensor] | None
) -> Tensor:
    """Of each frame's row of `wanted` classes. `offsets` are a column and a row, whose product is added."""
    features = head.features(frames)
    classes, log_chances = _sample(head, features[is_peak], wanted.unique())
    logits = F.linear(features, head.weight[classes], head.bias[classes] - log_chances).float()
    if offsets:
        logits = torch.addr(logits, offsets[0], offsets[1][classes])
    return logits.log_softmax(1).gather(1, torch.searchsorted(classes, wanted))


@torch.no_grad()
def _sample(head: RareHead, features: Tensor, needed: Tensor) -> tuple[Tensor, Tensor]:
    """Classes in order, with all the `needed` ones, and the logarithm of the chance that each one had."""
    size, count = max(SAMPLE_SIZE, 2 * len(needed)), head.out_features
    if size >= count:
        return torch.arange(count, device=needed.device), torch.zeros_like(head.bias)
    mass = F.linear(features, head.weight, head.bias).softmax(1).sum(0).float() + _LEAST_MASS
    mass[needed] = torch.inf
    priorities, classes = (mass / (1 - torch.rand_like(mass))).topk(size + 1)
    classes = classes[:-1].sort().values
    return classes, (mass[classes] / priorities[-1]).clamp(max=1).log()
