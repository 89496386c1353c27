"""The training loop, its three tasks, and export."""

import copy
import itertools
import json
import math
import random
import signal
import socket
import subprocess
import sys
import time

import numpy as np
import onnx
import pytest
import torch
from drawing import LATIN_FONT, draw_at, draw_page, font
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from glyphline import DataError, ModelError, Reader
from glyphline.core import geometry
from glyphline.labels import Box, format_row
from glyphline.models.manifest import RecognizerSpec
from glyphline.models.store import EMBEDDED
from glyphline.pipeline.prepare import line_input
from glyphline.synth.lines import LineSample
from glyphline.training import ctc, export, loop
from glyphline.training.checkpoint import RunState
from glyphline.training.loop import train
from glyphline.training.networks.recognizer import Recognizer
from glyphline.training.optimizer import build_optimizers
from glyphline.training.recipe import Optimizer, load_recipe
from glyphline.training.tasks.classifier import ClassifierTask
from glyphline.training.weights import load_weights, read_tensors

WORDS = ["apple", "Total 42", "中文字", "book 77"]
PLACED = [(20, 30, "Apple pie"), (60, 110, "Total 42.50"), (24, 190, "Thank you")]
SMALL = {
    "recognizer": "alphabet = 'data'\nbatch_size = 4\n"
    "network = {channels = [8, 24, 48, 64], hidden = 16, features = 48}",
    "classifier": "batch_size = 16\nnetwork.channels = [8, 16, 16, 16]",
    "detector": "batch_size = 2\nnetwork.channels = [8, 16, 16, 16]",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    for number, word in enumerate(WORDS):
        image = draw_page([word], 26)
        image.crop((21, 24, image.width - 21, 62)).save(folder / f"{number}.png")
    # Rows are repeated, so that what is held back for validation is the training set itself.
    (folder / "lines.txt").write_text(
        "".join(format_row(f"{n}.png", word) for n, word in enumerate(WORDS)) * 5, "utf-8"
    )
    draw_at((256, 256), PLACED).save(folder / "page.png")
    boxes = [
        Box(text, geometry.rectangle(x - 3, y, x + font(24).getlength(text) + 3, y + 30))
        for x, y, text in PLACED
    ]
    (folder / "pages.txt").write_text(format_row("page.png", boxes) * 4)
    return folder


def write_recipe(folder, task, budget, settings=None):
    labels = "pages.txt" if task == "detector" else "lines.txt"
    path = folder / f"{task}-{len(list(folder.iterdir()))}.toml"
    path.write_text(
        f"task = '{task}'\n{settings or SMALL[task]}\nsave_every = 10\nbudget = {{{budget}}}\n"
        "optimizer = {learning_rate = 0.02, warmup_steps = 5}\n"
        f"[[real]]\nlabels = '{labels}'\naugment = {str(task == 'recognizer').lower()}\nhold_back = 0.5\n"
    )
    return path


@pytest.fixture(scope="module")
def runs(folder):
    """The last report of a short run of each task."""
    reports = {}
    for task, steps in (("recognizer", 600), ("classifier", 60), ("detector", 150)):
        train(
            load_recipe(write_recipe(folder, task, f"steps = {steps}")),
            folder / task,
            lambda report, task=task: reports.update({task: report}),
        )
    return reports


@pytest.mark.parametrize(
    ("task", "measure"), [("recognizer", "line_accuracy"), ("classifier", "accuracy"), ("detector", "hmean")]
)
def test_each_network_overfits_a_tiny_set(runs, folder, task, measure):
    (name,) = (name for name in runs[task].scores if name.endswith(f"/{measure}"))
    assert runs[task].scores[name] == 100
    log = EventAccumulator(str(folder / task / "tensorboard")).Reload()
    assert log.Scalars(name)[-1].value == 100
    assert log.Scalars("train/loss")[-1].value < log.Scalars("train/loss")[0].value / 3


def test_exported_runs_read_what_they_were_trained_on(runs, folder, tmp_path):
    export.export([folder / task for task in runs], tmp_path / "model", int8=False)
    reader = Reader(tmp_path / "model")
    assert [reader.read(folder / f"{n}.png", single_line=True).text for n in range(len(WORDS))] == WORDS
    with pytest.raises(ModelError, match="already exists"):
        export.export([folder / "detector"], tmp_path / "model")


@pytest.mark.parametrize(("task", "keeps_it"), [("classifier", True), ("recognizer", False)])
def test_the_larger_recogniser_goes_with_the_small_one(runs, folder, tmp_path, task, keeps_it):
    manifest = export.export([folder / task], tmp_path / "model", int8=False)
    assert bool(manifest.larger_recognizer) == keeps_it
    assert (tmp_path / "model" / "larger-recognizer.onnx").exists() == keeps_it


def test_the_shipped_weights_export_to_real_int8(tmp_path):
    crops = [np.asarray(draw_page([word], 26).convert("L"))[24:62, 21:-21] for word in WORDS * 2]
    samples = [
        torch.from_numpy(line_input(crop, RecognizerSpec(), 96 + 8 * n))[None] for n, crop in enumerate(crops)
    ]
    trained = load_weights(EMBEDDED["default"] / "recognizer.safetensors")
    assert export.export_network(trained, samples, tmp_path / "recognizer.onnx", int8=True) == 100
    graph = onnx.load(tmp_path / "recognizer.onnx").graph
    assert {"DynamicQuantizeLSTM", "MatMulInteger", "QuantizeLinear"} <= {node.op_type for node in graph.node}
    weights = [
        onnx.numpy_helper.to_array(t) for t in graph.initializer if t.data_type == onnx.TensorProto.INT8
    ]
    assert max(np.abs(array).max() for array in weights) <= 64  # Cannot saturate without VNNI.


def test_export_takes_the_other_networks_from_the_base_model(runs, folder, glyphline, tmp_path):
    assert glyphline("export", folder / "detector", "-o", "model").returncode == 0
    assert Reader(tmp_path / "model").read(folder / "page.png").text == "\n".join(
        text for _, _, text in PLACED
    )


def test_export_refuses_a_file_that_reads_something_else(runs, folder, tmp_path, monkeypatch):
    def spoil(source, destination, *_):
        model = onnx.load(source)
        for tensor in model.graph.initializer:
            tensor.CopyFrom(
                onnx.numpy_helper.from_array(np.flip(onnx.numpy_helper.to_array(tensor)), tensor.name)
            )
        onnx.save(model, destination)

    monkeypatch.setattr(export, "quantize", spoil)
    with pytest.raises(ModelError, match="agrees with its network on only"):
        export.export([folder / "recognizer"], tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_training_resumes_after_a_kill(folder, tmp_path):
    recipe, checkpoint = (
        write_recipe(folder, "classifier", "steps = 1000000"),
        tmp_path / "checkpoint.safetensors",
    )
    process = subprocess.Popen([sys.executable, "-m", "glyphline", "train", recipe, "-o", tmp_path])
    while process.poll() is None and not (checkpoint.exists() and read_tensors(checkpoint)[1]["step"] >= 60):
        time.sleep(0.1)
    process.kill()
    assert process.wait() == -signal.SIGKILL
    saved, reports = read_tensors(checkpoint)[1]["step"], []
    train(load_recipe(write_recipe(folder, "classifier", f"steps = {saved + 3}")), tmp_path, reports.append)
    assert [report.step for report in reports] == [saved + 1, saved + 2, saved + 3]
    assert reports[0].loss < 0.2  # An untrained classifier starts at log 2.
    with pytest.raises(DataError, match="another task"):
        train(load_recipe(write_recipe(folder, "detector", "steps = 1")), tmp_path)


def test_a_checkpoint_restores_the_optimisers_exactly(tmp_path):
    def new_state():
        network = Recognizer("ab中", (4, 4, 4, 4), 4, 4).to(memory_format=torch.channels_last)
        return RunState({}, network, copy.deepcopy(network), build_optimizers(network, Optimizer()))

    def step(state):
        state.network(torch.arange(2048.0).sin().reshape(2, 1, 32, 32), torch.tensor(1))[
            2
        ].square().mean().backward()
        for optimizer in state.optimizers:
            optimizer.step()
            optimizer.zero_grad()

    original, resumed = new_state(), new_state()
    step(original)
    original.save(tmp_path / "state")
    resumed.restore(tmp_path / "state")
    step(original)
    step(resumed)
    torch.testing.assert_close(resumed.network.state_dict(), original.network.state_dict())


def test_a_time_budget_in_bfloat16_on_synthetic_data_from_the_shipped_weights(glyphline, tmp_path):
    (tmp_path / "text.txt").write_text("Добрый день, это простой текст для обучения.", "utf-8")
    (tmp_path / "recipe.toml").write_text(
        f"task = 'recognizer'\nalphabet = 'data'\n"
        f"start_from = '{EMBEDDED['default'] / 'recognizer.safetensors'}'\n"
        "precision = 'bfloat16'\nbatch_size = 1\nvalidation_size = 4\nworkers = 1\nbudget.minutes = 0.02\n"
        f"synthetic = {{fonts = ['{LATIN_FONT}'], text = 'text.txt'}}\n"
    )
    run = glyphline("train", "recipe.toml", "-o", "run")
    assert "synthetic/character_accuracy" in json.loads(run.stdout), run.stderr
    trained = load_weights(tmp_path / "run" / "recognizer.safetensors")
    assert trained.facts["seconds"] >= 1.2
    assert set(trained.network.alphabet) > set("Добрый中文abc")


def test_two_processes_train_the_network_that_one_trains_on_both_their_batches(folder, tmp_path):
    recipe = write_recipe(folder, "classifier", "steps = 4")
    recipe.write_text('precision = "float32"\n' + recipe.read_text())  # bfloat16 rounds them apart.
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launch = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    command = [
        sys.executable,
        *launch,
        "-m",
        "glyphline",
        "train",
        recipe,
        "-o",
        tmp_path,
    ]
    run = subprocess.run(command, capture_output=True, text=True, env={"GLOO_SOCKET_IFNAME": "lo"})
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout)["step"] == 4

    class BothHalves(ClassifierTask):
        def batches(self, rng, plain=False):
            halves = [ClassifierTask.batches(self, random.Random(f"0/0/{rank}/0")) for rank in (0, 1)]
            for first, second in zip(*halves, strict=True):
                yield {name: torch.cat([first[name], second[name]]) for name in first}

        def loss(self, network, batch):
            halves = ({name: value.chunk(2)[rank] for name, value in batch.items()} for rank in (0, 1))
            return sum(ClassifierTask.loss(self, network, half) for half in halves) / 2

    one = load_weights(loop.run(BothHalves(load_recipe(recipe)), tmp_path / "one", lambda _: None))
    two = load_weights(tmp_path / "classifier.safetensors")
    assert one.facts["samples"] == two.facts["samples"] == 2 * 4 * 16
    torch.testing.assert_close(*(list(run.network.parameters()) for run in (one, two)), atol=2e-3, rtol=0)


@pytest.mark.parametrize("rare_hidden", [None, 8])
def test_a_grown_head_keeps_what_it_knew(rare_hidden):
    old, new, latin = (
        Recognizer(alphabet, (4, 4, 4, 4), 4, 4, rare_hidden=rare_hidden).eval()
        for alphabet in ("ab中文", "xab字中文", "ab")
    )
    for weight in old.rare_head.parameters():
        torch.nn.init.normal_(weight)
    latin.inherit(old)
    assert torch.equal(latin.common_head.weight, old.common_head.weight[:3])
    new.inherit(old)
    image = torch.randn(1, 1, 32, 48)
    before, after = (network(image, torch.tensor(1))[2] for network in (old, new))
    for first, second in ("ab", "中文"):
        odds = [
            scores[:, 1 + n.alphabet.index(first)] - scores[:, 1 + n.alphabet.index(second)]
            for n, scores in ((old, before), (new, after))
        ]
        torch.testing.assert_close(*odds)


def test_without_its_rare_head_a_network_reads_han_as_unknown_and_the_rest_as_before():
    torch.manual_seed(0)
    whole = Recognizer("a\ufffdb中文", (4, 4, 4, 4), 4, 4).eval()
    cut = Recognizer("a\ufffdb", (4, 4, 4, 4), 4, 4, keeps_gate=True).eval()
    cut.inherit(whole)
    features = 10 * torch.randn(200, 4)
    before, after = (network.common_head(features).argmax(1) for network in (whole, cut))
    assert {1, 3, whole.gate} <= set(before.tolist())
    assert torch.equal(after, torch.where(before == whole.gate, 2, before))


@pytest.mark.parametrize(
    ("text", "case_blind"), [("a中a", False), ("中文", False), ("aa", False), ("", False), ("A中", True)]
)
def test_ctc_loss_and_gradient_equal_the_sum_over_all_paths(text, case_blind):
    torch.manual_seed(0)
    network, features = Recognizer("aA中文", (4, 4, 4, 4), 4, 4), torch.randn(1, 4, 4, requires_grad=True)
    classes = {char: index for index, char in enumerate(network.alphabet, 1)}
    loss = ctc.ctc_loss(
        network, features, ctc.encode([LineSample(np.zeros(1), text, None, case_blind)], 4, classes)
    )[0]

    common, rare = network.common_head(features[0]).softmax(1), network.rare_head(features[0]).softmax(1)
    probability = torch.cat([common[:, :-1], common[:, -1:] * rare], 1)
    symbols = ["", *(network.alphabet.upper() if case_blind else network.alphabet)]
    total = sum(
        math.prod(probability[frame, index] for frame, index in enumerate(path))
        for path in itertools.product(range(5), repeat=4)
        if "".join(symbol for symbol, _ in itertools.groupby(symbols[index] for index in path)) == text
    )
    torch.testing.assert_close(loss, -total.log())
    torch.testing.assert_close(
        torch.autograd.grad(loss, features), torch.autograd.grad(-total.log(), features)
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("task = 'detector'\nbudget.stepz = 5", "budget.stepz: unknown key"),
        ("task = 'detector'\nbudget.steps = 5", "synthetic"),
        ("task = 'painter'\nbudget.steps = 5", "task: "),
        ("task = detector", "line 1"),
        ("task = 'detector'\nbudget.steps = 5\n[real]\nlabels = 'a'", r"begin each with \[\[real\]\]"),
        ("task = 'detector'\nbudget.steps = 5\n[[real]]\npath = 'a'", "the keys there are labels, share"),
        ("task = 'classifier'\nbudget.steps = 5\naugmentations = 'bda'", "give a list"),
        ("task = 'detector'\nbudget.steps = 5\noptimizer = 'adam'", "is a section, with the keys name"),
        ('start_from = "C:\\Users"', "in 'single quotes'"),
    ],
)
def test_a_bad_recipe_names_its_fault(tmp_path, content, message):
    (tmp_path / "recipe.toml").write_text(content)
    with pytest.raises(DataError, match=f"recipe.toml: .*{message}"):
        load_recipe(tmp_path / "recipe.toml")


@pytest.mark.parametrize("task", SMALL)
def test_the_embedded_recipes_and_weights_load(request, task):
    assert load_recipe(request.config.rootpath / "recipes" / f"default-{task}.toml").task == task
    path = EMBEDDED["default"] / f"{task}.safetensors"
    assert load_weights(path).facts["task"] == task
    assert {tensor.dtype for tensor in read_tensors(path)[0].values() if tensor.is_floating_point()} == {
        torch.float16
    }


def test_every_damaged_image_is_listed_with_its_row_before_training(tmp_path):
    (tmp_path / "empty.png").touch()
    (tmp_path / "lines.txt").write_text("empty.png\tone\nempty.png\ttwo\n")
    with pytest.raises(DataError, match=r"lines.txt:1: .*empty\n.*lines.txt:2: "):
        train(load_recipe(write_recipe(tmp_path, "classifier", "steps = 1")), tmp_path / "run")


@pytest.mark.parametrize("char", "a中")
def test_a_character_may_be_emitted_in_either_of_two_steps_of_the_network(char):
    for left in np.linspace(0.3, 0.4, 9):
        line = LineSample(np.zeros(1), char, np.array([[left, left + 0.1]]))
        frames = ctc.encode([line], 40, {char: 1})["allowed"][0, :, 0]
        assert min(frames[0::2].sum(), frames[1::2].sum()) >= 2
