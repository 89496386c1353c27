"""The steps of fine-tuning: check, measure, train, export, measure again, and deliver only a gain."""

import logging
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glyphline.errors import DataError, ModelError
from glyphline.files import atomic_path, is_taken
from glyphline.models.manifest import MANIFEST_NAME, Model
from glyphline.models.store import find_model, read_manifest
from glyphline.parallel import allowed_cores
from glyphline.reader import Reader
from glyphline.training import loop
from glyphline.training.export import export
from glyphline.training.finetuning.adaptation import AdaptationTask
from glyphline.training.finetuning.exams import LineExam, PageExam, line_exams, page_exams
from glyphline.training.finetuning.job import Job, Score
from glyphline.training.finetuning.lessons import Lessons, load_lessons
from glyphline.training.recipe import Budget, Optimizer, Real, Recipe, Synthetic, TaskName
from glyphline.training.sources import Split
from glyphline.training.tasks.base import Task
from glyphline.training.tasks.detector import DetectorTask
from glyphline.training.weights import Trained, load_weights, save_weights

_DETECTOR_SHARE = 0.3  # Of the time.
_LEAST_TRAINING = 0.5  # Of the time asked for, however long the checks take.
_FINISHING = 6  # Exporting and measuring take about this many times as long as the first measuring.
# A network that forgot too much is moved back towards the untuned one, which keeps most of what it learnt.
_SHARES_KEPT = (1.0, 0.8, 0.6)
_BATCH_SIZES = {"recognizer": 32, "detector": 8}
_CORES_FOR_A_WORKER = 4

Progress = Callable[[str, float], None]  # What is being done, and how much of it, from 0 to 1.
logger = logging.getLogger(__name__)


@dataclass
class _Part:
    """One network on its way: its task, and the model that it has to beat."""

    task: Task
    base: str
    exams: Sequence[LineExam | PageExam]
    folder: Path

    def __post_init__(self) -> None:
        started, reader = time.monotonic(), Reader(self.base)
        self.before = [exam.score(reader) for exam in self.exams]
        self.finishing_seconds = _FINISHING * (time.monotonic() - started)


def finetune(job: Job, progress: Progress = lambda *_: None, started: float | None = None) -> list[Score]:
    """Write the new model to `job.output`, within `job.minutes` of `started`, on the monotonic clock."""
    deadline = (started or time.monotonic()) + 60 * job.minutes
    if is_taken(job.output):
        raise ModelError(f"{job.output} already exists; finetune writes a new folder")
    base = find_model(job.base)
    with atomic_path(job.output) as result, tempfile.TemporaryDirectory() as scratch:
        result.mkdir()  # Now, so that an unwritable place costs no training.
        recipe = _recipe("recognizer", base, synthetic=Synthetic())
        lessons = load_lessons(job)
        detector = _detector_task(job, base, lessons) if job.detector else None
        task = AdaptationTask(recipe, lessons, job.trim)
        _tell_new(task.new_characters)
        alphabet, chinese = task.untuned.alphabet, task.keeps_chinese
        part = _Part(task, job.base, line_exams(lessons, alphabet, chinese), Path(scratch, "recognizer"))
        share = 1 - _DETECTOR_SHARE if detector else 1
        model, scores = _tuned(part, job, share, deadline, progress)
        if problem := _shortfall(scores, job.max_loss):
            raise DataError("\n".join([*map(str, scores), f"no model was written: {problem}"]))
        if detector:
            part = _Part(
                detector, str(model), page_exams(lessons, alphabet, chinese), Path(scratch, "detector")
            )
            with_detector, page_scores = _tuned(part, job, 1, deadline, progress)
            if problem := _shortfall(page_scores, job.max_loss):
                logger.warning(
                    "the detector is left as it was: %s (%s)", problem, "; ".join(map(str, page_scores))
                )
            else:
                model, scores = with_detector, scores + page_scores
        _deliver(model, result, job, scores)
    return scores


def _recipe(task: TaskName, base: Model, **settings: Any) -> Recipe:
    weights = base.weights(getattr(base.manifest, task))
    if not weights.is_file():
        raise ModelError(
            f"{base.manifest.name} has no {weights.name} to go on from; use one of Glyphline's own models"
        )
    return Recipe(
        task=task,
        start_from=weights,
        batch_size=_BATCH_SIZES[task],
        budget=Budget(minutes=1),  # Set when training begins.
        optimizer=Optimizer(learning_rate=0.0015, weight_decay=0.02, warmup_steps=30, decay=0.7),
        workers=int(allowed_cores() >= _CORES_FOR_A_WORKER),
        save_every=10**9,
        validate_every=10**9,
        validation_size=1,
        **settings,
    )


def _detector_task(job: Job, base: Model, lessons: Lessons) -> DetectorTask:
    if not lessons.held_pages:
        raise DataError("--detector needs page labels, with boxes, of at least 5 pages")
    ordinary = Synthetic(share=0.5, bundled=True, photos=0.1)
    recipe = _recipe("detector", base, synthetic=ordinary)
    return DetectorTask(recipe, [Split("own", Real(labels=job.labels[0]), lessons.pages, [])])


def _tuned(
    part: _Part, job: Job, share: float, deadline: float, progress: Progress
) -> tuple[Path, list[Score]]:
    """Train for `share` of the time left, and export. Returns the model's folder and its scores."""
    task, name = part.task, part.task.recipe.task
    least = 60 * job.minutes * _LEAST_TRAINING * (_DETECTOR_SHARE if name == "detector" else share)
    seconds = max(least, share * (deadline - time.monotonic()) - part.finishing_seconds)
    task.recipe = task.recipe.model_copy(update={"budget": Budget(minutes=seconds / 60)})
    untuned = {key: value.clone() for key, value in task.new_network().state_dict().items()}
    weights = loop.run(
        task, part.folder / "run", lambda report: progress(f"Training the {name}", report.spent)
    )
    trained = load_weights(weights)
    tuned = {key: value.clone() for key, value in trained.network.state_dict().items()}
    for kept in _SHARES_KEPT:
        blend = {key: untuned[key].lerp(t, kept) if t.is_floating_point() else t for key, t in tuned.items()}
        trained.network.load_state_dict(blend)
        save_weights(weights, Trained(trained.network, trained.facts))
        model = part.folder / f"model-{kept}"
        export([weights.parent], model, part.base)
        reader = Reader(model)
        scores = [
            Score(exam.name, before, exam.score(reader), exam.is_ordinary)
            for exam, before in zip(part.exams, part.before, strict=True)
        ]
        if not _shortfall([score for score in scores if score.is_ordinary], job.max_loss):
            break
    return model, scores


def _shortfall(scores: Sequence[Score], max_loss: float) -> str | None:
    if any(score.after < score.before for score in scores if not score.is_ordinary):
        return "it read your material worse than before; check the labels, or give more lines or --minutes"
    if any(score.after < score.before - max_loss for score in scores if score.is_ordinary):
        return f"it lost over {max_loss:g} points on ordinary text; give more --minutes or --max-loss"
    return None


def _tell_new(characters: list[str]) -> None:
    if characters:
        more = f" and {len(characters) - 30:,} more" if len(characters) > 30 else ""
        logger.warning("new to the alphabet: %s%s", " ".join(characters[:30]), more)


def _deliver(model: Path, result: Path, job: Job, scores: Sequence[Score]) -> None:
    """Nothing of the user's material goes into the folder but its characters."""
    for file in model.iterdir():
        (result / file.name).write_bytes(file.read_bytes())
    manifest = read_manifest(model / MANIFEST_NAME)
    facts = {
        "from": Path(job.base).name,
        "scores": {name: [round(before, 2), round(after, 2)] for name, before, after, _ in scores},
    }
    update = {"name": job.output.resolve().name, "provenance": {**manifest.provenance, "finetuned": facts}}
    (result / MANIFEST_NAME).write_text(
        manifest.model_copy(update=update).model_dump_json(indent=2) + "\n", "utf-8"
    )
