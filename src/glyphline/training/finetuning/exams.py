"""Scoring a model folder as `read` runs it: on what was held back, and on ordinary text."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from glyphline.decoding.bidirectional import other_order
from glyphline.evaluation.metrics import line_scores, page_scores
from glyphline.labels import Box
from glyphline.reader import Reader
from glyphline.synth.lines import LineMix, LineSample, draw_line
from glyphline.synth.material import Material
from glyphline.synth.ordinary import ordinary_material
from glyphline.synth.pages import PageMix, draw_page
from glyphline.training.finetuning.lessons import DRAWN, Lessons

_DRAWN_LINES, _DRAWN_PAGES = 300, 36
_PRINT = LineMix(chinese=0, photographed=0, drills=0, empty=0, foreign=0)


@dataclass(frozen=True)
class LineExam:
    name: str
    lines: Sequence[LineSample]
    must_gain: bool

    def score(self, reader: Reader) -> float:
        pages = reader.read_pages([line.image for line in self.lines], single_line=True)
        pairs = []
        for line, page in zip(self.lines, pages, strict=True):
            fold = str.casefold if line.case_blind else str
            pairs.append((fold(other_order(line.text)), fold(page.text)))
        return line_scores(pairs)["character_accuracy"]


@dataclass(frozen=True)
class PageExam:
    name: str
    pages: Sequence[tuple[Path | bytes | np.ndarray, list[Box]]]
    must_gain: bool

    def score(self, reader: Reader) -> float:
        found = (reader.read(image, pages=[1]).pages[0].lines for image, _ in self.pages)
        boxes = [[Box(line.text, np.array(line.quad, np.float32)) for line in lines] for lines in found]
        return page_scores(zip((truth for _, truth in self.pages), boxes, strict=True))["hmean"]


Exam = LineExam | PageExam


def line_exams(lessons: Lessons, alphabet: str, chinese: bool) -> list[LineExam]:
    exams = []
    if held := [line.sample(None, lessons.case_blind) for line in lessons.held_lines]:
        exams.append(LineExam(f"Your {len(held)} held-back lines", held, must_gain=True))
    if lessons.material:
        lines = _drawn(lessons.material, replace(DRAWN, empty=0, photographed=0))
        exams.append(LineExam("New lines in your fonts", lines, must_gain=not held))
    unseen = ordinary_material(alphabet, held_out=True)
    exams.append(LineExam("Ordinary Latin text", _drawn(unseen, _PRINT), must_gain=False))
    if chinese:
        lines = _drawn(unseen, replace(_PRINT, chinese=1))
        exams.append(LineExam("Ordinary Chinese text", lines, must_gain=False))
    return exams


def page_exams(lessons: Lessons, alphabet: str, chinese: bool) -> list[PageExam]:
    rng, unseen = random.Random("exam"), ordinary_material(alphabet, held_out=True)
    drawn = [draw_page(rng, unseen, PageMix(0.3 * chinese, photos=0)) for _ in range(_DRAWN_PAGES)]
    held = [(label.image, label.boxes or []) for label in lessons.held_pages]
    return [
        PageExam(f"Boxes on your {len(held)} held-back pages", held, must_gain=True),
        PageExam("Boxes on ordinary pages", [(page.image, page.boxes) for page in drawn], must_gain=False),
    ]


def _drawn(material: Material, mix: LineMix) -> list[LineSample]:
    rng = random.Random("exam")
    return [draw_line(rng, material, mix) for _ in range(_DRAWN_LINES)]
