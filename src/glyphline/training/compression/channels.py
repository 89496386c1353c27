"""Which channels of a network stand or fall together, found by following an image through it.

A convolution's output channel lives on in its normalisation, in depthwise convolutions, in whatever it is
added to, and in the layers that read it. Channels that meet any operation not known here are left alone.
"""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from glyphline.training.networks.base import Network

# As the networks here use them, these keep every channel apart and in its order.
_PASSING = {
    *("relu", "hardswish", "hardsigmoid", "sigmoid", "clamp", "dropout", "interpolate"),
    *("max_pool2d", "avg_pool2d", "adaptive_avg_pool2d", "mean", "squeeze", "permute", "__getitem__"),
}


@dataclass(eq=False)
class Group:
    size: int
    makers: list[str] = field(default_factory=list)  # The convolutions whose filters these channels are.
    is_fixed: bool = False


class Axis(NamedTuple):
    """A dimension of a weight, and the groups that lie along it."""

    tensor: str
    dimension: int
    groups: list[Group]

    def indices(self, kept: Mapping[Group, Tensor]) -> Tensor:
        parts, start = [], 0
        for group in self.groups:
            parts.append(start + kept.get(group, torch.arange(group.size)))
            start += group.size
        return torch.cat(parts)


def find_axes(network: Network, images: Tensor) -> list[Axis]:
    network = copy.deepcopy(network).eval()
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.train()  # Else it is folded away.
    with torch.no_grad(), _Follower(network) as follower:
        outputs = network.outputs(torch.cat([images[:1]] * 2))
    follower.fix(outputs)
    return follower.axes


class _Follower(TorchFunctionMode):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.axes: list[Axis] = []
        self._names = {id(tensor): name for name, tensor in network.state_dict(keep_vars=True).items()}
        self._layouts: dict[Tensor, list[Group]] = {}

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        result = func(*args, **kwargs or {})
        if any(True for _ in _tensors(result)) and (layout := self._follow(func.__name__, args, result)):
            self._layouts[result] = layout
        return result

    def _follow(self, name: str, args: Sequence[Any], result: Any) -> list[Group] | None:
        followed = [self._layouts[tensor] for tensor in _tensors(args) if tensor in self._layouts]
        if name == "conv2d":
            return self._convolution(followed[0] if followed else [], *args[:3])
        if not followed:
            return None
        if name in _PASSING:
            return followed[0]
        if name == "batch_norm":
            self._lay(followed[0], 0, [*_tensors(args[1:]), *self._siblings(args[1], "weight", "bias")])
            return followed[0]
        if name in ("add", "mul") and len(followed) == 2:
            return self._join(*followed)
        if name == "cat":
            dimension = args[1]
            unfollowed = ([Group(part.shape[dimension], is_fixed=True)] for part in args[0])
            layouts = (
                self._layouts.get(part, other) for part, other in zip(args[0], unfollowed, strict=True)
            )
            return [group for layout in layouts for group in layout]
        if name == "linear":
            self._lay(followed[0], 1, [args[1]])
        elif name in ("lstm", "gru"):
            self._lay(followed[0], 1, [w for w in args[2] if "weight_ih_l0" in self._names[id(w)]])
        else:
            self.fix(args)
        return None

    def _convolution(
        self, layout: list[Group], x: Tensor, weight: Tensor, bias: Tensor | None
    ) -> list[Group]:
        if weight.shape[1] == x.shape[1]:  # Not depthwise.
            self._lay(layout, 1, [weight])
            layout = [Group(len(weight), [self._names[id(weight)].removesuffix(".weight")])]
        self._lay(layout, 0, [weight] if bias is None else [weight, bias])
        return layout

    def _siblings(self, tensor: Tensor, *attributes: str) -> list[str]:
        layer = self._names[id(tensor)].rpartition(".")[0]
        return [f"{layer}.{attribute}" for attribute in attributes]

    def _lay(self, layout: list[Group], dimension: int, tensors: Sequence[Tensor | str]) -> None:
        names = dict.fromkeys(one if isinstance(one, str) else self._names[id(one)] for one in tensors)
        self.axes += [Axis(name, dimension, layout) for name in names if layout]

    def _join(self, first: list[Group], second: list[Group]) -> list[Group]:
        if [group.size for group in second] == [1]:  # A mask, for all channels alike.
            return first
        for kept, merged in list(zip(first, second, strict=True)):
            if kept is not merged:
                kept.makers += merged.makers
                kept.is_fixed |= merged.is_fixed
                for layout in self._layouts.values():  # The axes share these lists.
                    layout[:] = [kept if group is merged else group for group in layout]
        return first

    def fix(self, values: Any) -> None:
        for group in (group for tensor in _tensors(values) for group in self._layouts.get(tensor, ())):
            group.is_fixed = True


def _tensors(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _tensors(part)
