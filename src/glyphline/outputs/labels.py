"""PaddleOCR's label files with their images, to correct and then train on."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from glyphline.document import Page
from glyphline.labels import Box, format_row
from glyphline.outputs.folders import page_name
from glyphline.outputs.pixels import with_pixels
from glyphline.outputs.text import one_line
from glyphline.stages.columns import column_as_row
from glyphline.stages.rectify import rectify


def write_labels(pages: Iterable[Page], folder: Path) -> None:
    """Fill an empty folder with pages.txt and pages/, lines.txt and lines/."""
    (folder / "pages").mkdir()
    (folder / "lines").mkdir()
    with (
        (folder / "pages.txt").open("w", encoding="utf-8") as page_rows,
        (folder / "lines.txt").open("w", encoding="utf-8") as line_rows,
    ):
        for count, (page, pixels) in enumerate(with_pixels(pages), 1):
            name = page_name(count, page)
            boxes = [Box(one_line(line.text), np.array(line.quad, np.float32)) for line in page.lines]
            page_rows.write(format_row(_save(pixels, folder, f"pages/{name}.png"), boxes))
            for number, (line, box) in enumerate(zip(page.lines, boxes, strict=True), 1):
                crop = rectify(pixels, box.points)
                if line.vertical:  # As the recogniser saw it.
                    crop = column_as_row(np.ascontiguousarray(np.rot90(crop, -1)))
                line_rows.write(format_row(_save(crop, folder, f"lines/{name}-{number:03}.png"), box.text))


def _save(pixels: np.ndarray, folder: Path, name: str) -> str:
    Image.fromarray(pixels).save(folder / name, compress_level=3)
    return name
