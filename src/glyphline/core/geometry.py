"""Quadrilaterals: float32 arrays of four (x, y), clockwise from the text's top left.

Coordinates lie on pixel edges, so a box around a whole image is (0, 0) to (width, height).
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from glyphline.core.result import Quad

_MOST_COMPARED = 2**16  # Pairs at once.

Polygons = Sequence[np.ndarray] | np.ndarray


def rectangle(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)


def rotated_rectangle(x: float, y: float, width: float, height: float, degrees: float) -> np.ndarray:
    """OpenCV's rotated rectangle as a quad whose top is the side nearest to level."""
    turns = round(degrees / 90)
    if turns % 2:
        width, height = height, width
    angle = math.radians(degrees - 90 * turns)
    cos, sin = math.cos(angle) / 2, math.sin(angle) / 2
    signs = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    corners = [
        (x + a * width * cos - b * height * sin, y + a * width * sin + b * height * cos) for a, b in signs
    ]
    return np.array(corners, np.float32)


def as_quad(points: np.ndarray) -> np.ndarray:
    """Four points as they are; a longer polygon as the smallest rectangle around it."""
    if len(points) == 4:
        return points
    (x, y), (width, height), degrees = cv2.minAreaRect(points)
    return rotated_rectangle(x, y, width, height, degrees)


def as_tuples(quad: np.ndarray) -> Quad:
    """As a result holds it, to a tenth of a pixel."""
    a, b, c, d = ((round(x, 1), round(y, 1)) for x, y in quad.tolist())
    return a, b, c, d


def size(quad: np.ndarray) -> tuple[float, float]:
    """Width and height: the means of opposite sides. Neither is under a pixel, so each can divide."""
    a, b, c, d = quad.tolist()
    width, height = (math.dist(a, b) + math.dist(d, c)) / 2, (math.dist(a, d) + math.dist(b, c)) / 2
    return max(width, 1.0), max(height, 1.0)


def part(quad: np.ndarray, left: float, top: float, right: float, bottom: float) -> np.ndarray:
    """The piece of a quad between fractions of its width and height, which may pass 0 and 1."""
    (ax, ay), (bx, by), (cx, cy), (dx, dy) = quad.tolist()
    twist_x, twist_y = ax - bx + cx - dx, ay - by + cy - dy
    corners = [
        (ax + u * (bx - ax) + v * (dx - ax + u * twist_x), ay + u * (by - ay) + v * (dy - ay + u * twist_y))
        for u, v in ((left, top), (right, top), (right, bottom), (left, bottom))
    ]
    return np.array(corners, np.float32)


def clipped(points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The points, with those outside an image of this shape moved to its edge."""
    return points.clip(0, shape[1::-1]).astype(np.float32)


def turned(quad: np.ndarray, quarter_turns: int) -> np.ndarray:
    """The same region, for text that is turned clockwise by so many quarter turns."""
    first = quarter_turns % 4
    return np.concatenate((quad[first:], quad[:first])) if first else quad.copy()


def rotated_with(points: np.ndarray, shape: tuple[int, ...], turns: int) -> np.ndarray:
    """Where points of an image of this shape are in `np.rot90(image, turns)`, by 90°, 180° or 270°.

    With the turned image's shape and `-turns`, they go back.
    """
    (x, y), (height, width) = points.T, shape[:2]
    return np.column_stack({1: [y, width - x], 2: [width - x, height - y], 3: [height - y, x]}[turns % 4])


def overlap(a: np.ndarray, b: np.ndarray) -> float:
    """The area that two convex polygons share."""
    return float(cv2.intersectConvexConvex(cv2.convexHull(a), cv2.convexHull(b))[0])


def area(polygon: np.ndarray) -> float:
    return float(cv2.contourArea(cv2.convexHull(polygon)))


def touching(ours: Polygons, theirs: Polygons) -> list[list[int]]:
    """For each of our polygons, the indices of theirs whose upright bounds overlap its own, in order.

    The time is near linear: ours are halved again and again, and a half keeps only theirs that reach it.
    """
    found: list[list[int]] = [[] for _ in ours]
    if not (len(ours) and len(theirs)):
        return found
    a = _bounds(ours)
    b = a if theirs is ours else _bounds(theirs)
    waiting = [(np.arange(len(a)), np.arange(len(b)))]
    while waiting:
        rows, columns = waiting.pop()
        if len(rows) == 1 or len(rows) * len(columns) <= _MOST_COMPARED:
            row, column = _meet(a[rows, None], b[columns]).nonzero()
            for i, j in zip(rows[row].tolist(), columns[column].tolist(), strict=True):
                found[i].append(j)
            continue
        lows, highs = a[rows, :2], a[rows, 2:]
        axis = (np.ptp(lows + highs, axis=0) / (1 + (highs - lows).mean(0))).argmax()  # In box sizes.
        for half in np.array_split(rows[(lows + highs)[:, axis].argsort()], 2):
            around = np.concatenate([a[half, :2].min(0), a[half, 2:].max(0)])
            waiting.append((half, columns[_meet(around, b[columns])]))
    return found


def _bounds(polygons: Polygons) -> np.ndarray:
    """Left, top, right and bottom, a row for each."""
    if isinstance(polygons, np.ndarray):
        return np.concatenate([polygons.min(1), polygons.max(1)], axis=1)
    points, starts = np.concatenate(polygons), np.cumsum([0, *map(len, polygons[:-1])])
    return np.hstack([np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)])


def _meet(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    across = (a[..., 0] < b[..., 2]) & (b[..., 0] < a[..., 2])
    return across & (a[..., 1] < b[..., 3]) & (b[..., 1] < a[..., 3])
