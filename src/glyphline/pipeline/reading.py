"""What the stages hand on: a box, and the text that was read in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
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
    by_larger: bool = False  # Read by the model's larger recogniser.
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

    def voted_with(self, others: Sequence["Reading"]) -> "Reading":
        """Merged place by place with other readings of its ink: the surest whole keeps all its errors."""
        from glyphline.decoding.voting import voted

        votes = [self.decoded, *(one.decoded.stretched(one.frame_width / self.frame_width) for one in others)]
        return replace(self, decoded=voted(votes).doubted_as(self.decoded))

    def overlaps(self, other: "Reading") -> bool:
        """By more than half of the smaller."""
        smaller = min(geometry.area(self.quad), geometry.area(other.quad))
        return geometry.overlap(self.quad, other.quad) > smaller / 2
