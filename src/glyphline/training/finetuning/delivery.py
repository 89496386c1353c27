"""Whether a tuned model is worth having, and putting it where it was asked for."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from glyphline.errors import ModelError
from glyphline.files import atomic_path, is_taken, write_text
from glyphline.models.manifest import MANIFEST_NAME
from glyphline.models.store import read_manifest
from glyphline.training.finetuning.job import Score

# Labels that belong to other images still gain up to about 30, from the commonest letters.
_LEAST_SCORE = 40


def shortfall(scores: Sequence[Score], max_loss: float) -> str | None:
    advice = "check that each label belongs to its image, or give more lines or --minutes"
    for score in (score for score in scores if score.must_gain):
        if score.after < score.before:
            return f"it read your material worse than before; {advice}"
        if score.after < _LEAST_SCORE:
            return f"it read under {_LEAST_SCORE}% of your material; {advice}"
        if score.after == score.before < 100:
            return f"it read your material no better than before; {advice}"
    if forgot(scores, max_loss):
        return f"it lost over {max_loss:g} points on other text; give more --minutes or --max-loss"
    return None


def forgot(scores: Sequence[Score], max_loss: float) -> bool:
    return any(score.after < score.before - max_loss for score in scores if not score.must_gain)


def check_place(output: Path) -> None:
    """Before training, so that a mistake costs none."""
    if is_taken(output):
        raise ModelError(f"{output} already exists; finetune writes a new folder")
    place = output.resolve()
    if place == Path.cwd() or os.path.ismount(place):
        raise ModelError(f"{output} cannot be replaced; name a new folder in it, such as {output / 'model'}")
    try:
        tempfile.TemporaryFile(dir=next(filter(os.path.lexists, place.parents))).close()
    except OSError as error:
        raise ModelError(f"cannot write {output}: {error.strerror}") from error


def deliver(model: Path, output: Path, base_name: str, scores: Sequence[Score]) -> None:
    """Nothing of the user's material goes into the folder but its characters."""
    manifest = read_manifest(model / MANIFEST_NAME)
    manifest.provenance["recognizer"].pop("copied_from", None)  # Into the detector's export.
    manifest.provenance["finetuned"] = {
        "from": base_name,
        "scores": {name: [round(before, 2), round(after, 2)] for name, before, after, _ in scores},
    }
    named = manifest.model_copy(update={"name": output.resolve().name})
    write_text(model / MANIFEST_NAME, named.model_dump_json(indent=2) + "\n")
    try:
        with atomic_path(output) as temporary:
            shutil.copytree(model, temporary)
    except OSError as error:  # The place was taken, or its disk filled up, during training.
        kept = shutil.move(model, tempfile.mkdtemp(prefix="glyphline-"))
        cause = error.strerror or "copying failed"
        raise ModelError(f"cannot write {output} ({cause}); the model is in {kept}") from error
