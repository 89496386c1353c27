"""PaddleOCR's two label formats: an image path, a tab, then a line's text or a page's boxes as JSON."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from glyphline.labels.images import image_of_row, is_image_name
from glyphline.labels.label import UNREADABLE, Box, Label, line_text, refuse_bad_rows, tidy

_CSV_QUOTED = re.compile(r'"[^"]*(""[^"]*)+"')
_BOX_LIST = re.compile(r"\s*\[\s*\{\s*[\"']")
# What PPOCRLabel writes in a box until it is filled in, and when it cannot read one.
_PLACEHOLDERS = ("TEMPORARY", "待识别", "NULL", "无法识别")
_PPOCRLABEL_CROP = re.compile(r".+_crop_\d+")
_IGNORED_BOX = "*"  # PaddleOCR trains on neither these nor ###.
_IMAGE_LIST = re.compile(r'\[ *"[^"]*" *(, *"[^"]*" *)*\]')
_SIZE = re.compile(r"([^\t]*)\t\d+\t\d+\s*")  # A label, then its image's width and height.


def read_paddle(path: Path, text: str) -> list[Label]:
    rows = [(number, row) for number, row in enumerate(text.split("\n"), 1) if row.strip()]
    return labels_of_rows(
        path, [(number, one) for number, row in rows for one in _an_image_a_row(row)], _split
    )


def names_images(cell: str) -> bool:
    """Whether a row's first cell is an image's path, or a JSON list of images that share the label."""
    return is_image_name(cell) or bool(_IMAGE_LIST.fullmatch(cell))


def _an_image_a_row(row: str) -> list[str]:
    cell, tab, value = row.partition("\t")
    try:
        names = json.loads(cell) if _IMAGE_LIST.fullmatch(cell) else [cell]
    except json.JSONDecodeError:
        names = [cell]  # It is then listed among the bad rows, as an image that is missing.
    return [name + tab + value for name in names]


def labels_of_rows(
    path: Path, rows: Sequence[tuple[int, Any]], split: Callable[[Any], tuple[str, str]]
) -> list[Label]:
    """Numbered rows to labels. `split` gives a row's image path and value, or raises ValueError."""
    pairs, problems = [], {}
    for number, row in rows:
        try:
            pairs.append((number, *split(row)))
        except ValueError as error:
            problems[number] = error
    pages = 2 * sum(value.strip() == "[]" or bool(_BOX_LIST.match(value)) for *_, value in pairs) >= len(
        pairs
    )
    labels = []
    for number, name, value in pairs:
        try:
            labels.append(_label(image_of_row(name, path), f"{path}:{number}", value, pages))
        except ValueError as error:
            problems[number] = error
    refuse_bad_rows([f"{path}:{number}: {problems[number]}" for number in sorted(problems)])
    return labels


def format_row(image: str, label: str | list[Box]) -> str:
    if not isinstance(label, str):
        boxes = [
            {"transcription": box.text, "points": box.points.round().astype(int).tolist()} for box in label
        ]
        label = json.dumps(boxes, ensure_ascii=False)
    return f"{image}\t{label}\n"


def _split(row: str) -> tuple[str, str]:
    name, tab, value = row.partition("\t")
    if not tab:
        raise ValueError("no tab between the image's path and its label")
    if _CSV_QUOTED.fullmatch(value.strip()):
        raise ValueError("the label has a spreadsheet's doubled quotes; save it as CSV, or as plain text")
    if sized := _SIZE.fullmatch(value):
        return name, sized[1]
    if "\t" in value.strip() and not _BOX_LIST.match(value):
        raise ValueError("more than two tab-separated columns")
    return name, value


def _label(image: Path, place: str, value: str, pages: bool) -> Label:
    if pages:
        return Label(image, place, boxes=_parse_boxes(value))
    if _BOX_LIST.match(value) and "transcription" in value:
        raise ValueError("a page's boxes among line labels; keep the two kinds in separate files")
    is_placeholder = value.strip() in _PLACEHOLDERS and _PPOCRLABEL_CROP.fullmatch(image.stem)
    return Label(image, place, UNREADABLE if is_placeholder else line_text(value))


def _parse_boxes(value: str) -> list[Box]:
    try:
        entries = json.loads(value)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"the boxes are not valid JSON ({error.msg}, at character {error.pos + 1})"
        ) from error
    except RecursionError:
        entries = None
    if not isinstance(entries, list):
        raise ValueError("the label is not a JSON list of boxes")
    return [_parse_box(entry, number) for number, entry in enumerate(entries, 1)]


def _parse_box(entry: Any, number: int) -> Box:
    problem = f'box {number} needs a "transcription" string and "points", a list of four or more [x, y]'
    try:
        text, points = entry["transcription"], np.array(entry["points"], np.float32)
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise ValueError(problem) from error
    if (
        not isinstance(text, str)
        or points.shape[1:] != (2,)
        or len(points) < 4
        or not np.isfinite(points).all()
    ):
        raise ValueError(problem)
    if len(points) == 4 and cv2.contourArea(points, oriented=True) < 0:  # Clicked anticlockwise.
        points = points[[0, 3, 2, 1]]
    unread = (
        entry.get("difficult") or text == _IGNORED_BOX or ("difficult" in entry and text in _PLACEHOLDERS)
    )
    return Box(UNREADABLE if unread else tidy(text), points)
