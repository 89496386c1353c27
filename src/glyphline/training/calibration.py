"""Choosing INT8 ranges by KL divergence (Migacz, "8-bit Inference with TensorRT", 2017).

ONNX Runtime's own entropy calibrator wants every sample in one shape, and lines come in many widths.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import onnx
import onnxruntime

_BINS, _LEVELS = 2048, 256
_MOST_VALUES = 20_000  # Of each tensor, from each feed.


def kl_ranges(
    model: onnx.ModelProto, tensors: Sequence[str], feeds: Sequence[Mapping[str, np.ndarray]]
) -> dict[str, tuple[float, float]]:
    probed = onnx.ModelProto()
    probed.CopyFrom(model)
    probed.graph.output.extend(onnx.ValueInfoProto(name=name) for name in tensors)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(probed.SerializeToString(), options, ["CPUExecutionProvider"])
    rng, seen = np.random.default_rng(0), [[] for _ in tensors]  # type: ignore[var-annotated]
    for feed in feeds:
        for kept, values in zip(seen, session.run(list(tensors), dict(feed)), strict=True):
            kept.append(rng.choice(values.ravel(), min(values.size, _MOST_VALUES)))
    return {name: kl_range(np.concatenate(kept)) for name, kept in zip(tensors, seen, strict=True)}


def kl_range(values: np.ndarray) -> tuple[float, float]:
    """The range whose rounded and clipped histogram is nearest to the true one."""
    low, high = min(0.0, float(values.min())), max(0.0, float(values.max()))
    sizes = np.abs(np.unique(values))  # Blank paper gives a few values so often that they would decide alone.
    counts, edges = np.histogram(sizes, _BINS, (0, max(high, -low, 1e-6)))
    levels = _LEVELS // 2 if low < 0 else _LEVELS

    def divergence(bins: int) -> float:
        inside, level = counts[:bins].astype(float), np.arange(bins) * levels // bins
        clipped = inside.copy()
        clipped[-1] += counts[bins:].sum()
        used = clipped > 0
        rounded = (np.bincount(level, inside) / np.bincount(level, used).clip(1))[level][used].clip(1e-4)
        true = clipped[used] / clipped.sum()
        return float((true * np.log(true * rounded.sum() / rounded)).sum())

    least = max(levels, int(np.searchsorted(edges, np.quantile(sizes, 0.99))))
    limit = float(edges[min(range(_BINS, min(least, _BINS) - 1, -32), key=divergence)])
    return max(low, -limit), min(high, limit)
