"""The direction classifier: is this line upright or upside down?"""

from collections.abc import Sequence

from torch import Tensor, nn

from glyphline.training.networks.layers import conv


class Classifier(nn.Module):
    def __init__(self, channels: Sequence[int] = (16, 32, 48, 48)) -> None:
        super().__init__()
        a, b, c, d = channels
        self.body = nn.Sequential(
            conv(1, a, kernel=4, stride=2),
            conv(a, b, stride=2),
            conv(b, c, stride=2),
            conv(c, d, (4, 3), padding=(0, 1)),
        )
        self.head = nn.Linear(d, 2)

    def logits(self, images: Tensor) -> Tensor:
        return self.head(self.body(images).mean((2, 3)))

    def forward(self, images: Tensor) -> Tensor:
        return self.logits(images).softmax(1)
