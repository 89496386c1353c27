"""DB's post-processing: from a map of text probability to quadrilaterals."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from glyphline.core import geometry
from glyphline.models.manifest import DetectorSpec
from glyphline.pipeline.detect.areas import bands
from glyphline.pipeline.detect.fragments import joined
from glyphline.pipeline.detect.skew import Skew, fitted_skew

_THINNEST_KERNEL = 2.0
_BUMPS_KEPT = 0.25  # Some of them are real: a curved line, a larger word.
_LONG = 6  # A kernel this many times longer than high shows its own direction reliably.


class _Kernel(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    degrees: float
    contour: np.ndarray

    @property
    def is_long(self) -> bool:
        return max(self.width, self.height) > _LONG * min(self.width, self.height)


def text_levels(probability: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A detector's map as uint8 at its input's `shape`. Interpolating places edges between cells."""
    levels = cv2.convertScaleAbs(probability, alpha=255)
    return cv2.resize(levels, (shape[1], shape[0]), interpolation=cv2.INTER_LINEAR)


def find_boxes(levels: np.ndarray, spec: DetectorSpec, lowest: float = 0) -> list[np.ndarray]:
    """Kernels that cannot grow to `lowest` are not worked on."""
    kernels = _kernels(levels, spec, max(_THINNEST_KERNEL, lowest / (1 + spec.unclip_ratio)))
    long = {number: _without_bumps(kernel) for number, kernel in enumerate(kernels) if kernel.is_long}
    page_skew = _page_skew(list(long.values()))
    quads = []
    for number, kernel in enumerate(kernels):
        skew = page_skew.at(kernel.y)
        if number in long:
            kernel = long[number] if spec.mean_thickness else kernel
        else:
            kernel = _aligned(kernel, skew)
            kernel = _without_bumps(kernel) if spec.mean_thickness else kernel
        x, y, width, height, degrees, _ = kernel
        degrees -= _tilt(kernel, skew) if _could_lie_at(kernel, skew) else 0
        growth = width * height * spec.unclip_ratio / (width + height)
        quads.append(geometry.rotated_rectangle(x + 0.5, y + 0.5, width + growth, height + growth, degrees))
    return joined(quads, page_skew.degrees)


def _page_skew(long: list[_Kernel]) -> Skew:
    """If there are few kernels, by the longest. Less than those can measure counts as none."""
    if not long:
        return Skew(0.0)
    measures = [(_tilt(kernel, 0), kernel.y, max(kernel.width, kernel.height)) for kernel in long]
    if fitted := fitted_skew(*np.array(measures).T):
        return fitted
    longest = sorted(long, key=lambda kernel: -max(kernel.width, kernel.height))[:9]
    middle = sorted(longest, key=lambda kernel: _tilt(kernel, 0))[len(longest) // 2]
    return Skew(0.0 if _could_lie_at(middle, 0) else _tilt(middle, 0))


def _tilt(kernel: _Kernel, skew: float) -> float:
    return (kernel.degrees - skew + 45) % 90 - 45


def _could_lie_at(kernel: _Kernel, skew: float) -> bool:
    """Capitals at one end and descenders at the other tilt a short word's kernel by this much."""
    thickness, length = sorted((kernel.width, kernel.height))
    return abs(math.radians(_tilt(kernel, skew))) * length < 0.3 * thickness


def _kernels(levels: np.ndarray, spec: DetectorSpec, thinnest: float) -> list[_Kernel]:
    kernels = []
    for contour in _outlines(levels, spec.threshold * 255):
        (x, y), (width, height), degrees = cv2.minAreaRect(contour)
        if min(width, height) >= thinnest and _mean_inside(levels, contour) >= spec.box_threshold * 255:
            kernels.append(_Kernel(x, y, width, height, degrees, contour))
    return kernels


def _outlines(levels: np.ndarray, threshold: float) -> Iterator[np.ndarray]:
    """Band by band between the empty rows, which spares two copies of a large map."""
    for top, bottom in reversed(bands(levels.max(1) > threshold)):
        _, mask = cv2.threshold(levels[top:bottom], threshold, 1, cv2.THRESH_BINARY)
        # Two levels: text inside a ring of text is an outline of its own, and holes are not.
        contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE, offset=(0, top))
        yield from (contour for number, contour in enumerate(contours) if hierarchy[0, number, 3] < 0)


def _mean_inside(levels: np.ndarray, contour: np.ndarray) -> float:
    left, top, width, height = cv2.boundingRect(contour)
    inside = np.zeros((height, width), np.uint8)
    cv2.fillPoly(inside, [contour], 1, offset=(-left, -top))
    return float(cv2.mean(levels[top : top + height, left : left + width], inside)[0])


def _aligned(kernel: _Kernel, skew: float) -> _Kernel:
    """A short blob's smallest rectangle tilts at random, so it follows the page if that fits as well."""
    turn = complex(math.cos(math.radians(skew)), math.sin(math.radians(skew)))
    if skew:
        points = (kernel.contour[:, 0] @ np.array([1, 1j])) / turn
        xs, ys = points.real.tolist(), points.imag.tolist()
    else:
        xs, ys = kernel.contour[:, 0].T.tolist()
    width, height = max(xs) - min(xs), max(ys) - min(ys)
    if width * height > 1.3 * kernel.width * kernel.height:
        return kernel
    centre = complex(min(xs) + width / 2, min(ys) + height / 2) * turn
    return _Kernel(centre.real, centre.imag, width, height, skew, kernel.contour)


def _without_bumps(kernel: _Kernel) -> _Kernel:
    """The enclosing rectangle follows a long kernel's every bump, and unclipping would double the error."""
    length, thickness = max(kernel.width, kernel.height), min(kernel.width, kernel.height)
    if length < 2.5 * thickness or not (moments := cv2.moments(kernel.contour))["m00"]:
        return kernel
    mean = moments["m00"] / length
    thickness = mean + _BUMPS_KEPT * (thickness - mean)
    across_x, across_y = moments["mu20"] - moments["mu02"], 2 * moments["mu11"]
    radians = (
        math.atan2(across_y, across_x) / 2
        if kernel.is_long
        else math.radians(kernel.degrees + 90 * (kernel.height > kernel.width))
    )
    # The centre moves to the centroid across the line only: along it, the ends are what count.
    turn = complex(math.cos(radians), math.sin(radians))
    middle, centroid = complex(kernel.x, kernel.y), complex(moments["m10"], moments["m01"]) / moments["m00"]
    centre = middle + 1j * ((centroid - middle) / turn).imag * turn
    return _Kernel(centre.real, centre.imag, length, thickness, math.degrees(radians), kernel.contour)
