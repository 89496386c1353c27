"""Post-training INT8 for an ONNX file."""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization import (
    CalibrationDataReader,
    QuantFormat,
    QuantType,
    quantize_dynamic,
    quantize_static,
)

Feed = dict[str, np.ndarray]

# Weights get 7 bits. Without VNNI, x86 adds pairs of 8-bit products in 16 bits, where 8-bit ones saturate.
_WEIGHTS = {"weight_type": QuantType.QInt8, "per_channel": True, "reduce_range": True}


class _Feeds(CalibrationDataReader):
    def __init__(self, feeds: Sequence[Feed]) -> None:
        self._feeds = iter(feeds)

    def get_next(self) -> Feed | None:
        return next(self._feeds, None)


def quantize(source: Path, destination: Path, feeds: Sequence[Feed]) -> None:
    """Convolutions get ranges calibrated on `feeds`; the LSTM and linear layers find theirs as they run."""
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
                nodes_to_quantize=_convolutional_nodes(onnx.load(source).graph),
                # The mean of many small batches' extremes: rare outliers are clipped, not given the range.
                extra_options={"CalibMovingAverage": True},
                **_WEIGHTS,
            )
            quantize_dynamic(static, destination, op_types_to_quantize=["LSTM", "MatMul"], **_WEIGHTS)
    finally:
        logging.disable(logging.NOTSET)


def _convolutional_nodes(graph: onnx.GraphProto) -> list[str]:
    """The convolutions and all that joins them, so that activations stay 8-bit from the first to the last."""
    names, tensors = [], set()
    for node in graph.node:
        if node.op_type == "Conv" or (node.op_type in ("Relu", "Add", "Resize") and node.input[0] in tensors):
            names.append(node.name)
            tensors.update(node.output)
    return names
