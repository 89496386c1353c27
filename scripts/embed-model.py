"""Puts the recogniser of a model folder among the embedded models, with the default's other networks.

Usage: embed-model.py FOLDER NAME

As `default-large`, it becomes the default's larger recogniser. `default-small` is written anew with it.
With `detector` or `recognizer` for a name, that network becomes the default's, and keeps its thresholds.
"""

import json
import shutil
import sys
from pathlib import Path

from glyphline.models.manifest import MANIFEST_VERSION
from glyphline.models.store import EMBEDDED


def read(folder):
    return json.loads((folder / "model.json").read_text("utf-8"))


def write(name, manifest):
    EMBEDDED[name].mkdir(exist_ok=True)
    text = json.dumps(manifest | {"name": name, "version": MANIFEST_VERSION}, ensure_ascii=False, indent=2)
    (EMBEDDED[name] / "model.json").write_text(text + "\n", "utf-8")


def sharing(manifest, *parts):
    """With these parts from the default."""
    shared = {part: default[part] | {"file": f"../default/{default[part]['file']}"} for part in parts}
    provenance = manifest["provenance"] | {part: {"shared_with": "default"} for part in parts}
    return manifest | shared | {"provenance": provenance}


def copy_network(task, folder, stem):
    for suffix in (".onnx", ".safetensors"):
        shutil.copyfile(source / f"{task}{suffix}", folder / f"{stem}{suffix}")


source, name = Path(sys.argv[1]), sys.argv[2]
manifest, default = read(source), read(EMBEDDED["default"])
if name in ("recognizer", "default-large") and (
    manifest["recognizer"]["alphabet"] != default["recognizer"]["alphabet"]
):
    sys.exit("the default's two recognisers need one alphabet")
if name in ("detector", "recognizer"):
    copy_network(name, EMBEDDED["default"], name)
    default["provenance"][name] = manifest["provenance"][name]
    write("default", default)
elif name == "default-large":
    copy_network("recognizer", EMBEDDED["default"], "larger-recognizer")
    default["provenance"]["larger_recognizer"] = manifest["provenance"]["recognizer"]
    write("default", default | {"larger_recognizer": "larger-recognizer.onnx"})
    default |= {"larger_recognizer": None, "provenance": {}}
    write("default-small", sharing(default, "detector", "classifier", "recognizer"))
    default["recognizer"]["file"] = "larger-recognizer.onnx"
    write("default-large", sharing(default, "detector", "classifier", "recognizer"))
else:
    manifest["recognizer"]["twins"] = name == "scripts"
    write(name, sharing(manifest, "detector", "classifier") | {"other_scripts": False})
    copy_network("recognizer", EMBEDDED[name], "recognizer")
