"""Finding the lines of text on a page, at a scale that suits them."""

import math

import numpy as np

from glyphline import geometry
from glyphline.models.manifest import Model
from glyphline.models.runtime import Network
from glyphline.stages.boxes import find_boxes, text_levels
from glyphline.stages.prepare import page_input, resized

_TILE, _TILE_MARGIN = 1536, 64  # Both multiples of the detector's stride.
_LARGEST_TEXT = 72.0
_MOST_ENLARGEMENT = 2.0
_MOST_PIXELS = 36_000_000


class Detector:
    def __init__(self, model: Model) -> None:
        self.spec = model.manifest.detector
        self._path = model.folder / self.spec.file
        self._networks: dict[int, Network] = {}

    def detect(self, image: np.ndarray, threads: int = 1) -> list[np.ndarray]:
        """Quads in the image's pixels. The first look measures the text; few pages need a second."""
        if threads not in self._networks:
            self._networks[threads] = Network(self._path, threads)
        network = self._networks[threads]
        height, width = image.shape[:2]
        # A long strip counts as no longer than three times its width, or its text would shrink to nothing.
        scale = min(1.0, math.sqrt(self.spec.page_pixels / (min(height, 3 * width) * min(width, 3 * height))))
        quads = self._look(network, image, scale)
        better = min(self._better_scale(quads, scale), math.sqrt(_MOST_PIXELS / (height * width)))
        return self._look(network, image, better) if abs(math.log(better / scale)) > 0.15 else quads

    def _better_scale(self, quads: list[np.ndarray], scale: float) -> float:
        if not quads:  # The text may have been too small to see at all.
            return min(1.0, 2.5 * scale)
        sizes = np.array([sorted(geometry.size(quad)) for quad in quads])
        heights = np.sort(sizes[:, 0]) * scale
        small = float(heights[len(heights) // 4])
        if small < self.spec.smallest_text:
            return min(_MOST_ENLARGEMENT, scale * 1.4 * self.spec.smallest_text / small)
        return scale * _LARGEST_TEXT / 2 / small if small > _LARGEST_TEXT else scale

    def _look(self, network: Network, image: np.ndarray, scale: float) -> list[np.ndarray]:
        height, width = (max(1, round(side * scale)) for side in image.shape[:2])
        scaled = image if scale == 1 else resized(image, width, height)
        stretch = np.array([image.shape[1] / width, image.shape[0] / height], np.float32)
        return [quad * stretch for quad in find_boxes(self._text_map(network, scaled), self.spec)]

    def _text_map(self, network: Network, image: np.ndarray) -> np.ndarray:
        """Tiles are joined as maps, before there are boxes, so no line is lost or doubled at a seam."""
        height, width = image.shape[:2]
        if height * width <= _TILE * _TILE:
            return self._tile_map(network, image)
        levels = np.empty((height, width), np.uint8)
        for y in range(0, height, _TILE):
            for x in range(0, width, _TILE):
                top, left = max(0, y - _TILE_MARGIN), max(0, x - _TILE_MARGIN)
                tile = self._tile_map(
                    network, image[top : y + _TILE + _TILE_MARGIN, left : x + _TILE + _TILE_MARGIN]
                )
                levels[y : y + _TILE, x : x + _TILE] = tile[y - top :, x - left :][:_TILE, :_TILE]
        return levels

    def _tile_map(self, network: Network, image: np.ndarray) -> np.ndarray:
        padded = page_input(image, self.spec)
        return text_levels(network.run(padded[None])[0][0, 0], padded.shape[1:])[
            : image.shape[0], : image.shape[1]
        ]
