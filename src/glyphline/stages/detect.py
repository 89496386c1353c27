"""Finding the lines of text on a page, at scales that suit them."""

import math
import os
from dataclasses import dataclass, replace

import cv2
import numpy as np

from glyphline import geometry
from glyphline.models.manifest import Model
from glyphline.models.runtime import Network
from glyphline.stages.boxes import find_boxes, text_levels
from glyphline.stages.levelling import levelled, mapped_back, tilt_of
from glyphline.stages.prepare import border_shade, page_input, resized
from glyphline.stages.traces import is_full_of_ink, small_print_spots

_TILE, _TILE_MARGIN = 1280, 96  # Both multiples of the detector's stride.
_LARGE_FORMAT = 16_000_000  # A page with more pixels may be a drawing with small print, not a sharp photo.
_MOST_PIXELS = 64_000_000
_MOST_ENLARGEMENT = 2.0
_LARGEST_TEXT = 72  # Higher text is also sought in ever smaller copies of the page.
_SHRINK = 4
_WORTH_A_LOOK = 1.15  # The least gain in scale.
_PROBES, _PROBE_WIDTH, _PROBE_HEIGHT = 4, 192, 64
_TIGHT_CROP, _ADDED_MARGIN = 128, 16


@dataclass(frozen=True)
class Detection:
    quads: list[np.ndarray]  # In the page's pixels.
    image: np.ndarray  # What the network saw,
    levels: np.ndarray  # and its map of the text.
    headlines: tuple[np.ndarray, ...] = ()  # Very large text. Pieces of it may be among `quads` too.


class Detector:
    def __init__(self, model: Model) -> None:
        self.spec = model.manifest.detector
        self._path = model.folder / self.spec.file
        self._networks: dict[tuple[int, int] | None, Network] = {None: Network(self._path)}

    def detect(self, image: np.ndarray, threads: int = 1) -> Detection:
        """The first look measures the text; only small print or a tilt calls for another."""
        network = self._network(threads)
        height, width = image.shape[:2]
        scale = self._first_scale(height, width)
        found = self._look(network, image, scale, image.shape)
        closer = self._closer_scale(found.quads, scale)
        if closer * _WORTH_A_LOOK < 1 and closer < scale * _WORTH_A_LOOK:
            closer = max(closer, self._probe(image, found, scale))
        closer = min(closer, math.sqrt(_MOST_PIXELS / (height * width)))
        if closer > scale * _WORTH_A_LOOK:
            found = self._look(network, image, closer, image.shape)
        headlines = _apart_from_lines(self._headlines(network, found.image, image.shape), found.quads)
        # A slanted strip would become a huge square.
        if (tilt := tilt_of(found.quads)) and (tilt == 90 or max(height, width) < 8 * min(height, width)):
            found = self._look_level(network, found.image, tilt, image.shape)
        may_be_one_word = not found.quads or (len(found.quads) == 1 and min(height, width) < _TIGHT_CROP)
        if may_be_one_word and height * width < self.spec.page_pixels and is_full_of_ink(image):
            margin = 0.15 * min(height, width)
            headlines += (geometry.rectangle(-margin, -margin, width + margin, height + margin),)
        return replace(found, headlines=headlines)

    def _network(self, threads: int) -> Network:
        key = (os.getpid(), threads) if threads > 1 else None  # A session's threads do not survive a fork.
        if key not in self._networks:
            self._networks[key] = Network(self._path, threads)
        return self._networks[key]

    def _probe(self, image: np.ndarray, found: Detection, scale: float) -> float:
        """The scale for print too small to be seen at all, from full-size samples of where it may be."""
        for x, y in small_print_spots(found.image, [quad * scale for quad in found.quads], _PROBES):
            left, top = (
                max(0, round(x / scale) - _PROBE_WIDTH // 2),
                max(0, round(y / scale) - _PROBE_HEIGHT // 2),
            )
            sample = image[top : top + _PROBE_HEIGHT, left : left + _PROBE_WIDTH]
            for quad in self._look(self._network(1), sample, 1, sample.shape).quads:
                length, height = geometry.size(quad)
                is_at_spot = abs(top + quad[:, 1].mean() - y / scale) < height
                if is_at_spot and length > 3 * height and height * scale < self.spec.smallest_text:
                    return self._scale_for(height)
        return scale

    def _scale_for(self, text_height: float) -> float:
        return min(_MOST_ENLARGEMENT, 1.4 * self.spec.smallest_text / text_height)

    def _first_scale(self, height: int, width: int) -> float:
        if height * width > _LARGE_FORMAT:
            return 0.5
        # A strip counts as no longer than three times its width, or its text would shrink to nothing.
        return min(1.0, math.sqrt(self.spec.page_pixels / (min(height, 3 * width) * min(width, 3 * height))))

    def _closer_scale(self, quads: list[np.ndarray], scale: float) -> float:
        if not quads:  # The text may have been too small to see at all.
            return min(1.0, 2.5 * scale)
        sizes = sorted(sorted(geometry.size(quad)) for quad in quads)
        # Specks are small too, so it takes a quarter of the boxes, or three long ones.
        long = [height for height, length in sizes if length > 5 * height]
        small = min([sizes[len(sizes) // 4][0], *long[2:3]])
        return scale if small * scale >= self.spec.smallest_text else self._scale_for(small)

    def _headlines(
        self, network: Network, seen: np.ndarray, shape: tuple[int, ...]
    ) -> tuple[np.ndarray, ...]:
        headlines: list[np.ndarray] = []
        while min(seen.shape[:2]) > _LARGEST_TEXT:
            least = _LARGEST_TEXT * shape[0] / len(seen)
            found = self._look(network, seen, 1 / _SHRINK, shape)
            headlines += [quad for quad in found.quads if min(geometry.size(quad)) > least]
            seen = found.image
        return tuple(headlines)

    def _look(self, network: Network, image: np.ndarray, scale: float, shape: tuple[int, ...]) -> Detection:
        """Detect in a scaled copy of the image, and give quads for a page of `shape`."""
        height, width = (max(1, round(side * scale)) for side in image.shape[:2])
        scaled = image if scale == 1 else resized(image, width, height)
        margin = _ADDED_MARGIN if min(height, width) < _TIGHT_CROP else 0
        levels = self._text_map(network, _with_margin(scaled, margin) if margin else scaled)
        stretch = np.array([shape[1] / width, shape[0] / height], np.float32)
        return Detection(
            [(quad - margin) * stretch for quad in find_boxes(levels, self.spec)], scaled, levels
        )

    def _look_level(
        self, network: Network, seen: np.ndarray, tilt: float, shape: tuple[int, ...]
    ) -> Detection:
        level, back = levelled(seen, tilt)
        found = self._look(network, level, 1, level.shape)
        back *= [[shape[1] / seen.shape[1]], [shape[0] / seen.shape[0]]]
        return replace(found, quads=[mapped_back(quad, back) for quad in found.quads])

    def _text_map(self, network: Network, image: np.ndarray) -> np.ndarray:
        """Tiles are joined as maps, before there are boxes, so no line is lost or doubled at a seam."""
        height, width = image.shape[:2]
        if height * width <= (_TILE + 2 * _TILE_MARGIN) ** 2:
            return self._tile_map(network, image)
        levels = np.empty((height, width), np.uint8)
        for y in range(0, height, _TILE):
            for x in range(0, width, _TILE):
                top, left = max(0, y - _TILE_MARGIN), max(0, x - _TILE_MARGIN)
                bottom, right = y + _TILE + _TILE_MARGIN, x + _TILE + _TILE_MARGIN
                tile = self._tile_map(network, image[top:bottom, left:right])
                levels[y : y + _TILE, x : x + _TILE] = tile[y - top :, x - left :][:_TILE, :_TILE]
        return levels

    def _tile_map(self, network: Network, image: np.ndarray) -> np.ndarray:
        padded = page_input(image, self.spec)
        levels = text_levels(network.run(padded[None])[0][0, 0], padded.shape[1:])
        return levels[: image.shape[0], : image.shape[1]]


def _apart_from_lines(headlines: tuple[np.ndarray, ...], quads: list[np.ndarray]) -> tuple[np.ndarray, ...]:
    """From afar a paragraph looks like a word. Pieces of real large letters are never long lines."""
    if not headlines:
        return ()
    middles = [quad.mean(0).tolist() for quad in quads if max(size := geometry.size(quad)) > 4 * min(size)]
    return tuple(
        headline
        for headline in headlines
        if sum(cv2.pointPolygonTest(headline, middle, False) > 0 for middle in middles) < 2
    )


def _with_margin(image: np.ndarray, margin: int) -> np.ndarray:
    return cv2.copyMakeBorder(
        image, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=border_shade(image)
    )
