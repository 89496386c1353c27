"""The published augmentations of line images: PP-OCR's BDA and TIA, RandAugment and random erasing.

A warp gives, for each pixel of the result, where in the original it comes from, as x + iy. That also says
where each character went. A toning changes only the grey levels.
"""

import random
from collections.abc import Callable, Iterable
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from glyphline.synth.lines import LineSample
from glyphline.synth.noise import grain, log_uniform

_CHANCE = 0.4  # Of each change, as in PaddleOCR.


def _affine(height: int, width: int, linear: list[list[float]]) -> np.ndarray:
    """About the middle, and from far enough back that no corner is cut off."""
    (a, b), (c, d) = linear
    (e, f), (g, h) = np.abs(np.linalg.inv(linear))
    y, x = np.mgrid[:height, :width].astype(np.float32)
    x, y = (x - width / 2) * (e + f * height / width), (y - height / 2) * (h + g * width / height)
    return (a * x + b * y + width / 2) + 1j * (c * x + d * y + height / 2)


def _rotation(rng: random.Random, height: int, width: int) -> np.ndarray:
    slope = rng.uniform(-1, 1) * min(0.18, 0.4 * height / width)
    return _affine(height, width, [[1, -slope], [slope, 1]])


def _shear(rng: random.Random, height: int, width: int) -> np.ndarray:
    return _affine(height, width, [[1, rng.uniform(-0.35, 0.35)], [0, 1]])


def _scaling(rng: random.Random, height: int, width: int) -> np.ndarray:
    """Crops or widens the margins above and below, and widens those at the ends."""
    above, below = (rng.uniform(-0.1, 0.2) * height for _ in range(2))
    before, after = (rng.uniform(0, 0.3) * height for _ in range(2))
    rows = np.linspace(-above, height - 1 + below, height)
    return np.linspace(-before, width - 1 + after, width) + 1j * rows[:, None]


def _perspective(rng: random.Random, height: int, width: int) -> np.ndarray:
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    outward = np.array([[0, side * rng.uniform(0, 0.3) * height] for side in (-1, -1, 1, 1)], np.float32)
    pixels = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
    source = cv2.perspectiveTransform(pixels, cv2.getPerspectiveTransform(corners, corners + outward))
    return source[..., 0] + 1j * source[..., 1]


def _tia(rng: random.Random, height: int, width: int) -> np.ndarray:
    """Luo et al., arXiv 2003.06606: points on the long edges are distorted, stretched and drawn inward."""
    segments = rng.randint(3, 6)
    reach = min(width / segments, height)
    places = np.linspace(0, width, segments + 1) + 1j * np.array([[0], [height]])
    jitter = [complex(rng.uniform(-1, 1), rng.uniform(-1, 1)) * reach / 6 for _ in range(places.size)]
    stretch = [0, *(rng.uniform(-0.4, 0.4) * reach for _ in range(segments - 1)), 0]
    inward = [side * np.linspace(rng.random(), rng.random(), segments + 1) * height / 4 for side in (1, -1)]
    moved = places + np.reshape(jitter, places.shape) + stretch + 1j * np.array(inward)
    return _moving_least_squares(moved.ravel(), places.ravel(), height, width)


def _moving_least_squares(points: np.ndarray, images: np.ndarray, height: int, width: int) -> np.ndarray:
    """Around each pixel, the similarity that best takes the nearer `points` to their `images`."""
    rows, columns = 4, max(2, 4 * width // height)  # The map is smooth, so a coarse grid does.
    grid = (np.linspace(0, width - 1, columns) + 1j * np.linspace(0, height - 1, rows)[:, None])[..., None]
    weights = 1 / (np.abs(points - grid) ** 2 + 1e-3)
    weights /= weights.sum(2, keepdims=True)
    centre, target = ((weights * some).sum(2, keepdims=True) for some in (points, images))
    turn = (weights * (points - centre).conj() * (images - target)).sum(2)
    turn /= (weights * np.abs(points - centre) ** 2).sum(2)
    shift = target[..., 0] + (grid - centre)[..., 0] * turn - grid[..., 0]
    across, down = (cv2.resize(np.array(part), (width, height)) for part in (shift.real, shift.imag))
    return across + np.arange(width) + 1j * (down + np.arange(height)[:, None])


def _motion_blur(rng: random.Random, image: np.ndarray) -> np.ndarray:
    length = 2 * rng.randint(1, max(1, len(image) // 14)) + 1
    streak, offset = np.zeros((length, length), np.float32), rng.randrange(length)
    cv2.line(streak, (0, offset), (length - 1, length - 1 - offset), 1.0)
    return cv2.filter2D(image, -1, streak / streak.sum())


def _salt_and_pepper(rng: random.Random, image: np.ndarray) -> np.ndarray:
    noise = grain(rng, image.shape)
    return np.where(np.abs(noise) > rng.uniform(2.1, 2.8), 255 * (noise > 0), image)


def _erasing(rng: random.Random, image: np.ndarray) -> np.ndarray:
    """Zhong et al., arXiv 1708.04896. The patch is lower than a letter, so that the label stays true."""
    height, width = image.shape
    down = max(1, round(height * rng.uniform(0.1, 0.3)))
    across = min(width, max(1, round(height * rng.uniform(0.3, 1.5))))
    y, x = rng.randint(0, height - down), rng.randint(0, width - across)
    erased = image.copy()
    erased[y : y + down, x : x + across] = rng.randrange(256)
    return erased


_WARPS: dict[str, Callable[[random.Random, int, int], np.ndarray]] = {
    "rotation": _rotation,
    "scaling": _scaling,
    "shear": _shear,
    "perspective": _perspective,
    "tia": _tia,
}
_TONINGS: dict[str, Callable[[random.Random, np.ndarray], np.ndarray]] = {
    "brightness": lambda rng, image: image + rng.uniform(-50, 50),
    "contrast": lambda rng, image: (image - image.mean()) * log_uniform(rng, 0.4, 1.6) + image.mean(),
    # The networks see grey, in which other colours are other tones.
    "colour": lambda rng, image: 255 * (image / 255) ** log_uniform(rng, 0.5, 2),
    "inversion": lambda rng, image: 255 - image,
    "gaussian-blur": lambda rng, image: cv2.GaussianBlur(image, (0, 0), 0.3 + rng.random() * len(image) / 36),
    "motion-blur": _motion_blur,
    "gaussian-noise": lambda rng, image: image + grain(rng, image.shape) * rng.uniform(3, 14),
    "salt-and-pepper": _salt_and_pepper,
    "erasing": _erasing,
}
_BDA = [name for name in (*_WARPS, *_TONINGS) if name not in ("tia", "erasing")]
_PillowChange = Callable[[random.Random, Image.Image], Image.Image]
_PILLOW: list[_PillowChange] = [
    lambda rng, image: ImageOps.autocontrast(image),
    lambda rng, image: ImageOps.equalize(image),
    lambda rng, image: ImageOps.posterize(image, rng.randint(4, 6)),
    lambda rng, image: ImageOps.solarize(image, rng.randint(200, 255)),
    lambda rng, image: ImageEnhance.Sharpness(image).enhance(rng.uniform(0.1, 1.9)),
]
_RANDAUGMENT: list[str | _PillowChange] = [
    *("rotation", "scaling", "shear", "brightness", "contrast", "colour", "inversion"),
    *_PILLOW,
]
NAMES = ("bda", "randaugment", *_WARPS, *_TONINGS)


def augmented(rng: random.Random, line: LineSample, names: Iterable[str], strength: float = 1) -> LineSample:
    """Each change in turn, by chance. "bda" stands for its twelve; "randaugment" always makes two."""
    for name in names:
        for change in _BDA if name == "bda" else [name]:
            if rng.random() < strength * (1 if change == "randaugment" else _CHANCE):
                line = changed(rng, line, change)
    return line


def changed(rng: random.Random, line: LineSample, name: str) -> LineSample:
    if name == "bda":
        return augmented(rng, line, [name])
    if name == "randaugment":
        for pick in rng.choices(_RANDAUGMENT, k=2):
            if isinstance(pick, str):
                line = changed(rng, line, pick)
            else:
                line = replace(line, image=np.array(pick(rng, Image.fromarray(line.image))))
        return line
    if name in _TONINGS:
        return replace(line, image=_TONINGS[name](rng, line.image).clip(0, 255).astype(np.uint8))
    height, width = line.image.shape
    source = _WARPS[name](rng, height, width)
    across, down = source.real.astype(np.float32), source.imag.astype(np.float32)
    image = cv2.remap(line.image, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    if line.spans is None:
        return replace(line, image=image)
    middle = np.maximum.accumulate(across[height // 2])
    return replace(line, image=image, spans=np.interp(line.spans * width, middle, np.arange(width)) / width)
