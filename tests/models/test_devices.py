"""Reading with OpenVINO and on GPUs."""

import shutil
import subprocess
import sys
from itertools import groupby

import numpy as np
import onnxruntime
import pytest
from drawing import draw_page

from glyphline import ModelError, Reader
from glyphline.core import geometry
from glyphline.models import providers
from glyphline.models.devices import Device
from glyphline.models.openvino_runtime import OpenVinoNetwork
from glyphline.models.runtime import Network, load_network
from glyphline.models.store import find_model
from glyphline.pipeline.networks import load_recognizer
from glyphline.pipeline.prepare import line_input, page_input
from glyphline.training.rewrite import optimize

LINES = ["Total 19.50", "Total 27.80", "Total 36.40", "Thank you for your visit", "合计金额 42"]
MODEL = find_model("default")
GPUS = {"cuda": "CUDAExecutionProvider", "tensorrt": "TensorrtExecutionProvider"}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The embedded model, with the graphs that export writes."""
    folder = shutil.copytree(MODEL.folder, tmp_path_factory.mktemp("exported") / "model")
    for path in folder.glob("*.onnx"):
        optimize(path)
    return folder


def in_both_runtimes(folder, spec):
    return [load_network(folder / spec.file, device) for device in (Device.cpu, Device.openvino)]


def grey(lines):
    return np.asarray(draw_page(lines).convert("L"))


def test_both_runtimes_read_lines_of_any_width_alike(exported):
    spec = MODEL.manifest.recognizer
    networks = in_both_runtimes(exported, spec)
    line = line_input(grey(["Total 19.50 合计"])[22:56, 20:-20], spec, 200)
    for width in (16, 200, 203, 1600):
        images = np.tile(line, 8)[None, ..., :width]
        ours, theirs = (network.run(images, detail=np.array(1)) for network in networks)
        assert ours[0].shape == theirs[0].shape
        spelt = [[run for run, _ in groupby(found[0][0].tolist()) if run] for found in (ours, theirs)]
        assert spelt[0] == spelt[1]
        assert (ours[0] == theirs[0]).mean() > 0.95  # A peak may fall on either of two frames.
        assert np.abs(np.exp(ours[2]) - np.exp(theirs[2])).max(axis=1).mean() < 0.02


def test_both_runtimes_find_the_same_text_pixels(exported):
    images = page_input(grey(LINES), MODEL.manifest.detector)[None]
    ours, theirs = (
        network.run(images)[0] > 0.5 for network in in_both_runtimes(exported, MODEL.manifest.detector)
    )
    assert (ours & theirs).sum() > 0.95 * (ours | theirs).sum() > 0


def test_openvino_reads_a_page_with_no_connection_and_no_file_at_home(exported, tmp_path):
    draw_page(LINES).rotate(180).save(tmp_path / "page.png")
    (tmp_path / "home").mkdir()
    code = """
import sys
events = []
sys.addaudithook(lambda event, _: event.startswith(("socket.", "urllib.")) and events.append(event))
from glyphline.cli.main import app
app(["read", "page.png", "--device", "openvino", *sys.argv[1:]], standalone_mode=False)
from openvino_telemetry import Telemetry
print(events, Telemetry().consent)
"""
    environment = {"HOME": str(tmp_path / "home"), "PYTHONUTF8": "1"}
    output = subprocess.check_output(
        [sys.executable, "-c", code, "--threads", "2", "--model", exported], cwd=tmp_path, env=environment
    )
    assert output.decode().splitlines() == [*LINES, "[] False"]
    assert not list((tmp_path / "home").iterdir())


def test_openvino_without_its_extra_names_the_extra(monkeypatch):
    monkeypatch.delitem(sys.modules, "glyphline.models.openvino_runtime", raising=False)
    monkeypatch.setitem(sys.modules, "openvino", None)
    with pytest.raises(ModelError, match="`openvino` extra; add it with: pip install"):
        Reader(device="openvino")


def test_a_network_that_openvino_gets_wrong_is_refused(exported, monkeypatch):
    run = OpenVinoNetwork.run
    monkeypatch.setattr(
        OpenVinoNetwork, "run", lambda self, x, *more, **named: run(self, x * 0, *more, **named)
    )
    with pytest.raises(ModelError, match="computes it wrongly"):
        load_network(exported / "recognizer.onnx", Device.openvino)


def test_openvino_names_a_damaged_file(tmp_path):
    (tmp_path / "detector.onnx").write_bytes(b"junk")
    with pytest.raises(ModelError, match=r"detector\.onnx: OpenVINO cannot run it"):
        load_network(tmp_path / "detector.onnx", Device.openvino)


@pytest.mark.parametrize("device", GPUS)
def test_an_absent_gpu_is_an_error(device, monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(ModelError, match="onnxruntime-gpu"):
        Reader(device=device)


@pytest.fixture
def gpu_build(monkeypatch, tmp_path):
    """An ONNX Runtime whose GPU providers do not start. Gives the options that each session was asked for."""
    session, asked = onnxruntime.InferenceSession, []

    def on_the_cpu(path, _, providers):
        asked.append(dict(providers))
        return session(path, providers=["CPUExecutionProvider"])

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: list(GPUS.values()))
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: print("Failed to load libcudnn"))
    monkeypatch.setattr(onnxruntime, "InferenceSession", on_the_cpu)
    providers._load_cuda_libraries.cache_clear()
    yield asked
    providers._load_cuda_libraries.cache_clear()


@pytest.mark.parametrize("device", GPUS)
def test_a_provider_that_falls_back_to_the_cpu_is_an_error(device, gpu_build, capsys):
    with pytest.raises(ModelError, match="did not start"):
        Reader(device=device)
    assert gpu_build[0]["CUDAExecutionProvider"] == {"cudnn_conv_algo_search": "HEURISTIC"}
    assert capsys.readouterr() == ("", "Failed to load libcudnn\n")


def test_tensorrt_keeps_its_engines_by_the_networks_content(gpu_build, tmp_path):
    for name in ("detector", "detector", "classifier"):
        with pytest.raises(ModelError, match="did not start"):
            Network(shutil.copy(MODEL.folder / f"{name}.onnx", tmp_path / "net.onnx"), device=Device.tensorrt)
    options = [each["TensorrtExecutionProvider"] for each in gpu_build]
    first, again, other = (each["trt_engine_cache_path"] for each in options)
    assert first == again != other and all(each["trt_engine_cache_enable"] for each in options)
    assert {str(path) for path in tmp_path.glob("cache/glyphline/tensorrt/*")} == {first, other}


def test_a_missing_visual_cpp_runtime_is_named(tmp_path):
    (tmp_path / "onnxruntime.py").write_text("raise ImportError('DLL load failed while importing it')")
    draw_page(LINES).save(tmp_path / "page.png")
    command = [sys.executable, "-m", "glyphline", "read", "page.png"]  # It looks in the current folder first.
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and "Visual C++ Redistributable" in line


def test_a_batch_stops_at_an_absent_device(glyphline, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    draw_page(LINES).save(tmp_path / "page.png")
    result = glyphline("batch", "page.png", "-o", "results", "--device", "cuda", "--threads", 1)
    assert result.returncode == 1 and "device 'cuda'" in result.stderr
    assert not list(tmp_path.glob("results/*.txt"))


def word_crop(text, width):
    return np.array(draw_page([text]).convert("L").crop((20, 22, 20 + width, 54)))


@pytest.mark.parametrize(("device", "calls"), [(Device.cuda, [1, 18]), (Device.cpu, [1, 2, 16])])
def test_the_lines_of_a_width_share_a_call(device, calls, monkeypatch):
    """With the CPU's provider in the GPU's place."""
    monkeypatch.setitem(providers.PROVIDERS, Device.cuda, ["CPUExecutionProvider"])
    monkeypatch.setattr("glyphline.pipeline.recognize.shifted._spots", lambda *_: [])  # No second looks.
    run, batches = Network.run, []

    def watched(self, images, *outputs, **inputs):
        batches.extend([len(images)] if "detail" in inputs else [])
        return run(self, images, *outputs, **inputs)

    monkeypatch.setattr(Network, "run", watched)
    words = [("Harbour", 128), ("Morning", 128)] * 9 + [("Seven boats came in", 320)]
    cuts = [(word_crop(*word), geometry.rectangle(0, 0, word[1], 32)) for word in words]
    readings = load_recognizer(find_model("default"), device).read_many(cuts)
    assert [reading.text for reading in readings] == [text for text, _ in words]
    assert sorted(batches) == calls


def test_a_page_is_read_by_way_of_a_gpus_widths(monkeypatch):
    monkeypatch.setitem(providers.PROVIDERS, Device.cuda, ["CPUExecutionProvider"])
    assert Reader(device="cuda").read(draw_page(LINES)).text.splitlines() == LINES


@pytest.mark.parametrize("device", GPUS)
def test_a_real_gpu_reads_a_page(device):
    if GPUS[device] not in onnxruntime.get_available_providers():
        pytest.skip("needs an NVIDIA GPU and onnxruntime-gpu")
    assert Reader(device=device).read(draw_page(LINES)).text.splitlines() == LINES
