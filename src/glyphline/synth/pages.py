"""Whole scanned pages and photos of signs, with their boxes, for the detector."""

import random
from dataclasses import dataclass

import cv2
import numpy as np

from glyphline.labels import Box
from glyphline.synth import capture, clutter, icons
from glyphline.synth.layout import fill_document
from glyphline.synth.material import Material, OwnMaterial
from glyphline.synth.noise import clouds, log_uniform
from glyphline.synth.sheet import Sheet
from glyphline.synth.signs import displayed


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
        return _photo(rng, material, mix.size, chinese)
    sheet = Sheet(rng, material, mix.size, mix.size)
    text_size = log_uniform(rng, 10 if chinese else 8.5, 34)
    if rng.random() < 0.95:  # The rest are the blank backs of pages.
        fill_document(sheet, text_size, chinese)
    if rng.random() < 0.3 or not sheet.boxes:
        clutter.holes_and_dust(rng, sheet.ink)
    if rng.random() < 0.2:
        clutter.scribble(rng, sheet.ink, rng.randint(1, 2))
    ink = np.minimum(sheet.ink.astype(np.float32) * (rng.choice([1, 1, 1.4, 2]) / 255), 1)
    image = capture.on_paper(rng, ink, text_size)
    if rng.random() < 0.15:  # Shadows and creases, or the picture behind a slide's text.
        image = image * 0.75 + capture.backdrop(rng, image.shape, material.backgrounds) * 0.25
    return PageSample(capture.captured(rng, image, text_size / 18, camera=False), sheet.boxes)


def _photo(rng: random.Random, material: Material, size: int, chinese: bool) -> PageSample:
    """A background with up to eight signs on it, one to a cell of a grid so that none hides another."""
    image = capture.backdrop(rng, (size, size), material.backgrounds)
    if rng.random() < 0.35:
        motifs = _motifs(rng, material, size) * np.clip(clouds(rng, (size, size), 150) + 1, 0, 1)
        image += motifs * np.float32(log_uniform(rng, 0.1, 0.9) / 255) * (rng.choice([0, 255]) - image)
    boxes: list[Box] = []
    across = rng.choice([1, 2, 2])
    down = across * 2
    height, width = size // down, size // across
    for cell in rng.sample(range(across * down), rng.randint(0, across * down)):
        y, x = cell // across * height, cell % across * width
        signs = _paint_sign(rng, material, image[y : y + height, x : x + width], chinese)
        boxes += [Box(box.text, box.points + np.array([x, y], np.float32)) for box in signs]
    return PageSample(capture.captured(rng, image, 1.5, camera=True), boxes)


def _motifs(rng: random.Random, material: Material, size: int) -> np.ndarray:
    if material.icons and rng.random() < 0.5:
        return icons.grid(rng, material.icons, size, size, round(log_uniform(rng, 12, 60)))
    return clutter.pattern(rng, size, size)


def _paint_sign(rng: random.Random, material: Material, wall: np.ndarray, chinese: bool) -> list[Box]:
    height, width = wall.shape
    sheet = Sheet(rng, material, height, width)
    baseline = height * rng.uniform(0.05, 0.3)
    for _ in range(rng.randint(1, 3)):
        pen = sheet.pen(log_uniform(rng, 13, max(14, height * 0.55)), chinese)
        baseline += pen.size * rng.uniform(1.0, 1.3)
        if isinstance(material, OwnMaterial) or rng.random() < 0.82:
            sheet.write(pen, 6, baseline, width - 12, min(1, pen.size * rng.uniform(2, 8) / width), 0.5)
        else:
            sheet.place(pen, displayed(rng, material, rng.random() < 0.65), 6, baseline, width - 12, 0.5)
        baseline += pen.size * 0.25
    if not sheet.boxes:
        return []
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    inward = np.array([[rng.uniform(0, 0.15), rng.uniform(0, 0.35)] for _ in range(4)], np.float32)
    warp = cv2.getPerspectiveTransform(corners, corners + inward * (corners[2] - 2 * corners))
    ink = cv2.warpPerspective(sheet.ink, warp, (width, height)).astype(np.float32) / 255
    if rng.random() < 0.6:  # A panel, in place of lettering straight on the wall.
        left, top, wide, tall = cv2.boundingRect(sheet.ink)
        margin, panel = rng.randint(3, 25), np.zeros((height, width), np.float32)
        cv2.rectangle(
            panel, (left - margin, top - margin), (left + wide + margin, top + tall + margin), 1.0, -1
        )
        wall += cv2.warpPerspective(panel, warp, (width, height)) * (capture.on_sign(rng, ink, wall) - wall)
    else:
        behind = float((wall * ink).sum() / max(ink.sum(), 1))
        wall += ink * (rng.uniform(0, 30) + (225 if behind < 128 else 0) - wall)
    return [Box(box.text, cv2.perspectiveTransform(box.points[None], warp)[0]) for box in sheet.boxes]
