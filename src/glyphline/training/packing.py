"""Four-bit weights for the rare head, which in eight would be half of a Chinese recogniser's file.

Two weights share a byte. The graph unpacks them with operators that a runtime folds when it loads the file,
so the head runs as any other INT8 layer does.
"""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

_ZERO, _HIGHEST = 8, 15
_LEAST_CLASSES = 2000  # A smaller head is not worth any loss.


def pack_rare_head(model: onnx.ModelProto) -> None:
    """In place, in a dynamically quantised recogniser. Other networks stay as they are."""
    graph = model.graph
    products = (node for node in graph.node if node.op_type == "MatMulInteger")
    product = next((node for node in products if node.input[1].startswith("rare_head.weight")), None)
    if product is None:
        return
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    name = product.input[1]
    weights, scales, zeros = (
        tensors[name],
        tensors[name.replace("quantized", "scale")],
        tensors[product.input[3]],
    )
    if weights.dims[0] % 2 or weights.dims[1] < _LEAST_CLASSES:
        return
    levels, steps = _rounded(numpy_helper.to_array(weights) * numpy_helper.to_array(scales))
    first, second = np.split(levels, 2)
    weights.CopyFrom(numpy_helper.from_array(first | second << 4, f"{name}_packed"))
    scales.CopyFrom(numpy_helper.from_array(steps, scales.name))
    zeros.CopyFrom(numpy_helper.from_array(np.array(_ZERO, np.int8), zeros.name))
    for constant, value in (("four", 4), ("sixteen", 16)):
        graph.initializer.append(numpy_helper.from_array(np.array(value, np.uint8), constant))
    unpacking = [
        helper.make_node("Mod", [weights.name, "sixteen"], ["first"]),  # OpenVINO gets a left shift wrong.
        helper.make_node("BitShift", [weights.name, "four"], ["second"], direction="RIGHT"),
        helper.make_node("Concat", ["first", "second"], ["levels"], axis=0),
        helper.make_node("Cast", ["levels"], [name], to=TensorProto.INT8),
    ]
    for node in reversed(unpacking):
        graph.node.insert(0, node)


def _rounded(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Levels from 0 to 15 for (feature, class) weights, and each class's step."""
    weights = weights - weights.mean(
        1, keepdims=True
    )  # What all classes share is large, and softmax ignores it.
    widest = np.maximum(np.abs(weights).max(0), 1e-12) / (_HIGHEST - _ZERO)

    def levels(steps: np.ndarray) -> np.ndarray:
        return np.clip((weights / steps).round() + _ZERO, 0, _HIGHEST)

    choices = np.outer(np.linspace(0.6, 1, 17), widest).astype(np.float32)
    errors = [(((levels(steps) - _ZERO) * steps - weights) ** 2).sum(0) for steps in choices]
    steps = np.take_along_axis(choices, np.argmin(errors, 0)[None], 0)[0]
    return levels(steps).astype(np.uint8), steps
