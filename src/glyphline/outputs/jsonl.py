"""JSON Lines: one object a page."""

import json
from typing import Any

from glyphline.document import Line, Page, Word

JSONL_VERSION = 1


def page_object(page: Page) -> dict[str, Any]:
    lines = [
        {**_fields(line), "row": line.row, "words": list(map(_fields, line.words))} for line in page.lines
    ]
    size = {"width": page.width, "height": page.height}
    return {
        "version": JSONL_VERSION,
        "source": page.source,
        "page": page.number,
        **size,
        "text": page.text,
        "lines": lines,
    }


def render(page: Page) -> str:
    return json.dumps(page_object(page), ensure_ascii=False) + "\n"


def _fields(part: Line | Word) -> dict[str, Any]:
    return {"text": part.text, "confidence": part.confidence, "quad": part.quad}
