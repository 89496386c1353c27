"""The steps of fine-tuning: check, measure, train, export, measure again, and deliver only a gain."""

import logging
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import structs

from glyphline.core import alphabets
from glyphline.core.errors import DataError, ModelError
from glyphline.models import hub
from glyphline.models.manifest import Model
from glyphline.models.store import EMBEDDED, find_model
from glyphline.reader import Reader
from glyphline.training import loop
from glyphline.training.export import export
from glyphline.training.finetuning.adaptation import AdaptationTask
from glyphline.training.finetuning.delivery import deliver, forgot, shortfall
from glyphline.training.finetuning.exams import Exam, line_exams, page_exams
from glyphline.training.finetuning.job import Job, Score
from glyphline.training.finetuning.lessons import LEAST_PAGES, Lessons, load_lessons
from glyphline.training.folders import check_place, without_larger, write_manifest
from glyphline.training.recipe import Budget, Optimizer, Real, Recipe, Synthetic, TaskName
from glyphline.training.sources import Split
from glyphline.training.tasks.base import Task
from glyphline.training.tasks.detector import DetectorTask
from glyphline.training.weights import load_weights, save_weights
from glyphline.workers.threads import allowed_cores

_DETECTOR_SHARE = 0.3  # Of the time.
_LEAST_TRAINING = 0.5  # Of the time asked for, however long the checks take.
_FINISHING = 6  # Exporting and measuring, thrice, take about this many times the first measuring's work.
# A network that forgot too much is moved back towards the untuned one, which keeps most of what it learnt.
_SHARES_KEPT = (1.0, 0.8, 0.6)
_BATCH_SIZES = {"recognizer": 32, "detector": 8}
_CORES_FOR_A_WORKER = 4
_NOT_OURS = "has no weights to go on from; use an embedded model, or a folder that Glyphline wrote"

Progress = Callable[[str, float], None]  # What is being done, and how much of it, from 0 to 1.
logger = logging.getLogger(__name__)


def finetune(job: Job, progress: Progress = lambda *_: None, started: float | None = None) -> list[Score]:
    """Write the new model to `job.output`, within `job.minutes` of `started`, on the monotonic clock."""
    deadline = (started or time.monotonic()) + 60 * job.minutes
    check_place(job.output)
    if job.base in hub.PRESETS:  # Not worth a download.
        raise ModelError(f"{job.base} {_NOT_OURS}")
    base = find_model(job.base)
    recipe = _recipe("recognizer", base, synthetic=Synthetic())
    lessons = load_lessons(job)
    detector = _detector_task(job, base, lessons) if job.detector else None
    task = AdaptationTask(recipe, lessons, job.trim)
    alphabet, chinese = task.untuned.alphabet, task.keeps_chinese
    _tell("new to the alphabet", task.new_characters)
    if base.manifest.other_scripts:
        theirs = find_model(EMBEDDED["scripts"]).manifest.recognizer.alphabet
        read = [char for char in task.new_characters if char in theirs and not alphabets.is_han(char)]
        _tell("already read by the second recogniser, so `--model scripts` may be the better start", read)
    untaught = set(alphabet) - set(alphabets.named("default")) - lessons.characters()
    _tell("learnt earlier, and may be forgotten unless you give their material again", sorted(untaught))

    with tempfile.TemporaryDirectory(prefix="glyphline-") as scratch:
        tuner = _Tuner(job, Path(scratch), deadline, progress)
        share = 1 - _DETECTOR_SHARE if detector else 1
        model, scores = tuner.tune(task, job.base, line_exams(lessons, alphabet, chinese), share)
        if problem := shortfall(scores, job.max_loss):
            raise DataError("\n".join([*map(str, scores), f"no model was written: {problem}"]))
        if detector:
            exams = page_exams(lessons, alphabet, chinese)
            with_detector, page_scores = tuner.tune(detector, str(model), exams, _DETECTOR_SHARE)
            if problem := shortfall(page_scores, job.max_loss):
                logger.warning(
                    "the detector is left as it was: %s (%s)", problem, "; ".join(map(str, page_scores))
                )
            else:
                model, scores = with_detector, scores + page_scores
        deliver(model, job.output, Path(base.manifest.name).name, scores)
    return scores


@dataclass
class _Tuner:
    """Tunes one network after another, each in its share of the time."""

    job: Job
    scratch: Path
    deadline: float
    progress: Progress
    shares_left: float = 1.0

    def tune(self, task: Task, base: str, exams: Sequence[Exam], share: float) -> tuple[Path, list[Score]]:
        """Returns the exported model's folder, and its scores beside those of `base`."""
        name, wall, cpu = task.recipe.task, time.monotonic(), time.process_time()
        before = self._untuned_scores(exams, base, name)
        # Measuring uses every core, and exporting hardly more than one.
        work = max(time.monotonic() - wall, time.process_time() - cpu)
        task.recipe = task.recipe.model_copy(update={"budget": self._budget(share, _FINISHING * work)})
        untuned = {key: value.clone() for key, value in task.new_network().state_dict().items()}
        weights = loop.run(
            task, self.scratch / name, lambda report: self.progress(f"Training the {name}", report.spent)
        )
        trained = load_weights(weights)
        tuned = {key: value.clone() for key, value in trained.network.state_dict().items()}
        for kept in _SHARES_KEPT:
            trained.network.load_state_dict(
                {key: untuned[key].lerp(t, kept) if t.is_floating_point() else t for key, t in tuned.items()}
            )
            save_weights(weights, trained)
            model = self.scratch / f"{name}-{kept}"
            _export(weights.parent, model, base)
            _keep_thresholds(model, find_model(base), name)
            scores = [
                Score(exam.name, old, new, exam.must_gain)
                for exam, old, new in zip(exams, before, _scores(exams, model), strict=True)
            ]
            if not forgot(scores, self.job.max_loss):
                break
        return model, scores

    def _untuned_scores(self, exams: Sequence[Exam], base: str, task: str) -> list[float]:
        """A gain is over the whole of `base`. What was forgotten is judged without its larger recogniser."""
        model, reader = find_model(base), cache(Reader)
        tunable = without_larger(model, self.scratch / f"{task}-untuned")
        return [exam.score(reader(model.folder if exam.must_gain else tunable)) for exam in exams]

    def _budget(self, share: float, finishing_seconds: float) -> Budget:
        seconds = share / self.shares_left * (self.deadline - time.monotonic()) - finishing_seconds
        self.shares_left -= share
        return Budget(minutes=max(seconds / 60, _LEAST_TRAINING * share * self.job.minutes))


def _scores(exams: Sequence[Exam], model: str | Path) -> list[float]:
    reader = Reader(model)
    return [exam.score(reader) for exam in exams]


def _export(run: Path, folder: Path, base: str) -> None:
    try:
        export([run], folder, base)
    except ModelError:  # A network that is unsure of its lines changes its mind when quantised.
        export([run], folder, base, int8=False)
        logger.warning("INT8 changed too much of what was learnt, so it is exported as float32, and slower")


def _keep_thresholds(folder: Path, base: Model, task: str) -> None:
    """The user may have set them by hand."""
    manifest = find_model(folder).manifest
    new = getattr(manifest, task)
    changed = {key: getattr(new, key) for key in ("file", "alphabet") if hasattr(new, key)}
    kept = structs.replace(getattr(base.manifest, task), **changed)
    write_manifest(structs.replace(manifest, **{task: kept}), folder)


def _recipe(task: TaskName, base: Model, **settings: Any) -> Recipe:
    weights = base.weights(getattr(base.manifest, task))
    if not weights.is_file():
        raise ModelError(f"the {task} of {base.manifest.name} {_NOT_OURS}")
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
        raise DataError(f"--detector needs page labels, with boxes, of at least {LEAST_PAGES} pages")
    ordinary = Synthetic(share=0.5, bundled=True, photos=0.1)
    recipe = _recipe("detector", base, synthetic=ordinary)
    return DetectorTask(recipe, [Split("own", Real(labels=job.labels[0]), lessons.pages, [])])


def _tell(what: str, characters: list[str]) -> None:
    if characters:
        more = f" and {len(characters) - 30:,} more" if len(characters) > 30 else ""
        shown = (char if char.isprintable() else f"U+{ord(char):04X}" for char in characters[:30])
        logger.warning("%s: %s%s", what, " ".join(shown), more)
