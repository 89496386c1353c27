"""Multiply-adds a second of a model's networks, and of the INT8 kernel at its best on this CPU."""

import math
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import onnx

from glyphline.models.runtime import Network
from glyphline.models.store import find_model

_CHANNELS, _SIDE, _LAYERS = 128, 32, 16


def rates(name):
    """The peak comes first: wide convolutions that fit the caches, with nothing between them."""
    model = find_model(name)
    page, line = np.zeros((1, 1, 1024, 1024), np.float32), np.zeros((1, 1, 32, 256), np.float32)
    return {
        "Peak: dense INT8 convolutions alone": _peak(),
        "Detector, 1024 x 1024": _rate(model.folder / model.manifest.detector.file, page),
        "Recogniser, 256 x 32, no Han": _rate(
            model.folder / model.manifest.recognizer.file, line, detail=np.array(0)
        ),
    }


def _seconds(path, images, **inputs):
    network = Network(path)
    return min(
        timeit.repeat(lambda: network.run(images, **inputs), timer=time.thread_time, number=1, repeat=30)
    )


def _peak():
    layers = (
        f"x{n + 1} = QLinearConv<pads = [1, 1, 1, 1]>(x{n}, scale, zero, w, scale, w_zero, scale, zero)"
        for n in range(_LAYERS)
    )
    shape = [1, _CHANNELS, _SIDE, _SIDE]
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["": 17]> peak (uint8{shape} x0) => (uint8{shape} x{_LAYERS})'
        f"<float scale = {{0.01}}, uint8 zero = {{0}}, int8 w_zero = {{0}}> {{ {' '.join(layers)} }}"
    )
    weights = np.ones((_CHANNELS, _CHANNELS, 3, 3), np.int8)
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, path := Path(folder, "peak.onnx"))
        return _LAYERS * weights.size * _SIDE**2 / _seconds(path, np.ones(shape, np.uint8))


def _rate(path, images, **inputs):
    """Each layer's work is counted from the shapes that it gets and gives in a run."""
    model = onnx.load(path)
    graph = model.graph
    shapes = {tensor.name: list(tensor.dims) for tensor in graph.initializer}
    shapes |= {node.output[0]: shapes[node.input[0]] for node in graph.node if node.input[0] in shapes}
    layers = [node for node in graph.node if node.op_type.endswith(("Conv", "MatMulInteger", "LSTM"))]
    graph.output.extend(onnx.ValueInfoProto(name=node.output[0]) for node in layers)
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, tapped := Path(folder, "tapped.onnx"))
        outputs = Network(tapped).run(images, [node.output[0] for node in layers], **inputs)
    work = 0
    for node, output in zip(layers, outputs, strict=True):
        if not output.size:  # The Han head, on Latin text.
            continue
        weights = shapes[node.input[1]]
        if node.op_type.endswith("LSTM"):
            work += len(output) * (math.prod(weights) + math.prod(shapes[node.input[2]]))
        else:
            work += output.size * (math.prod(weights[1:]) if node.op_type == "Conv" else weights[0])
    return work / _seconds(path, images, **inputs)
