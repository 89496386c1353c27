"""The direction of a page's lines, which in a photo changes from its top to its bottom."""

from typing import NamedTuple

import numpy as np

_LEAST_LINES = 6
# In degrees:
_FAR_OFF, _ASTRAY, _MOST_SCATTER = 8, 2, 1.2
_LEAST_SKEW, _LEAST_FANNING = 0.3, 1.0
_STANDARD_ERRORS = 3


class Skew(NamedTuple):
    degrees: float
    growth: float = 0.0  # For each pixel below `middle`.
    middle: float = 0.0

    def at(self, y: float) -> float:
        return self.degrees + self.growth * (y - self.middle)


def fitted_skew(tilts: np.ndarray, ys: np.ndarray, lengths: np.ndarray) -> Skew | None:
    """The skew that fits the lines' tilts best, in degrees; None if they are few or disagree.

    A word's own tilt is too rough for a table's rows. What may be chance counts as nothing, so that a
    straight page has straight boxes.
    """
    if len(tilts) < _LEAST_LINES:
        return None
    fits = np.abs(tilts - np.sort(tilts)[len(tilts) // 2]) < _FAR_OFF
    for _ in range(2):
        if fits.sum() < max(_LEAST_LINES, 0.7 * len(tilts)):
            return None
        weights = fits * np.maximum(lengths, 1) ** 2
        weights /= weights.sum()
        middle, mean = weights @ ys, weights @ tilts
        spread = max(1.0, weights @ (ys - middle) ** 2)
        growth = weights @ ((ys - middle) * tilts) / spread
        misses = tilts - mean - growth * (ys - middle)
        fits &= np.abs(misses) < _ASTRAY
    scatter = np.sqrt(weights @ misses**2)
    if scatter > _MOST_SCATTER:
        return None
    chance = _STANDARD_ERRORS * scatter * np.sqrt(weights @ weights)
    fans = abs(growth) * np.ptp(ys) > _LEAST_FANNING and abs(growth) * np.sqrt(spread) > chance
    is_skewed = fans or abs(mean) > max(_LEAST_SKEW, chance)
    return Skew(float(mean) if is_skewed else 0.0, float(growth) if fans else 0.0, float(middle))
