"""CRNN's seven convolutions (Shi, Bai and Yao, arXiv 1507.05717, table 1)."""

from torch import Tensor, nn

from glyphline.training.networks.layers import Stages, conv, scaled


class _WithoutLastColumn(nn.Module):
    """A kernel two columns wide gives one more, or one fewer, than a frame for each four pixels."""

    def forward(self, x: Tensor) -> Tensor:
        return x[..., :-1]


def vgg(scale: float) -> Stages:
    a, b, c, d = (scaled(channels, scale) for channels in (64, 128, 256, 512))
    stages = Stages(
        Stages(conv(1, a, norm=False), nn.MaxPool2d(2)),
        Stages(conv(a, b, norm=False), nn.MaxPool2d(2)),
        Stages(conv(b, c, norm=False), conv(c, c, norm=False), nn.MaxPool2d((2, 1))),
        Stages(conv(c, d), conv(d, d), nn.MaxPool2d((2, 1))),
        Stages(conv(d, d, kernel=2, padding=(0, 1), norm=False), _WithoutLastColumn()),
    )
    for layer in stages.modules():
        if isinstance(layer, nn.Conv2d):  # Without normalisation, PyTorch's smaller default fades the signal.
            nn.init.kaiming_normal_(layer.weight)
    return stages
