"""The samples that a model got wrong, with their images."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from glyphline.core import geometry
from glyphline.core.files import atomic_path
from glyphline.evaluation.evaluate import Sample
from glyphline.inputs.opening import open_pages
from glyphline.inputs.origin import Origin
from glyphline.labels import format_row
from glyphline.pipeline.rectify import rectify


def with_images(samples: Iterable[Sample]) -> Iterator[tuple[Sample, np.ndarray]]:
    """In the order of their labels, so that a page is opened once."""
    by_label: dict[int, list[Sample]] = {}
    for sample in samples:
        by_label.setdefault(id(sample.label), []).append(sample)
    for group in by_label.values():
        image = next(open_pages(Origin.of(group[0].label.image), colour=True)).load().pixels
        for sample in group:
            if sample.box is None:
                yield sample, image
            else:  # A slip in a label can put a corner anywhere.
                points = geometry.clipped(sample.box.points, image.shape)
                yield sample, rectify(image, geometry.as_quad(points))


def write_hard(samples: Iterable[Sample], folder: Path) -> None:
    """The misread and the missed as line labels, the most edits first. `folder` must be new or empty."""
    hard = sorted((sample for sample in samples if sample.edits), key=lambda sample: -sample.edits)
    names = {sample: f"images/{rank:06}.png" for rank, sample in enumerate(hard, 1)}
    with atomic_path(folder) as temporary:
        (temporary / "images").mkdir(parents=True)
        for sample, image in with_images(hard):
            Image.fromarray(image).save(temporary / names[sample], compress_level=3)
        rows = (format_row(name, (sample.box or sample.label).text) for sample, name in names.items())
        (temporary / "labels.txt").write_text("".join(rows), "utf-8")
