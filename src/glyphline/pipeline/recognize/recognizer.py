"""Reading the text of one line."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from glyphline.core.alphabets import knows_chinese
from glyphline.decoding.bidirectional import is_attached
from glyphline.decoding.greedy import Decoded, decode_line
from glyphline.decoding.likely import Likely
from glyphline.models.devices import Device
from glyphline.models.manifest import RecognizerSpec
from glyphline.models.runtime import Runner
from glyphline.pipeline.prepare import BUCKET_RATIO, line_input, line_width, widened
from glyphline.pipeline.reading import Cut, Reading
from glyphline.pipeline.recognize.shifted import Best, decoded_with_care
from glyphline.pipeline.recognize.windows import in_windows
from glyphline.pipeline.scripts.twins import Twins

if TYPE_CHECKING:
    from glyphline.decoding.frames import Frames, Symbols

_FAST, _DETAILED, _LIKELY = (np.array(detail, np.int64) for detail in range(3))
_BEST, _HEADS = ["classes", "probabilities"], ["common", "rare", "rare_frames"]
# Of one call, which has a fixed cost. On a CPU, more would outgrow the cache. With 0, it reads one line.
_BATCH_COLUMNS = {Device.cpu: 2048, Device.openvino: 0, Device.cuda: 16_384, Device.tensorrt: 16_384}
# In line heights. While it scores all classes, one of ours holds many copies of the scores.
_OUR_WINDOW, _OTHERS_WINDOW = 48, 128
_LONGEST_KEPT = 128  # The rare head then scores every frame near a Han character.
_MANY_MARKS, _ROOM_FOR_MARKS = 0.1, 1.25

T = TypeVar("T")
HandOver = Callable[[list[Reading]], list[Reading]]


class _Scores(NamedTuple):
    """What the network gave for one line."""

    best: Best
    likely: Likely | None = None
    rivals: Likely | None = None


@dataclass(frozen=True, eq=False)
class Recognizer:
    """No line is padded to fit another. Those of one width are read together."""

    spec: RecognizerSpec
    network: Runner
    device: Device = Device.cpu
    keeps_scores: bool = False
    # Replaces the readings of lines in other scripts, so that every stage gets them so.
    hand_over: HandOver | None = None
    load_larger: Callable[[], Runner] | None = None
    is_larger: bool = False

    @cached_property
    def larger(self) -> "Recognizer":
        """The one for unsure lines: itself, if its model has no larger network."""
        if self.load_larger is None:
            return self
        return replace(self, network=self.load_larger(), load_larger=None, is_larger=True)

    @cached_property
    def keeping_scores(self) -> "Recognizer":
        """One whose readings have their likely scores, if the network gives those at no cost."""
        return replace(self, keeps_scores=True)

    @cached_property
    def alone(self) -> "Recognizer":
        """One that hands no line over."""
        return Recognizer(self.spec, self.network, self.device)

    @cached_property
    def _batch_columns(self) -> int:
        """Another maker's network may take only one line a call."""
        return _BATCH_COLUMNS[self.device] if self.spec.output == "best" or self.device.is_gpu else 0

    @property
    def _window(self) -> int:
        return _OUR_WINDOW if self.spec.output == "best" else _OTHERS_WINDOW

    @cached_property
    def twins(self) -> Twins | None:
        """Its characters of one shape, which share their scores."""
        return Twins.of(self.spec.alphabet) if self.spec.twins and self._has_heads else None

    @property
    def _has_heads(self) -> bool:
        """Exports from before 0.8.0 do not give their heads' outputs."""
        return _HEADS[0] in self.network.outputs

    def read(self, crop: np.ndarray, quad: np.ndarray) -> Reading:
        """Read a rectified crop, which was cut from `quad`."""
        return self.read_many([(crop, quad)])[0]

    def read_many(self, cuts: Sequence[Cut], evened: bool = False) -> list[Reading]:
        """If `evened`, lines of nearly one width are stretched to share a call, as they are in training."""
        readings = self._read(cuts, evened)
        if self.spec.twins and (stacked := list(filter(_has_many_marks, readings))):
            wider = [(widened(one.crop, _ROOM_FOR_MARKS), one.quad) for one in stacked]
            again = dict(zip(stacked, self._read(wider, evened), strict=True))
            readings = [again.get(one, one) for one in readings]
        return self.hand_over(readings) if self.hand_over else readings

    def _read(self, cuts: Sequence[Cut], evened: bool) -> list[Reading]:
        """Each step is done for all lines before the next, since the network empties the CPU's caches."""
        widths = [self._width(crop) for crop, _ in cuts]
        widths = self._evened(widths) if evened and not self.device.is_gpu else widths
        lines = [line_input(crop, self.spec, width) for (crop, _), width in zip(cuts, widths, strict=True)]
        scored = self._by_width(self._scored, lines)
        texts = self._decoded(lines, [one.best for one in scored])
        readings, ours = [], partial(Reading, by_second=self.spec.twins, by_larger=self.is_larger)
        for (crop, quad), width, line, text, (best, likely, rivals) in zip(
            cuts, widths, lines, texts, scored, strict=True
        ):
            frame_width = line.shape[-1] / width / len(best[0])
            readings.append(ours(quad, text, frame_width, crop, likely=likely, rivals=rivals))
        return readings

    def _decoded(self, lines: list[np.ndarray], best: list[Best]) -> list[Decoded]:
        if self.spec.output == "best" and not self.is_larger:  # Its readings are second looks already.
            return decoded_with_care(lines, best, partial(self._by_width, self._best), self.spec)
        return [decode_line(*frames, self.spec.alphabet) for frames in best]

    def _width(self, crop: np.ndarray) -> int:
        """For a GPU, lines are stretched to the next of a few widths."""
        width, step = line_width(crop, self.spec), self.spec.width_step
        if not self.device.is_gpu:
            return width
        return round(BUCKET_RATIO ** math.ceil(math.log(width / step, BUCKET_RATIO))) * step

    def _evened(self, widths: list[int]) -> list[int]:
        """Each gets the middle width of its batch."""
        batches: list[list[int]] = []
        for index in sorted(range(len(widths)), key=widths.__getitem__):
            width, last = widths[index], batches[-1] if batches else []
            if (
                last
                and width <= BUCKET_RATIO * widths[last[0]]
                and width * (len(last) + 1) <= self._batch_columns
            ):
                last.append(index)
            else:
                batches.append([index])
        middles = {index: widths[batch[len(batch) // 2]] for batch in batches for index in batch}
        return [middles[index] for index in range(len(widths))]

    def _by_width(self, run: Callable[[np.ndarray], Sequence[T]], lines: list[np.ndarray]) -> list[T]:
        """What `run` gives for each line, from batches of one width."""
        groups = defaultdict(list)
        for index, line in enumerate(lines):
            groups[line.shape[-1]].append(index)
        results: dict[int, T] = {}
        for width, group in groups.items():
            most = max(1, self._batch_columns // width)
            for batch in (group[start : start + most] for start in range(0, len(group), most)):
                results.update(zip(batch, run(np.array([lines[n] for n in batch])), strict=True))
        return [results[index] for index in range(len(lines))]

    def _scored(self, lines: np.ndarray) -> list[_Scores]:
        is_short = lines.shape[-1] <= _LONGEST_KEPT * self.spec.height
        can_keep = is_short and self._has_heads and not self.spec.twins
        if can_keep and self.keeps_scores:
            return [_Scores(best, likely) for best, likely in self._with_likely(lines)]
        if not (can_keep and (self.spec.common_words or self.reads_chinese)):
            return list(map(_Scores, self._best(lines)))
        classes, probabilities, *heads = self.network.run(lines, _BEST + _HEADS, detail=_FAST)
        rivals = Likely.where_unsure(classes.ravel(), probabilities.ravel(), *heads).split(len(lines))
        return [_Scores((classes[n], probabilities[n]), None, rivals[n]) for n in range(len(lines))]

    def _with_likely(self, lines: np.ndarray) -> list[tuple[Best, Likely]]:
        classes, probabilities, common, rare, gated = self.network.run(lines, _BEST + _HEADS, detail=_LIKELY)
        likely = Likely.of_heads(common, rare, gated).split(len(lines))
        return [((classes[index], probabilities[index]), likely[index]) for index in range(len(lines))]

    def _best(self, lines: np.ndarray) -> list[Best]:
        """For each line, every frame's best class and its probability."""
        if self.spec.output == "best":
            outputs = self.network.run(lines, _BEST + _HEADS[:1] if self.twins else _BEST, detail=_FAST)
            classes, probabilities = self.twins.best(*outputs) if self.twins else outputs
            return [(classes[index], probabilities[index]) for index in range(len(lines))]
        if len(lines) > 1:
            return list(map(_best_of, self.network.run(lines)[0]))
        stretches = map(
            _best_of, in_windows(lines, self._window, lambda window: self.network.run(window)[0][0])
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

    def frames(self, crop: np.ndarray, any_twin: bool = False) -> "Frames":
        """With `any_twin`, a shape may be read as each of its characters, for a constraint to choose."""
        from glyphline.decoding.frames import Frames

        width = line_width(crop, self.spec)
        line = line_input(crop, self.spec, width)[None]
        length = line.shape[-1] / width
        scored = partial(self._log_scores, any_twin=any_twin)
        if line.shape[-1] > self._window * self.spec.height:
            return Frames.of_long_line(in_windows(line, self._window, scored), self.symbols, length)
        scores = scored(line)
        return Frames.of_line(scores, self.symbols, length / len(scores))

    def _log_scores(self, line: np.ndarray, any_twin: bool = False) -> np.ndarray:
        if self.spec.output == "best":
            scores = self.network.run(line, ["log_probabilities"], detail=_DETAILED)[0]
            return self.twins.log_scores(scores, any_twin) if self.twins else scores
        scores = np.maximum(self.network.run(line)[0][0], 1e-30)
        return np.log(scores, out=scores)


def _has_many_marks(reading: Reading) -> bool:
    """In Thai and Devanagari they stand on their letters, yet each needs a frame of its own."""
    return sum(map(is_attached, reading.text)) > _MANY_MARKS * len(reading.text)


def _best_of(scores: np.ndarray) -> Best:
    classes = scores.argmax(1)
    return classes, scores[np.arange(len(scores)), classes]
