"""Whole scanned pages and photos of signs, with their boxes, for the detector."""

import random
from dataclasses import dataclass

import cv2
import numpy as np

from glyphline.labels import Box
from glyphline.synth import capture, clutter
from glyphline.synth.layout import fill_document
from glyphline.synth.material import Material
from glyphline.synth.noise import log_uniform
from glyphline.synth.scenes import draw_scene
from glyphline.synth.sheet import Sheet
from glyphline.synth.typeset import Style


@dataclass(frozen=True)
class PageMix:
    chinese: float = 0.3
    photos: float = 0.2
    size: int = 640


@dataclass
class PageSample:
    image: np.ndarray
    boxes: list[Box]


def draw_page(rng: random.Random, material: Material, mix: PageMix) -> PageSample:
    chinese = rng.random() < mix.chinese
    if rng.random() < mix.photos:
        return PageSample(*draw_scene(rng, material, mix.size, chinese))
    sheet = Sheet(rng, material, mix.size, mix.size)
    text_size = log_uniform(rng, 10 if chinese else 8.5, 34)
    fill_document(sheet, text_size, chinese)
    if rng.random() < 0.05:  # The back of a page: blank, or all but.
        faint = capture.shown_through(rng, sheet.ink.astype(np.float32), text_size) * rng.choice([0, 0.4])
        sheet.ink, sheet.boxes = faint.astype(np.uint8), []
    elif rng.random() < 0.06:
        _add_watermark(rng, sheet)
    if rng.random() < 0.3 or not sheet.boxes:
        clutter.holes_and_dust(rng, sheet.ink)
    if rng.random() < 0.2:
        clutter.scribble(rng, sheet.ink, rng.randint(1, 2))
    ink = np.minimum(sheet.ink.astype(np.float32) * (rng.choice([1, 1, 1.4, 2]) / 255), 1)
    image = capture.on_paper(rng, ink, text_size)
    if rng.random() < 0.15:  # Shadows and creases, or the picture behind a slide's text.
        image = image * 0.75 + capture.backdrop(rng, image.shape, material.backgrounds) * 0.25
    return PageSample(capture.captured(rng, image, text_size / 18, camera=False), sheet.boxes)


def _add_watermark(rng: random.Random, sheet: Sheet) -> None:
    """A large, pale word across the page, which must not join or break the lines under it."""
    text = sheet.material.text.sign(rng).upper()
    style = Style(sheet.material.faces_for(rng, text))
    if setting := sheet.material.typeset(rng, text, style):
        (height, width), (rows, columns) = sheet.ink.shape, setting.ink.shape
        turn = cv2.getRotationMatrix2D((columns / 2, rows / 2), rng.uniform(20, 55), rng.uniform(3, 5))
        turn[:, 2] += (width - columns) / 2, (height - rows) / 2
        mark = cv2.warpAffine(setting.ink, turn, (width, height))
        np.maximum(sheet.ink, cv2.convertScaleAbs(mark, alpha=rng.uniform(0.08, 0.25)), out=sheet.ink)
