"""From a model's name or folder to the model."""

import json
import os
from pathlib import Path

from glyphline.errors import ModelError
from glyphline.models import hub, ppocr
from glyphline.models.manifest import MANIFEST_NAME, MANIFEST_VERSION, Manifest, Model

EMBEDDED = {"default": Path(__file__).with_name("default")}


def find_model(model: str | os.PathLike[str]) -> Model:
    """A name wins over a folder of that name; `./default` is the folder."""
    if isinstance(model, str) and model in hub.PRESETS:
        return ppocr.from_parts(model, hub.download(model))
    folder = EMBEDDED.get(model, Path(model)) if isinstance(model, str) else Path(model)
    folder = folder.expanduser().absolute()
    if not folder.is_dir():
        raise ModelError(f"{model}: neither a model folder nor one of {', '.join([*EMBEDDED, *hub.PRESETS])}")
    if not (folder / MANIFEST_NAME).exists():
        return ppocr.from_folder(folder)
    found = Model(read_manifest(folder / MANIFEST_NAME), folder, (folder / MANIFEST_NAME,))
    for file in found.files:
        if not file.is_file():
            raise ModelError(f"{file}: missing from the model folder")
    return found


def read_manifest(path: Path) -> Manifest:
    try:
        content = json.loads(path.read_bytes())
        version = content.get("version") if isinstance(content, dict) else None
        if isinstance(version, int) and version > MANIFEST_VERSION:
            raise ModelError(f"{path}: written by a newer Glyphline; upgrade to load it")
        return Manifest.model_validate(content)
    except (OSError, ValueError) as error:
        raise ModelError(f"{path}: {error}") from error
