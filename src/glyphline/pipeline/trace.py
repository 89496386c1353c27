"""What the stages report of one page, for `--debug` and the benchmarks."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from glyphline.pipeline.detect.detector import Detection
from glyphline.pipeline.reading import Reading


@dataclass
class Trace:
    detection: Detection | None = None
    readings: Sequence[Reading] = ()  # Before any is dropped.
    kept: Sequence[Reading] = ()
    seconds: dict[str, float] = field(default_factory=dict)  # By stage.
    _since: float = field(default_factory=time.perf_counter)

    def finished(self, stage: str) -> None:
        now = time.perf_counter()
        self.seconds[stage], self._since = now - self._since, now
