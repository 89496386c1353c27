"""Lines to train on: synthetic ones, and real ones from line labels or cut out of labelled pages."""

import logging
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import cv2
import numpy as np

from glyphline.core import geometry
from glyphline.core.errors import DataError
from glyphline.decoding.bidirectional import other_order
from glyphline.inputs.opening import load_image
from glyphline.labels import Label
from glyphline.pipeline.prepare import contrast_with_median, resized
from glyphline.pipeline.rectify import rectify
from glyphline.pipeline.single_line.row import main_row
from glyphline.progress import track
from glyphline.synth.augmentation import augmented
from glyphline.synth.capture import captured, on_paper
from glyphline.synth.lines import LineMix, LineSample, draw_line
from glyphline.synth.material import Material
from glyphline.synth.noise import log_uniform
from glyphline.synth.printing import carbon_copy
from glyphline.synth.scripts import Script
from glyphline.synth.warping import wavering
from glyphline.training.echoing import echoed
from glyphline.training.recipe import Recipe
from glyphline.training.sources import Split, load_material, shares

_MARGIN = 0.25  # Of a line's height, kept all round so that the crop can be jittered.
_STORED_HEIGHT = 40
_FRAGILE_HEIGHT = 16  # Each resampling of lower lines blurs them too much.
_MOST_CHARACTERS_A_HEIGHT = 10  # A label with more is not this image's.
_ROOMY_CHARACTER = 0.24  # In heights. Denser lines are stretched, so that CTC has frames for them.
_FIRST_LESSON = 0.15  # The part of the full lengths that a curriculum begins with.

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class RealLine:
    surroundings: np.ndarray
    quad: np.ndarray
    text: str  # From left to right, as the frames run.

    def sample(self, rng: random.Random | None, case_blind: bool) -> LineSample:
        """The line as labelled or, given `rng`, cut and degraded a little differently each time."""
        if rng is None:
            return LineSample(rectify(self.surroundings, self.quad), self.text, case_blind=case_blind)
        width, height = geometry.size(self.quad)
        before, after = (rng.uniform(-0.04, 0.22) * height / width for _ in range(2))
        above, below = (rng.triangular(-0.08, 0.18, 0) for _ in range(2))
        quad = geometry.part(self.quad, -before, -above, 1 + after, 1 + below)
        quad += np.array([[rng.gauss(0, 0.025 * height) for _ in range(2)] for _ in range(4)], np.float32)
        image = rectify(self.surroundings, quad)
        if rng.random() < 0.6 and height > _FRAGILE_HEIGHT:
            cell = len(image) * rng.uniform(0.35, 0.9)
            image = wavering(rng, image, cell, cell * rng.uniform(0.02, 0.07), rng.gauss(0, 0.15))
        if height > 26 and rng.random() < 0.25:
            image = rng.choice([cv2.erode, cv2.erode, cv2.dilate])(image, np.ones((1, 2), np.uint8))
        elif rng.random() < 0.1 and height > _FRAGILE_HEIGHT:
            image = _as_carbon_copy(rng, image)
        scale = min(1.0, log_uniform(rng, 18, 90) / len(image))
        across = (
            scale * log_uniform(rng, 0.8, 1.25) * max(1, _ROOMY_CHARACTER * len(self.text) * height / width)
        )
        image = resized(image, max(2, round(image.shape[1] * across)), max(2, round(len(image) * scale)))
        if rng.random() < 0.4:
            toned = 255 * (image.astype(np.float32) / 255) ** log_uniform(rng, 0.6, 1.8)
            image = captured(
                rng, 255 - toned if rng.random() < 0.05 else toned, len(image) / 32, camera=False
            )
        return LineSample(image, self.text, case_blind=case_blind)


def _as_carbon_copy(rng: random.Random, image: np.ndarray) -> np.ndarray:
    contrast = contrast_with_median(image).astype(np.float32)
    ink = np.clip(contrast / max(1, float(np.percentile(contrast[::2, ::2], 98))) * 1.2 - 0.2, 0, 1)
    copy = on_paper(rng, carbon_copy(rng, ink, 0.7 * len(image)), len(image))
    return cv2.convertScaleAbs(copy)


def load_lines(labels: Sequence[Label]) -> list[RealLine]:
    return [
        line for label in track(labels, "Loading lines") for line in lines_of(label, load_image(label.image))
    ]


def lines_of(label: Label, image: np.ndarray) -> Iterator[RealLine]:
    if label.boxes is None:
        regions = [(main_row(image), label.text)]
    else:
        regions = [
            (geometry.as_quad(box.points), box.text) for box in label.boxes if box.text and not box.ignored
        ]
    for quad, text in regions:
        width, height = geometry.size(quad)
        is_column = len(text) > 1 and height > 1.5 * width
        if is_column or min(width, height) < 2 or len(text) > _MOST_CHARACTERS_A_HEIGHT * width / height:
            logger.warning("%s: left out %r: its box is vertical, or too narrow for it", label.place, text)
            continue
        side = _MARGIN * height / width
        around = geometry.part(quad, -side, -_MARGIN, 1 + side, 1 + _MARGIN)
        if height <= _FRAGILE_HEIGHT and around.min() >= 0 and (around < image.shape[::-1]).all():
            left, top, across, down = cv2.boundingRect(around)
            crop = image[top : top + down, left : left + across].copy()
            yield RealLine(crop, quad - np.array([left, top], np.float32), other_order(text))
            continue
        crop = rectify(image, around)
        if height > _STORED_HEIGHT:
            scale = _STORED_HEIGHT / height
            crop = resized(crop, max(2, round(crop.shape[1] * scale)), round(len(crop) * scale))
        inset = len(crop) * _MARGIN / (1 + 2 * _MARGIN)
        inner = geometry.rectangle(inset, inset, crop.shape[1] - inset, len(crop) - inset)
        yield RealLine(crop, inner, other_order(text))


class LineData:
    def __init__(self, recipe: Recipe, splits: list[Split], alphabet: str) -> None:
        self._recipe = recipe
        self._real = [(split.settings, load_lines(split.training)) for split in splits]
        for settings, lines in self._real:
            if not lines:
                raise DataError(f"{settings.labels}: no usable line to train on")
            if recipe.curriculum:
                lines.sort(key=lambda line: len(line.text))
        self._shares = partial(shares, recipe, splits)
        self.validation: dict[str, list[LineSample]] = {}
        for split in splits:
            held = islice(load_lines(split.validation), recipe.validation_size)
            if samples := [line.sample(None, split.settings.case_blind) for line in held]:
                self.validation[split.name] = samples
        self.material: Material | None = None
        self.scripts: list[Script] = []
        if synthetic := recipe.synthetic:
            self._mix = LineMix(
                synthetic.chinese, synthetic.photos, synthetic.handwriting, foreign=synthetic.foreign
            )
            self.material = load_material(synthetic, alphabet)
            unseen, rng = load_material(synthetic, alphabet, held_out=True), random.Random("validation")
            self.validation["synthetic"] = [
                draw_line(rng, unseen, self._mix) for _ in range(recipe.validation_size)
            ]
            if synthetic.language:
                self.material.text.favour(synthetic.language)
            for one in recipe.scripts:
                load = partial(
                    Script, one.folder, alphabet, not one.unknown, one.photos, self.material.backgrounds
                )
                self.scripts.append(load())
                if not one.unknown:
                    held_out = load(held_out=True)
                    self.validation[one.folder.name] = [
                        held_out.draw_line(rng) for _ in range(recipe.validation_size)
                    ]

    def samples(
        self, rng: random.Random, spent: Callable[[], float], plain: bool = False
    ) -> Iterator[LineSample]:
        """`spent` gives the part of the budget that is gone."""
        return echoed(rng, self._new_samples(rng, spent, plain), self._recipe.echoes)

    def _new_samples(
        self, rng: random.Random, spent: Callable[[], float], plain: bool
    ) -> Iterator[LineSample]:
        curriculum = self._recipe.curriculum
        while True:
            level = min(1.0, spent() / curriculum) if curriculum else 1.0
            weights = self._shares(spent())
            line = self._sample(rng, rng.choices(range(len(weights)), weights)[0], level)
            yield line if plain else augmented(rng, line, self._recipe.augmentations, level)

    def _sample(self, rng: random.Random, source: int, level: float) -> LineSample:
        """From level 0 to 1, lines go from short, clean and printed to what the recipe asks for."""
        if source > len(self._real):
            return self.scripts[source - len(self._real) - 1].draw_line(rng)
        reach = max(_FIRST_LESSON, level)
        if self.material and source == len(self._real):
            mix = self._mix
            if level < 1:
                photographed, by_hand = mix.photographed * level, mix.handwritten * level**2
                mix = replace(
                    mix, longest=round(mix.longest * reach), photographed=photographed, handwritten=by_hand
                )
            return draw_line(rng, self.material, mix)
        settings, lines = self._real[source]
        line = lines[rng.randrange(max(1, round(len(lines) * reach)))]
        degrades = settings.augment and (level == 1 or rng.random() < level)
        return line.sample(rng if degrades else None, settings.case_blind)
