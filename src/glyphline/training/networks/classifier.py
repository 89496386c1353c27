"""The direction classifier: is this line upright or upside down?"""

from collections.abc import Sequence

from torch import Tensor, nn

from glyphline.training.networks import backbones
from glyphline.training.networks.base import Network, Shapes
from glyphline.training.networks.layers import Stages, conv


class Classifier(Network):
    def __init__(
        self,
        channels: Sequence[int] = (16, 32, 48, 48),
        *,
        backbone: str = "plain",
        scale: float = 1.0,
        squeeze_excitation: bool = True,
        first_stride: int = 1,
        height: int = 32,
        width: int = 128,
        pruned: Shapes | None = None,
        clips: bool = False,
    ) -> None:
        super().__init__()
        if backbone == "plain":
            self.body = _plain(channels, height)
        else:
            strides = backbones.line_strides(first_stride)
            self.body = backbones.published(backbone, strides, scale, squeeze_excitation)
        self.dropout = nn.Dropout(0)
        self.head = nn.Linear(self.body.shapes(height, width)[-1][0], 2)
        self.slim(pruned, clips)

    def outputs(self, images: Tensor) -> Tensor:
        """The logits of upright and upside down."""
        return self.head(self.dropout(self.body(images).mean((2, 3))))

    def forward(self, images: Tensor) -> Tensor:
        return self.outputs(images).softmax(1)


def _plain(channels: Sequence[int], height: int) -> Stages:
    a, b, c, d = channels
    return Stages(
        conv(1, a, kernel=4, stride=2),
        conv(a, b, stride=2),
        conv(b, c, stride=2),
        conv(c, d, (height // 8, 3), padding=(0, 1)),
    )
