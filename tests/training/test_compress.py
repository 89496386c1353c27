"""Pruning, INT8, PACT and distillation, and the command that joins them."""

import json
import shutil
import signal
import sys
import tempfile

import numpy as np
import onnx
import pytest
import torch
from drawing import draw_page
from tiny_sets import write_lines

from glyphline import DataError, ModelError, Reader
from glyphline.cli.main import app
from glyphline.models.store import EMBEDDED
from glyphline.pipeline.prepare import line_input
from glyphline.training import pact
from glyphline.training.calibration import kl_range
from glyphline.training.compression import slimming
from glyphline.training.compression.compress import _exams, compress
from glyphline.training.compression.job import Job
from glyphline.training.compression.pruning import RATIOS, Pruner, remoteness
from glyphline.training.export import export, export_network
from glyphline.training.finetuning import job as finetuning
from glyphline.training.finetuning import tuning
from glyphline.training.finetuning.lessons import Lessons
from glyphline.training.networks.layers import Clip, conv
from glyphline.training.recipe import Budget
from glyphline.training.sources import REDUCED
from glyphline.training.tasks.recognizer import RecognizerTask, read_line
from glyphline.training.weights import NETWORKS, Trained, load_weights, save_weights

LINES = ["Thank you for your order", "Total 42.50", "中国人民银行"]
DESIGNS = [
    ("recognizer", {"channels": [8, 16, 16, 16], "fusion": True, "attention": True}),
    ("recognizer", {"backbone": "vgg", "scale": 0.06, "sequence": "transformer"}),
    ("recognizer", {"backbone": "densenet", "scale": 0.1, "sequence": "gru"}),
    ("recognizer", {"backbone": "mobilenetv3-small", "scale": 0.35, "clips": True}),
    ("classifier", {"backbone": "shufflenetv2", "scale": 0.1}),
    ("detector", {"backbone": "resnet18-vd", "scale": 0.12, "pyramid": 32}),
    ("detector", {}),
]


@pytest.fixture(autouse=True)
def _small_work(small):
    small(lines=30)


def untrained(task, arguments):
    torch.manual_seed(0)
    arguments = arguments | ({"alphabet": "ab中", "hidden": 8} if task == "recognizer" else {})
    network = NETWORKS[task](**arguments).eval()
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            (
                layer.weight.data.uniform_(1, 2),
                layer.bias.data.normal_(0, 0.2),
                layer.running_mean.normal_(0, 0.1),
            )
    return Trained(network, {"task": task, "arguments": arguments})


def count(network):
    return sum(weight.numel() for weight in network.parameters())


def operators(path):
    return {node.op_type for node in onnx.load(path).graph.node}


@pytest.mark.parametrize(("task", "arguments"), DESIGNS)
@torch.no_grad()
def test_removing_channels_is_the_same_as_not_reading_them(task, arguments, tmp_path):
    trained, images = untrained(task, arguments), torch.randn(2, 1, 32, 64)
    pruner = Pruner(trained, images)
    plan = dict.fromkeys(pruner.groups, 0.5)
    pruned = pruner.pruned(plan)
    assert pruner.weights(plan) < 0.65 * pruner.weights({})
    exported = (w for name, w in pruned.network.named_parameters() if not name.startswith("threshold_head"))
    assert pruner.weights(plan) == sum(w.numel() for w in exported if w.ndim == 4)

    for axis in (axis for axis in pruner._axes if axis.dimension == 1):
        weight = trained.network.tensor(axis.tensor)
        unread = torch.ones(weight.shape[1], dtype=torch.bool)
        unread[axis.indices(pruner.kept(plan))] = False
        weight[:, unread] = 0
    torch.testing.assert_close(
        pruned.network.outputs(images), trained.network.outputs(images), atol=1e-3, rtol=1e-3
    )

    again = Pruner(pruned, images)
    twice = again.pruned(dict.fromkeys(again.groups, 0.5))
    save_weights(tmp_path / "weights", twice)
    assert count(load_weights(tmp_path / "weights").network) == count(twice.network) < count(pruned.network)


def test_fpgm_removes_the_filter_among_the_others_not_the_smallest():
    filters = torch.tensor([[0.0, 0.1], [10, 0], [0, 10], [10, 10], [5, 5]])
    assert remoteness(filters).argmin() == 4


def test_the_plan_spares_what_the_scan_found_sensitive():
    pruner = Pruner(untrained("classifier", {}), torch.randn(1, 1, 32, 64))
    for sensitive in pruner.groups[1:3]:
        scan = {group: [r * (1000 if group is sensitive else 1) for r in RATIOS] for group in pruner.groups}
        plan = pruner.plan(scan, 0.4)
        assert plan[sensitive] == 0 and 0.45 < pruner.weights(plan) / pruner.weights({}) <= 0.6
    with pytest.raises(DataError, match=r"at most \d+% of the classifier's convolutions"):
        pruner.plan(scan, 0.99)


def test_kl_calibration_clips_outliers_and_nothing_else():
    rng = np.random.default_rng(0)
    assert 3 < kl_range(np.append(rng.normal(size=100_000), 60))[1] < 20
    assert kl_range(rng.uniform(0, 6, 100_000)) == pytest.approx((0, 6), abs=0.1)


def test_either_calibration_gives_int8_that_reads_alike(tmp_path):
    trained = load_weights(EMBEDDED["default"] / "recognizer.safetensors")
    crops = [np.asarray(draw_page([line], 26).convert("L"))[24:62, 21:-21] for line in LINES * 2]
    spec = RecognizerTask.spec(trained.facts["arguments"])
    samples = [torch.from_numpy(line_input(crop, spec, crop.shape[1] // 8 * 8))[None] for crop in crops]
    for calibration in ("average", "kl"):
        assert export_network(trained, samples, tmp_path / calibration, True, calibration) == 100
        assert {"QuantizeLinear", "DynamicQuantizeLSTM"} <= operators(tmp_path / calibration)
    assert (tmp_path / "average").read_bytes() != (tmp_path / "kl").read_bytes()


def test_pact_clips_both_sides_rounds_and_learns_its_bound():
    block = conv(1, 1, 1, padding=0, norm=False, activation="none")
    block[0].weight.data.fill_(1), block[0].bias.data.zero_()
    block[2] = Clip(block[2])
    block[2].alpha.data.fill_(2)
    x = torch.linspace(-3, 5, 8001).reshape(1, 1, 1, -1)
    y = block(x)
    assert (y.min().item(), y.max().item()) == pytest.approx((-2, 2), abs=0.01)
    assert 250 <= len(y.detach().round(decimals=4).unique()) <= 257
    y.sum().backward()
    assert block[2].alpha.grad.item() == pytest.approx(3000 - 1000, abs=2)
    assert pact.penalty(block, 0.5) == 1
    torch.testing.assert_close(block.eval()(x), x.clamp(-2, 2))


def test_a_pruned_model_reads_and_can_be_tuned_and_compressed_again(tmp_path, small):
    job = Job("default", tmp_path / "slim", prune=0.1, budget=Budget(steps=150), max_loss=100)
    changes = {name: (before, after) for name, before, after, _ in compress(job)}
    for part in ("Detector", "Classifier", "Recognizer"):
        assert changes[f"{part}, kB"][1] < 0.98 * changes[f"{part}, kB"][0]
        assert min(changes[f"{part}, ms an image"]) > 0
        assert (tmp_path / "slim" / f"{part.lower()}-sensitivity.png").read_bytes().startswith(b"\x89PNG")
    assert all(after > 0.8 * before > 0 for name, (before, after) in changes.items() if name.endswith("%"))
    assert Reader(tmp_path / "slim").read(draw_page(LINES)).text.split("\n") == LINES

    labels = write_lines(tmp_path, [f"Total {n}" for n in range(20, 26)])
    tuning.finetune(finetuning.Job(tmp_path / "tuned", [labels], base=str(tmp_path / "slim"), max_loss=100))

    small(lines=30, batches=72)  # As many lines as a real job checks. On nine, one letter is worth a point.
    settings = {"only": ["recognizer"], "pact": True, "budget": Budget(steps=3), "max_loss": 100}
    names = [
        name
        for name, *_ in compress(
            Job(str(tmp_path / "tuned"), tmp_path / "again", labels=[labels], **settings)
        )
    ]
    assert "Your 1 held-back lines, %" in names
    assert Reader(tmp_path / "again").read(draw_page(LINES)).text.split("\n") == LINES
    found = operators(tmp_path / "again" / "recognizer.onnx")
    assert {"QuantizeLinear", "MatMulInteger", "LSTM"} <= found
    assert (tmp_path / "again" / "detector.onnx").read_bytes() == (
        tmp_path / "slim" / "detector.onnx"
    ).read_bytes()
    provenance = json.loads((tmp_path / "again" / "model.json").read_text("utf-8"))["provenance"]
    assert provenance["compressed"]["from"] == "tuned" and str(tmp_path) not in json.dumps(provenance)


def test_a_teacher_teaches_and_too_great_a_loss_writes_nothing(tmp_path):
    ignorant = shutil.copytree(EMBEDDED["default"], tmp_path / "ignorant")
    dazed = load_weights(ignorant / "classifier.safetensors")
    dazed.network.head.weight.data.zero_()
    save_weights(ignorant / "classifier.safetensors", dazed)
    settings = {"only": ["classifier"]}
    with pytest.raises(
        DataError, match=r"Direction of lines(.|\n)*no model was written: it lost \d\d.*; add --pact"
    ):
        compress(Job(str(ignorant), tmp_path / "out" / "model", **settings))
    assert not (tmp_path / "out").exists()

    settings |= {"int8": False, "teacher": "default", "budget": Budget(steps=90), "max_loss": 100}
    assert compress(Job(str(ignorant), tmp_path / "taught", **settings))[-1].after > 80  # Untaught: 50.


def test_a_float_copy_has_the_same_weights_and_so_no_bound(tmp_path, caplog):
    compress(Job("default", tmp_path / "copy", ["detector"], int8=False, max_loss=-100))
    assert "QuantizeLinear" not in operators(tmp_path / "copy" / "detector.onnx")
    assert "larger recogniser is left out" in caplog.text and not list(tmp_path.glob("copy/larger*"))


def test_a_student_without_capitals_is_taught_them_as_small_letters():
    trained = load_weights(EMBEDDED["default"] / "recognizer.safetensors")
    teacher = RecognizerTask.as_teacher(trained, {"alphabet": REDUCED}, EMBEDDED["default"])
    page = np.asarray(draw_page(["TOTAL AMOUNT Due 42"]).convert("L"))
    rows, columns = np.nonzero(page < 128)
    crop = page[rows.min() - 4 : rows.max() + 5, columns.min() - 4 : columns.max() + 5]
    assert read_line(teacher, crop) == "total amount due 42"


def test_a_network_that_finds_nothing_does_not_pass_in_silence(tmp_path, caplog):
    blind = shutil.copytree(EMBEDDED["default"], tmp_path / "blind")
    dazed = load_weights(blind / "detector.safetensors")
    dazed.network.probability_head.bias.data.fill_(-1000)
    save_weights(blind / "detector.safetensors", dazed)
    compress(Job(str(blind), tmp_path / "once", ["detector"], int8=False))
    assert "the detector finds no text" in caplog.text and "guards nothing" not in caplog.text
    compress(Job(str(tmp_path / "once"), tmp_path / "twice", ["detector"]))
    assert "was 0 already, so --max-loss guards nothing" in caplog.text


def test_a_finished_model_is_kept_if_its_place_was_taken(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    job = Job("ja", tmp_path / "out", ["classifier"], pact=True, budget=Budget(steps=1), max_loss=100)
    with pytest.raises(ModelError, match="the model is in") as caught:
        compress(job, lambda *_: job.output.write_text("kept"))
    assert job.output.read_text() == "kept"
    provenance = Reader(str(caught.value).partition("the model is in ")[2]).model.manifest.provenance
    assert provenance["detector"] == {"copied_from": "default"}
    assert provenance["classifier"].keys() == {"precision", "agreement"}


def test_sigterm_leaves_no_samples_behind(tmp_path, monkeypatch):
    def stop(*_):
        assert list(tmp_path.glob("glyphline-*"))
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(slimming.Slimming, "__init__", stop)
    before = signal.signal(signal.SIGTERM, lambda *_: sys.exit("the command set no handler"))
    try:
        with pytest.raises(SystemExit, match="143"):
            app(["compress", "default", "-o", str(tmp_path / "out")])
    finally:
        signal.signal(signal.SIGTERM, before)
    assert not list(tmp_path.iterdir())


def test_a_caseless_recognizer_is_measured_on_capitals_too():
    (exam,) = _exams(["recognizer"], Lessons(), REDUCED, chinese=False)
    assert any(line.text != line.text.lower() for line in exam.lines)
    assert all(line.case_blind for line in exam.lines)


def test_what_cannot_be_compressed_is_refused(tmp_path, glyphline):
    bare = shutil.copytree(
        EMBEDDED["default"], tmp_path / "bare", ignore=shutil.ignore_patterns("*.safetensors")
    )
    with pytest.raises(ModelError, match="has no weights to compress"):
        compress(Job(str(bare), tmp_path / "out"))
    with pytest.raises(ModelError, match=r"has no classifier\.safetensors"):
        compress(Job("default", tmp_path / "out", only=["classifier"], teacher=str(bare)))
    with pytest.raises(ModelError, match="no weights to teach with"):
        compress(Job("default", tmp_path / "out", teacher="ppocr-v6-small"))
    with pytest.raises(ModelError, match="use `glyphline compress`"):
        export([bare], tmp_path / "out")
    other = shutil.copytree(EMBEDDED["default"], tmp_path / "other")
    manifest = json.loads((other / "model.json").read_text("utf-8"))
    whole = manifest["recognizer"]["alphabet"]
    for alphabet in (whole + "αβγδεζηθικλμνξοπρστυφχψω", whole[:3000]):  # Too few Han for ordinary Chinese.
        manifest["recognizer"]["alphabet"] = alphabet
        (other / "model.json").write_text(json.dumps(manifest))
        with pytest.raises(DataError, match="letters that the bundled text lacks"):
            compress(Job(str(other), tmp_path / "out", prune=0.2))
    with pytest.raises(ModelError, match="already exists"):
        compress(Job("default", bare))
    assert "only one of" in glyphline("compress", "default", "-o", "out", "--pact", "--float32").stderr
