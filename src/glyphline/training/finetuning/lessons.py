"""The user's material, split into what is learnt from and what is held back."""

import hashlib
import logging
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from glyphline.core.errors import DataError
from glyphline.labels import Label, read_labels
from glyphline.synth.lines import LineMix, LineSample, draw_line
from glyphline.synth.material import Material
from glyphline.synth.ordinary import bundled_faces
from glyphline.training.finetuning.checking import Checked, checked, digest, lack_case
from glyphline.training.finetuning.job import Job
from glyphline.training.line_data import RealLine

DRAWN = LineMix(chinese=0, photographed=0.04, foreign=0)
LEAST_PAGES = 5  # With fewer, holding back a whole page would cost too much of the material.
_LEAST_LINES = 4
_HELD_SHARE, _MOST_HELD_LINES = 0.1, 150
_TELLING_LENGTH = 8  # Shorter texts recur by chance.
_REAL_SHARE = 0.6  # Beside drawn lines.

logger = logging.getLogger(__name__)


@dataclass
class Lessons:
    lines: list[RealLine] = field(default_factory=list)
    held_lines: list[RealLine] = field(default_factory=list)
    pages: list[Label] = field(default_factory=list)
    held_pages: list[Label] = field(default_factory=list)
    material: Material | None = None
    case_blind: bool = False

    def characters(self) -> set[str]:
        labelled = chain.from_iterable(line.text for line in self.lines + self.held_lines)
        return {*labelled, *(self.material.text.alphabet if self.material else ())}

    def samples(self, rng: random.Random) -> Iterator[LineSample]:
        real = _reshuffled(rng, self.lines)
        while True:
            if self.material and not (self.lines and rng.random() < _REAL_SHARE):
                yield draw_line(rng, self.material, DRAWN)
            else:
                yield next(real).sample(rng, self.case_blind)


def load_lessons(job: Job) -> Lessons:
    lessons = Lessons()
    if job.text:
        lessons.material = Material.from_files(job.fonts, job.text, fallback=bundled_faces())
    if job.labels:
        _split(lessons, checked([label for path in job.labels for label in read_labels(path)]))
        lessons.case_blind = lack_case(lessons.lines, job.base)
        if lessons.case_blind:
            logger.warning("the labels are in one case and the print is not, so either case counts as right")
    return lessons


def _split(lessons: Lessons, labelled: list[Checked]) -> None:
    """Digests choose, so the rows' order does not matter, and more labels hold back much the same lines."""
    count = sum(len(one.lines) for one in labelled)
    if count < _LEAST_LINES:
        raise DataError(f"the labels have {count} usable, distinct lines; it takes at least {_LEAST_LINES}")
    wanted = min(_MOST_HELD_LINES, max(1, round(_HELD_SHARE * count)))
    pages = [one for one in labelled if one.label.boxes is not None]
    loose = [line for one in labelled if one.label.boxes is None for line in one.lines]
    if len({page.image_digest for page in pages}) < LEAST_PAGES:
        loose += [line for page in pages for line in page.lines]
    else:
        _split_pages(lessons, pages, wanted * (1 - len(loose) / count))
    _split_loose(lessons, loose, wanted)
    if not lessons.lines:
        raise DataError(f"the labels' {count} lines are copies of too few to hold any back")
    if len(lessons.held_lines) < 10:
        logger.warning(
            "only %d of %d lines are held back, so their score is rough", len(lessons.held_lines), count
        )


def _split_pages(lessons: Lessons, pages: list[Checked], wanted: float) -> None:
    """An image that has two labels stays on one side."""
    held: dict[bytes, bool] = {}
    for label, lines, image in sorted(pages, key=lambda page: page.image_digest):
        has_room = len(lessons.held_lines) < wanted and len(lessons.held_pages) < len(pages) // 4
        is_held = held.setdefault(image, has_room)
        (lessons.held_pages if is_held else lessons.pages).append(label)
        (lessons.held_lines if is_held else lessons.lines).extend(lines)


def _split_loose(lessons: Lessons, lines: list[RealLine], wanted: int) -> None:
    """Lines of one text may be one line, cut or saved twice. On both sides, it would flatter the score."""
    counts = Counter(line.text for line in lines)

    def key(line: RealLine) -> bytes:
        is_telling = len(line.text) >= _TELLING_LENGTH and counts[line.text] <= max(2, wanted)
        return hashlib.sha256(ascii(line.text).encode()).digest() if is_telling else digest(line)

    held = {key(line): True for line in lessons.held_lines} | {key(line): False for line in lessons.lines}
    room = wanted - len(lessons.held_lines)
    for line in sorted(lines, key=key):
        is_held = held.setdefault(key(line), room > 0)
        room -= is_held
        (lessons.held_lines if is_held else lessons.lines).append(line)


def _reshuffled(rng: random.Random, lines: list[RealLine]) -> Iterator[RealLine]:
    while True:
        yield from rng.sample(lines, len(lines))
