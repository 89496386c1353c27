"""The names of the formats, and the file names that stand for them."""

from enum import StrEnum
from pathlib import Path

from glyphline.core.errors import GlyphlineError


class Format(StrEnum):
    text = "text"
    layout = "layout"
    json = "json"
    jsonl = "jsonl"
    tsv = "tsv"
    hocr = "hocr"
    alto = "alto"
    page = "page"
    overlay = "overlay"
    labels = "labels"
    pdf = "pdf"

    @property
    def suffix(self) -> str:
        """What to append to an input's name. No two formats share one."""
        return _SUFFIXES.get(self, f".{self}")

    @property
    def is_binary(self) -> bool:
        return self in (Format.overlay, Format.pdf)

    @property
    def reopens_inputs(self) -> bool:
        return self in (Format.overlay, Format.labels, Format.pdf)

    @property
    def holds_one_page(self) -> bool:
        return self in (Format.page, Format.overlay)

    @classmethod
    def for_path(cls, path: Path) -> "Format":
        """The format that a file's name asks for. A name without an extension gets text."""
        name, extension = path.name.lower(), path.suffix.lower()
        if matches := [format for format in cls if name.endswith(format.suffix)]:
            return max(matches, key=lambda format: len(format.suffix))
        if extension in ("", ".png"):
            return cls.overlay if extension else cls.text
        if extension == ".xml":
            raise GlyphlineError(f"{path}: .xml could be `alto` or `page`; name the format")
        known = ", ".join(".png" if format is cls.overlay else format.suffix for format in cls)
        raise GlyphlineError(f"{path}: no format has this extension; name the format, or use one of {known}")


_SUFFIXES = {
    Format.text: ".txt",
    Format.layout: ".layout.txt",
    Format.alto: ".alto.xml",
    Format.page: ".page.xml",
    Format.overlay: ".overlay.png",
}
