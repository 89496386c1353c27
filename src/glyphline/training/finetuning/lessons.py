"""The user's material, checked and split into what is learnt from and what is held back."""

import hashlib
import logging
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from glyphline.errors import DataError, InputError
from glyphline.labels import Label, read_labels, refuse_bad_rows
from glyphline.progress import track
from glyphline.synth.lines import LineMix, LineSample, draw_line
from glyphline.synth.material import Material
from glyphline.synth.ordinary import bundled_faces
from glyphline.training.finetuning.job import Job
from glyphline.training.line_data import RealLine, lines_of

DRAWN = LineMix(chinese=0, photographed=0.04, foreign=0)
_LEAST_LINES = 4
_LEAST_PAGES = 5  # With fewer, holding back a whole page would cost too much of the material.
_HELD_SHARE, _MOST_HELD_LINES = 0.1, 150
_MOST_EMPTY = 0.05
_REAL_SHARE = 0.6  # Beside drawn lines.

logger = logging.getLogger(__name__)


@dataclass
class Lessons:
    lines: list[RealLine] = field(default_factory=list)
    held_lines: list[RealLine] = field(default_factory=list)
    pages: list[Label] = field(default_factory=list)
    held_pages: list[Label] = field(default_factory=list)
    material: Material | None = None

    def characters(self) -> Counter[str]:
        counts = Counter(chain.from_iterable(line.text for line in self.lines + self.held_lines))
        return counts + Counter(sorted(self.material.text.alphabet)) if self.material else counts

    def samples(self, rng: random.Random) -> Iterator[LineSample]:
        real = _reshuffled(rng, self.lines)
        while True:
            if self.material and not (self.lines and rng.random() < _REAL_SHARE):
                yield draw_line(rng, self.material, DRAWN)
            else:
                yield next(real).sample(rng, case_blind=False)


def load_lessons(job: Job) -> Lessons:
    lessons = Lessons()
    if job.labels:
        _split(lessons, _checked_lines([label for path in job.labels for label in read_labels(path)]))
    if job.text:
        lessons.material = Material.from_files(job.fonts, job.text, fallback=bundled_faces())
    return lessons


def _checked_lines(labels: Sequence[Label]) -> list[tuple[Label, list[RealLine]]]:
    """Each label with its usable lines, in an order that does not depend on that of the rows."""
    written = [label for label in labels if label.text or label.boxes is not None]
    if len(written) < (1 - _MOST_EMPTY) * len(labels):
        logger.warning("so many empty labels may be unfinished ones, so they are left out")
        labels = written
    problems = []
    first_seen: dict[bytes, tuple[Label, list[RealLine]]] = {}
    for label in track(labels, "Checking the data"):
        try:
            lines = list(lines_of(label))
        except InputError as error:
            problems.append(f"{label.place}: {error}")
            continue
        if not lines:
            continue
        # A copy of a training image among those held back would flatter the result.
        digest = hashlib.sha256(b"".join(line.surroundings.tobytes() for line in lines)).digest()
        first, its_lines = first_seen.setdefault(digest, (label, lines))
        if [line.text for line in its_lines] != [line.text for line in lines]:
            logger.warning("%s: left out, as %s gives the same image another text", label.place, first.place)
    refuse_bad_rows(problems)
    return [first_seen[digest] for digest in sorted(first_seen)]


def _split(lessons: Lessons, labelled: list[tuple[Label, list[RealLine]]]) -> None:
    count = sum(len(lines) for _, lines in labelled)
    if count < _LEAST_LINES:
        raise DataError(f"the labels have {count} usable, distinct lines; it takes at least {_LEAST_LINES}")
    wanted = min(_MOST_HELD_LINES, max(1, round(_HELD_SHARE * count)))
    pages = [(label, lines) for label, lines in labelled if label.boxes is not None]
    loose = [line for label, lines in labelled if label.boxes is None for line in lines]
    if len(pages) < _LEAST_PAGES:
        loose += [line for _, lines in pages for line in lines]
        random.Random(0).shuffle(loose)
        pages = []
    held = round(wanted * len(loose) / count)
    lessons.held_lines, lessons.lines = loose[:held], loose[held:]
    for label, lines in pages:
        is_held = len(lessons.held_lines) < wanted and len(lessons.held_pages) < len(pages) // 4
        (lessons.held_pages if is_held else lessons.pages).append(label)
        (lessons.held_lines if is_held else lessons.lines).extend(lines)
    if len(lessons.held_lines) < 10:
        logger.warning(
            "only %d of %d lines are held back, so their score is rough", len(lessons.held_lines), count
        )


def _reshuffled(rng: random.Random, lines: list[RealLine]) -> Iterator[RealLine]:
    while True:
        yield from rng.sample(lines, len(lines))
