"""What every kind of input turns into."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from glyphline.core.errors import InputError
from glyphline.core.result import Line
from glyphline.inputs.region import Region

if TYPE_CHECKING:
    from glyphline.inputs.pdf_lines import OwnText


@dataclass(frozen=True)
class LoadedPage:
    pixels: np.ndarray  # uint8, grey or RGB, as a viewer shows the page.
    dpi: float | None = None
    own_text: "OwnText | None" = None  # A PDF's, in the same pixels.

    @property
    def embedded(self) -> tuple[Line, ...]:
        """The lines of its own text, but for what a check has struck. They are not read again."""
        return self.own_text.lines() if self.own_text else ()

    def part(self, region: Region | None, name: str) -> tuple["LoadedPage", tuple[int, int]]:
        """The region as a page of its own, and where its top left lies. Raises InputError if it is empty."""
        if region is None:
            return self, (0, 0)
        x, y, width, height = map(int, region)
        left, top = max(x, 0), max(y, 0)
        pixels = np.ascontiguousarray(self.pixels[top : max(y + height, 0), left : max(x + width, 0)])
        if not pixels.size:
            size = f"{self.pixels.shape[1]:,} x {self.pixels.shape[0]:,}"
            raise InputError(f"{name}: the region lies outside the page, which has {size} pixels")
        own_text = self.own_text and self.own_text.part((left, top), (pixels.shape[1], pixels.shape[0]))
        return LoadedPage(pixels, self.dpi, own_text), (left, top)


class PendingPage(NamedTuple):
    """Decoding is left to `load`, which any thread may call, once. It raises InputError."""

    number: int
    load: Callable[[], LoadedPage]
