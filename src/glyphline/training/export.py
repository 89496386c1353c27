"""From training runs to a model folder, checked against the networks it was made from."""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from glyphline.core.errors import ModelError
from glyphline.core.files import atomic_path
from glyphline.models.manifest import MANIFEST_NAME, LayoutSpec, Manifest
from glyphline.models.runtime import Network
from glyphline.models.store import EMBEDDED, find_model
from glyphline.progress import track
from glyphline.training.folders import LARGER, check_place, copy_larger, copy_part, write_manifest
from glyphline.training.loop import SAMPLES_NAME, STRUCTURE_TASKS, TASKS
from glyphline.training.quantize import Calibration, quantize
from glyphline.training.rewrite import optimize
from glyphline.training.structure.export import export_structure
from glyphline.training.tracing import trace_network
from glyphline.training.weights import NETWORKS, Trained, load_weights, read_tensors, save_weights

# The least agreement with the network, in percent: of text pixels, of directions, of characters.
_LEAST_AGREEMENT = {"float32": 99.5, "int8": 95.0}

logger = logging.getLogger(__name__)


def export(runs: Sequence[Path], folder: Path, base: str = "default", int8: bool = True) -> Manifest:
    """Write a new model folder. Networks that no run supplies are copied from the `base` model."""
    check_place(folder)
    run_of = _runs_by_task(runs)
    parts: dict[str, Any] = {}
    provenance: dict[str, Any] = {}
    with atomic_path(folder) as temporary:
        temporary.mkdir()
        for task in sorted(NETWORKS.keys() - run_of.keys()):
            parts[task], provenance[task] = copy_part(find_model(base), task, temporary)
        for task, run in track(run_of.items(), "Exporting"):
            trained = load_weights(run / f"{task}.safetensors")
            stored, path = read_tensors(run / SAMPLES_NAME)[0], temporary / f"{task}.onnx"
            if task in STRUCTURE_TASKS:
                parts[task], precision = LayoutSpec(path.name), "float16"
                agreement = export_structure(trained, [stored[str(n)] for n in range(len(stored))], path)
            else:
                parts[task], precision = (
                    TASKS[task].spec(trained.facts["arguments"]),
                    "int8" if int8 else "float32",
                )
                agreement = export_network(trained, [batch.float() for batch in stored.values()], path, int8)
            save_weights(temporary / f"{task}.safetensors", trained)
            provenance[task] = {key: trained.facts[key] for key in ("step", "seconds", "samples")}
            provenance[task] |= {"precision": precision, "agreement": round(agreement, 2)}
        provenance = {task: facts for task, facts in provenance.items() if parts[task]}
        if "recognizer" not in run_of and (larger := copy_larger(find_model(base), temporary)):
            parts[LARGER], provenance[LARGER] = larger
        parts["other_scripts"] = find_model(base).manifest.other_scripts
        manifest = Manifest(name=folder.resolve().name, provenance=provenance, **parts)
        write_manifest(manifest, temporary)
    return manifest


def _runs_by_task(runs: Sequence[Path]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for run in runs:
        task = next((task for task in NETWORKS if (run / f"{task}.safetensors").is_file()), None)
        if task is None or not (run / SAMPLES_NAME).is_file():
            is_model = str(run) in EMBEDDED or (run / MANIFEST_NAME).is_file()
            advice = "; to export a model again, use `glyphline compress`" if is_model else ""
            raise ModelError(f"{run}: not a folder that `glyphline train` has saved weights in{advice}")
        if found.setdefault(task, run) != run:
            raise ModelError(f"{found[task]} and {run} both hold a {task}")
    return found


def export_network(
    trained: Trained,
    samples: Sequence[torch.Tensor],
    path: Path,
    int8: bool,
    calibration: Calibration = "average",
    advice: str = "train for longer, or export with --float32",
) -> float:
    """Calibrate on half of the samples and check on the others. Returns the agreement, in percent."""
    task, checking = TASKS[trained.facts["task"]], samples[1::2]
    with tempfile.TemporaryDirectory() as folder:
        exact = Path(folder, "float32.onnx") if int8 else path
        write_onnx(trained, samples[0][:1], exact)
        if int8:
            _checked(trained, exact, checking, "float32")
            feeds = [task.feed(part) for batch in samples[::2] for part in batch.split(4)]
            quantize(exact, path, feeds, "clips" if trained.facts["arguments"].get("clips") else calibration)
    optimize(path)
    if int8:
        return _checked(trained, path, checking, "int8", f"; {advice}")
    return _checked(trained, path, checking, "float32")


def write_onnx(trained: Trained, example: torch.Tensor, path: Path) -> None:
    task = TASKS[trained.facts["task"]]
    trace_network(trained.network, task.feed(example), task.axes, path)


def _checked(
    trained: Trained, path: Path, samples: Sequence[torch.Tensor], precision: str, advice: str = ""
) -> float:
    name, exported = trained.facts["task"], Network(path)
    task = TASKS[name]
    spec, ours, theirs = task.spec(trained.facts["arguments"]), [], []
    for image in (image for batch in samples for image in batch.split(1)):
        feed = task.feed(image)
        with torch.no_grad():
            outputs = trained.network(*map(torch.from_numpy, feed.values()))
        ours.append(
            task.meaning(spec, [t.numpy() for t in (outputs if isinstance(outputs, tuple) else [outputs])])
        )
        theirs.append(task.meaning(spec, exported.run(feed.pop("images"), None, **feed)))
    if precision == "float32" and not task.finds_anything(ours):
        logger.warning("the %s finds no text in its own training samples; train it for longer", name)
    agreement = task.agreement(ours, theirs)
    if agreement < _LEAST_AGREEMENT[precision]:
        raise ModelError(f"the {precision} {name} agrees with its network on only {agreement:.1f}%{advice}")
    return agreement
