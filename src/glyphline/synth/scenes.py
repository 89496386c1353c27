"""Photos of streets and advertisements, with the boxes of their text, for the detector."""

import math
import random

import cv2
import numpy as np

from glyphline.core import geometry
from glyphline.labels import Box
from glyphline.synth import capture, clutter, icons, paint
from glyphline.synth.boards import SMALLEST_TEXT, draw_board
from glyphline.synth.fonts import EM
from glyphline.synth.material import Material
from glyphline.synth.noise import clouds, log_uniform
from glyphline.synth.sheet import Sheet

_LARGEST = 105  # Pixels to the em. Reading seeks larger text in shrunken copies.


def draw_scene(
    rng: random.Random, material: Material, size: int, chinese: bool
) -> tuple[np.ndarray, list[Box]]:
    """Signs on a busy or a plain ground."""
    image = _ground(rng, material, size)
    boxes = _hang_signs(rng, material, image, np.zeros(image.shape, bool), chinese)
    return capture.captured(rng, paint.lit(rng, image, 60), 1.2, camera=True), boxes


def with_signs(
    rng: random.Random, material: Material, photo: np.ndarray, boxes: list[Box], chinese: bool
) -> tuple[np.ndarray, list[Box]]:
    """A real photo and its `boxes`, with drawn signs where it has no text."""
    image, taken = photo.astype(np.float32), np.zeros(photo.shape, np.uint8)
    for box in boxes:
        cv2.rectangle(taken, cv2.boundingRect(box.points), 1, -1)
    added = _hang_signs(rng, material, image, taken > 0, chinese)
    return capture.captured(rng, image, 0.9, camera=False), boxes + added


def _hang_signs(
    rng: random.Random, material: Material, image: np.ndarray, taken: np.ndarray, chinese: bool
) -> list[Box]:
    """The boxes of what it paints on the image. No sign hides another."""
    size = min(image.shape)
    boxes: list[Box] = []
    count, obliqueness = rng.choice([0, 4, 8, 14, 14, 20, 20, 20]), rng.choice([0, 0, 0.4, 1, 1.6])
    # Every second sign is small. Large ones take up the room, and have most of the text's pixels.
    largest = [min(_LARGEST / 3 if number % 2 else _LARGEST, size / 4) for number in range(count)]
    for em in sorted((log_uniform(rng, SMALLEST_TEXT, most) for most in largest), reverse=True):
        sheet = draw_board(rng, material, em, round(0.85 * size), chinese and rng.random() < 0.8)
        if sheet.boxes:
            boxes += _hang(rng, sheet, em, obliqueness, image, taken)
    return boxes


def _ground(rng: random.Random, material: Material, size: int) -> np.ndarray:
    image = capture.backdrop(rng, (size, size), material.backgrounds)
    image = paint.surface(rng, image) if rng.random() < 0.35 else image
    for _ in range(rng.choice([0, 0, 2, 5])):  # Walls, shutters and windows, each seen from its own angle.
        side = round(size * rng.uniform(0.3, 0.7))
        wall = capture.backdrop(rng, (side, side), material.backgrounds)
        wall += (
            _motifs(rng, material, side)
            * np.float32(log_uniform(rng, 0.15, 0.9) / 255)
            * (rng.choice([0, 255]) - wall)
        )
        corners = geometry.rectangle(0, 0, side, side)
        seen = corners * 1.2 + [[rng.gauss(0, 0.12 * side) for _ in range(2)] for _ in range(4)]
        seen += [rng.uniform(-0.5 * side, size - 0.5 * side) for _ in range(2)]
        warp = cv2.getPerspectiveTransform(corners, seen.astype(np.float32))
        cv2.warpPerspective(wall, warp, (size, size), image, borderMode=cv2.BORDER_TRANSPARENT)
    for thing in rng.choices(material.objects, k=rng.choice([0, 3, 10])) if material.objects else ():
        scale = size * log_uniform(rng, 0.05, 0.7) / max(len(thing), thing.shape[1] / 2)
        shape = (max(2, round(thing.shape[1] * scale / 2)), max(2, round(len(thing) * scale)))
        grey, opacity = (
            cv2.resize(part, shape, interpolation=cv2.INTER_AREA) for part in np.hsplit(thing, 2)
        )
        y, x = rng.randint(0, size - shape[1]), rng.randint(0, size - shape[0])
        behind = image[y : y + shape[1], x : x + shape[0]]
        behind += (grey - behind) * opacity * (1 / 255)
    return image


def _motifs(rng: random.Random, material: Material, size: int) -> np.ndarray:
    kind = rng.random()
    if kind < 0.55:
        return clutter.grating(rng, size, size)
    if kind < 0.75 and material.icons:
        return icons.grid(rng, material.icons, size, size, round(log_uniform(rng, 12, 60)))
    return clutter.pattern(rng, size, size) * np.clip(clouds(rng, (size, size), 150) + 1, 0, 1)


def _hang(
    rng: random.Random, sheet: Sheet, em: float, obliqueness: float, image: np.ndarray, taken: np.ndarray
) -> list[Box]:
    """Paint a sheet's lettering on the image, if there is room, and give its boxes there."""
    left, top, across, down = cv2.boundingRect(sheet.ink)
    margin = em * log_uniform(rng, 0.1, 0.7)
    board = geometry.rectangle(left - margin, top - margin, left + across + margin, top + down + margin)
    seen = _seen(rng, board, obliqueness)
    width, height = (math.ceil(side) for side in seen.max(0))
    for _ in range(25 if width < image.shape[1] and height < len(image) else 0):
        x, y = rng.randint(0, image.shape[1] - width), rng.randint(0, len(image) - height)
        place = np.s_[y : y + height, x : x + width]
        if not taken[place].any():
            break
    else:
        return []
    taken[place], wall = True, image[place]
    warp = cv2.getPerspectiveTransform(board, seen)
    is_watermark = rng.random() < 0.15
    if not is_watermark and rng.random() < 0.45 + wall.std() / 100:  # A panel, in place of the bare wall.
        panel = cv2.fillConvexPoly(np.zeros((height, width), np.uint8), seen.astype(np.int32), 1)
        np.copyto(wall, paint.surface(rng, wall), where=panel > 0)
        if rng.random() < 0.35:
            cv2.polylines(wall, [seen.astype(np.int32)], True, rng.uniform(0, 255), 1 + int(margin / 4))
    ink = cv2.warpPerspective(sheet.ink, warp, (width, height)).astype(np.float32) * (1 / 255)
    if em > EM:  # Enlarged from the cached glyphs, it would be soft.
        ink = np.clip((cv2.GaussianBlur(ink, (0, 0), 0.5 * em / EM) - 0.4) * (1.5 * em / EM) + 0.5, 0, 1)
    if is_watermark:
        if em > 18 and rng.random() < 0.3:  # Hollow letters.
            ink = cv2.dilate(ink, np.ones((3, 3), np.uint8)) - ink
        wall[:] = np.where(ink > 0.02, paint.watermarked(rng, ink * rng.uniform(0.6, 1), wall), wall)
    else:  # Two colours that stand apart may be nearly alike in grey.
        contrast = min(1, log_uniform(rng, 0.25, 3))
        wall += (paint.lettered(rng, ink, wall, em, plain=em < 16) - wall) * contrast
    shift = np.array([x, y], np.float32)
    return [Box(box.text, cv2.perspectiveTransform(box.points[None], warp)[0] + shift) for box in sheet.boxes]


def _seen(rng: random.Random, board: np.ndarray, obliqueness: float) -> np.ndarray:
    """Where a board's corners are in the picture, counted from the top left of its upright box."""
    corners = board - board.mean(0)
    is_tall = corners[2, 1] > corners[2, 0]
    slope, lean, taper = (rng.gauss(0, spread * obliqueness) for spread in (0.22, 0.08, 0.1))
    turn = rng.gauss(0, 0.55) if rng.random() < 0.15 else 0
    corners[:, 1] *= 1 + np.clip(taper, -0.25, 0.25) * np.sign(corners[:, 0]) * (not is_tall)
    corners[:, 0] *= rng.uniform(0.6, 1.5) if is_tall else 1
    corners = corners @ np.array([[1, slope + turn], [lean - turn, 1]]) / math.hypot(1, turn)
    return (corners - corners.min(0)).astype(np.float32)
