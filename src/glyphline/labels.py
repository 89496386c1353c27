"""PaddleOCR's two label formats: an image path, a tab, then a line's text or a page's boxes as JSON."""

import json
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from glyphline.errors import DataError
from glyphline.files import read_text

UNREADABLE = "###"
_LISTED_PROBLEMS = 20
_CSV_QUOTED = re.compile(r'"[^"]*(""[^"]*)+"')
_BOX_LIST = re.compile(r"\s*\[\s*\{\s*[\"']")


@dataclass(frozen=True, eq=False)
class Box:
    text: str
    points: np.ndarray  # float32, clockwise from the top left.

    @property
    def ignored(self) -> bool:
        return self.text == UNREADABLE

    @cached_property
    def bounds(self) -> list[float]:
        """Left, top, right, bottom."""
        return [*self.points.min(axis=0).tolist(), *self.points.max(axis=0).tolist()]


@dataclass(frozen=True)
class Label:
    image: Path
    place: str  # "file:line", for messages.
    text: str = ""
    boxes: list[Box] | None = None  # None for a line's label.


def read_labels(path: Path) -> list[Label]:
    """All rows of a label file, with image paths relative to it. Any bad row is an error."""
    if path.is_dir():
        raise DataError(f"{path}: a folder; name the label file in it, such as lines.txt or pages.txt")
    rows = [(number, row) for number, row in enumerate(read_text(path).split("\n"), 1) if row.strip()]
    if not rows:
        raise DataError(f"{path}: the file has no labels")
    values = [row.partition("\t")[2].strip() for _, row in rows]
    page_rows = sum(value == "[]" or bool(_BOX_LIST.match(value)) for value in values)
    labels, problems = [], []
    for number, row in rows:
        try:
            labels.append(_parse(row, path.parent, f"{path}:{number}", pages=2 * page_rows >= len(rows)))
        except ValueError as error:
            problems.append(f"{path}:{number}: {error}")
    refuse_bad_rows(problems)
    return labels


def refuse_bad_rows(problems: list[str]) -> None:
    more = len(problems) - _LISTED_PROBLEMS
    if problems:
        raise DataError("\n".join(problems[:_LISTED_PROBLEMS] + [f"and {more} more bad rows"] * (more > 0)))


def format_row(image: str, label: str | list[Box]) -> str:
    if not isinstance(label, str):
        boxes = [
            {"transcription": box.text, "points": box.points.round().astype(int).tolist()} for box in label
        ]
        label = json.dumps(boxes, ensure_ascii=False)
    return f"{image}\t{label}\n"


def _parse(row: str, folder: Path, place: str, pages: bool) -> Label:
    name, tab, value = row.partition("\t")
    if not tab:
        raise ValueError("no tab between the image's path and its label")
    image = folder / name.strip().replace("\\", "/")
    if not image.is_file():
        raise ValueError(f"no image at {image}")
    if _CSV_QUOTED.fullmatch(value.strip()):
        raise ValueError(
            "the label has a spreadsheet's doubled quotes; save it as plain text, without quoting"
        )
    if pages:
        return Label(image, place, boxes=_parse_boxes(value))
    if _BOX_LIST.match(value) and "transcription" in value:
        raise ValueError("a page's boxes among line labels; keep the two kinds in separate files")
    if "\t" in value.strip():
        raise ValueError("more than two tab-separated columns")
    return Label(image, place, _tidy(value))


def _parse_boxes(value: str) -> list[Box]:
    try:
        entries = json.loads(value)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"the boxes are not valid JSON ({error.msg}, at character {error.pos + 1})"
        ) from error
    if not isinstance(entries, list):
        raise ValueError("the label is not a JSON list of boxes")
    return [_parse_box(entry, number) for number, entry in enumerate(entries, 1)]


def _parse_box(entry: Any, number: int) -> Box:
    problem = f'box {number} needs a "transcription" string and "points", a list of four or more [x, y]'
    try:
        text, points = entry["transcription"], np.array(entry["points"], np.float32)
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(problem) from error
    if (
        not isinstance(text, str)
        or points.shape[1:] != (2,)
        or len(points) < 4
        or not np.isfinite(points).all()
    ):
        raise ValueError(problem)
    return Box(_tidy(text), points)


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())
