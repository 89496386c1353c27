"""Crops of synthetic and real pages to train the detector on."""

import math
import random
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from glyphline.core import geometry
from glyphline.core.errors import DataError
from glyphline.inputs.opening import load_image
from glyphline.labels import Box, Label
from glyphline.models.manifest import DetectorSpec
from glyphline.pipeline.prepare import resized
from glyphline.synth.noise import grain, log_uniform
from glyphline.synth.pages import PageMix, PageSample, draw_page
from glyphline.synth.scenes import with_signs
from glyphline.training.recipe import Recipe
from glyphline.training.sources import Split, drawn_alphabet, load_material, shares

CROP_SIDE = 256
_FEWEST_PAGES = 48  # In a pool.


@dataclass
class Crop:
    image: np.ndarray
    quads: list[np.ndarray]
    ignored: list[bool]


class _Pool:
    """Making a page costs far more than training on a crop, so each page gives several."""

    def __init__(self, make: Callable[[random.Random], PageSample], crops_a_page: int, zoom: float) -> None:
        self._make, self._crops_a_page, self._zoom = make, crops_a_page, zoom
        self._pages: deque[PageSample] = deque(maxlen=10 * crops_a_page)  # Or a page's crops would bunch.

    def crop(self, rng: random.Random) -> Crop:
        if len(self._pages) < _FEWEST_PAGES or rng.random() < 1 / self._crops_a_page:
            self._pages.append(self._make(rng))
        return _random_crop(rng, rng.choice(self._pages), self._zoom)


class PageData:
    def __init__(self, recipe: Recipe, splits: list[Split]) -> None:
        self._pools: list[_Pool] = []
        self._shares = partial(shares, recipe, splits)
        self.validation: dict[str, list[PageSample]] = {}
        if synthetic := recipe.synthetic:
            self._mix, alphabet = PageMix(synthetic.chinese, synthetic.photos), drawn_alphabet(recipe)
            self._material = load_material(synthetic, alphabet)
        for split in splits:
            if split.training[0].boxes is None:
                raise DataError(
                    f"{split.settings.labels}: the detector needs page labels with boxes, not lines"
                )
            crops, zoom = 30 if split.settings.signs else 6, 1.6 if split.settings.augment else 1
            self._pools.append(_Pool(partial(self._real_page, split), crops, zoom))
            if split.validation:
                self.validation[split.name] = list(
                    map(_load_page, split.validation[: recipe.validation_size])
                )
        if synthetic:
            self._pools.append(_Pool(partial(draw_page, material=self._material, mix=self._mix), 40, 1.3))
            unseen, rng = load_material(synthetic, alphabet, held_out=True), random.Random("validation")
            self.validation["synthetic"] = [
                draw_page(rng, unseen, self._mix) for _ in range(recipe.validation_size)
            ]

    def crops(self, rng: random.Random, spent: Callable[[], float]) -> Iterator[Crop]:
        while True:
            yield rng.choices(self._pools, self._shares(spent()))[0].crop(rng)

    def _real_page(self, split: Split, rng: random.Random) -> PageSample:
        page = _load_page(rng.choice(split.training))
        if rng.random() < split.settings.signs:
            chinese = rng.random() < self._mix.chinese
            return PageSample(*with_signs(rng, self._material, page.image, page.boxes, chinese))
        return page


def _load_page(label: Label) -> PageSample:
    """At the scale at which reading first looks at it."""
    image = load_image(label.image)
    scale = min(1.0, math.sqrt(DetectorSpec().page_pixels / image.size))
    boxes = [Box(box.text, geometry.as_quad(box.points) * scale) for box in label.boxes or ()]
    return PageSample(resized(image, round(image.shape[1] * scale), round(image.shape[0] * scale)), boxes)


def _random_crop(rng: random.Random, page: PageSample, zoom: float) -> Crop:
    """`zoom` is the most by which the scale changes. At 1, the crop is only cut, not augmented."""
    height, width = page.image.shape
    centre = np.array([rng.uniform(0.15, 0.85) * width, rng.uniform(0.15, 0.85) * height])
    readable = [box for box in page.boxes if not box.ignored]
    if readable and rng.random() < 0.6:
        centre = rng.choice(readable).points.mean(0) + [rng.uniform(-0.4, 0.4) * CROP_SIDE for _ in range(2)]
    linear = _random_linear_map(rng, zoom) if zoom > 1 else np.eye(2)
    shift = CROP_SIDE / 2 - linear @ centre
    warp = np.column_stack([linear, shift + linear.sum(1) / 2 - 0.5])  # OpenCV counts from pixel centres.
    outside = float(page.image[0, 0]) if rng.random() < 0.7 else rng.uniform(0, 255)
    image = cv2.warpAffine(page.image, warp, (CROP_SIDE, CROP_SIDE), borderValue=(outside,))
    if zoom > 1 and rng.random() < 0.5:
        image = _retoned(rng, image)
    if not page.boxes:
        return Crop(image, [], [])
    quads = (np.stack([box.points for box in page.boxes]) @ linear.T + shift).astype(np.float32)
    seen = np.flatnonzero((quads.max(1) > 0).all(1) & (quads.min(1) < CROP_SIDE).all(1))
    return Crop(image, list(quads[seen]), [page.boxes[index].ignored for index in seen])


def _random_linear_map(rng: random.Random, zoom: float) -> np.ndarray:
    degrees = rng.choices(
        [0, rng.gauss(0, 1.5), rng.uniform(-18, 18), rng.uniform(-50, 50)], [38, 40, 15, 7]
    )[0]
    angle = math.radians(degrees + rng.choices([0, 90, 180, 270], [80, 7, 6, 7])[0])
    scale, aspect = log_uniform(rng, zoom**-0.7, zoom), log_uniform(rng, 0.85, 1.18)
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin], [sin, cos]]) @ np.diag([scale * aspect, scale])


def _retoned(rng: random.Random, image: np.ndarray) -> np.ndarray:
    contrast = rng.uniform(0.4, 1)
    tones = np.linspace(0, 1, 256, dtype=np.float32) ** log_uniform(rng, 0.6, 1.7) * contrast
    tones = 255 * (tones + rng.uniform(0, 1 - contrast))
    toned = cv2.LUT(image, 255 - tones if rng.random() < 0.25 else tones)
    return cv2.convertScaleAbs(toned + grain(rng, image.shape) * rng.uniform(0, 3))
