"""Puts the recogniser of a model folder among the embedded models, with the default's other networks.

Usage: embed-model.py FOLDER NAME
"""

import json
import shutil
import sys
from pathlib import Path

from glyphline.models.store import EMBEDDED

source, name = Path(sys.argv[1]), sys.argv[2]
manifest = json.loads((source / "model.json").read_text("utf-8"))
shared = json.loads((EMBEDDED["default"] / "model.json").read_text("utf-8"))
for part in ("detector", "classifier"):
    manifest[part] = {**shared[part], "file": f"../default/{shared[part]['file']}"}
    manifest["provenance"][part] = {"shared_with": "default"}
manifest |= {"name": name, "other_scripts": False}
manifest["recognizer"]["twins"] = name == "scripts"
EMBEDDED[name].mkdir(exist_ok=True)
for file in ("recognizer.onnx", "recognizer.safetensors"):
    shutil.copyfile(source / file, EMBEDDED[name] / file)
(EMBEDDED[name] / "model.json").write_text(json.dumps(manifest, ensure_ascii=False, indent=2) + "\n", "utf-8")
