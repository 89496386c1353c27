"""Post-training INT8 for an ONNX file."""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnx
from onnxruntime.quantization import (
    CalibrationDataReader,
    QuantFormat,
    QuantType,
    quantize_dynamic,
    quantize_static,
)

from glyphline.training.calibration import kl_ranges
from glyphline.training.packing import pack_rare_head

Feed = dict[str, np.ndarray]
Calibration = Literal["average", "kl", "clips"]

# Weights get 7 bits. Without VNNI, x86 adds pairs of 8-bit products in 16 bits, where 8-bit ones saturate.
_WEIGHTS = {"weight_type": QuantType.QInt8, "per_channel": True, "reduce_range": True}
_ACTIVATIONS = ("Relu", "Clip")  # They become the range of what comes before.
_RANGE_KEEPERS = ("Resize", "MaxPool")


class _Feeds(CalibrationDataReader):
    def __init__(self, feeds: Sequence[Feed]) -> None:
        self._feeds = iter(feeds)

    def get_next(self) -> Feed | None:
        return next(self._feeds, None)


def quantize(
    source: Path, destination: Path, feeds: Sequence[Feed], calibration: Calibration = "average"
) -> None:
    """Convolutions get ranges calibrated on `feeds`; the LSTM and linear layers find theirs as they run.

    With PACT's "clips", the ranges are those that were learnt, and the LSTM stays float, as it was trained.
    """
    model = onnx.load(source)
    nodes = _convolutional_nodes(model.graph)
    dynamic = ["MatMul"] if calibration == "clips" else ["LSTM", "MatMul"]
    logging.disable(logging.WARNING)  # The quantiser sends its advice to the root logger.
    try:
        with tempfile.TemporaryDirectory() as folder:
            static = Path(folder, "static.onnx")
            quantize_static(
                source,
                static,
                _Feeds(feeds),
                quant_format=QuantFormat.QDQ,
                activation_type=QuantType.QUInt8,
                nodes_to_quantize=[node.name for node in nodes],
                extra_options=_range_options(model, nodes, feeds, calibration),
                **_WEIGHTS,
            )
            quantize_dynamic(static, destination, op_types_to_quantize=dynamic, **_WEIGHTS)
    finally:
        logging.disable(logging.NOTSET)
    quantized = onnx.load(destination)
    pack_rare_head(quantized)
    onnx.save(quantized, destination)


def _range_options(
    model: onnx.ModelProto, nodes: list[onnx.NodeProto], feeds: Sequence[Feed], calibration: Calibration
) -> dict[str, Any]:
    if calibration != "kl":
        # The mean of many small batches' extremes: rare outliers are clipped, not given the range.
        return {"CalibMovingAverage": calibration == "average"}
    tensors = {name for node in nodes for name in (node.input[0], node.output[0])}
    tensors -= {node.output[0] for node in nodes if node.op_type in _RANGE_KEEPERS}
    tensors -= {node.input[0] for node in nodes if node.op_type in _ACTIVATIONS}
    tensors -= {tensor.name for tensor in model.graph.input}
    ranges = kl_ranges(model, sorted(tensors), feeds).items()
    overrides = {name: [{"rmin": np.float32(low), "rmax": np.float32(high)}] for name, (low, high) in ranges}
    return {"TensorQuantOverrides": overrides}


def _convolutional_nodes(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    """The convolutions and all that joins them, so that activations stay 8-bit from the first to the last."""
    nodes, tensors = [], set()
    for node in graph.node:
        joins = node.op_type in ("Add", *_ACTIVATIONS, *_RANGE_KEEPERS) and node.input[0] in tensors
        if node.op_type == "Conv" or joins:
            nodes.append(node)
            tensors.update(node.output)
    return nodes
