"""Writing a model folder, for `export`, `finetune` and `compress` alike."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from glyphline.core.errors import ModelError
from glyphline.core.files import atomic_path, check_writable, is_taken, write_text
from glyphline.models.manifest import LAYOUT_TASKS, MANIFEST_NAME, MANIFEST_VERSION, Manifest, Model

LARGER = "larger_recognizer"  # Its key in a manifest and in the provenance.


def check_place(output: Path) -> None:
    """Before the work, so that a mistake costs none."""
    if is_taken(output):
        raise ModelError(f"{output} already exists; name a new folder")
    place = Path(os.path.realpath(output))
    if place == Path.cwd() or os.path.ismount(place):
        raise ModelError(f"{output} cannot be replaced; name a new folder in it, such as {output / 'model'}")
    try:
        check_writable(output)
    except OSError as error:
        raise ModelError(f"cannot write {output}: {error.strerror}") from error


def copy_part(model: Model, task: str, folder: Path) -> tuple[Any, dict[str, Any]]:
    """Returns the copy's part of the manifest, with the thresholds as they are, and its provenance."""
    spec = getattr(model.manifest, task)
    if spec is None:
        return None, {}
    shutil.copyfile(model.folder / spec.file, folder / f"{task}.onnx")
    if model.weights(spec).is_file():
        shutil.copyfile(model.weights(spec), folder / f"{task}.safetensors")
    facts = {"copied_from": Path(model.manifest.name).name, **model.manifest.provenance.get(task, {})}
    facts["copied_from"] = facts.pop("shared_with", facts["copied_from"])
    return replace(spec, file=f"{task}.onnx"), facts


def copy_larger(model: Model, folder: Path) -> tuple[str, dict[str, Any]] | None:
    """Returns the name of the copy of its larger recogniser, if it has one, and its provenance."""
    if file := model.manifest.larger_recognizer:
        copy = shutil.copyfile(model.folder / file, folder / "larger-recognizer.onnx")
        return copy.name, {"copied_from": model.manifest.name, **model.manifest.provenance.get(LARGER, {})}
    return None


def copy_without_larger(model: Model, folder: Path) -> Manifest:
    """Returns the manifest of the copy, which has all its networks but any larger recogniser."""
    folder.mkdir()
    parts, provenance = {}, dict(model.manifest.provenance)
    provenance.pop(LARGER, None)
    for task in ("detector", "classifier", "recognizer", *LAYOUT_TASKS):
        if getattr(model.manifest, task):
            parts[task], provenance[task] = copy_part(model, task, folder)
    manifest = replace(model.manifest, **parts, larger_recognizer=None, provenance=provenance)
    write_manifest(manifest, folder)
    return manifest


def without_larger(model: Model, spare: Path) -> Path:
    """The model's own folder or, if it has a larger recogniser, a copy without that in `spare`."""
    if not model.manifest.larger_recognizer:
        return model.folder
    copy_without_larger(model, spare)
    return spare


def write_manifest(manifest: Manifest, folder: Path) -> None:
    manifest = msgspec.structs.replace(manifest, version=MANIFEST_VERSION)  # It may stem from an older one.
    write_text(folder / MANIFEST_NAME, msgspec.json.format(msgspec.json.encode(manifest)).decode() + "\n")


def move_in(model: Path, manifest: Manifest, output: Path) -> None:
    """Put a finished model in its place, under that place's name, or else somewhere safe."""
    write_manifest(replace(manifest, name=output.resolve().name), model)
    try:
        with atomic_path(output) as temporary:
            shutil.copytree(model, temporary)
    except OSError as error:  # The place was taken, or its disk filled up, during training.
        kept = shutil.move(model, tempfile.mkdtemp(prefix="glyphline-"))
        cause = error.strerror or "copying failed"
        raise ModelError(f"cannot write {output} ({cause}); the model is in {kept}") from error
