"""The published backbones, for grey images.

But for CRNN's VGG, each is a stem of stride 2 and four stages, whose strides the network chooses.
"""

from collections.abc import Sequence

from glyphline.training.networks.backbones.densenet import densenet
from glyphline.training.networks.backbones.mobilenet import LARGE, SMALL, mobilenet
from glyphline.training.networks.backbones.resnet import resnet
from glyphline.training.networks.backbones.shufflenet import shufflenet
from glyphline.training.networks.backbones.vgg import vgg
from glyphline.training.networks.layers import Stages

Strides = Sequence[tuple[int, int]]
PAGE_STRIDES: Strides = [(2, 2)] * 4


def line_strides(first: int) -> Strides:
    """PP-OCR's: only the height shrinks, and at `first` = 1 not yet in the first stage."""
    return [(first, 1), (2, 1), (2, 1), (2, 1)]


def published(name: str, strides: Strides, scale: float, squeeze_excitation: bool) -> Stages:
    match name:
        case "vgg":
            return vgg(scale)
        case "resnet18" | "resnet18-vd":
            return resnet((2, 2, 2, 2), strides, scale, vd=name.endswith("-vd"))
        case "resnet34" | "resnet34-vd":
            return resnet((3, 4, 6, 3), strides, scale, vd=name.endswith("-vd"))
        case "densenet":
            return densenet(strides, scale)
        case "mobilenetv3-small":
            return mobilenet(SMALL, strides, scale, squeeze_excitation)
        case "mobilenetv3-large":
            return mobilenet(LARGE, strides, scale, squeeze_excitation)
        case "shufflenetv2":
            return shufflenet(strides, scale)
    raise KeyError(name)
