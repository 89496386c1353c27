"""Saving what each stage saw of one page."""

import re
from itertools import count
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from glyphline.core.files import atomic_path, write_text
from glyphline.pipeline.rectify import rectify
from glyphline.pipeline.trace import Trace


def save_stages(folder: Path, name: str, image: np.ndarray, trace: Trace) -> None:
    detection, kept = trace.detection, set(trace.kept)
    readings = dict.fromkeys([*trace.readings, *trace.kept])
    folder = _new_folder(folder, name)
    _save(folder / "1-page.png", image)
    if detection:
        _save(folder / "2-detector-input.png", detection.image)
        _save(folder / "3-text-map.png", detection.levels)
    boxes = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB) if image.ndim == 2 else image.copy()
    rows = ["crop\tkept\tconfidence\ttext\n"]
    for number, reading in enumerate(readings):
        is_kept, colour = (True, (0, 160, 0)) if reading in kept else (False, (220, 0, 0))
        corners = reading.quad.round().astype(np.int32)
        cv2.polylines(boxes, [corners], True, colour)
        cv2.circle(boxes, corners[0].tolist(), 3, colour, -1)  # The text's own top left shows its direction.
        _save(folder / "5-crops" / f"{number:04}.png", rectify(image, reading.quad))
        rows.append(f"{number:04}\t{is_kept}\t{reading.confidence:.3f}\t|{reading.text}|\n")
    _save(folder / "4-boxes.png", boxes)
    write_text(folder / "6-readings.txt", "".join(rows))


def _new_folder(parent: Path, name: str) -> Path:
    """Never one that exists: inputs in different folders can share a name."""
    stem = re.sub(r"[^\w.-]", "_", name)[-60:].lstrip(".")
    for attempt in count(1):
        folder = parent / (stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        break
    return folder


def _save(path: Path, image: np.ndarray) -> None:
    with atomic_path(path) as temporary:
        Image.fromarray(image).save(temporary, "PNG", compress_level=1)
