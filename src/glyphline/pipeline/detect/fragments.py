"""Joining the pieces of a line whose map has a break, where a character would be cut or read twice."""

import numpy as np

from glyphline.core import geometry

_LEVEL = 0.06  # Radians from the page's direction.
_SHORT = 1.8  # Times its thickness.
_ROUNDS = 3  # Two short pieces do not join until one of them is part of a line.


def joined(quads: list[np.ndarray], skew: float) -> list[np.ndarray]:
    """Join boxes of one thickness that overlap end to end, across the page and then down it."""
    for direction in np.exp(1j * np.radians([skew, skew + 90])):
        for _ in range(_ROUNDS):
            if len(quads) < 2 or len(chains := _chains(quads, direction)) == len(quads):
                break
            quads = [one[0] if len(one) == 1 else geometry.as_quad(np.concatenate(one)) for one in chains]
    return quads


def _chains(quads: list[np.ndarray], direction: complex) -> list[list[np.ndarray]]:
    corners = (np.stack(quads) @ np.array([1, 1j])) / direction
    tilts = (np.angle(corners[:, 1] - corners[:, 0]) + np.pi / 4) % (np.pi / 2) - np.pi / 4
    starts, ends = corners.real.min(1).tolist(), corners.real.max(1).tolist()
    middles, thicknesses = corners.imag.mean(1).tolist(), np.ptp(corners.imag, axis=1).tolist()
    aspects = np.subtract(ends, starts) / np.maximum(thicknesses, 1)
    is_short = (aspects < _SHORT).tolist()

    def continues(a: int, b: int) -> bool:
        thin, thick = sorted((thicknesses[a], thicknesses[b]))
        longer = max(ends[a] - starts[a], ends[b] - starts[b])
        shared = min(ends[a], ends[b]) - max(starts[a], starts[b])
        if is_short[a] != is_short[b] and thick < 1.6 * thin and shared > 0.18 * thin:
            return True  # A character or two, whose box has a height of its own.
        return thick < 1.4 * thin and longer > 1.5 * thick and shared > 0.25 * thin

    chains = {index: [index] for index in range(len(quads))}
    is_level = (np.abs(tilts) < np.where(is_short, 3 * _LEVEL, _LEVEL)) & (aspects > 0.4)
    level = sorted(np.flatnonzero(is_level).tolist(), key=middles.__getitem__)
    spans = np.array([starts, middles, ends, middles]).T[level].reshape(-1, 2, 2)
    reaches = spans + np.array([[0, -1], [0, 1]]) * (1 + 0.2 * np.array(thicknesses)[level])[:, None, None]
    for place, (a, near) in enumerate(zip(level, geometry.touching(reaches, spans), strict=True)):
        for b in (level[later] for later in near if later > place):
            if middles[b] - middles[a] > 0.2 * thicknesses[a]:
                break
            if chains[a] is not chains[b] and continues(a, b):
                chains[a].extend(chains[b])
                chains.update(dict.fromkeys(chains[b], chains[a]))
    return [[quads[member] for member in chain] for index, chain in chains.items() if chain[0] == index]
