"""What every kind of input turns into."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from glyphline.core.result import Line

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


class PendingPage(NamedTuple):
    """Decoding is left to `load`, which any thread may call, once. It raises InputError."""

    number: int
    load: Callable[[], LoadedPage]
