"""Reading the text of one line."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from glyphline import geometry
from glyphline.decoding.greedy import Decoded, decode_greedy
from glyphline.errors import ModelError
from glyphline.models.manifest import Model
from glyphline.models.runtime import Network
from glyphline.stages.prepare import line_input, line_width, without_margins

if TYPE_CHECKING:
    from glyphline.decoding.frames import Frames, Symbols

_FAST, _DETAILED = np.array(0, np.int64), np.array(1, np.int64)


@dataclass(frozen=True, eq=False)
class Reading:
    quad: np.ndarray
    decoded: Decoded
    frame_width: float  # As a fraction of the quad's width.
    crop: np.ndarray | None = None  # What was read, for a search to read again.
    vertical: bool = False

    @cached_property
    def text(self) -> str:
        return "".join(self.decoded.characters).strip()

    @cached_property
    def confidence(self) -> float:
        pairs = zip(self.decoded.characters, self.decoded.probabilities, strict=True)
        inked = [probability for char, probability in pairs if not char.isspace()]
        return sum(inked) / len(inked) if inked else 0.0

    def overlaps(self, other: "Reading") -> bool:
        """By more than half of the smaller."""
        smaller = min(geometry.area(self.quad), geometry.area(other.quad))
        return geometry.overlap(self.quad, other.quad) > smaller / 2


class Recognizer:
    """Reads one line a call, unpadded, so a result cannot depend on what else is being read."""

    def __init__(self, model: Model) -> None:
        self.spec = model.manifest.recognizer
        path = model.folder / self.spec.file
        self._network = Network(path)
        classes = self._network.output_shapes[-1][-1]
        if isinstance(classes, int) and classes != len(self.spec.alphabet) + 1:
            raise ModelError(
                f"{path} has {classes} classes, but its alphabet makes {len(self.spec.alphabet) + 1}"
            )

    def read(self, crop: np.ndarray, quad: np.ndarray) -> Reading:
        """Read a rectified crop, which was cut from `quad`."""
        width = line_width(crop, self.spec)
        line = line_input(crop, self.spec, width)[None]
        if self.spec.output == "best":
            classes, probabilities = self._network.run(line, ["classes", "probabilities"], detail=_FAST)
        else:
            scores = self._network.run(line)[0]
            classes = scores.argmax(2)
            probabilities = np.take_along_axis(scores, classes[..., None], 2)[..., 0]
        decoded = decode_greedy(classes[0], probabilities[0], self.spec.alphabet)
        return Reading(quad, decoded, line.shape[-1] / width / classes.shape[1], crop)

    def read_whole(self, image: np.ndarray) -> Reading:
        """Read an image that is one line, less any wide blank margins."""
        left, top, right, bottom = without_margins(image)
        return self.read(image[top:bottom, left:right], geometry.rectangle(left, top, right, bottom))

    @cached_property
    def symbols(self) -> "Symbols":
        from glyphline.decoding.frames import Symbols

        return Symbols(self.spec.alphabet)

    def frames(self, crop: np.ndarray) -> "Frames":
        from glyphline.decoding.frames import Frames

        scores, width = self.log_probabilities(crop), line_width(crop, self.spec)
        return Frames.of_line(scores, self.symbols, max(width, self.spec.padded_width) / width / len(scores))

    def log_probabilities(self, crop: np.ndarray) -> np.ndarray:
        """(frame, class) for a rectified crop. Class 0 is the blank."""
        line = line_input(crop, self.spec, line_width(crop, self.spec))[None]
        if self.spec.output == "best":
            return self._network.run(line, ["log_probabilities"], detail=_DETAILED)[0]
        return np.log(np.maximum(self._network.run(line)[0][0], 1e-30))
