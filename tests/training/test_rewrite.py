"""Exported INT8 graphs: their faster forms, and their arithmetic on CPUs without VNNI."""

import numpy as np
import onnx
import pytest
import torch
from torch import nn

from glyphline.models.runtime import Network
from glyphline.models.store import EMBEDDED, find_model
from glyphline.training.quantize import quantize
from glyphline.training.rewrite import optimize

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def quantized(network, images, folder):
    torch.onnx.export(
        network,
        (torch.from_numpy(images),),
        folder / "float.onnx",
        input_names=["images"],
        dynamic_axes={"images": {0: "batch", 2: "height", 3: "width"}},
        opset_version=17,
        dynamo=False,
    )
    quantize(folder / "float.onnx", folder / "int8.onnx", [{"images": images}])
    return folder / "int8.onnx"


@pytest.mark.parametrize(("kernel", "stride", "padding"), [(6, 4, 1), (4, 2, 1), (3, 2, 1), (2, 4, 0)])
def test_the_rewritten_graph_is_smaller_and_gives_the_same_bits(kernel, stride, padding, tmp_path):
    torch.manual_seed(0)
    stem = nn.Conv2d(1, 8, kernel, stride, padding)
    network = nn.Sequential(stem, nn.ReLU(), nn.Upsample(scale_factor=2.0), nn.Conv2d(8, 8, 3))
    batches = [torch.randn(2, 1, height, width).numpy() for height, width in [(32, 64), (21, 34), (18, 19)]]
    path = quantized(network, batches[0], tmp_path)
    before, size = Network(path), path.stat().st_size
    optimize(path)
    graph = onnx.load(path).graph
    assert "Resize" not in {node.op_type for node in graph.node}
    assert any(tensor.dims[:2] == [8, stride**2] for tensor in graph.initializer)
    assert path.stat().st_size < size
    for images in batches:
        np.testing.assert_array_equal(Network(path).run(images)[0], before.run(images)[0])


def test_a_map_shuffled_as_bytes_has_the_same_bits(tmp_path):
    torch.manual_seed(0)
    network = nn.Sequential(nn.Conv2d(8, 4, 1), nn.Sigmoid(), nn.PixelShuffle(2))
    batches = [torch.randn(2, 8, 5, width).numpy() for width in (16, 7, 1)]
    path = quantized(network, batches[0], tmp_path)
    before = Network(path)
    optimize(path)
    assert "DepthToSpace" not in {node.op_type for node in onnx.load(path).graph.node}
    for images in batches:
        np.testing.assert_array_equal(Network(path).run(images)[0], before.run(images)[0])


class BestClass(nn.Module):
    def forward(self, logits):
        return logits.softmax(1).argmax(1)


@pytest.mark.parametrize("classes", [512, 545])
def test_the_best_class_is_the_same_when_found_by_blocks(classes, tmp_path):
    logits, path = np.random.default_rng(0).normal(size=(40, classes)).astype(np.float32), tmp_path / "a.onnx"
    logits[0], logits[1, -1], logits[2, [70, 71, 300]] = 0, 9, 9  # Of equals, the first wins.
    names = {"input_names": ["logits"], "dynamic_axes": {"logits": {0: "frame"}}}
    torch.onnx.export(BestClass(), (torch.from_numpy(logits),), path, opset_version=17, dynamo=False, **names)
    optimize(path)
    assert "GatherND" in {node.op_type for node in onnx.load(path).graph.node}
    for frames in (logits, logits[:1], logits[:0]):
        np.testing.assert_array_equal(Network(path).run(frames)[0], frames.argmax(1))


def test_the_largest_products_do_not_saturate(tmp_path):
    """With 8-bit weights, a CPU without VNNI gives half of this sum."""
    convolution = nn.Conv2d(16, 16, 3, bias=False)
    nn.init.ones_(convolution.weight)
    images = np.ones((1, 16, 8, 8), np.float32)
    sums = Network(quantized(convolution, images, tmp_path)).run(images)[0]
    np.testing.assert_allclose(sums, 16 * 9, rtol=0.01)


@pytest.mark.parametrize("name", EMBEDDED)
def test_no_pair_of_embedded_weights_can_overflow_16_bits(name):
    weights = [
        onnx.numpy_helper.to_array(tensor).astype(int)
        for path in find_model(name).files
        if path.suffix == ".onnx"
        for tensor in onnx.load(path).graph.initializer
        if tensor.data_type == onnx.TensorProto.INT8
    ]
    assert 2 * 255 * max(np.abs(array).max() for array in weights) < 2**15
