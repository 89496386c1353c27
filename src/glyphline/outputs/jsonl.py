"""JSON and JSON Lines: one object a page, with all that is needed to load it again."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import msgspec

from glyphline.core.errors import DataError
from glyphline.core.files import read_text
from glyphline.core.result import Line, Page

JSONL_VERSION = 1
_START = '{"pages": ['
_Count = Annotated[int, msgspec.Meta(gt=0)]


class _StoredPage(msgspec.Struct, kw_only=True):
    version: int = JSONL_VERSION
    source: str
    page: _Count
    width: _Count
    height: _Count
    angle: float = 0.0
    dpi: Annotated[float, msgspec.Meta(gt=0)] | None = None
    notes: tuple[str, ...] = ()
    no_match: bool = False
    unmatched: tuple[Line, ...] = ()
    text: str | None = None
    lines: tuple[Line, ...]


def page_object(page: Page) -> dict[str, Any]:
    """For `json`, which unlike msgspec's own encoder takes a file's name that is not UTF-8."""
    same = (name for name in _StoredPage.__struct_fields__ if name not in ("version", "page"))
    stored = _StoredPage(page=page.number, **{name: getattr(page, name) for name in same})
    return msgspec.to_builtins(stored, enc_hook=lambda scalar: scalar.item())  # Of NumPy.


def render(pages: Iterable[Page]) -> Iterator[str]:
    for page in pages:
        yield json.dumps(page_object(page), ensure_ascii=False) + "\n"


def render_as_one(pages: Iterable[Page]) -> Iterator[str]:
    """`{"pages": [...]}`, with a page on each line."""
    yield _START
    for count, row in enumerate(render(pages)):
        yield ("," if count else "") + "\n" + row.removesuffix("\n")
    yield "\n]}\n"


def page_from_object(obj: object) -> Page:
    """The inverse of `page_object`. Raises DataError."""
    if not isinstance(obj, dict):
        raise DataError("expected one JSON object for a page")
    if (version := obj.get("version", JSONL_VERSION)) != JSONL_VERSION:
        raise DataError(f"version {version!r} is unknown; this Glyphline loads version {JSONL_VERSION}")
    if isinstance(lines := obj.get("lines"), list):  # A line without a row number has a row to itself.
        numbered = [{"row": n, **line} if isinstance(line, dict) else line for n, line in enumerate(lines)]
        obj = {**obj, "lines": numbered}
    try:
        row = msgspec.convert(obj, _StoredPage, strict=False)
    except msgspec.ValidationError as error:
        raise DataError(str(error)) from error
    _check_finite([row.angle, row.dpi or 0], "angle and dpi")
    for key, group in (("lines", row.lines), ("unmatched", row.unmatched)):
        for number, line in enumerate(group):
            _check_line(line, f"{key}[{number}]")
    page = Page(
        row.source,
        row.page,
        row.width,
        row.height,
        row.lines,
        row.angle,
        row.dpi,
        row.notes,
        None,
        row.unmatched,
    )
    if row.text is not None and row.text.split() != page.text.split():  # Else a correction would be lost.
        raise DataError('the "text" of the page is not that of its lines; correct the lines, and remove it')
    return page


def _check_finite(numbers: Iterable[float], place: str) -> None:
    if not all(map(math.isfinite, numbers)):
        raise DataError(f"{place}: every number must be finite")


def _check_line(line: Line, place: str) -> None:
    if not all(0 <= value <= 1 for value in (line.confidence, *(word.confidence for word in line.words))):
        raise DataError(f"{place}: a confidence must lie between 0 and 1")
    _check_finite(chain(*line.quad, (one.probability for one in line.alternatives)), place)
    for word in line.words:
        _check_finite(chain(*word.quad, word.cuts), place)
        if word.cuts and len(word.cuts) != len(word.text) + 1:
            raise DataError(
                f'{place}: the "cuts" of {word.text!r} do not fit its length; mend or remove them'
            )


def load(path: Path) -> Iterator[Page]:
    """Of either form, whatever the file's name."""
    text = read_text(path)
    return _load_whole(path, text) if re.match(r'\s*\{\s*"pages"\s*:', text) else _load_rows(path, text)


def _load_whole(path: Path, text: str) -> Iterator[Page]:
    try:
        objects = json.loads(text)["pages"]
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path}: not valid JSON ({error})") from error
    if not isinstance(objects, list):
        raise DataError(f'{path}: "pages" must be a list')
    for index, obj in enumerate(objects):
        try:
            yield page_from_object(obj)
        except DataError as error:
            raise DataError(f"{path}: pages[{index}]: {error}") from error


def _load_rows(path: Path, text: str) -> Iterator[Page]:
    for number, row in enumerate(text.split("\n"), 1):
        if not row.strip():
            continue
        try:
            yield page_from_object(json.loads(row))
        except json.JSONDecodeError as error:
            cause = f"not one JSON object a line ({error.msg}: column {error.colno})"
            raise DataError(f"{path}:{number}: {cause}") from error
        except (DataError, ValueError, RecursionError) as error:
            raise DataError(f"{path}:{number}: {error}") from error
