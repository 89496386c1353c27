"""Reading the text of one line."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from glyphline.core.alphabets import knows_chinese
from glyphline.decoding.greedy import Decoded, decode_greedy, with_doubts, without_echoes
from glyphline.models.devices import Device
from glyphline.models.manifest import RecognizerSpec
from glyphline.models.runtime import Runner
from glyphline.pipeline.prepare import BUCKET_RATIO, line_input, line_width
from glyphline.pipeline.reading import Cut, Reading
from glyphline.pipeline.recognize.shifted import Best, decoded_with_care
from glyphline.pipeline.recognize.windows import in_windows

if TYPE_CHECKING:
    from glyphline.decoding.frames import Frames, Symbols

_FAST, _DETAILED = np.array(0, np.int64), np.array(1, np.int64)
# Of one call, which has a fixed cost. On a CPU, more would outgrow the cache. With 0, it reads one line.
_BATCH_COLUMNS = {Device.cpu: 768, Device.openvino: 0, Device.cuda: 16_384, Device.tensorrt: 16_384}
# In line heights. While it scores all classes, one of ours holds many copies of the scores.
_OUR_WINDOW, _OTHERS_WINDOW = 48, 128


class Recognizer:
    """No line is padded to fit another. Those of one width are read together."""

    def __init__(self, spec: RecognizerSpec, network: Runner, device: Device = Device.cpu) -> None:
        self.spec, self._network, self.device = spec, network, device
        # Another maker's network may take only one line a call.
        self._batch_columns = _BATCH_COLUMNS[device] if self.spec.output == "best" or device.is_gpu else 0
        self._window = _OUR_WINDOW if self.spec.output == "best" else _OTHERS_WINDOW

    def read(self, crop: np.ndarray, quad: np.ndarray) -> Reading:
        """Read a rectified crop, which was cut from `quad`."""
        return self.read_many([(crop, quad)])[0]

    def read_many(self, cuts: Sequence[Cut]) -> list[Reading]:
        """Each step is done for all lines before the next, since the network empties the CPU's caches."""
        widths = [self._width(crop) for crop, _ in cuts]
        lines = [line_input(crop, self.spec, width) for (crop, _), width in zip(cuts, widths, strict=True)]
        readings = []
        for (crop, quad), width, line, (text, best) in zip(
            cuts, widths, lines, self._decoded(lines), strict=True
        ):
            frame_width = line.shape[-1] / width / len(best[0])
            readings.append(Reading(quad, with_doubts(text, *best), frame_width, crop))
        return readings

    def _decoded(self, lines: list[np.ndarray]) -> list[tuple[Decoded, Best]]:
        alphabet = self.spec.alphabet
        if self.spec.output == "best":
            return decoded_with_care(lines, self._best_by_width, alphabet)
        return [(without_echoes(decode_greedy(*best, alphabet)), best) for best in self._best_by_width(lines)]

    def _width(self, crop: np.ndarray) -> int:
        """For a GPU, lines are stretched to the next of a few widths."""
        width, step = line_width(crop, self.spec), self.spec.width_step
        if not self.device.is_gpu:
            return width
        return round(BUCKET_RATIO ** math.ceil(math.log(width / step, BUCKET_RATIO))) * step

    def _best_by_width(self, lines: list[np.ndarray]) -> list[Best]:
        groups = defaultdict(list)
        for index, line in enumerate(lines):
            groups[line.shape[-1]].append(index)
        best: dict[int, Best] = {}
        for width, group in groups.items():
            most = max(1, self._batch_columns // width)
            for batch in (group[start : start + most] for start in range(0, len(group), most)):
                best.update(zip(batch, self._best(np.array([lines[n] for n in batch])), strict=True))
        return [best[index] for index in range(len(lines))]

    def _best(self, lines: np.ndarray) -> list[Best]:
        """For each line, every frame's best class and its probability."""
        if self.spec.output == "best":
            classes, probabilities = self._network.run(lines, ["classes", "probabilities"], detail=_FAST)
            return [(classes[index], probabilities[index]) for index in range(len(lines))]
        if len(lines) > 1:
            return list(map(_best_of, self._network.run(lines)[0]))
        stretches = map(
            _best_of, in_windows(lines, self._window, lambda window: self._network.run(window)[0][0])
        )
        classes, probabilities = map(np.concatenate, zip(*stretches, strict=True))
        return [(classes, probabilities)]

    @cached_property
    def reads_chinese(self) -> bool:
        """And is one of ours: PP-OCR's read Japanese too, which mixes the two forms of Chinese."""
        return self.spec.output == "best" and knows_chinese(self.spec.alphabet)

    @cached_property
    def symbols(self) -> "Symbols":
        from glyphline.decoding.frames import Symbols

        return Symbols(self.spec.alphabet)

    def frames(self, crop: np.ndarray) -> "Frames":
        from glyphline.decoding.frames import Frames

        width = line_width(crop, self.spec)
        line = line_input(crop, self.spec, width)[None]
        length = line.shape[-1] / width
        if line.shape[-1] > self._window * self.spec.height:
            return Frames.of_long_line(in_windows(line, self._window, self._log_scores), self.symbols, length)
        scores = self._log_scores(line)
        return Frames.of_line(scores, self.symbols, length / len(scores))

    def log_probabilities(self, crop: np.ndarray) -> np.ndarray:
        """(frame, class) for a short rectified crop. Class 0 is the blank."""
        return self._log_scores(line_input(crop, self.spec, line_width(crop, self.spec))[None])

    def _log_scores(self, line: np.ndarray) -> np.ndarray:
        if self.spec.output == "best":
            return self._network.run(line, ["log_probabilities"], detail=_DETAILED)[0]
        scores = np.maximum(self._network.run(line)[0][0], 1e-30)
        return np.log(scores, out=scores)


def _best_of(scores: np.ndarray) -> Best:
    classes = scores.argmax(1)
    return classes, scores[np.arange(len(scores)), classes]
