"""Leaving a page's blank stretches out of what the detector has to look at."""

import cv2
import numpy as np

from glyphline.stages.prepare import PAGE_STEP

_LEAST_CONTRAST = 10  # Grey levels.
_SURROUNDINGS = 12  # Pixels of paper that stay beside any ink.


def inked_part(image: np.ndarray) -> tuple[np.ndarray, slice]:
    """Which rows to keep, and the columns within the margins: whole steps, so that no ink changes phase."""
    rows, columns = _near_ink(image, 1), np.flatnonzero(_near_ink(image, 0))
    if not (rows.any() and columns.size):
        return np.ones_like(rows), slice(None)
    return rows, slice(columns[0], columns[-1] + 1)


def _near_ink(image: np.ndarray, along: int) -> np.ndarray:
    contrast = np.ptp(image, axis=along).reshape(image.shape[1 - along], -1).max(axis=1)
    near = cv2.dilate(contrast[:, None], np.ones((2 * _SURROUNDINGS + 1, 1), np.uint8))[:, 0]
    steps = np.maximum.reduceat(near, np.arange(0, len(near), PAGE_STEP)) >= _LEAST_CONTRAST
    return steps.repeat(PAGE_STEP)[: len(near)]
