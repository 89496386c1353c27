"""Choosing what to put behind a transparent image, so that none of its text vanishes."""

import cv2
import numpy as np

_WHITE, _GREY, _BLACK = 255, 128, 0
_ENOUGH_CONTRAST = 96
_OWN_CONTRAST = 128
_SPECK_PIXELS = 12


def backdrop_for(tone: np.ndarray, alpha: np.ndarray, step: int) -> int:
    """A grey level, given every `step`-th pixel of the image.

    A shape of one tone is ink, and the backdrop must differ from it. A shape with contrast of its own, such
    as a page in a transparent margin, goes on white; or on grey if its rim is dark, as of an outlined letter.
    """
    drawn = alpha > alpha.max() // 4
    if drawn.all() or not drawn.any():
        return _WHITE
    count, labels = cv2.connectedComponents(drawn.view(np.uint8))
    shapes, tones = labels[drawn], tone[drawn]
    darkest, lightest = np.full(count, 255, np.uint8), np.zeros(count, np.uint8)
    np.minimum.at(darkest, shapes, tones)
    np.maximum.at(lightest, shapes, tones)
    areas = np.bincount(shapes, minlength=count)
    is_plain = lightest - darkest < _OWN_CONTRAST
    is_ink = is_plain & (areas * step**2 >= _SPECK_PIXELS)
    inks = np.bincount(shapes, tones, count)[is_ink] / areas[is_ink]

    rim = drawn & (cv2.erode(drawn.view(np.uint8), np.ones((3, 3), np.uint8)) == 0)
    outlines = tone[rim][~is_plain[labels[rim]]]
    first = _GREY if outlines.size and outlines.mean() < _GREY else _WHITE
    return max(
        (first, _WHITE, _BLACK, _GREY, 192, 64),
        key=lambda level: np.abs(inks - level).min(initial=_ENOUGH_CONTRAST),
    )
