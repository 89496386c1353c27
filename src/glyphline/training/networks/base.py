"""What the three networks have in common: how they are slimmed, and how they take over weights."""

from collections.abc import Mapping, Sequence
from typing import Any

from torch import Tensor, nn

from glyphline.training.networks.layers import Clip, ConvBlock

Shapes = Mapping[str, Sequence[int]]  # By the tensor's name.


class Network(nn.Module):
    def outputs(self, images: Tensor) -> Any:
        """What training takes a loss from. `forward` is what reading runs."""
        raise NotImplementedError

    def inherit(self, other: Any) -> None:
        """Take over the weights of a network of the same design, which may be smaller or lack the clips."""
        self.take_over(other.state_dict())

    def take_over(self, tensors: Mapping[str, Tensor]) -> None:
        """Copy them into the start of ours. Old units ignore a wider layer's new ones, so outputs stay."""
        ours = self.state_dict()
        for name, value in tensors.items():
            ours[name][tuple(map(slice, value.shape[:1]))] = 0
            ours[name][tuple(map(slice, value.shape))] = value

    def slim(self, pruned: Shapes | None, clips: bool) -> None:
        """Cut tensors to the shapes that pruning left them in, and add PACT's clips."""
        for name, shape in (pruned or {}).items():
            self.replace(name, self.tensor(name)[tuple(map(slice, shape))])
        for block in self.modules() if clips else ():
            if isinstance(block, ConvBlock):
                block[2] = Clip(block[2])

    def tensor(self, name: str) -> Tensor:
        path, _, attribute = name.rpartition(".")
        return getattr(self.get_submodule(path), attribute)

    def replace(self, name: str, value: Tensor) -> None:
        """Put in a tensor of another shape, and tell its layer."""
        path, _, attribute = name.rpartition(".")
        layer, value = self.get_submodule(path), value.detach().clone()
        is_learnt = isinstance(getattr(layer, attribute), nn.Parameter)
        setattr(layer, attribute, nn.Parameter(value) if is_learnt else value)
        if isinstance(layer, nn.Conv2d):
            layer.out_channels = len(layer.weight)
            layer.groups = layer.out_channels if layer.groups > 1 else 1
            layer.in_channels = layer.weight.shape[1] * layer.groups
        elif isinstance(layer, nn.BatchNorm2d):
            layer.num_features = len(value)
        elif isinstance(layer, nn.Linear):
            layer.in_features = layer.weight.shape[1]
        elif isinstance(layer, nn.RNNBase):
            layer.input_size = value.shape[1]
