"""Each network's input, made the same way for training and for reading."""

from itertools import cycle

import cv2
import numpy as np

from glyphline.models.manifest import ClassifierSpec, DetectorSpec, Pixels, RecognizerSpec

BUCKET_RATIO = 1.16  # Between the widths to which the lines of a batch are stretched.
_PAGE_STEP = 32
_LEAST_DEVIATION = 4.0  # Keeps the noise of a blank crop from being blown up into strokes.


def as_grey(image: np.ndarray) -> np.ndarray:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def resized(image: np.ndarray, width: int, height: int) -> np.ndarray:
    """Bilinear, after halving while that alone would skip pixels. OpenCV's area filter is far slower."""
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)


def tensor(image: np.ndarray, pixels: Pixels) -> np.ndarray:
    """A grey or RGB uint8 image as float32, channels first."""
    if pixels.channels == "grey":
        image = as_grey(image)
        planes = [image]
    else:
        image = image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)
        planes = list(cv2.split(image)[:: -1 if pixels.channels == "bgr" else 1])
    if pixels.mean is None:
        mean, deviation = cv2.meanStdDev(image.reshape(len(image), -1))
        offsets, spreads = [mean.item()], [max(deviation.item(), _LEAST_DEVIATION)]
    else:
        offsets, spreads = [255 * value for value in pixels.mean], [255 * value for value in pixels.std]
    result = np.empty((len(planes), *image.shape[:2]), np.float32)
    for plane, scaled, offset, spread in zip(planes, result, cycle(offsets), cycle(spreads)):
        cv2.addWeighted(plane, 1 / spread, plane, 0, -offset / spread, scaled, cv2.CV_32F)  # In one pass.
    return result


def widened(crop: np.ndarray, factor: float) -> np.ndarray:
    return resized(crop, round(crop.shape[1] * factor), len(crop))


def line_width(crop: np.ndarray, spec: RecognizerSpec) -> int:
    steps = round(crop.shape[1] * spec.height / crop.shape[0] / spec.width_step)
    return max(2, steps) * spec.width_step


def line_input(crop: np.ndarray, spec: RecognizerSpec, width: int) -> np.ndarray:
    line = tensor(resized(crop, width, spec.height), spec.pixels)
    if width < spec.padded_width:
        return np.pad(line, ((0, 0), (0, 0), (0, spec.padded_width - width)))
    return line


def direction_input(crop: np.ndarray, spec: ClassifierSpec) -> np.ndarray:
    """The whole crop stretched, or a window on its middle, repeated if the crop is too short."""
    if spec.fit == "stretch":
        return tensor(resized(crop, spec.width, spec.height), spec.pixels)
    height, width = crop.shape[:2]
    seen = min(width, max(1, round(height * spec.width / spec.height)))
    start = (width - seen) // 2
    window = resized(crop[:, start : start + seen], max(1, round(seen * spec.height / height)), spec.height)
    return tensor(window, spec.pixels).take(np.arange(spec.width), axis=2, mode="wrap")


def page_input(image: np.ndarray, spec: DetectorSpec) -> np.ndarray:
    """Padded at the right and bottom to what the detector's strides divide."""
    below, right = -image.shape[0] % _PAGE_STEP, -image.shape[1] % _PAGE_STEP
    return tensor(cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_REPLICATE), spec.pixels)


def border_shade(image: np.ndarray) -> list[float]:
    """The usual value of each channel along the image's edges, which is most likely the paper's."""
    edges = np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
    return [float(value) for value in np.atleast_1d(np.median(edges, axis=0))]


def contrast_with_border(grey: np.ndarray) -> np.ndarray:
    """How far each pixel is from the paper, where ink may cover most of the image."""
    return cv2.absdiff(grey, np.full_like(grey, border_shade(grey)[0]))


def contrast_with_median(grey: np.ndarray) -> np.ndarray:
    """How far each pixel is from the paper, where rules may run along the edges."""
    return cv2.absdiff(grey, np.full_like(grey, np.median(grey[::3, ::3])))
