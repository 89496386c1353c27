"""What keeps a head of thousands of classes quick to train and small to ship, and networks able to grow."""

import numpy as np
import pytest
import torch

from glyphline.core import alphabets
from glyphline.decoding.likely import Likely
from glyphline.models.runtime import Network
from glyphline.training import packing, sampled_softmax
from glyphline.training.design import Design
from glyphline.training.export import write_onnx
from glyphline.training.networks.detector import Detector
from glyphline.training.networks.recognizer import RareHead, Recognizer
from glyphline.training.quantize import quantize
from glyphline.training.weights import Trained


def test_the_sampled_softmax_is_close_to_the_full_one():
    torch.manual_seed(0)
    head, frames = RareHead(32, 9000, None), torch.randn(200, 32) * 5
    full = head(frames).log_softmax(1)
    wanted = full.topk(2).indices
    sampled = sampled_softmax.log_probabilities(head, frames, wanted, torch.ones(200, dtype=bool), None)
    errors = sampled - full.gather(1, wanted)
    assert 0 < errors.abs().mean() < 0.15 and errors.mean().abs() < 0.03
    sampled.sum().backward()
    assert head.weight.grad.any(1).sum() == sampled_softmax.SAMPLE_SIZE


def test_a_packed_head_halves_its_bytes_and_keeps_its_scores(tmp_path, monkeypatch):
    torch.manual_seed(0)
    network = Recognizer("ab" + alphabets.han()[:3000], (4, 8, 8, 16), hidden=8, features=64).eval()
    network.rare_head.weight.data += torch.randn(64)  # What trained classes share.
    images = torch.randn(1, 1, 32, 64)
    feeds = [{"images": images.numpy(), "detail": np.array(0)}]
    write_onnx(Trained(network, {"task": "recognizer"}), images, tmp_path / "float")
    quantize(tmp_path / "float", tmp_path / "packed", feeds)
    monkeypatch.setattr(packing, "_LEAST_CLASSES", 10_000)
    quantize(tmp_path / "float", tmp_path / "whole", feeds)
    assert (tmp_path / "whole").stat().st_size - (tmp_path / "packed").stat().st_size > 3000 * 32
    exact, packed = (
        Network(tmp_path / name).run(images.numpy(), detail=np.array(1))[2] for name in ("float", "packed")
    )
    assert np.abs(packed - exact).mean() < 0.02 < 0.3 * exact[:, 3:].std()


@pytest.mark.parametrize("alphabet", ["ab", "ab中文字"])
def test_the_heads_give_each_lines_likely_scores(alphabet, tmp_path):
    torch.manual_seed(0)
    network, images = Recognizer(alphabet, (4, 8, 8, 16), hidden=8).eval(), torch.randn(2, 1, 32, 64)
    network.common_head.weight.data *= 200
    write_onnx(Trained(network, {"task": "recognizer"}), images[:1], tmp_path / "float")
    heads = Network(tmp_path / "float").run(images.numpy(), detail=np.array(2))[3:]
    full = network(images, torch.tensor(1))[2].detach().exp().reshape(2, 16, -1).numpy()
    for likely, expected in zip(Likely.of_heads(*heads).split(2), full, strict=True):
        found = np.zeros_like(expected)
        found[likely.frames, likely.classes] = likely.probabilities
        np.testing.assert_allclose(found, expected, atol=2e-4)
        assert len(likely.frames) == np.count_nonzero(found) < found.size


@pytest.mark.parametrize(
    ("kind", "arguments", "more"),
    [
        (Recognizer, {"alphabet": "a中文", "rare_hidden": 8}, {"rare_hidden": 12}),
        (Recognizer, {"alphabet": "a中文"}, {"channels": (32, 64, 160, 256)}),
        (Detector, {}, {}),
        (Detector, {}, {"channels": (32, 48, 64, 96)}),
    ],
)
def test_a_grown_network_starts_as_the_one_it_grew_from(kind, arguments, more):
    torch.manual_seed(0)
    old, images = kind(**arguments).eval(), torch.randn(1, 1, 32, 64)
    new = kind(**Design(extra_blocks=(1, 0, 2), **more).grown_from(arguments, kind.__name__.lower())).eval()
    new.inherit(old)
    inputs = (images, torch.tensor(1)) if kind is Recognizer else (images,)
    assert len(new.state_dict()) == len(old.state_dict()) + 3 * 6
    scores = 2 if kind is Recognizer else 0
    assert torch.allclose(new(*inputs)[scores], old(*inputs)[scores], atol=0.01)


@pytest.mark.parametrize(
    ("design", "start", "message"),
    [
        ({"hidden": 32}, {}, "only channels, extra_blocks, rare_hidden, syllables may grow"),
        ({"extra_blocks": (1, 0, 0)}, {"extra_blocks": [0, 1, 0]}, "cannot be less"),
        ({"channels": (8, 48, 128, 256)}, {"alphabet": "a"}, "cannot be less"),
        ({"channels": (16, 48, 128, 320)}, {"alphabet": "a"}, "first three"),
        ({"channels": (32, 64, 128, 256)}, {}, "first three"),
        ({"rare_hidden": 64}, {"backbone": "vgg"}, "plain backbone"),
    ],
)
def test_a_trained_network_cannot_change_otherwise(design, start, message):
    with pytest.raises(ValueError, match=message):
        Design(**design).grown_from(start, "recognizer" if "alphabet" in start else "detector")


def test_a_trained_classifier_keeps_its_channels():
    with pytest.raises(ValueError, match="a classifier keeps"):
        Design(channels=(16, 32, 64, 96)).grown_from({}, "classifier")
