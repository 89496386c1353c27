"""A line that is set on an arc, or seen at an angle. Its box is then the upright one around it."""

import math
import random
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from glyphline.core import geometry
from glyphline.synth.fonts import EM
from glyphline.synth.typeset import MARGIN, Setting

Mapping = Callable[[np.ndarray], np.ndarray]  # Of points, as rows of x and y.


def arched(setting: Setting, angle: float) -> Setting:
    """On an arc of `angle` radians, as on a badge. A positive one bulges upwards."""
    left, top, right, bottom = setting.body
    x0, y0 = (left + right) / 2, (top + bottom) / 2
    radius = math.copysign(max((right - left) / abs(angle), 1.6 * EM), angle)

    def forward(points: np.ndarray) -> np.ndarray:
        turn, reach = (points[:, 0] - x0) / radius, radius - (points[:, 1] - y0)
        return np.column_stack([reach * np.sin(turn), -reach * np.cos(turn)])

    moved, corner, (width, height) = _moved(setting, forward)
    sign = math.copysign(1, radius)
    x, y = np.meshgrid(np.arange(width) + corner[0], np.arange(height) + corner[1])
    reach, turn = cv2.cartToPolar((y * sign).astype(np.float32), (x * -sign).astype(np.float32))
    columns, rows = (turn - math.pi) * radius + x0, (radius + y0) - reach * sign
    return replace(moved, ink=cv2.remap(setting.ink, columns, rows, cv2.INTER_LINEAR))


def in_perspective(rng: random.Random, setting: Setting, most_rise: float) -> Setting:
    """Turned, leaning and foreshortened. From end to end, it rises by `most_rise` of its height at most."""
    left, top, right, bottom = setting.body
    width, height = right - left, bottom - top
    rise = min(most_rise * height, 0.5 * width) * rng.uniform(-1, 1)
    turn = rise / width * (rng.random() < 0.5)  # Else uprights stay upright, as on a wall seen from the side.
    lean, taper = (turn + rng.gauss(0, 0.14)) * height, math.exp(rng.gauss(0, 0.16 * min(1, most_rise)))
    ends = np.array([[0, 0], [width, -rise]])
    down = np.array([[lean, height]]) / 2 * [[taper], [1 / taper]]
    seen = np.concatenate([ends - down, (ends + down)[::-1]]).astype(np.float32)
    warp = cv2.getPerspectiveTransform(geometry.rectangle(left, top, right, bottom), seen)
    moved, corner, size = _moved(setting, lambda points: cv2.perspectiveTransform(points[None], warp)[0])
    shift = np.array([[1, 0, -corner[0]], [0, 1, -corner[1]], [0, 0, 1]])
    return replace(moved, ink=cv2.warpPerspective(setting.ink, shift @ warp, size))


def _moved(setting: Setting, forward: Mapping) -> tuple[Setting, np.ndarray, tuple[int, int]]:
    """The setting with its new box and spans, and the corner and size of a canvas for its ink."""
    left, top, right, bottom = setting.body
    along = np.linspace(left, right, 9)
    outline = forward(np.array([(x, y) for x in along for y in (top, bottom)]))
    corner = outline.min(0) - MARGIN
    width, height = (math.ceil(side) for side in np.ptp(outline, axis=0))
    edges = np.column_stack([setting.spans.ravel(), np.full(setting.spans.size, (top + bottom) / 2)])
    spans = (forward(edges)[:, 0] - corner[0]).reshape(-1, 2).astype(np.float32)
    box = (MARGIN, MARGIN, MARGIN + width, MARGIN + height)
    moved = replace(setting, spans=spans, box=box, baseline=box[3])
    return moved, corner, (width + 2 * MARGIN, height + 2 * MARGIN)
