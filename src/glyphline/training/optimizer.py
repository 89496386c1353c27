"""The optimisers. By default, Muon takes the hidden layers' matrices and AdamW the rest."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from glyphline.training.recipe import Optimizer


class Muon(torch.optim.Optimizer):
    """Momentum whose singular values are evened out before each step.

    PyTorch's own takes no convolutions, and always works in bfloat16, which many CPUs only emulate.
    """

    def __init__(
        self, parameters: Iterable[Tensor], lr: float, weight_decay: float, dtype: torch.dtype
    ) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay, "momentum": 0.95})
        self._dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                assert weight.grad is not None
                if "momentum" not in self.state[weight]:
                    self.state[weight]["momentum"] = torch.zeros_like(weight)
                momentum = self.state[weight]["momentum"].lerp_(weight.grad, 1 - group["momentum"])
                ahead = weight.grad.lerp(momentum, group["momentum"])
                update = _orthogonalized(ahead.flatten(1).to(self._dtype))
                # Scaled to the size of an AdamW update, so that one learning rate serves both.
                rate = group["lr"] * 0.2 * max(update.shape) ** 0.5
                weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(
                    update.reshape(weight.shape), alpha=rate
                )


def _orthogonalized(matrix: Tensor) -> Tensor:
    """Four steps of the quintic Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalized(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    for step in range(4):
        gram = matrix @ matrix.T
        if step == 0:  # A tighter bound on the largest singular value saves the usual fifth step.
            bound = gram.norm() + 1e-12
            matrix, gram = matrix / bound.sqrt(), gram / bound
        matrix = torch.addmm(
            matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445
        )
    return matrix


def build_optimizers(
    network: nn.Module, settings: Optimizer, dtype: torch.dtype = torch.float32
) -> list[torch.optim.Optimizer]:
    """`weight_decay` is an L2 term for Adam, RMSprop and SGD, and decoupled for the others.

    `dtype` is that of Muon's matrix products.
    """
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    rate, decay = settings.learning_rate, settings.weight_decay
    match settings.name:
        case "muon":
            return _muon_and_adamw(network, rate, decay, dtype)
        case "adam":
            return [torch.optim.Adam(weights, rate, weight_decay=decay, fused=True)]
        case "adamw":
            return [torch.optim.AdamW(weights, rate, weight_decay=decay, fused=True)]
        case "rmsprop":
            return [torch.optim.RMSprop(weights, rate, weight_decay=decay)]
        case "sgd":
            return [torch.optim.SGD(weights, rate, settings.momentum, weight_decay=decay)]


def _muon_and_adamw(
    network: nn.Module, rate: float, decay: float, dtype: torch.dtype
) -> list[torch.optim.Optimizer]:
    hidden: list[Tensor] = []
    others: list[Tensor] = []
    heads: list[Tensor] = []
    for name, weight in network.named_parameters():
        if weight.requires_grad:
            is_head = "head." in name and "head.body." not in name
            (heads if is_head else hidden if weight.ndim > 1 else others).append(weight)
    adam = partial(torch.optim.AdamW, lr=rate, betas=(0.9, 0.99), weight_decay=decay / 10, fused=True)
    # Between two sightings of a rare character its row gets only tiny gradients, all pushing it away.
    # Adam would scale those up to full steps and erase the row; a large epsilon keeps them tiny.
    return [Muon(hidden, rate, decay, dtype), adam(others), adam(heads, eps=6e-4)]
