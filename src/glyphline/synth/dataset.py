"""Writing synthetic samples to a folder, with labels in PaddleOCR's format."""

import random
from pathlib import Path

from PIL import Image

from glyphline.core.errors import DataError
from glyphline.core.files import atomic_path, is_taken
from glyphline.decoding.bidirectional import other_order
from glyphline.labels import format_row
from glyphline.progress import track
from glyphline.synth.lines import LineMix, draw_line
from glyphline.synth.material import Material
from glyphline.synth.pages import PageMix, draw_page


def write_dataset(folder: Path, material: Material, mix: LineMix | PageMix, count: int, seed: int) -> None:
    if is_taken(folder):
        raise DataError(f"{folder} already exists; synth writes a new folder")
    rng = random.Random(seed)
    with atomic_path(folder) as temporary:
        (temporary / "images").mkdir(parents=True)
        with (temporary / "labels.txt").open("w", encoding="utf-8") as labels:
            for number in track(range(count), "Drawing"):
                name = f"images/{number:07}.png"
                if isinstance(mix, LineMix):
                    line = draw_line(rng, material, mix)
                    image, row = line.image, format_row(name, other_order(line.text))
                else:
                    page = draw_page(rng, material, mix)
                    image, row = page.image, format_row(name, page.boxes)
                Image.fromarray(image).save(temporary / name)
                labels.write(row)
