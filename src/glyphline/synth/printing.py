"""What printers and copiers do to ink. Ink is float32 in 0..1, at the glyph cache's size."""

import random

import cv2
import numpy as np

from glyphline.synth.fonts import EM
from glyphline.synth.noise import clouds, grain


def printed(rng: random.Random, ink: np.ndarray, delicate: bool, letterpress: bool = False) -> np.ndarray:
    """Apply one printing process. `delicate` text, such as Han, is spared the coarsest ones."""
    kind = rng.random()
    if letterpress and kind < 0.2:  # Metal type prints fat, and then the scan drops its hairlines.
        result = _without_hairlines(rng, _spread(rng, ink, 0.7))
    elif letterpress and rng.random() < 0.4:
        result = _spread(rng, _worn_type(rng, ink), 0.7)
    elif 0.36 < kind < 0.4 and not delicate:
        result = carbon_copy(rng, ink, EM)
    elif kind < 0.4:
        result = ink
    elif kind < 0.52 and not delicate:
        result = _without_hairlines(rng, ink)
    elif kind < 0.82:
        result = _spread(rng, ink, 0.6 if delicate else 1.0)
    elif kind < 0.95 or delicate:
        result = _pixels(rng, ink, rng.uniform(1.2, 1.7) if delicate else rng.uniform(1.4, 2.8))
    else:
        result = dotted(rng, ink)
    if rng.random() < 0.2:
        result = _faded(rng, result)
    # Hairline faces can vanish altogether, which would leave a label without its text.
    return result if cv2.sumElems(result)[0] > 0.45 * cv2.sumElems(ink)[0] else ink


def _spread(rng: random.Random, ink: np.ndarray, strength: float) -> np.ndarray:
    """Ink bleeds or starves, with ragged edges."""
    soft = cv2.GaussianBlur(ink, (5, 5), rng.uniform(0.7, 1.5) * strength)
    rough = clouds(rng, ink.shape, rng.uniform(1.5, 4)) * (rng.uniform(0, 0.2) * strength)
    level = 0.42 + rng.uniform(-0.28, 0.2) * strength
    return np.clip((soft + rough * np.minimum(soft * 5, 1) - level) * (0.5 / min(level, 0.2)) + 0.5, 0, 1)


def carbon_copy(rng: random.Random, ink: np.ndarray, em: float) -> np.ndarray:
    """Or a worn ribbon: fat, soft and grainy strokes, with each letter struck harder or lighter."""
    soft = cv2.GaussianBlur(ink, (0, 0), em * rng.uniform(0.025, 0.055))
    force = np.exp(clouds(rng, ink.shape, em * 0.5) * 0.3 + clouds(rng, ink.shape, max(1, em / 16)) * 0.2)
    return 1 - np.exp(soft * force * -rng.uniform(2, 5))


def _without_hairlines(rng: random.Random, ink: np.ndarray) -> np.ndarray:
    """A black-and-white scan of old print loses the thinnest strokes and keeps the stems."""
    soft = cv2.GaussianBlur(ink, (5, 5), rng.uniform(0.8, 1.2)) + clouds(rng, ink.shape, 3) * 0.07
    kept = np.clip((soft - rng.uniform(0.5, 0.68)) * 10, 0, 1)
    return np.minimum(cv2.GaussianBlur(kept, (3, 3), 0.7) * rng.uniform(1.3, 3.5), 1)


def _worn_type(rng: random.Random, ink: np.ndarray) -> np.ndarray:
    """Here and there a letter's thin strokes are gone, so that a w falls into a stroke and a v."""
    stems = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(rng.choice([(1, 3), (1, 3), (3, 3)]), np.uint8))
    if stems.sum() < 0.5 * ink.sum():  # A light face is all thin strokes.
        return ink
    wear = np.clip(clouds(rng, ink.shape, rng.uniform(5, 14)) * 2 + rng.uniform(-0.8, 1.6), 0, 1)
    return ink + (stems - ink) * wear


def _pixels(rng: random.Random, ink: np.ndarray, pitch: float) -> np.ndarray:
    """A thermal head or a fax: black or white on a coarse grid."""
    height, width = ink.shape
    grid = (round(width / pitch), round(height / (pitch * rng.uniform(0.9, 1.25))))
    cells = cv2.resize(ink, grid, interpolation=cv2.INTER_LINEAR) > rng.uniform(0.2, 0.5)
    return cv2.resize(cells.astype(np.float32), (width, height), interpolation=cv2.INTER_NEAREST)


def dotted(rng: random.Random, ink: np.ndarray) -> np.ndarray:
    """A dot-matrix head: separate round dots."""
    height, width = ink.shape
    across, down = rng.choice([2, 3, 3]), rng.choice([3, 3, 4])
    cells = cv2.resize(ink, (width // across, height // down), interpolation=cv2.INTER_AREA)
    dots = np.zeros_like(ink)
    dots[down // 2 :: down, across // 2 :: across][: cells.shape[0], : cells.shape[1]] = cells > 0.33
    return np.minimum(cv2.GaussianBlur(dots, (5, 5), rng.uniform(0.8, 1.1)) * rng.uniform(6, 10), 1)


def _faded(rng: random.Random, ink: np.ndarray) -> np.ndarray:
    kind = rng.random()
    if kind < 0.35:  # Dead elements of a print head leave vertical streaks.
        loss = clouds(rng, (1, ink.shape[1]), rng.uniform(1, 3)) - rng.uniform(0.6, 1.4)
    elif kind < 0.7:
        loss = clouds(rng, ink.shape, rng.uniform(6, 40)) * 0.3 + grain(rng, ink.shape) * 0.15 + 0.15
    else:
        loss = clouds(rng, ink.shape, rng.uniform(1.5, 4)) * 0.6 - rng.uniform(0, 0.3)
    return ink * (1 - np.clip(loss, 0, 0.85))
