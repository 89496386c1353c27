"""Running one ONNX file."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from glyphline.errors import ModelError

# ONNX Runtime reports its use to its maker unless this is set when it is first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

onnxruntime.disable_telemetry_events()  # For a program that imported it before us.


class Network:
    """Safe to call from many threads at once."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4  # Failures reach us as exceptions.
        options.enable_mem_pattern = False  # It keeps a plan for every input shape that it has seen.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise ModelError(f"{path}: not a usable ONNX model ({' '.join(str(error).split())})") from error
        self._input = self._session.get_inputs()[0].name
        self.input_shape: list[Any] = self._session.get_inputs()[0].shape
        self.output_shapes: list[list[Any]] = [output.shape for output in self._session.get_outputs()]

    @property
    def metadata(self) -> dict[str, str]:
        return dict(self._session.get_modelmeta().custom_metadata_map)

    def run(
        self, images: np.ndarray, outputs: Sequence[str] | None = None, **inputs: np.ndarray
    ) -> list[np.ndarray]:
        return list(self._session.run(outputs, {self._input: images, **inputs}))
