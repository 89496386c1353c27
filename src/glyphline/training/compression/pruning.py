"""FPGM (He et al., arXiv 1811.00250): remove the filters nearest to their layer's geometric median."""

import copy
import math
from collections.abc import Callable, Mapping
from itertools import accumulate

import torch
from torch import Tensor

from glyphline.core.errors import DataError
from glyphline.progress import track
from glyphline.training.compression.channels import Group, find_axes
from glyphline.training.networks.base import Network
from glyphline.training.networks.layers import ConvBlock
from glyphline.training.weights import Trained

RATIOS = (0.0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75)
_CHANNEL_STEP = 4  # INT8 kernels take channels in fours.
_NOT_EXPORTED = "threshold_head."  # Pruning it would make no file smaller.

Plan = Mapping[Group, float]  # The ratio of channels to remove.
Scan = dict[Group, list[float]]  # The loss at each of RATIOS, when only that group is pruned.


class Pruner:
    def __init__(self, trained: Trained, images: Tensor) -> None:
        self._trained, network = trained, trained.network
        self._axes = find_axes(network, images)
        groups = dict.fromkeys(group for axis in self._axes for group in axis.groups)
        self.groups = [
            group
            for group in groups
            if not (
                group.is_fixed or group.size <= _CHANNEL_STEP or group.makers[0].startswith(_NOT_EXPORTED)
            )
        ]
        self._ranks = {
            group: torch.stack([remoteness(_filters(network, name)) for name in group.makers])
            .sum(0)
            .argsort(descending=True)
            for group in self.groups
        }
        self._shapes = {
            name: weight.shape
            for name, weight in network.named_parameters()
            if weight.ndim == 4 and not name.startswith(_NOT_EXPORTED)
        }

    def kept(self, plan: Plan) -> dict[Group, Tensor]:
        return {
            group: self._ranks[group][: _left(group, ratio)].sort().values for group, ratio in plan.items()
        }

    def pruned(self, plan: Plan) -> Trained:
        kept = self.kept(plan)
        network, arguments = copy.deepcopy(self._trained.network), self._trained.facts["arguments"]
        shapes = dict(arguments.get("pruned", {}))
        for axis in self._axes:
            tensor, indices = network.tensor(axis.tensor), axis.indices(kept)
            if len(indices) < tensor.shape[axis.dimension]:
                network.replace(axis.tensor, tensor.index_select(axis.dimension, indices))
                shapes[axis.tensor] = list(network.tensor(axis.tensor).shape)
        return Trained(network, {**self._trained.facts, "arguments": {**arguments, "pruned": shapes}})

    def scan(self, loss: Callable[[Network], float]) -> Scan:
        scan = {}
        for group in track(self.groups, "Scanning sensitivity"):
            by_size = {group.size: 0.0}
            for ratio in RATIOS:
                if _left(group, ratio) not in by_size:
                    by_size[_left(group, ratio)] = loss(self.pruned({group: ratio}).network)
            scan[group] = list(accumulate((by_size[_left(group, ratio)] for ratio in RATIOS), max))
        return scan

    def plan(self, scan: Scan, share: float) -> Plan:
        """Take the cut that loses least for each weight that it saves, until `share` of them are gone."""
        plan, whole = dict.fromkeys(self.groups, 0.0), self.weights({})
        while (now := self.weights(plan)) > (1 - share) * whole:
            prices = {}
            for group, losses in scan.items():
                step = RATIOS.index(plan[group])
                for further in range(step + 1, len(RATIOS)):
                    if _left(group, RATIOS[further]) < _left(group, RATIOS[step]):
                        saved = now - self.weights(plan | {group: RATIOS[further]})
                        prices[group, RATIOS[further]] = (losses[further] - losses[step]) / saved
                        break
            if not prices:
                task = self._trained.facts["task"]
                raise DataError(f"at most {1 - now / whole:.0%} of the {task}'s convolutions can be pruned")
            group, ratio = min(prices, key=prices.__getitem__)
            plan[group] = ratio
        return plan

    def weights(self, plan: Plan) -> int:
        """How many the exported convolutions would keep."""
        shapes = {name: list(shape) for name, shape in self._shapes.items()}
        for name, dimension, groups in self._axes:
            if name in shapes:
                shapes[name][dimension] = sum(_left(group, plan.get(group, 0)) for group in groups)
        return sum(map(math.prod, shapes.values()))


def remoteness(filters: Tensor) -> Tensor:
    """Each filter's summed distance from the others, which is least nearest to the geometric median."""
    distances = torch.cdist(filters, filters).sum(1)
    return distances / distances.mean().clamp(min=1e-12)


@torch.no_grad()
def _filters(network: Network, name: str) -> Tensor:
    """As they act: with their normalisation folded in."""
    weight, block = network.tensor(f"{name}.weight"), network.get_submodule(name.rpartition(".")[0])
    return (block.folded(weight)[0] if isinstance(block, ConvBlock) else weight).detach().flatten(1)


def _left(group: Group, ratio: float) -> int:
    steps = max(1, round(group.size * (1 - ratio) / _CHANNEL_STEP))
    return min(group.size, steps * _CHANNEL_STEP) if ratio else group.size
