"""What the stages hand on: a box, and the text that was read in it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glyphline.core import geometry
from glyphline.decoding.greedy import Decoded
from glyphline.decoding.likely import Likely

Cut = tuple[np.ndarray, np.ndarray]  # A rectified crop, and the quad that it was cut from.


@dataclass(frozen=True, eq=False)
class Reading:
    quad: np.ndarray
    decoded: Decoded
    frame_width: float  # As a fraction of the quad's width.
    crop: np.ndarray  # What was read, for a search to read again.
    vertical: bool = False
    headline: bool = False  # Boxed in a shrunken copy of the page. Its pieces may have readings too.
    by_second: bool = False  # Read by `scripts`, or by a recogniser that was made from it.
    # What the page's other lines say, for a search.
    page_script: str = "Latn"
    page_leaning: int = 0  # To Persian, as against Arabic.
    on_leftward_page: bool = False  # Most of the page's lines run from right to left.
    looks: tuple["Reading", ...] = ()  # Of variants of the crop, which voted on its text.
    likely: Likely | None = None  # The crop's scores, if they were kept for a search.
    rivals: Likely | None = None  # Else those of its unsure frames, for the context of words.

    @cached_property
    def text(self) -> str:
        return "".join(self.decoded.characters).strip()

    @cached_property
    def confidence(self) -> float:
        pairs = zip(self.decoded.characters, self.decoded.probabilities, strict=True)
        inked = [probability for char, probability in pairs if not char.isspace()]
        return sum(inked) / len(inked) if inked else 0.0

    @property
    def evidence(self) -> float:
        """Characters likely right, less those likely wrong. It compares readings that cover different ink."""
        return len(self.text.replace(" ", "")) * (2 * self.confidence - 1)

    def overlaps(self, other: "Reading") -> bool:
        """By more than half of the smaller."""
        smaller = min(geometry.area(self.quad), geometry.area(other.quad))
        return geometry.overlap(self.quad, other.quad) > smaller / 2
