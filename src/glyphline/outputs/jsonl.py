"""JSON Lines: one object a page, with all that is needed to load it again."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt, ValidationError

from glyphline.core.errors import DataError, first_problem
from glyphline.core.files import read_text
from glyphline.document import Line, Page, Word

JSONL_VERSION = 1


def page_object(page: Page) -> dict[str, Any]:
    return {
        "version": JSONL_VERSION,
        "source": page.source,
        "page": page.number,
        "width": page.width,
        "height": page.height,
        "angle": page.angle,
        "dpi": page.dpi,
        "notes": list(page.notes),
        "no_match": page.no_match,
        "unmatched": [_line_object(line) for line in page.unmatched],
        "text": page.text,
        "lines": [_line_object(line) for line in page.lines],
    }


def _line_object(line: Line) -> dict[str, Any]:
    return {
        **_shared_fields(line),
        "row": line.row,
        "paragraph": line.paragraph,
        "embedded": line.embedded,
        "vertical": line.vertical,
        "alternatives": [{"text": one.text, "probability": one.probability} for one in line.alternatives],
        "words": [{**_shared_fields(word), "cuts": list(word.cuts)} for word in line.words],
    }


def _shared_fields(part: Line | Word) -> dict[str, Any]:
    return {"text": part.text, "confidence": part.confidence, "quad": list(map(list, part.quad))}


def render(pages: Iterable[Page]) -> Iterator[str]:
    for page in pages:
        yield json.dumps(page_object(page), ensure_ascii=False) + "\n"


class _StoredPage(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    source: str
    page: PositiveInt
    width: PositiveInt
    height: PositiveInt
    angle: float = 0.0
    dpi: PositiveFloat | None = None
    notes: tuple[str, ...] = ()
    text: str | None = None
    lines: tuple[Line, ...]
    unmatched: tuple[Line, ...] = ()


def page_from_object(obj: object) -> Page:
    """The inverse of `page_object`, but for the page's `origin`. Raises DataError."""
    if not isinstance(obj, dict):
        raise DataError("expected one JSON object for a page")
    if (version := obj.get("version", JSONL_VERSION)) != JSONL_VERSION:
        raise DataError(f"version {version!r} is unknown; this Glyphline loads version {JSONL_VERSION}")
    if isinstance(lines := obj.get("lines"), list):  # A line without a row number has a row to itself.
        numbered = [{"row": n, **line} if isinstance(line, dict) else line for n, line in enumerate(lines)]
        obj = {**obj, "lines": numbered}
    try:
        row = _StoredPage.model_validate(obj)
    except ValidationError as error:
        raise DataError(first_problem(error)) from error
    for key, group in (("lines", row.lines), ("unmatched", row.unmatched)):
        for number, line in enumerate(group):
            _check_line(line, f"{key}.{number}")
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


def _check_line(line: Line, place: str) -> None:
    if not all(0 <= value <= 1 for value in (line.confidence, *(word.confidence for word in line.words))):
        raise DataError(f"{place}: a confidence must lie between 0 and 1")
    for word in line.words:
        if word.cuts and len(word.cuts) != len(word.text) + 1:
            raise DataError(
                f'{place}: the "cuts" of {word.text!r} do not fit its length; mend or remove them'
            )


def load(path: Path) -> Iterator[Page]:
    for number, row in enumerate(read_text(path).split("\n"), 1):
        if not row.strip():
            continue
        try:
            yield page_from_object(json.loads(row))
        except json.JSONDecodeError as error:
            cause = f"not one JSON object a line ({error.msg}: column {error.colno})"
            raise DataError(f"{path}:{number}: {cause}") from error
        except (DataError, ValueError, RecursionError) as error:
            raise DataError(f"{path}:{number}: {error}") from error
