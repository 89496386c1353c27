"""Reading each box of a page once, in the page's direction."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np

from glyphline.core import geometry
from glyphline.pipeline.reading import Cut, Reading
from glyphline.pipeline.recognize.refit import with_whole_ends
from glyphline.pipeline.rectify import rectify
from glyphline.pipeline.view import View

_JOB_LENGTH = 128  # In line heights.
_LEAST_JOBS = 4


def read_boxes(view: View, quads: Sequence[np.ndarray], turns: int) -> list[Reading]:
    """A reading for each quad, in the same order."""
    recognizer, uprights = view.networks.recognizer, [geometry.turned(quad, turns) for quad in quads]

    def read(job: list[int]) -> list[Reading]:
        cuts = [_cut(view, uprights[n], recognizer.spec.height) for n in job]
        return recognizer.read_many(cuts, evened=True)

    aspects = [width / height for width, height in map(geometry.size, uprights)]
    most = math.inf if recognizer.device.is_gpu else min(_JOB_LENGTH, sum(aspects) / _LEAST_JOBS)
    jobs = _jobs(aspects, most)
    readings = dict(zip(chain(*jobs), chain(*view.workers.map(read, jobs)), strict=True))
    return [readings[index] for index in range(len(quads))]


def _jobs(aspects: list[float], most: float) -> list[list[int]]:
    """Lines of like shape. Sharing a call sways INT8 rounding, so jobs must not depend on threads."""
    jobs: list[list[int]] = []
    length = math.inf
    for index in sorted(range(len(aspects)), key=aspects.__getitem__, reverse=True):
        if length >= most:
            jobs.append([])
            length = 0
        jobs[-1].append(index)
        length += aspects[index]
    return jobs


def _cut(view: View, quad: np.ndarray, least_height: int) -> Cut:
    width, height = geometry.size(quad)
    if width > height and view.networks.detector.spec.short_ends:
        return with_whole_ends(view.image, quad, least_height)
    return rectify(view.image, quad, least_height), quad
