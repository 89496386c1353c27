"""DB's training targets and loss (Liao et al., arXiv 1911.08947), on maps of half the input's size."""

import math
from collections.abc import Mapping, Sequence

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from glyphline.core import geometry

UNCLIP_RATIO = 1.2
_LOWEST_TEXT = 6  # Pixels. Lower boxes are left out of the loss.
_STEEPNESS = 50
_LONE_EMPHASIS = 4
_NEGATIVES_A_POSITIVE = 3
_SUBPIXEL_BITS = 4


def shrink_distance(width: float, height: float) -> float:
    """The inset that reading's unclip step, area x ratio / perimeter, undoes exactly.

    The paper's own formula leaves a long line a kernel of a sixth of its height, which is under one map cell
    for small print, and which no single unclip ratio restores for both words and lines.
    """
    a, b = 4 * UNCLIP_RATIO + 8, 2 * (UNCLIP_RATIO + 1) * (width + height)
    return (b - math.sqrt(b * b - 4 * a * UNCLIP_RATIO * width * height)) / (2 * a)


def targets(quads: Sequence[np.ndarray], ignored: Sequence[bool], side: int) -> np.ndarray:
    """Five maps for a square input: kernels, where the loss counts, the threshold, its band, and weights."""
    kernels = np.zeros((side, side), np.uint8)
    counted, off_border = (np.ones((side // 2, side // 2), np.uint8) for _ in range(2))
    emphasis = np.ones(counted.shape, np.float32)
    reach = np.zeros(counted.shape, np.float32)
    for quad, is_ignored in zip(quads, ignored, strict=True):
        width, height = geometry.size(quad)
        if is_ignored or min(width, height) < _LOWEST_TEXT:
            cv2.fillConvexPoly(counted, _fixed_point(quad / 2), 0, shift=_SUBPIXEL_BITS)
            continue
        inset = shrink_distance(width, height)
        u, v = inset / width, inset / height
        cv2.fillConvexPoly(
            kernels, _fixed_point(geometry.part(quad, u, v, 1 - u, 1 - v)), 255, shift=_SUBPIXEL_BITS
        )
        band = _fixed_point(geometry.part(quad, -u, -v, 1 + u, 1 + v) / 2)
        cv2.fillConvexPoly(reach, band, inset / 2, shift=_SUBPIXEL_BITS)
        if max(width, height) < 1.5 * min(
            width, height
        ):  # By its few pixels alone, a lone "1" would not matter.
            cv2.fillConvexPoly(emphasis, _fixed_point(quad / 2), _LONE_EMPHASIS, shift=_SUBPIXEL_BITS)
        cv2.polylines(off_border, [_fixed_point(quad / 2)], True, 0, shift=_SUBPIXEL_BITS)
    # Averaged down, a kernel's edge keeps its place within a cell.
    soft = cv2.resize(kernels, counted.shape, interpolation=cv2.INTER_AREA) / np.float32(255)
    distance = np.minimum(cv2.distanceTransform(off_border, cv2.DIST_L2, 3), side)
    threshold = 0.3 + 0.4 * np.clip(1 - distance / np.maximum(reach, 1e-3), 0, 1)
    return np.stack(
        [soft, counted | (soft > 0), threshold, (reach > 0) * counted, emphasis], dtype=np.float32
    )


def _fixed_point(quad: np.ndarray) -> np.ndarray:
    return ((quad - 0.5) * (1 << _SUBPIXEL_BITS)).round().astype(np.int32)


def db_loss(
    probability_logits: Tensor, threshold_logits: Tensor, batch: Mapping[str, Tensor], smoothing: float = 0
) -> Tensor:
    kernels, counted, wanted_threshold, band, emphasis = batch["maps"].unbind(1)
    logits, threshold = probability_logits[:, 0].float(), threshold_logits[:, 0].float().sigmoid()

    wanted = kernels * (1 - smoothing) + smoothing / 2
    errors = F.binary_cross_entropy_with_logits(logits, wanted, reduction="none") * emphasis
    positive = kernels > 0
    positives = int(positive.sum())
    hard = min(errors.numel() - positives, max(_NEGATIVES_A_POSITIVE * positives, errors.numel() // 50))
    hardest = (errors * counted * ~positive).flatten().topk(hard, sorted=False).values
    mined = ((errors * positive).sum() + hardest.sum()) / (positives + hard)

    binary, inside = torch.sigmoid(_STEEPNESS * (logits.sigmoid() - threshold)) * counted, kernels >= 0.5
    dice = 1 - 2 * (binary * inside).sum() / (binary.sum() + inside.sum() + 1)
    border = ((threshold - wanted_threshold).abs() * band).sum() / (band.sum() + 1)
    return 5 * mined + dice + 5 * border
