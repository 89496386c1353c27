"""The steps of compression: check, slim each network, export, measure, and deliver only within the bound."""

import logging
import string
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from glyphline.core import alphabets
from glyphline.core.errors import DataError, ModelError
from glyphline.models import hub
from glyphline.models.manifest import Manifest, Model
from glyphline.models.store import find_model
from glyphline.reader import Reader
from glyphline.training.compression.job import Job, table
from glyphline.training.compression.measures import DirectionExam, milliseconds
from glyphline.training.compression.slimming import Progress, Slimming
from glyphline.training.export import export_network
from glyphline.training.finetuning import job as finetuning
from glyphline.training.finetuning.exams import LineExam, PageExam, line_exams, page_exams
from glyphline.training.finetuning.job import Score, as_provenance
from glyphline.training.finetuning.lessons import Lessons, load_lessons
from glyphline.training.folders import check_place, copy_without_larger, move_in, without_larger
from glyphline.training.recipe import TaskName
from glyphline.training.weights import save_weights

_TRAINING_SHARES: dict[TaskName, float] = {"detector": 0.35, "classifier": 0.05, "recognizer": 0.6}
_FEW_LETTERS = 12
_NOT_OURS = "has no weights to compress; use an embedded model, or a folder that Glyphline wrote"

logger = logging.getLogger(__name__)


def compress(job: Job, progress: Progress = lambda *_: None) -> list[Score]:
    """Write the new model to `job.output`. Returns its sizes, times and scores beside the old one's."""
    check_place(job.output)
    if job.model in hub.PRESETS:  # Not worth a download.
        raise ModelError(f"{job.model} {_NOT_OURS}")
    base = find_model(job.model)
    weights = _chosen_weights(job, base)
    alphabet = "".join(base.manifest.recognizer.alphabet)
    drawn, chinese = _drawn_alphabet(alphabet), alphabets.knows_chinese(alphabet)
    if not (job.labels or job.text):
        _check_ordinary(job, base, "recognizer" in weights, chinese)
    lessons = load_lessons(finetuning.Job(job.output, job.labels, job.fonts, job.text, job.model))
    if base.manifest.larger_recognizer:
        logger.warning("%s: its larger recogniser is left out of the copy, and of the scores", job.model)

    with tempfile.TemporaryDirectory(prefix="glyphline-") as scratch:
        folder = Path(scratch, "model")
        manifest = copy_without_larger(base, folder)  # That recogniser would outweigh all that is saved.
        parts = [Slimming(job, task, path, lessons, drawn, chinese) for task, path in weights.items()]
        for part in parts if job.prune else ():
            part.prune(folder / f"{part.task}-sensitivity.png")
        costs = []
        for part in parts:
            share = _TRAINING_SHARES[part.task] / sum(_TRAINING_SHARES[task] for task in weights)
            part.train(share, Path(scratch), progress)
            costs += _export(job, part, base, folder, manifest)
        old, new = Reader(without_larger(base, Path(scratch, "untouched"))), Reader(folder)
        exams = _exams(list(weights), lessons, alphabet, chinese)
        scores = [Score(f"{exam.name}, %", exam.score(old), exam.score(new)) for exam in exams]
        if job.trains or job.int8:  # Else the weights are the same, and a loss is only the exams' noise.
            _check_loss(job, costs, scores)
        manifest.provenance["compressed"] = {
            "from": Path(base.manifest.name).name,
            "prune": job.prune,
            "pact": job.pact,
            "changes": as_provenance(costs + scores),
        }
        move_in(folder, manifest, job.output)
    return costs + scores


def _check_loss(job: Job, costs: list[Score], scores: list[Score]) -> None:
    for score in scores:
        if not score.before:
            logger.warning("%s was 0 already, so --max-loss guards nothing there", score.name)
    if (loss := max(score.before - score.after for score in scores)) > job.max_loss:
        raise DataError(
            f"{table(costs + scores)}\nno model was written: it lost {loss:.2f} points, over the "
            f"{job.max_loss:g} of --max-loss; {job.advice}"
        )


def _chosen_weights(job: Job, base: Model) -> dict[TaskName, Path]:
    specs = {task: getattr(base.manifest, task) for task in _TRAINING_SHARES}
    found = {
        task: base.weights(spec) for task, spec in specs.items() if spec and base.weights(spec).is_file()
    }
    for task in job.only or (() if found else specs):
        if task not in found:
            raise ModelError(f"the {task} of {base.manifest.name} {_NOT_OURS}")
    return {task: path for task, path in found.items() if task in (job.only or found)}


def _check_ordinary(job: Job, base: Model, has_recognizer: bool, chinese: bool) -> None:
    """Without the user's material, training could erase a whole script, and no exam would show it."""
    ordinary = alphabets.named("default" if chinese else "latin")
    foreign = set(filter(str.isalpha, base.manifest.recognizer.alphabet)) - set(ordinary)
    if any("α" <= char <= "ω" for char in foreign):  # Ordinary text has Greek symbols, but no Greek words.
        foreign |= set(alphabets.GREEK_SYMBOLS)
    if has_recognizer and len(foreign) > _FEW_LETTERS and job.trains:
        examples = " ".join(sorted(foreign)[:8])
        raise DataError(
            f"{base.manifest.name} reads letters that the bundled text lacks ({examples}); "
            "give --labels, or --fonts and --text, to keep them"
        )
    if "finetuned" in base.manifest.provenance:
        logger.warning("only ordinary text is kept and measured; give the labels that it was tuned on")


def _is_caseless(alphabet: str) -> bool:
    """Whether it reads capitals as small letters, as CRNN does."""
    return set(alphabet) & set(string.ascii_letters) == set(string.ascii_lowercase)


def _drawn_alphabet(alphabet: str) -> str:
    if _is_caseless(alphabet):
        return alphabet + string.ascii_uppercase
    if set(alphabet).isdisjoint(string.ascii_letters + string.digits):
        return alphabet + string.digits  # Else no ordinary line could be drawn.
    return alphabet


def _export(job: Job, part: Slimming, base: Model, folder: Path, manifest: Manifest) -> list[Score]:
    task = part.task
    files = base.folder / getattr(base.manifest, task).file, folder / f"{task}.onnx"
    agreement = export_network(part.trained, part.samples, files[1], job.int8, job.calibration, job.advice)
    save_weights(folder / f"{task}.safetensors", part.trained)
    facts = {"precision": "int8" if job.int8 else "float32", "agreement": round(agreement, 2)}
    manifest.provenance[task] |= facts
    del manifest.provenance[task]["copied_from"]
    sizes, times = [file.stat().st_size / 1000 for file in files], milliseconds(task, files, part.samples)
    return [
        Score(f"{task.title()}, kB", sizes[0], sizes[1]),
        Score(f"{task.title()}, ms an image", times[0], times[1]),
    ]


def _exams(
    tasks: Sequence[TaskName], lessons: Lessons, alphabet: str, chinese: bool
) -> list[LineExam | PageExam | DirectionExam]:
    drawn = _drawn_alphabet(alphabet)
    lines = line_exams(lessons, drawn, chinese)
    if _is_caseless(alphabet):
        lines = [replace(exam, lines=[replace(one, case_blind=True) for one in exam.lines]) for exam in lines]
    exams: list[LineExam | PageExam | DirectionExam] = []
    if "detector" in tasks:
        exams += [exam for exam in page_exams(lessons, drawn, chinese) if exam.pages]
    if "classifier" in tasks:
        exams.append(DirectionExam("Direction of lines", [line for exam in lines for line in exam.lines]))
    return [*exams, *lines] if "recognizer" in tasks else exams
