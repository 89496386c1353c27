"""A sheet of ink that remembers where its lines of text are."""

import random
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from glyphline.core.alphabets import is_wide
from glyphline.core.geometry import rectangle
from glyphline.decoding.bidirectional import other_order
from glyphline.labels import Box
from glyphline.synth.fonts import EM
from glyphline.synth.material import Material
from glyphline.synth.printing import printed
from glyphline.synth.typeset import Setting, Style

_PADDING = round(0.12 * EM)  # Between a line's ink and its box.


@dataclass(frozen=True)
class Pen:
    """How a block of text is written."""

    style: Style
    size: float  # Pixels to the em.
    stretch: float
    chinese: bool
    worn: bool


class Area(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    def baselines(self, pen: Pen, leading: float) -> list[float]:
        count = max(1, int((self.bottom - self.top) / (pen.size * leading)))
        return [self.top + pen.size * (0.95 + leading * row) for row in range(count)]


class Sheet:
    def __init__(self, rng: random.Random, material: Material, height: int, width: int) -> None:
        self.rng, self.material = rng, material
        self.ink = np.zeros((height, width), np.uint8)
        self.boxes: list[Box] = []

    def pen(self, size: float, chinese: bool) -> Pen:
        rng = self.rng
        faces = self.material.faces_for(rng, self.material.text.line(rng, 8, chinese))
        stretch = rng.uniform(0.7, 1.3) if rng.random() < 0.25 else 1.0
        return Pen(
            Style.random(rng, faces, chinese), size, stretch, chinese, size > 14 and rng.random() < 0.25
        )

    def write(
        self, pen: Pen, x: float, baseline: float, room: float, fill: float = 1.0, align: float = 0.0
    ) -> float:
        """Write a line over about `fill` of the `room`; `align` 0 is left, 1 right. Returns its end."""
        length = max(1, int(room * fill / (pen.size * pen.stretch * 0.5)))
        text = self.material.text.line(self.rng, length, pen.chinese)
        return self.write_text(pen, text, x, baseline, room, align)

    def write_text(self, pen: Pen, text: str, x: float, baseline: float, room: float, align: float) -> float:
        setting = self.material.typeset(self.rng, text, pen.style)
        return self.place(pen, setting and self._shortened(setting, pen, room), x, baseline, room, align)

    def place(
        self, pen: Pen, setting: Setting | None, x: float, baseline: float, room: float, align: float = 0.0
    ) -> float:
        """A line that is already set, if it fits."""
        if not setting:
            return x
        width = (setting.box[2] - setting.box[0]) * pen.size / EM * pen.stretch
        if width > room + 1:
            return x
        x += (room - width) * align
        self._stamp(setting, pen, x, baseline)
        return x + width

    def write_column(
        self, pen: Pen, x: float, top: float, room: float, spacing: float, text: str = ""
    ) -> None:
        """Write `text`, or some Chinese, from top to bottom, a character every `spacing` ems."""
        text = "".join(
            filter(is_wide, text or self.material.text.line(self.rng, int(2 * room / pen.size), True))
        )
        first, pitch = len(self.boxes), pen.size * spacing
        for row, char in enumerate(text[: int(room / pitch)]):
            if setting := self.material.typeset(self.rng, char, pen.style):
                inset = (1 - (setting.box[2] - setting.box[0]) / EM) * pen.size / 2
                self._stamp(setting, replace(pen, stretch=1.0), x + inset, top + (row + 0.85) * pitch)
        if column := self.boxes[first:]:
            points = np.concatenate([box.points for box in column])
            self.boxes[first:] = [
                Box("".join(box.text for box in column), rectangle(*points.min(0), *points.max(0)))
            ]

    def _shortened(self, setting: Setting, pen: Pen, room: float) -> Setting | None:
        limit = setting.box[0] + room * EM / (pen.size * pen.stretch)
        fitting = int((setting.spans[:, 1] <= limit).sum())
        return (
            setting
            if fitting == len(setting.text)
            else self.material.typeset(self.rng, other_order(setting.text[:fitting]), pen.style)
        )

    def _stamp(self, setting: Setting, pen: Pen, x: float, baseline: float) -> None:
        left, top, right, bottom = setting.body
        ink = setting.ink[max(0, top - 2) : bottom + 2, max(0, left - 2) : right + 2]
        if pen.worn and min(ink.shape) > 8:
            ink = cv2.convertScaleAbs(printed(self.rng, ink.astype(np.float32) / 255, pen.chinese), alpha=255)
        scale = pen.size / EM
        height, width = max(1, round(len(ink) * scale)), max(1, round(ink.shape[1] * scale * pen.stretch))
        x0, y0 = round(x), round(baseline + (top - 2 - setting.baseline) * scale)
        if x0 < 0 or y0 < 0 or y0 + height > self.ink.shape[0] or x0 + width > self.ink.shape[1]:
            return
        target = self.ink[y0 : y0 + height, x0 : x0 + width]
        np.maximum(target, cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA), out=target)
        pad = (_PADDING - 2) * scale
        side = max(pad, (0.55 * pen.size - width) / 2)  # A lone "1" still needs a box that can be found.
        self.boxes.append(
            Box(
                other_order(setting.text),
                rectangle(x0 - side, y0 - pad, x0 + width + side, y0 + height + pad),
            )
        )
