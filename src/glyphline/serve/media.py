"""The media type of each output format."""

from typing import NamedTuple

from glyphline.outputs.formats import Format

ZIP = "application/zip"
MEDIA_TYPES = {
    Format.text: "text/plain; charset=utf-8",
    Format.layout: "text/plain; charset=utf-8",
    Format.json: "application/json",
    Format.jsonl: "application/x-ndjson",
    Format.tsv: "text/tab-separated-values; charset=utf-8",
    Format.hocr: "text/vnd.hocr+html; charset=utf-8",
    Format.alto: "application/xml",
    Format.page: "application/xml",
    Format.overlay: "image/png",
    Format.labels: ZIP,
    Format.pdf: "application/pdf",
}


class Output(NamedTuple):
    content: bytes
    media_type: str
    suffix: str
    notes: tuple[str, ...] = ()  # Those of its pages, which most formats have no place for.
