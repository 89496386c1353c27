"""Rewrites of an ONNX graph that change no result, and make it faster or smaller.

ONNX Runtime runs INT8 convolutions channels-last. The faster forms move their bytes in that layout too,
between transposes that cancel with its own.
"""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import GraphProto, NodeProto, helper, numpy_helper

_TO_CHANNELS_LAST, _TO_CHANNELS_FIRST = [0, 2, 3, 1], [0, 3, 1, 2]
_BLOCK, _MANY_CLASSES = 64, 256


def optimize(path: Path) -> None:
    """In place. Nodes that fit no faster form stay as they are."""
    model = onnx.load(path)
    _constants_to_initializers(model.graph)
    _speed_up(model)
    _shrink(model.graph)
    onnx.checker.check_model(model)
    onnx.save(model, path)


class _Graph:
    """Looks into a graph, and writes the nodes that go in place of one."""

    def __init__(self, model: onnx.ModelProto) -> None:
        graph = self._graph = model.graph
        inferred = onnx.shape_inference.infer_shapes(model).graph
        self._shapes = {
            one.name: one.type.tensor_type.shape for one in chain(inferred.value_info, inferred.output)
        }
        self.constants = {tensor.name: tensor for tensor in graph.initializer}
        self.makers = {name: node for node in graph.node for name in node.output}
        self.nodes: list[NodeProto] = []

    def value(self, name: str) -> np.ndarray:
        return numpy_helper.to_array(self.constants[name])

    def dequantizer(self, name: str) -> NodeProto | None:
        maker = self.makers.get(name)
        return maker if maker and maker.op_type == "DequantizeLinear" else None

    def is_one_plane(self, name: str) -> bool:
        """Whether it is an output of the graph, and has one channel."""
        return any(
            output.name == name and output.type.tensor_type.shape.dim[1].dim_value == 1
            for output in self._graph.output
        )

    def columns(self, name: str) -> int:
        """Of a matrix; 0 for any other tensor, or if they vary."""
        sides = self._shapes[name].dim if name in self._shapes else []
        return sides[1].dim_value if len(sides) == 2 else 0

    def constant(self, value: np.ndarray) -> str:
        self._graph.initializer.append(numpy_helper.from_array(value, f"c{len(self._graph.initializer)}"))
        return self._graph.initializer[-1].name

    def add(self, operator: str, *inputs: str | Sequence[int], output: str = "", **attributes: Any) -> str:
        names = [one if isinstance(one, str) else self.constant(np.array(one, np.int64)) for one in inputs]
        output = output or f"t{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output


def _speed_up(model: onnx.ModelProto) -> None:
    graph = _Graph(model)
    rewrites = {
        "Conv": _stem_on_blocks,
        "Resize": _doubling_by_copies,
        "DepthToSpace": _shuffling_bytes,
        "ArgMax": _best_by_blocks,
    }
    for node in model.graph.node:
        rewrite = rewrites.get(node.op_type)
        if not (rewrite and rewrite(graph, node)):
            graph.nodes.append(node)
    _set_nodes(model.graph, graph.nodes)


def _stem_on_blocks(graph: _Graph, node: NodeProto) -> bool:
    """The fast kernel needs input channels in fours, so each stride's block of grey pixels becomes them."""
    image, weights = graph.dequantizer(node.input[0]), graph.dequantizer(node.input[1])
    if image is None or weights is None or weights.input[0] not in graph.constants:
        return False
    settings, kernel = _attributes(node), graph.value(weights.input[0])
    if kernel.ndim != 4 or kernel.shape[1] != 1 or settings.get("group", 1) != 1:
        return False
    stride, side, pad = settings["strides"][0], kernel.shape[2], settings["pads"][0]
    expected = {"kernel_shape": [side] * 2, "strides": [stride] * 2, "pads": [pad] * 4, "dilations": [1, 1]}
    if stride % 2 or any(settings[name] != value for name, value in expected.items()):
        return False
    blocks = -(-side // stride)
    spare = blocks * stride - side
    kernel = np.pad(kernel, ((0, 0), (0, 0), (0, spare), (0, spare)))
    kernel = kernel.reshape(-1, blocks, stride, blocks, stride).transpose(0, 2, 4, 1, 3)
    kernel = kernel.reshape(-1, stride**2, blocks, blocks)

    reach = graph.add("Add", graph.add("Shape", image.input[0], start=2), [2 * pad - side])
    after = graph.add("Sub", [pad + spare], graph.add("Mod", reach, [stride]))  # To whole blocks.
    pads = graph.add("Concat", [0, 0, pad, pad, 0, 0], after, axis=0)
    x = graph.add("Pad", image.input[0], pads, image.input[2])
    x = graph.add("Reshape", x, [0, 0, 0, -1, stride])
    columns = graph.add("Shape", x, start=3)
    x = graph.add("Reshape", x, graph.add("Concat", [0, -1, stride], columns, axis=0))
    x = graph.add("Reshape", graph.add("Transpose", x, perm=[0, 1, 3, 2, 4]), [0, 0, 0, -1])
    x = graph.add("DequantizeLinear", graph.add("Transpose", x, perm=_TO_CHANNELS_FIRST), *image.input[1:])
    w = graph.add("DequantizeLinear", graph.constant(kernel), *weights.input[1:], **_attributes(weights))
    graph.add("Conv", x, w, *node.input[2:], output=node.output[0], kernel_shape=[blocks, blocks])
    return True


def _doubling_by_copies(graph: _Graph, node: NodeProto) -> bool:
    """Resize looks up every byte of a channels-last tensor; this copies whole pixels, then whole rows."""
    source, settings = graph.dequantizer(node.input[0]), _attributes(node)
    modes = [settings.get(name) for name in ("mode", "nearest_mode", "coordinate_transformation_mode")]
    if source is None or modes != [b"nearest", b"floor", b"asymmetric"]:
        return False
    if node.input[2] not in graph.constants or graph.value(node.input[2]).tolist() != [1, 1, 2, 2]:
        return False
    x = graph.add("Transpose", source.input[0], perm=_TO_CHANNELS_LAST)
    shape = graph.add("Mul", graph.add("Shape", x), [1, 2, 2, 1])
    x = graph.add("Reshape", graph.add("Tile", x, [1, 1, 2, 2]), shape)
    x = graph.add("Transpose", x, perm=_TO_CHANNELS_FIRST)
    graph.add("DequantizeLinear", x, *source.input[1:], output=node.output[0])
    return True


def _shuffling_bytes(graph: _Graph, node: NodeProto) -> bool:
    """The cells of the detector's map are put in place before its sigmoid, while they are bytes."""
    sigmoid = graph.makers.get(node.input[0])
    logits = graph.dequantizer(sigmoid.input[0]) if sigmoid and sigmoid.op_type == "Sigmoid" else None
    if logits is None or _attributes(node)["blocksize"] != 2 or not graph.is_one_plane(node.output[0]):
        return False
    x = graph.add("Transpose", logits.input[0], perm=_TO_CHANNELS_LAST)
    width = graph.add("Mul", graph.add("Shape", x, start=2, end=3), [2])
    shape = graph.add("Concat", [0, 1, -1], width, axis=0)
    x = graph.add("Transpose", graph.add("Reshape", x, [0, 0, 0, 2, 2]), perm=[0, 1, 3, 2, 4])
    x = graph.add("DequantizeLinear", graph.add("Reshape", x, shape), *logits.input[1:])
    graph.add("Sigmoid", x, output=node.output[0])
    return True


def _best_by_blocks(graph: _Graph, node: NodeProto) -> bool:
    """ArgMax compares one number at a time and ReduceMax many, so that finds the best class's block first."""
    scores, classes = graph.makers.get(node.input[0]), graph.columns(node.input[0])
    settings = {"select_last_index": 0, **_attributes(node)}
    is_plain = settings == {"axis": 1, "keepdims": 0, "select_last_index": 0}
    if not (scores and scores.op_type == "Softmax" and is_plain and classes >= _MANY_CLASSES):
        return False
    x = graph.add("Pad", node.input[0], [0, 0, 0, -classes % _BLOCK])
    x = graph.add("Reshape", x, [0, -(-classes // _BLOCK), _BLOCK])
    block = graph.add("ArgMax", graph.add("ReduceMax", x, axes=[2], keepdims=0), axis=1)
    within = graph.add("ArgMax", graph.add("GatherND", x, block, batch_dims=1), axis=1, keepdims=0)
    start = graph.add("Mul", graph.add("Squeeze", block, [1]), [_BLOCK])
    graph.add("Add", start, within, output=node.output[0])
    return True


def _shrink(graph: GraphProto) -> None:
    """Drop what no output needs, keep one of each constant, and number the tensors in place of names."""
    needed, nodes = {output.name for output in graph.output}, []
    for node in reversed(graph.node):
        if needed.intersection(node.output):
            needed.update(filter(None, node.input))
            nodes.append(node)
    _set_nodes(graph, nodes[::-1])
    names = {name: name for name in ("", *(tensor.name for tensor in chain(graph.input, graph.output)))}
    distinct: dict[bytes, onnx.TensorProto] = {}
    for tensor in graph.initializer:
        if tensor.name in needed:
            value = numpy_helper.to_array(tensor)
            content = numpy_helper.from_array(value).SerializeToString()
            kept = distinct.setdefault(content, numpy_helper.from_array(value, f"_{len(names)}"))
            names[tensor.name] = kept.name
    graph.ClearField("initializer")
    graph.initializer.extend(distinct.values())
    for node in graph.node:
        node.ClearField("name")
        node.input[:] = [names[name] for name in node.input]
        node.output[:] = [names.setdefault(name, f"_{len(names)}") for name in node.output]
    graph.ClearField("value_info")


def _constants_to_initializers(graph: GraphProto) -> None:
    for node in graph.node:
        if node.op_type == "Constant":
            value = numpy_helper.to_array(_attributes(node)["value"])
            graph.initializer.append(numpy_helper.from_array(value, node.output[0]))
    _set_nodes(graph, [node for node in graph.node if node.op_type != "Constant"])


def _set_nodes(graph: GraphProto, nodes: list[NodeProto]) -> None:
    graph.ClearField("node")
    graph.node.extend(nodes)


def _attributes(node: NodeProto) -> dict[str, Any]:
    return {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
