"""Line images that each have a .gt.txt file beside them, as for Tesseract, Kraken and Calamari."""

from collections import defaultdict
from pathlib import Path

from glyphline.core.errors import DataError
from glyphline.core.files import read_text
from glyphline.labels.images import is_image_name
from glyphline.labels.label import Label, line_text, logger, refuse_bad_rows, some_of

_SUFFIX = ".gt.txt"
_VERSIONS = ("", ".nrm", ".bin", ".raw")  # OCRopus's names for one line's images, the best first.


def is_gt_text(path: Path) -> bool:
    return path.name.lower().endswith(_SUFFIX)


def read_gt_texts(files: list[Path]) -> list[Label]:
    """`files` are all of a folder's."""
    images = defaultdict(list)
    for file in files:
        if is_image_name(file.name):
            images[str(file.with_suffix(""))].append(file)
            images[str(file)].append(file)  # For 1.png.gt.txt.
    labels, problems, labelled = [], [], set[Path]()
    for file in filter(is_gt_text, files):
        stem = str(file)[: -len(_SUFFIX)]
        versions = [found for version in _VERSIONS if (found := images.get(stem + version))]
        try:
            if text := read_text(file):  # Tools make empty ones, for someone to fill in.
                labels.append(Label(_only(versions), f"{file}:1", line_text(text)))
                labelled.update(*versions)
        except ValueError as error:
            problems.append(f"{file}:1: {error}")
        except DataError as error:
            problems.append(str(error))
    refuse_bad_rows(problems)
    if unlabelled := [file.name for file in files if is_image_name(file.name) and file not in labelled]:
        logger.warning("left out, with no text in a %s file: %s", _SUFFIX, some_of(unlabelled))
    return labels


def _only(versions: list[list[Path]]) -> Path:
    if not versions:
        raise ValueError("no image of the same name beside it")
    if len(versions[0]) > 1:
        raise ValueError(f"it could label {' or '.join(image.name for image in versions[0])}; keep one")
    return versions[0][0]
