"""From a model's name or folder to the model."""

import json
import os
from pathlib import Path

import msgspec

from glyphline.core.errors import ModelError
from glyphline.models import hub, ppocr
from glyphline.models.manifest import CHECKPOINT_NAME, MANIFEST_NAME, MANIFEST_VERSION, Manifest, Model

_NAMES = ("default", "default-small", "default-large", "latin", "scripts", "ja", "ko")
EMBEDDED = {name: Path(__file__).with_name(name) for name in _NAMES}


def find_model(model: str | os.PathLike[str]) -> Model:
    """`default` and PP-OCR's names win over a folder of that name; `./default` is the folder."""
    if isinstance(model, str) and model in hub.PRESETS:
        return ppocr.from_parts(model, hub.download(model))
    folder = EMBEDDED[str(model)] if is_embedded(model) else Path(model).expanduser().absolute()
    if not folder.is_dir():
        raise ModelError(f"{model}: neither a model folder nor one of {', '.join([*EMBEDDED, *hub.PRESETS])}")
    if not (folder / MANIFEST_NAME).exists():
        if (folder / CHECKPOINT_NAME).exists():
            raise ModelError(f"{model} is a training run; `glyphline export` makes a model of it")
        return ppocr.from_folder(folder)
    found = Model(read_manifest(folder / MANIFEST_NAME), folder, (folder / MANIFEST_NAME,))
    for file in found.files:
        if not file.is_file():
            raise ModelError(f"{file}: missing from the model folder")
    return found


def layout_file(model: Model, task: str) -> Path:
    """The model's own network for one of the `LAYOUT_TASKS`, or else the one that all models share."""
    spec = getattr(model.manifest, task)
    return model.folder / spec.file if spec else Path(__file__).with_name("layout") / f"{task}.onnx"


def is_embedded(model: str | os.PathLike[str]) -> bool:
    """After `finetune -o ja`, `--model ja` means the user's own."""
    if not isinstance(model, str) or model not in EMBEDDED:
        return False
    return model == "default" or not Path(model, MANIFEST_NAME).exists()


def lasting_name(name: str | os.PathLike[str], found: Model) -> str:
    """What finds the same model from any working folder."""
    return str(name) if is_embedded(name) or name in hub.PRESETS else str(found.folder)


def read_manifest(path: Path) -> Manifest:
    try:
        content = json.loads(path.read_bytes())
        version = content.get("version") if isinstance(content, dict) else None
        if isinstance(version, int) and version > MANIFEST_VERSION:
            raise ModelError(f"{path}: written by a newer Glyphline; upgrade to load it")
        return msgspec.convert(content, Manifest, strict=False)
    except (OSError, ValueError) as error:
        raise ModelError(f"{path}: {error}") from error
