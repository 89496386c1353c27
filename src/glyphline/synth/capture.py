"""What paper, scanners and cameras do. Images are float32 in 0..255 until `captured` ends them."""

import random
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from glyphline.synth.noise import clouds, grain, log_uniform


def sampled(ink: np.ndarray, height: int) -> np.ndarray:
    """Halving at most, bilinear sampling aliases about as much as a real scanner."""
    width = max(4, round(ink.shape[1] * height / ink.shape[0]))
    return cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA if height < 26 else cv2.INTER_LINEAR)


def on_paper(rng: random.Random, ink: np.ndarray, text_height: float) -> np.ndarray:
    paper = 255.0 if rng.random() < 0.4 else rng.uniform(150, 255)
    dark = rng.uniform(0, 60) if rng.random() < 0.7 else rng.uniform(40, paper - 55)
    if rng.random() < 0.08:  # The other side shows through.
        ink = np.maximum(ink, cv2.blur(cv2.flip(ink, -1), (3, 3)) * rng.uniform(0.04, 0.18))
    if rng.random() < 0.12:  # Dust and toner specks.
        specks = clouds(rng, ink.shape, max(1.0, text_height / rng.uniform(10, 30)))
        ink = np.maximum(ink, np.clip((specks - rng.uniform(1.9, 2.9)) * 3, 0, 1))
    if rng.random() < 0.03:
        ink = np.maximum(ink, _dithered_shade(rng, ink.shape, text_height))
    image = paper + ink * (dark - paper)
    if rng.random() < 0.3:
        image *= 1 + clouds(rng, ink.shape, text_height * rng.uniform(1, 10)) * rng.uniform(0.01, 0.1)
    return 255 - image if rng.random() < 0.05 else image


def _dithered_shade(rng: random.Random, shape: tuple[int, ...], text_height: float) -> np.ndarray:
    """A grey row of a table, in a scan of one bit. Small text was scanned finer than it is seen."""
    fineness = max(1.0, rng.uniform(26, 44) / text_height)
    size = round(shape[1] * fineness), round(shape[0] * fineness)
    dots = np.asarray(Image.new("L", size, rng.randint(8, 45)).convert("1"), np.float32)
    return cv2.resize(
        dots, (shape[1], shape[0]), interpolation=rng.choice([cv2.INTER_AREA, cv2.INTER_LINEAR])
    )


def backdrop(rng: random.Random, shape: tuple[int, ...], photos: Sequence[np.ndarray]) -> np.ndarray:
    """A piece of a photo or, without photos, of a cloudy texture."""
    height, width = shape
    if not photos:
        return np.clip(128 + clouds(rng, shape, log_uniform(rng, 3, 80)) * rng.uniform(5, 50), 0, 255)
    photo = rng.choice(photos)
    zoom = min(log_uniform(rng, 0.7, 3), photo.shape[0] / height, photo.shape[1] / width)
    down, across = max(1, int(height * zoom)), max(1, int(width * zoom))
    y, x = rng.randint(0, photo.shape[0] - down), rng.randint(0, photo.shape[1] - across)
    return cv2.resize(photo[y : y + down, x : x + across], (width, height)).astype(np.float32)


def on_sign(rng: random.Random, ink: np.ndarray, behind: np.ndarray) -> np.ndarray:
    """Light or dark lettering on a surface that keeps some of the texture `behind` it."""
    contrast = rng.uniform(40, 200)
    low = rng.uniform(0, 255 - contrast)
    surface, letters = (low, low + contrast) if rng.random() < 0.55 else (low + contrast, low)
    mean, spread = (float(value[0, 0]) for value in cv2.meanStdDev(behind))
    image = surface + (behind - mean) * min(2.0, contrast * 0.4 * rng.random() ** 1.5 / (spread + 1))
    if rng.random() < 0.4:
        # With a rim to set them off, letters may be nearly as light as the surface.
        letters = letters if rng.random() < 0.7 else letters + (surface - letters) * rng.uniform(0.3, 0.9)
        shade = letters + (
            rng.choice([-1, -1, 1]) if 70 < letters < 185 else np.sign(128 - letters)
        ) * rng.uniform(60, 180)
        image += _rim(rng, ink) * (min(max(shade, 0), 255) - image)
    if rng.random() < 0.3:  # Uneven light or paint.
        return image + ink * (letters + clouds(rng, ink.shape, rng.uniform(3, 40)) * contrast * 0.17 - image)
    return image + ink * (letters - image)


def _rim(rng: random.Random, ink: np.ndarray) -> np.ndarray:
    """An outline, a shadow, or the sides of raised letters."""
    kind = rng.random()
    if kind < 0.3:
        return cv2.dilate(ink, np.ones((3, 3), np.uint8))
    sweep = np.zeros((9, 9), np.uint8)
    reach = min(4, 1 + len(ink) // 12)
    cv2.line(sweep, (4, 4), (4 + rng.randint(-reach, reach), 4 + rng.randint(-reach, 1)), 1)
    sides = cv2.dilate(ink, sweep)
    return sides if kind < 0.7 else cv2.blur(sides, (3, 3)) * rng.uniform(0.4, 1)


def captured(rng: random.Random, image: np.ndarray, blur_limit: float, camera: bool) -> np.ndarray:
    """Blur by up to `blur_limit` pixels, add noise and compress. Returns uint8."""
    if camera and rng.random() < 0.3:
        length = 2 * int(rng.uniform(1, 1 + blur_limit * 1.6)) + 1
        streak = np.zeros((length, length), np.float32)
        offset = rng.randrange(length)
        cv2.line(streak, (0, offset), (length - 1, length - 1 - offset), 1.0)
        image = cv2.filter2D(image, -1, (streak.T if rng.random() < 0.3 else streak) / streak.sum())
    elif rng.random() < (0.85 if camera else 0.45):
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.3, max(0.35, blur_limit)))
    if rng.random() < 0.15:  # Scanners and phones sharpen.
        image = image + (image - cv2.blur(image, (3, 3))) * rng.uniform(0.5, 1.5)
    if rng.random() < 0.5:
        image = image + grain(rng, image.shape) * log_uniform(rng, 1, 10)
    pixels = cv2.convertScaleAbs(np.maximum(image, 0))
    if rng.random() < 0.5:
        _, encoded = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(30, 92)])
        decoded = cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE)
        assert decoded is not None
        return decoded
    return pixels
