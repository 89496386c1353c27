"""Marks that are not text: rules, barcodes, stamps and doodles. Each draws on a uint8 ink canvas."""

import random

import cv2
import numpy as np

from glyphline.synth.noise import clouds, grain, log_uniform

# The square in three corners of a QR code, which is easily taken for □ or 回.
_FINDER = np.pad(np.pad(np.pad(np.full((3, 3), 255, np.uint8), 1), 1, constant_values=255), (0, 1))


def rule(rng: random.Random, ink: np.ndarray, left: int, right: int, y: int, thickness: int) -> None:
    """A solid, dashed or dotted horizontal line."""
    strip = ink[max(0, y) : max(0, y + thickness), max(0, left) : max(0, right)]
    if rng.random() < 0.72:
        strip[:] = np.maximum(strip, rng.randint(130, 255))
    else:
        period = thickness * rng.randint(2, 8)
        strip[:, np.arange(strip.shape[1]) % period < period * rng.uniform(0.3, 0.8)] = 255


def scribble(rng: random.Random, ink: np.ndarray, thickness: int) -> None:
    height, width = ink.shape
    knots = np.array([[[rng.uniform(0, width), rng.uniform(0, height)]] for _ in range(rng.randint(2, 6))])
    path = cv2.resize(knots.astype(np.float32), (1, 48), interpolation=cv2.INTER_CUBIC)
    cv2.polylines(ink, [path.astype(np.int32)], False, rng.randint(90, 255), thickness, cv2.LINE_AA)


def holes_and_dust(rng: random.Random, ink: np.ndarray) -> None:
    """Round spots far from any text, where they are no bullets."""
    height, width = ink.shape
    for _ in range(40):
        x, y, radius = rng.randrange(width), rng.randrange(height), round(log_uniform(rng, 1, 20))
        clear = radius + 14
        if not ink[max(0, y - clear) : y + clear, max(0, x - 2 * clear) : x + 2 * clear].any():
            cv2.circle(ink, (x, y), radius, rng.randint(130, 255), -1, cv2.LINE_AA)


def overprint(rng: random.Random, ink: np.ndarray) -> None:
    """A stamp or a watermark across a line: paler, larger, slanted letters, and perhaps a rim."""
    height, width = ink.shape
    centre = (rng.uniform(0.2, 0.8) * width, height / 2)
    turn = cv2.getRotationMatrix2D(centre, rng.uniform(15, 165), rng.uniform(1, 2.5))
    mark = cv2.warpAffine(np.ascontiguousarray(ink[:, ::-1]), turn, (width, height))
    if rng.random() < 0.6:
        radius, angle = rng.randint(height, 3 * height), rng.uniform(0, 2 * np.pi)
        middle = (round(centre[0] + radius * np.cos(angle)), round(centre[1] + radius * np.sin(angle)))
        cv2.circle(mark, middle, radius, 255, rng.randint(3, 9))
    np.maximum(ink, cv2.convertScaleAbs(mark, alpha=rng.uniform(0.15, 0.6)), out=ink)


def code_corner(rng: random.Random, height: int) -> np.ndarray:
    """A QR code's corner square, as it looks when the detector boxes it alone."""
    cells = (grain(rng, (13, 13)) > 0).astype(np.uint8) * 255
    cells[:3], cells[:, :3], cells[3:11, 3:11] = 0, 0, _FINDER
    fine = np.kron(np.rot90(cells, rng.randrange(4)), np.ones((4, 4), np.uint8))
    top, left, bottom, right = (rng.randint(2, 13) for _ in range(4))
    part = fine[top:-bottom, left:-right]
    return cv2.resize(part, (round(height * part.shape[1] / len(part)), height), interpolation=cv2.INTER_AREA)


def pattern(rng: random.Random, height: int, width: int) -> np.ndarray:
    """Rings, studs or tiles in rows, as on wallpaper and cloth. Each row looks like a line of text."""
    ink = np.zeros((height, width), np.uint8)
    pitch = log_uniform(rng, 9, 60)
    rise, shift, disorder = pitch * rng.uniform(0.8, 1.5), rng.choice([0, 0.5]), rng.choice([0, 0, 0.15, 0.4])
    corners, sweep = rng.choice([3, 4, 6, 24, 24, 24]), rng.choice([360, 360, 360, 200])
    radius, angle, stroke = pitch * rng.uniform(0.2, 0.48), rng.randrange(0, 360, 45), rng.uniform(0.15, 1)
    for row in range(int(height / rise) + 1):
        for column in range(int(width / pitch) + 1):
            x, y = (column + shift * (row % 2)) * pitch, row * rise
            centre = (round(x + rng.gauss(0, disorder) * pitch), round(y + rng.gauss(0, disorder) * pitch))
            size = max(1, round(radius * rng.uniform(1 - 2 * disorder, 1)))
            outline = np.array(cv2.ellipse2Poly(centre, (size, size), angle, 0, sweep, 360 // corners))
            cv2.polylines(ink, [outline], False, 255, max(1, round(stroke * size)), cv2.LINE_AA)
    return ink


def grating(rng: random.Random, height: int, width: int) -> np.ndarray:
    """Slats, railings, bricks or rows of windows."""
    pitches = [log_uniform(rng, 5, 90) for _ in range(2)]
    rows = np.arange(height)[:, None] / pitches[0]
    columns = np.arange(width) / pitches[1] + rng.choice([0, 0, 0.5]) * (rows // 1)
    across, down = rows % 1 < rng.uniform(0.08, 0.5), columns % 1 < rng.uniform(0.08, 0.5)
    bars = rng.choice([across | down, across | down, across & (columns >= 0), down])
    return bars.astype(np.uint8) * 255


def figure(rng: random.Random, height: int, width: int) -> np.ndarray:
    """A barcode, matrix code, halftone, blot, mosaic or diagram."""
    if rng.random() < 0.12:  # A small picture, much enlarged.
        cell = log_uniform(rng, 2, 12)
        tones = grain(rng, (int(height / cell) + 1, int(width / cell) + 1)) * rng.uniform(10, 60) + 70
        smoothing = rng.choice([cv2.INTER_NEAREST, cv2.INTER_LINEAR])
        return cv2.resize(cv2.convertScaleAbs(tones), (width, height), interpolation=smoothing)
    kind = rng.random()
    if kind < 0.45:
        module = rng.uniform(1.2, 4) if kind < 0.3 else rng.uniform(2, 7)
        grid = (1 if kind < 0.3 else int(height / module) + 1, int(width / module) + 1)
        cells = (grain(rng, grid) > 0).astype(np.uint8) * 255
        if min(grid) > 16:
            for mirrored in (cells, cells[::-1], cells[:, ::-1]):
                mirrored[:8, :8] = _FINDER
        return cv2.resize(cells, (width, height), interpolation=cv2.INTER_NEAREST)
    if kind < 0.65:
        tone = clouds(rng, (height, width), rng.uniform(4, 40)) + grain(rng, (height, width)) * rng.uniform(
            0, 1.5
        )
        return (tone > rng.uniform(-0.5, 1.5)).astype(np.uint8) * 255
    ink = np.zeros((height, width), np.uint8)
    for _ in range(rng.randint(1, 6)):
        corner, other = ((rng.randrange(width), rng.randrange(height)) for _ in range(2))
        shade, thickness, shape = rng.randint(100, 255), rng.randint(1, 3), rng.random()
        if shape < 0.35:
            cv2.rectangle(ink, corner, other, shade, rng.choice([thickness, thickness, -1]))
        elif shape < 0.6:
            cv2.circle(
                ink, corner, rng.randint(2, 2 + height // 2), shade, rng.choice([thickness, -1]), cv2.LINE_AA
            )
        else:
            scribble(rng, ink, thickness)
    return ink
