"""CSV: a column of image paths and a column of labels, with or without a header."""

import csv
import io
import re
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from glyphline.core.errors import DataError
from glyphline.labels.images import image_of_row, is_image_name
from glyphline.labels.label import Label, logger
from glyphline.labels.paddle import labels_of_rows

_DELIMITERS = ",;\t|"
_SAMPLED_ROWS = 30
_IMAGE_HEADING = re.compile(r"(image|img|file)?(s|name|path|file|filename)?")
_TEXT_HEADING = re.compile(r"text|labels?|words?|transcript(ion)?|gt|(ground)?truth")
_FILE_NAME = re.compile(r"\S\.\w{2,4}$")

Rows = list[tuple[int, list[str]]]  # Each with its line number.


def read_table(path: Path, text: str) -> list[Label]:
    delimiter = max(_DELIMITERS, key=lambda delimiter: _fit(path, _sample(text, delimiter)))
    rows = _rows(path, text, delimiter)
    start = next((index for index, (_, cells) in enumerate(rows) if any(map(is_image_name, cells))), None)
    if start is None:
        raise DataError(f"{path}: no column holds the names of image files, such as images/1.png")
    # A row above the first image is a title or the header, unless it seems to name a file.
    while start and any(_FILE_NAME.search(cell.strip()) for cell in rows[start - 1][1]):
        start -= 1
    header = rows[start - 1][1] if start and len(_trimmed(rows[start - 1][1])) > 1 else []
    image, label = _columns(path, header, [cells for _, cells in rows[start : start + _SAMPLED_ROWS]])
    for number, cells in rows[:start]:
        if not _named(cells, _TEXT_HEADING) and not cells[0].startswith("sep="):
            logger.warning("%s:%d: taken for a heading, as it names no image", path, number)
    width = max(len(_trimmed(header)), image + 1, label + 1)
    # A spreadsheet pads every row alike. Where only some are longer, a label ended in the delimiter.
    padding = min(len(cells) for _, cells in rows[start:])
    return labels_of_rows(path, rows[start:], partial(_split, image, label, width, padding, delimiter))


def _sample(text: str, delimiter: str) -> list[list[str]]:
    try:
        rows = csv.reader(io.StringIO(text[:50_000]), delimiter=delimiter, skipinitialspace=True)
        return list(islice(filter(any, rows), _SAMPLED_ROWS))
    except csv.Error:
        return []  # Not the delimiter; or `_rows` will name the line.


def _rows(path: Path, text: str, delimiter: str) -> Rows:
    trimmed = "\n".join(line.rstrip(" ") for line in text.split("\n"))
    reader = csv.reader(io.StringIO(trimmed), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, number = [], 1
    try:
        for cells in reader:
            if _trimmed(cells):
                rows.append((number, cells))
            number = reader.line_num + 1
    except csv.Error as error:
        raise DataError(
            f"{path}:{number}: not valid CSV ({error}); put the label in quotes, and double those in it"
        ) from error
    return rows


def _fit(path: Path, rows: list[list[str]]) -> tuple[int, int]:
    """How many cells are images that exist, then how many look like it."""
    names = [cell for cells in rows if len(cells) > 1 for cell in cells if is_image_name(cell)]
    found = 0
    for name in names:
        with suppress(ValueError):
            found += bool(image_of_row(name, path))
    return found, len(names)


def _columns(path: Path, header: list[str], rows: list[list[str]]) -> tuple[int, int]:
    """The indices of the images' column and the labels'."""
    width = max(2, len(_trimmed(header)) or min(len(_trimmed(cells)) for cells in rows))
    fits = [_fit(path, [[*cells[column : column + 1], ""] for cells in rows]) for column in range(width)]
    images = [column for column in range(width) if fits[column] == max(fits)]
    if len(images) > 1:
        images = [column for column in images if column in _named(header, _IMAGE_HEADING)]
    others = [column for column in range(width) if column not in images]
    labels = others if len(others) == 1 else _named(header, _TEXT_HEADING)
    if len(images) != 1 or len(labels) != 1 or images == labels:
        raise DataError(
            f"{path}: cannot tell which of its {width} columns hold the images and the labels; "
            "head one `image` and one `text`, and quote any label that holds the separator"
        )
    return images[0], labels[0]


def _named(header: list[str], heading: re.Pattern[str]) -> list[int]:
    names = [re.sub(r"[\W_]", "", cell.lower()) for cell in header]
    return [column for column, name in enumerate(names) if name and heading.fullmatch(name)]


def _split(
    image: int, label: int, width: int, padding: int, delimiter: str, cells: list[str]
) -> tuple[str, str]:
    if len(_trimmed(cells)) > width or len(cells) > max(width, padding):
        raise ValueError(f"more than {width} columns; put quotes around a label that holds {delimiter!r}")
    if len(cells) <= max(image, label):
        raise ValueError(f"too few columns, with {delimiter!r} between them")
    return cells[image], cells[label]


def _trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells that spreadsheets leave at the end."""
    return cells[: max((index for index, cell in enumerate(cells, 1) if cell.strip()), default=0)]
