"""Learning from a teacher's whole distribution (Hinton et al., arXiv 1503.02531)."""

import torch.nn.functional as F
from torch import Tensor

_TEMPERATURE = 2.0


def divergence(logits: Tensor, target: Tensor) -> Tensor:
    """Summed over the rows. Classes run along dimension 1."""
    ours, theirs = ((one.float() / _TEMPERATURE).log_softmax(1) for one in (logits, target))
    return F.kl_div(ours, theirs, reduction="sum", log_target=True) * _TEMPERATURE
