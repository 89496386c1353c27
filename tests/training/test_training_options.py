"""Each option of a recipe, and the effect that it should have."""

import copy
import random
import re
import runpy
import shutil
from itertools import islice

import numpy as np
import pytest
import torch
from drawing import LATIN_FONT, draw_at
from PIL import Image
from tiny_sets import WORDS, recipe_of, write_lines, write_pages

from glyphline import DataError, ModelError
from glyphline.models.store import EMBEDDED, find_model
from glyphline.synth import augmentation
from glyphline.synth.lines import LineSample
from glyphline.training import export, loop
from glyphline.training.line_data import LineData
from glyphline.training.optimizer import build_optimizers
from glyphline.training.recipe import Optimizer, Recipe, load_recipe
from glyphline.training.schedule import learning_rate
from glyphline.training.sources import ALPHANUMERIC, split_labels
from glyphline.training.tasks.classifier import ClassifierTask
from glyphline.training.weights import load_network, load_weights, read_tensors, save_weights

TINY = {
    "classifier": {"channels": [4, 8, 8, 8], "width": 48},
    "detector": {"channels": [4, 4, 4, 4]},
    "recognizer": {"channels": [8, 16, 16, 32], "hidden": 8, "features": 32},
}


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    return write_lines(tmp_path_factory.mktemp("lines"), WORDS)


@pytest.fixture
def run(lines, tmp_path):
    """Trains in the named folder. Returns the reports and the network as it stands, not its average."""

    def run(name, steps, task="classifier", labels=lines, **settings):
        reports, design = [], {} if "start_from" in settings else {"network": TINY[task]}
        recipe = recipe_of(task, labels, steps, **design | settings)
        network = load_weights(loop.train(recipe, tmp_path / name, reports.append)).network
        tensors = read_tensors(tmp_path / name / loop.CHECKPOINT_NAME)[0]
        network.load_state_dict({key: tensors[f"network/{key}"] for key in network.state_dict()})
        return reports, network

    return run


def flat(network):
    return torch.cat([weight.detach().flatten() for weight in network.parameters()])


def first_step(recipe, tmp_path):
    """The loss module as the loop sets it up, and a batch."""
    task = loop.new_task(recipe)
    state = loop._starting_state(task, torch.device("cpu"), tmp_path / "none")
    return loop._Loss(task, state.network.train()), next(task.batches(random.Random(0)))


@pytest.mark.parametrize("name", ["adam", "adamw", "rmsprop", "sgd"])
def test_each_optimiser_learns_and_resumes(name, run):
    optimizer = {"name": name, "learning_rate": 0.1 if name == "sgd" else 0.01, "warmup_steps": 0}
    first = run("run", 15, optimizer=optimizer)[0][0]
    assert run("run", 30, optimizer=optimizer)[0][-1].loss < first.loss / 2
    (built,) = build_optimizers(torch.nn.Linear(1, 1), Optimizer(name=name))
    assert type(built).__name__.lower() == name and built.defaults["lr"] == (0.01 if name == "sgd" else 0.001)
    with pytest.raises(DataError, match="optimizer; choose a new folder"):
        run("run", 31)


@pytest.mark.parametrize(
    ("schedule", "rates"),
    [
        ("linear", [1, 1, 5 / 6, 5 / 12]),
        ("constant", [1, 1, 1, 1]),
        ("cosine", [1, 0.854, 0.5, 0.146]),
        ("step", [1, 0.5, 0.25, 0.125]),
        ("exponential", [1, 0.595, 0.354, 0.210]),
    ],
)
def test_schedules_and_warm_up(schedule, rates):
    settings = Optimizer(learning_rate=1, schedule=schedule, warmup_steps=9)
    assert [learning_rate(settings, 100, n / 4) for n in range(4)] == pytest.approx(rates, abs=1e-3)
    assert learning_rate(settings, 0, 0) == pytest.approx(0.1)


def test_a_plateau_halves_the_rate_and_early_stopping_keeps_the_best(run, tmp_path, monkeypatch):
    scores, rates = iter([50, 70, 60, 0, 60, 60, 0]), []
    monkeypatch.setattr(ClassifierTask, "validate", lambda *_: {"set/accuracy": next(scores)})
    monkeypatch.setattr(loop, "learning_rate", lambda *a: rates.append(learning_rate(*a)) or rates[-1])
    optimizer = {"schedule": "plateau", "learning_rate": 0.01, "warmup_steps": 0}
    settings = {"optimizer": optimizer, "validate_every": 1, "early_stopping": 5}
    run("run", 4, **settings)
    run("run", 100, **settings)
    assert rates == [0.01] * 5 + [0.005] * 2
    assert load_weights(tmp_path / "run" / "classifier.safetensors").facts["step"] == 2
    assert run("run", 100, **settings)[0] == []


def test_weight_decay_shrinks_weights_and_clipping_bounds_a_step(run):
    def after(name, **settings):
        optimizer = {"name": "sgd", "learning_rate": 1, "warmup_steps": 0, **settings}
        return flat(run(name, 1, optimizer=optimizer)[1])

    still = after("still", gradient_clip=1e-9)
    assert torch.dist(after("clipped", gradient_clip=0.01), still).item() == pytest.approx(0.01, rel=0.01)
    torch.testing.assert_close(after("decayed", gradient_clip=1e-9, weight_decay=0.25), 0.75 * still)


@pytest.mark.parametrize("task", TINY)
def test_dropout_smoothing_and_a_teacher_reach_each_loss(task, lines, run, tmp_path):
    labels = write_pages(tmp_path, [(20, 30, "Total")], 128) if task == "detector" else lines

    def losses(**settings):
        loss_of, batch = first_step(recipe_of(task, labels, 1, network=TINY[task], **settings), tmp_path)
        return [loss_of(batch).item() for _ in range(2)]

    plain, dropped = losses(), losses(dropout=0.5)
    assert plain[0] == plain[1] and dropped[0] != dropped[1]
    assert losses(label_smoothing=0.2)[0] != pytest.approx(plain[0], rel=1e-5)
    run("teacher", 1, task, labels, seed=1)
    once, twice = (losses(distillation={"teacher": tmp_path / "teacher", "weight": w})[0] for w in (10, 20))
    assert twice - once == pytest.approx(once - plain[0], rel=0.01) and once > plain[0]


def test_a_teacher_that_lacks_characters_may_speak_where_it_is_right(run, lines, tmp_path):
    run("teacher", 1, "recognizer", seed=1)
    (tmp_path / "new").mkdir()
    new = write_lines(tmp_path / "new", ["ΩΩΩ"] * 8)

    def loss(labels, **distillation):
        settings = {"distillation": {"teacher": tmp_path / "teacher", **distillation}} if distillation else {}
        recipe = recipe_of("recognizer", labels, 1, network=TINY["recognizer"], **settings)
        loss_of, batch = first_step(recipe, tmp_path)
        return loss_of(batch).item()

    with pytest.raises(DataError, match="the teacher lacks"):
        loss(new, weight=1)
    assert loss(new, where_right=True) == loss(new)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("glyphline.training.tasks.recognizer._AS_LOW", 100)
        assert loss(lines, where_right=True) > loss(lines)


def test_label_smoothing_caps_confidence(run, lines):
    images = next(
        ClassifierTask(recipe_of("classifier", lines, 1, network=TINY["classifier"])).batches(random.Random())
    )
    sure, smoothed = (run(str(s), 50, label_smoothing=s)[1](images["images"]).amax(1) for s in (0, 0.4))
    assert sure.min() > 0.9 and smoothed.tolist() == pytest.approx([0.8, 0.8], abs=0.07)


def test_mining_learns_only_from_the_hardest(lines, tmp_path):
    recipe = recipe_of("classifier", lines, 1, network=TINY["classifier"], hardest=0.25, batch_size=8)
    loss_of, batch = first_step(recipe, tmp_path)
    each = torch.nn.functional.cross_entropy(
        loss_of.network.outputs(batch["images"]), batch["flipped"], reduction="none"
    )
    assert loss_of(batch).item() == pytest.approx(each.sort().values[-2:].mean().item())


def test_mixed_precision_computes_in_bfloat16_on_float32_weights(lines, tmp_path):
    for precision, wanted in (("float32", torch.float32), ("bfloat16", torch.bfloat16)):
        loss_of, batch = first_step(recipe_of("classifier", lines, 1, precision=precision), tmp_path)
        seen = []
        loss_of.network.body.register_forward_hook(lambda _, __, output, seen=seen: seen.append(output.dtype))
        loss_of(batch).backward()
        assert seen == [wanted] and loss_of.network.head.weight.grad.dtype == torch.float32


def test_gradient_checkpointing_keeps_a_fraction_of_the_memory_for_the_same_gradient(lines, tmp_path):
    def step(on):
        design = {"backbone": "mobilenetv3-small", "scale": 0.35}
        recipe = recipe_of("classifier", lines, 1, network=design, gradient_checkpointing=on, batch_size=8)
        (loss_of, batch), kept = first_step(recipe, tmp_path), {}
        with torch.autograd.graph.saved_tensors_hooks(lambda t: kept.setdefault(id(t), t), lambda t: t):
            loss = loss_of(batch)
        loss.backward()
        size = sum({tensor.data_ptr(): tensor.nbytes for tensor in kept.values()}.values())
        return size, [weight.grad for weight in loss_of.parameters()]

    (whole, gradient), (part, same) = step(False), step(True)
    assert 0 < part < whole / 4
    torch.testing.assert_close(same, gradient)


def test_a_curriculum_goes_from_short_to_long_and_real_lines_join_later(tmp_path):
    labels = write_lines(tmp_path, ["q", "qqqq", "qqqqqqqq"])
    (tmp_path / "text.txt").write_text("the brown fox jumps over the lazy dog again and again " * 5)
    synthetic = {"fonts": [LATIN_FONT], "text": tmp_path / "text.txt"}
    real = {"joins_at": 0.2, "hold_back": 0}
    recipe = recipe_of("classifier", labels, 1, real, synthetic=synthetic, curriculum=0.8, validation_size=1)
    data = LineData(recipe, split_labels(recipe), ALPHANUMERIC)

    def drawn(spent):
        samples = list(islice(data.samples(random.Random(0), lambda: spent), 300))
        own = {len(sample.text) for sample in samples if set(sample.text) == {"q"} and sample.spans is None}
        return own, np.mean([len(sample.text) for sample in samples if sample.spans is not None])

    early, middle, late = drawn(0), drawn(0.25), drawn(0.9)
    assert (early[0], middle[0], late[0]) == (set(), {1}, {1, 4, 8})
    assert early[1] < middle[1] < late[1]


def test_workers_see_how_much_of_the_budget_is_spent(run, monkeypatch):
    batches = ClassifierTask.batches

    def stamped(task, rng, plain=False):
        return ({**batch, "spent": torch.tensor(task.spent.value)} for batch in batches(task, rng))

    monkeypatch.setattr(ClassifierTask, "batches", stamped)
    monkeypatch.setattr(ClassifierTask, "loss", lambda _, n, b: b["spent"] + 0 * n.outputs(b["images"]).sum())
    reports, _ = run("run", 10, workers=1)
    assert reports[0].loss == 0 and reports[-1].loss > 0.5


@pytest.mark.parametrize("name", augmentation.NAMES)
def test_each_augmentation_changes_the_image_and_keeps_spans_on_their_ink(name):
    image = np.full((32, 160), 200, np.uint8)
    image[8:24, 40:52] = 30
    line, rng = LineSample(image, "I", np.array([[40, 52]]) / 160), random.Random(0)
    results = [augmentation.changed(rng, copy.deepcopy(line), name) for _ in range(10)]
    assert sum(not np.array_equal(result.image, image) for result in results) >= 8
    for result in results:
        assert (result.image.shape, result.image.dtype, result.text) == (image.shape, np.uint8, "I")
        if name in ("rotation", "scaling", "shear", "perspective", "tia"):
            ink = np.flatnonzero(result.image[16] < 115)
            assert (160 * result.spans[0]).tolist() == pytest.approx([ink[0], ink[-1] + 1], abs=1.5)
    for shape in ((2, 2), (40, 3), (8, 900)):
        assert augmentation.changed(rng, LineSample(np.zeros(shape, np.uint8), ""), name).image.shape == shape


def test_a_recipes_augmentations_reach_its_batches(lines):
    def distinct(names):
        task = ClassifierTask(recipe_of("classifier", lines, 1, augmentations=names, batch_size=40))
        return len(next(task.batches(random.Random(0)))["images"].unique(dim=0))

    assert distinct([]) == 4 and distinct(["tia", "bda"]) > 30


def test_the_preview_has_a_row_for_each_augmentation(glyphline, tmp_path):
    (tmp_path / "text.txt").write_text("the quick brown fox jumps over the lazy dog")
    result = glyphline("synth", "--preview", "sheet.png", "--fonts", LATIN_FONT, "--text", "text.txt")
    assert result.returncode == 0, result.stderr
    rows = np.asarray(Image.open(tmp_path / "sheet.png"))[8:, 130:].reshape(1 + len(augmentation.NAMES), -1)
    assert len(np.unique(rows, axis=0)) == len(rows)


def test_small_alphabets_fold_case_and_drop_or_refuse_other_characters(tmp_path):
    labels = write_lines(tmp_path, ["A: 9.50"])
    with pytest.raises(DataError, match=r"lines.txt:\d: ':' is not in the alphanumeric alphabet"):
        loop.new_task(recipe_of("recognizer", labels, 1, alphabet="alphanumeric"))
    for alphabet, size, text in (("alphanumeric", 63, "A 950"), ("reduced", 37, "a 950")):
        task = loop.new_task(recipe_of("recognizer", labels, 1, {"drop_unknown": True}, alphabet=alphabet))
        batch = next(task.batches(random.Random(0)))
        assert len(task.alphabet) == size
        assert "".join(task.alphabet[n - 1] for n in batch["columns"][0][batch["targets"][0] - 1]) == text


def test_pretraining_learns_without_labels_and_a_recognizer_starts_from_it(run, tmp_path):
    (tmp_path / "crops").mkdir()
    for number in range(6):
        draw_at((48, 32), [(6 + number, 1, "Fe")]).save(tmp_path / "crops" / f"{number}.png")
    recipe = Recipe(
        task="recognizer",
        unlabelled=[tmp_path / "crops"],
        network=TINY["recognizer"],
        optimizer={"learning_rate": 0.02, "warmup_steps": 5},
        budget={"steps": 50},
        batch_size=2,
    )
    reports = []
    pretrained = load_weights(loop.train(recipe, tmp_path / "pretrained", reports.append)).network
    assert reports[-1].scores == {"unlabelled/accuracy": 100}
    with pytest.raises(ModelError, match="only pre-trained"):
        export.export([tmp_path / "pretrained"], tmp_path / "model")
    _, network = run(
        "run", 1, "recognizer", start_from=tmp_path / "pretrained", optimizer={"learning_rate": 1e-9}
    )
    assert network.alphabet == " 7abm"
    torch.testing.assert_close(flat(network.body), flat(pretrained.body))


def test_pact_in_a_recipe_fits_clips_and_its_l2_pulls_them_down(run):
    def clips(l2):
        optimizer = {"name": "sgd", "learning_rate": 0.01, "warmup_steps": 0}
        _, network = run(str(l2), 3, start_from="default", pact={"l2": l2}, optimizer=optimizer)
        return torch.stack([weight for name, weight in network.named_parameters() if name.endswith("alpha")])

    free, pulled = clips(0), clips(1)
    assert len(free) == 4 and len(free.unique()) == 4 and (pulled < free).all()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("optimizer.lerning_rate = 1", "unknown key; did you mean optimizer.learning_rate?"),
        ("backbone = 'vgg'", "did you mean network.backbone?"),
        ("real = [{labels = 'a', caseblind = true}]", "did you mean real.case_blind?"),
        ("optimiser.name = 'adam'", "did you mean optimizer?"),
        ("augmentations = ['tai']", "'tai' is not one of bda"),
        ("network.scale = 0.5", "network.scale does not apply to the plain backbone"),
        ("network.pyramid = 96", "network.pyramid does not apply to the recognizer"),
        ("pact = {}", "give start_from"),
    ],
)
def test_a_wrong_key_is_named_with_the_right_one(line, message, tmp_path):
    (tmp_path / "recipe.toml").write_text(f"task = 'recognizer'\nbudget.steps = 1\nsynthetic = {{}}\n{line}")
    with pytest.raises(DataError) as error:
        load_recipe(tmp_path / "recipe.toml")
    assert message in str(error.value)


def test_the_ablation_prints_its_table_and_trains_no_row_twice(request, lines, tmp_path, capsys, monkeypatch):
    script = runpy.run_path(request.config.rootpath / "benchmarks" / "ablation.py")
    content = script["tomllib"].loads(script["STUDIES"].read_text("utf-8"))
    for study in content["study"]:
        rows = script["rows_of"](study, content["base"], None, tmp_path)
        assert len({script["folder_of"](recipes[0], tmp_path) for *_, recipes in rows}) == len(study["row"])

    shutil.copytree(lines.parent, tmp_path, dirs_exist_ok=True)
    (tmp_path / "studies.toml").write_text(
        "[base.classifier]\ntask = 'classifier'\nbatch_size = 2\nbudget.minutes = 9\n"
        "real = [{labels = 'lines.txt'}]\n"
        "[[study]]\ntitle = 'Tiny'\nbase = 'classifier'\n"
        "row = [{name = 'First', seeds = 2}, {name = 'Then', pretraining.dropout = 0.1}]"
    )
    script["main"].__globals__["STUDIES"] = tmp_path / "studies.toml"
    arguments = [*map(str, ["--lines", lines, "--pages", lines, "--steps", 2, "-o", tmp_path / "runs"])]
    script["main"](arguments)
    table = capsys.readouterr().out
    assert "(2 seeds)" in table and "| Then |" in table
    monkeypatch.delattr(loop, "train")
    script["main"](arguments)
    times = re.compile(r"[\d.]+ \|$", re.MULTILINE)
    assert times.sub("", capsys.readouterr().out) == times.sub("", table)


def test_export_samples_have_no_augmentations(lines):
    plain, augmented = (
        loop.new_task(recipe_of("recognizer", lines, 1, network=TINY["recognizer"], augmentations=names))
        for names in ([], ["tia", "bda"])
    )
    assert all(map(torch.equal, plain.samples(), augmented.samples()))


def test_going_on_from_a_model_never_drops_its_script_unasked(lines):
    def alphabet(**settings):
        recipe = {"task": "recognizer", "budget": {"steps": 1}, "real": [{"labels": lines}], **settings}
        return loop.new_task(Recipe.model_validate(recipe)).alphabet

    korean = find_model("ko").manifest.recognizer.alphabet
    assert "한" in korean and set(alphabet(start_from="ko")) == {*korean, *alphabet()}
    assert "한" not in alphabet(start_from="ko", alphabet="default")
    assert alphabet(start_from="latin") == alphabet()


def test_a_run_can_be_exported_before_its_first_validation_and_is_not_taken_for_a_model(lines, tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    recipe = recipe_of("classifier", lines, 9, network=TINY["classifier"], early_stopping=2, save_every=1)
    with pytest.raises(KeyboardInterrupt):
        loop.train(recipe, tmp_path / "run", interrupt)
    assert (
        export.export([tmp_path / "run"], tmp_path / "model", int8=False).provenance["classifier"]["step"]
        == 1
    )
    with pytest.raises(ModelError, match="is a training run"):
        find_model(tmp_path / "run")


def test_an_optimiser_key_without_effect_is_named(tmp_path, caplog):
    start = "task = 'classifier'\nbudget.steps = 1\n[synthetic]\n[optimizer]\nmomentum = 0.5\ncuts = 2\n"
    (tmp_path / "used.toml").write_text(start + "name = 'sgd'\nschedule = 'step'")
    load_recipe(tmp_path / "used.toml")
    assert not caplog.text
    (tmp_path / "idle.toml").write_text(start + "name = 'adam'")
    load_recipe(tmp_path / "idle.toml")
    assert "optimizer.momentum has no effect with adam" in caplog.text and "optimizer.cuts" in caplog.text


def test_a_model_that_shares_its_detector_can_be_started_from():
    assert load_network(EMBEDDED["ja"], "detector").facts["task"] == "detector"


def test_a_variance_too_large_for_float16_is_saved_as_it_is(tmp_path):
    trained = load_network(EMBEDDED["default"], "detector")
    trained.network.top[1].running_var[0] = 600_000
    save_weights(tmp_path / "weights.safetensors", trained)
    assert load_weights(tmp_path / "weights.safetensors").network.top[1].running_var[0] == 600_000
