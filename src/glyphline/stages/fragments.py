"""Joining the pieces of a line whose map has a break, where a character would be cut or read twice."""

import numpy as np

from glyphline import geometry

_LEVEL = 0.06  # Radians from the page's direction.


def joined(quads: list[np.ndarray], skew: float) -> list[np.ndarray]:
    """Join boxes of one thickness that overlap end to end, across the page and then down it."""
    for direction in np.exp(1j * np.radians([skew, skew + 90])):
        if len(quads) > 1:
            quads = [
                group[0] if len(group) == 1 else geometry.as_quad(np.concatenate(group))
                for group in _chains(quads, direction)
            ]
    return quads


def _chains(quads: list[np.ndarray], direction: complex) -> list[list[np.ndarray]]:
    corners = (np.stack(quads) @ np.array([1, 1j])) / direction
    tilts = (np.angle(corners[:, 1] - corners[:, 0]) + np.pi / 4) % (np.pi / 2) - np.pi / 4
    starts, ends = corners.real.min(1).tolist(), corners.real.max(1).tolist()
    middles, thicknesses = corners.imag.mean(1).tolist(), np.ptp(corners.imag, axis=1).tolist()

    def continues(a: int, b: int) -> bool:
        thin, thick = sorted((thicknesses[a], thicknesses[b]))
        longer = max(ends[a] - starts[a], ends[b] - starts[b])
        return (
            thick < 1.4 * thin
            and longer > 1.5 * thick
            and min(ends[a], ends[b]) - max(starts[a], starts[b]) > 0.25 * thin
        )

    chains = {index: [index] for index in range(len(quads))}
    lengthwise = np.subtract(ends, starts) > 0.4 * np.array(thicknesses)
    level = sorted(np.flatnonzero((np.abs(tilts) < _LEVEL) & lengthwise).tolist(), key=middles.__getitem__)
    for place, a in enumerate(level):
        for b in (level[later] for later in range(place + 1, len(level))):
            if middles[b] - middles[a] > 0.2 * thicknesses[a]:
                break
            if chains[a] is not chains[b] and continues(a, b):
                chains[a].extend(chains[b])
                chains.update(dict.fromkeys(chains[b], chains[a]))
    return [[quads[member] for member in chain] for index, chain in chains.items() if chain[0] == index]
