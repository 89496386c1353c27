"""Whether a tuned model is worth having, and putting it where it was asked for."""

from collections.abc import Sequence
from pathlib import Path

from glyphline.models.manifest import MANIFEST_NAME
from glyphline.models.store import read_manifest
from glyphline.training.finetuning.job import Score, as_provenance
from glyphline.training.folders import move_in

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


def deliver(model: Path, output: Path, base_name: str, scores: Sequence[Score]) -> None:
    """Nothing of the user's material goes into the folder but its characters."""
    manifest = read_manifest(model / MANIFEST_NAME)
    manifest.provenance["recognizer"].pop("copied_from", None)  # Into the detector's export.
    manifest.provenance["finetuned"] = {"from": base_name, "scores": as_provenance(scores)}
    move_in(model, manifest, output)
