"""Lettering as signs and advertisements have it: outlined, shadowed or raised, in uneven light.

Ink is float32 in 0..1, and images are float32 in 0..255.
"""

import math
import random

import cv2
import numpy as np

from glyphline.synth.noise import clouds, log_uniform


def on_sign(rng: random.Random, ink: np.ndarray, behind: np.ndarray, em: float, plain: bool) -> np.ndarray:
    """Lettering on a surface that keeps some of the texture `behind` it."""
    if not plain and rng.random() < 0.08:
        return watermarked(rng, ink, _patchy(rng, behind, em))
    image = lettered(rng, ink, surface(rng, behind), em, plain)
    if not plain and rng.random() < 0.06:  # Ground and ink both change within the line.
        other = lettered(rng, ink, surface(rng, behind), em, plain)
        image += _beyond_an_edge(rng, ink.shape, 1) * (other - image)
    return image


def surface(rng: random.Random, behind: np.ndarray) -> np.ndarray:
    """A light or dark ground, mostly calm."""
    shade = rng.choice([rng.uniform(0, 255), rng.uniform(0, 110), rng.uniform(170, 255)])
    mean, spread = (float(value[0, 0]) for value in cv2.meanStdDev(behind))
    return (behind - mean) * min(2.0, 38 * rng.random() ** 2.5 / (spread + 1)) + shade


def lettered(rng: random.Random, ink: np.ndarray, ground: np.ndarray, em: float, plain: bool) -> np.ndarray:
    """The ground with letters on it, in a shade that stands out from what is next to them."""
    mean, spread = (float(value[0, 0]) for value in cv2.meanStdDev(ground))
    letters, kind = _apart_from(rng, mean, 45 + 2.5 * spread), 1 if plain else rng.random()
    if kind < 0.23:  # Within an outline, letters may have any shade, even the ground's.
        width, rim = em * log_uniform(rng, 0.025, 0.13), letters
        if rng.random() < 0.2:
            ground = _covered(ground, _grown(ink, width + em * rng.uniform(0.03, 0.08)), rim)
            rim = _apart_from(rng, rim, 80)
        ground = _covered(ground, _grown(ink, width), rim)
        letters = mean if abs(mean - rim) > 50 and rng.random() < 0.3 else _apart_from(rng, rim, 80)
    elif kind < 0.4:
        shade = _apart_from(rng, letters, 60)
        ground = _covered(ground, _shadow(rng, ink, em), shade)
    if plain or rng.random() < 0.65:
        return _covered(ground, ink, letters)
    reach = min(abs(letters - mean) + 20, 160) * rng.uniform(0.1, 0.3)
    return _covered(ground, ink, letters + clouds(rng, ink.shape, em * log_uniform(rng, 0.1, 2)) * reach)


def watermarked(rng: random.Random, ink: np.ndarray, picture: np.ndarray) -> np.ndarray:
    """The picture shows through the letters, which are of one shade whatever is behind them."""
    is_light = rng.uniform(60, 240) > picture.mean()
    within = np.minimum(picture, 225) if is_light else np.maximum(picture, 35)
    return _covered(
        within, ink * rng.uniform(0.35, 1), rng.uniform(245, 255) if is_light else rng.uniform(0, 12)
    )


def _patchy(rng: random.Random, behind: np.ndarray, em: float) -> np.ndarray:
    """With the edges of things that are about as large as a letter or a word."""
    for _ in range(rng.randint(1, 3)):
        if rng.random() < 0.5:
            patch = _beyond_an_edge(rng, behind.shape, em * log_uniform(rng, 0.03, 0.5))
        else:
            patch = np.clip(
                clouds(rng, behind.shape, em * log_uniform(rng, 0.4, 3)) * rng.uniform(2, 12), 0, 1
            )
        behind = _covered(behind, patch * rng.uniform(0.3, 0.8), rng.uniform(0, 255))
    return behind


def lit(rng: random.Random, image: np.ndarray, em: float) -> np.ndarray:
    """With light that falls off, the edge of a shadow, or glare."""
    if rng.random() < 0.4:
        image = image * (1 + clouds(rng, image.shape, em * log_uniform(rng, 1, 8)) * rng.uniform(0.02, 0.15))
    if rng.random() < 0.08:
        image = image * (
            1 - _beyond_an_edge(rng, image.shape, em * rng.uniform(0.03, 0.5)) * rng.uniform(0.15, 0.55)
        )
    if rng.random() < 0.06:
        glare = np.clip(clouds(rng, image.shape, em * rng.uniform(0.5, 2)) - 0.6, 0, 1)
        image = _covered(image, glare * rng.uniform(0.3, 0.8), 255)
    return image


def _covered(image: np.ndarray, mask: np.ndarray, shade: float | np.ndarray) -> np.ndarray:
    return image + mask * (shade - image)


def _apart_from(rng: random.Random, shade: float, least: float) -> float:
    """A shade that differs by at least `least`, where there is room."""
    shade = min(max(shade, 0), 255)
    is_lighter = rng.uniform(0, 255) > shade if least < shade < 255 - least else shade < 128
    room = 255 - shade if is_lighter else shade
    return shade + (1 if is_lighter else -1) * rng.triangular(min(least, room), room, room)


def _grown(ink: np.ndarray, pixels: float) -> np.ndarray:
    soft = cv2.GaussianBlur(ink, (0, 0), max(0.5, pixels * 0.7))
    return np.clip(soft * 12 - 0.4, 0, 1)


def _shadow(rng: random.Random, ink: np.ndarray, em: float) -> np.ndarray:
    """A cast shadow, a glow, or the sides of raised letters."""
    reach, angle = max(1, round(em * rng.uniform(0.03, 0.13))), rng.uniform(-0.5, math.pi + 0.5)
    across, down, kind = round(reach * math.cos(angle)), round(reach * math.sin(angle)), rng.random()
    if kind < 0.5:
        sweep = np.zeros((2 * reach + 1, 2 * reach + 1), np.uint8)
        cv2.line(sweep, (reach, reach), (reach - across, reach - down), 1)
        return cv2.dilate(ink, sweep)
    moved = np.roll(ink, (down, across), (0, 1))
    return (
        moved if kind < 0.65 else np.minimum(cv2.blur(moved, (reach + 2, reach + 2)) * rng.uniform(0.5, 2), 1)
    )


def _beyond_an_edge(rng: random.Random, shape: tuple[int, ...], softness: float) -> np.ndarray:
    """1 on one side of a straight edge through the image, and 0 on the other."""
    height, width = shape
    angle = rng.choice([rng.gauss(0, 0.4), rng.uniform(0, 2 * math.pi)])
    across = (np.arange(width, dtype=np.float32) - rng.uniform(0, width)) * (math.cos(angle) / softness)
    down = (np.arange(height, dtype=np.float32) - rng.uniform(0, height)) * (math.sin(angle) / softness)
    return np.clip(across + down[:, None], 0, 1)
