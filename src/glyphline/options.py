"""The options of reading. The library takes these, and the commands and the server parse into them."""

import os
from collections.abc import Container
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from glyphline.inputs.origin import Origin, Source
from glyphline.inputs.region import Region, checked_region
from glyphline.models.devices import Device

if TYPE_CHECKING:
    from glyphline.decoding.options import Decoding


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What one call reads, and how. Each is also a keyword of `Reader.read` and `Reader.read_pages`."""

    single_line: bool = False  # Each image is one line of text.
    pages: Container[int] | None = None  # The numbers, from 1, of the pages to read of each source.
    region: Region | None = None  # The x, y, width and height of the part to read of each page.
    password: str | None = field(default=None, repr=False)  # Opens PDFs.
    redo: bool = False  # Set a PDF's old OCR layer aside.
    force_ocr: bool = False  # Set all of a PDF's own text aside.
    decoding: "Decoding | None" = None  # Search with what is known of the text, and do not read greedily.
    debug: str | os.PathLike[str] | None = None  # A folder for what each stage saw.

    def __post_init__(self) -> None:
        if isinstance(self.pages, str) or not isinstance(self.pages, Container | None):
            raise TypeError("pages takes a set, list or range of numbers from 1, such as {1, 2, 7}")
        if self.region is not None:
            object.__setattr__(self, "region", checked_region(self.region))

    def origin(self, source: Source | Origin, index: int | None = None) -> Origin:
        """The source, to be opened with these options. `index` is its place in a list."""
        return Origin.of(source, self.password, self.redo, self.force_ocr, self.region, index)


@dataclass(frozen=True)
class ReaderOptions:
    """The arguments of `Reader`, from which another process makes the same one."""

    model: str = "default"
    threads: int | None = None
    device: Device = Device.cpu
    ensemble: tuple[str, ...] = ()
