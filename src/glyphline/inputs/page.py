"""What every kind of input turns into."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from glyphline.document import Line


@dataclass(frozen=True)
class LoadedPage:
    pixels: np.ndarray  # uint8, grey or RGB, as a viewer shows the page.
    dpi: float | None = None
    embedded: tuple[
        Line, ...
    ] = ()  # A PDF's own text, in the same pixels. The reader does not read it again.


class PendingPage(NamedTuple):
    """Decoding is left to `load`, which any thread may call, once. It raises InputError."""

    number: int
    load: Callable[[], LoadedPage]
