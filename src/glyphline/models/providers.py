"""Starting ONNX Runtime, and its execution providers for each device."""

import hashlib
import os
import sys
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from glyphline.core.errors import ModelError
from glyphline.models.devices import Device

# ONNX Runtime reports its use to its maker unless this is set when it is first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

PROVIDERS = {
    Device.cpu: ["CPUExecutionProvider"],
    Device.cuda: ["CUDAExecutionProvider"],
    Device.tensorrt: ["TensorrtExecutionProvider", "CUDAExecutionProvider"],
}


def onnx_runtime() -> ModuleType:
    """The `onnxruntime` module, with its telemetry off. Raises ModelError."""
    try:
        import onnxruntime
    except ImportError as error:
        advice = (
            "; install Microsoft's latest Visual C++ Redistributable: https://aka.ms/vs/17/release/vc_redist.x64.exe"
            if "DLL load failed" in str(error)
            else ""
        )
        raise ModelError(f"ONNX Runtime does not start ({error}){advice}") from error
    onnxruntime.disable_telemetry_events()  # For a program that imported it before us.
    return onnxruntime


def providers_for(device: Device, network: Path) -> list[tuple[str, dict[str, Any]]]:
    """Their names and options, the preferred one first. Raises ModelError if that is not installed."""
    names = PROVIDERS[device]
    if names[0] not in onnx_runtime().get_available_providers():
        raise ModelError(
            f"device '{device}' needs an NVIDIA GPU, and onnxruntime-gpu in place of onnxruntime"
        )
    if "CUDAExecutionProvider" in names:
        _load_cuda_libraries()
    return [(name, _options(name, network)) for name in names]


@cache
def _load_cuda_libraries() -> None:
    """Those that pip installed are not on the system's search path."""
    with redirect_stdout(sys.stderr):  # It prints what it misses, and standard output is for results.
        onnx_runtime().preload_dlls()


def _options(provider: str, network: Path) -> dict[str, Any]:
    if provider == "CUDAExecutionProvider":
        # The default searches at length whenever an input's shape changes, which ours keep doing.
        return {"cudnn_conv_algo_search": "HEURISTIC"}
    if provider == "TensorrtExecutionProvider":
        folder = str(_engine_folder(network))
        return {
            "trt_engine_cache_enable": True,
            "trt_engine_cache_path": folder,
            "trt_timing_cache_enable": True,
            "trt_timing_cache_path": folder,
        }
    return {}


def _engine_folder(network: Path) -> Path:
    """Named after the file's content: ONNX Runtime would reuse an engine for a network with other weights."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    try:
        digest = hashlib.sha256(network.read_bytes()).hexdigest()
        folder = home / "glyphline" / "tensorrt" / f"{onnx_runtime().__version__}-{digest[:32]}"
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ModelError(
            f"{error.filename}: {error.strerror}, so TensorRT cannot keep its engines"
        ) from error
    return folder
