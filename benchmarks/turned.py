"""Scores labelled pages upright, turned and skewed, and measures what finding the direction costs."""

import argparse
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

import cv2
import numpy as np
from score import LabelledSet

from glyphline import Reader
from glyphline.inputs.opening import load_image
from glyphline.pipeline.refine import proposers

ANGLES = (0, 90, 180, 270, 7)


def turned(image: np.ndarray, degrees: float) -> tuple[np.ndarray, np.ndarray]:
    """The image turned clockwise on a white canvas, and the map back to the original."""
    height, width = image.shape
    warp = cv2.getRotationMatrix2D((0, 0), -degrees, 1)
    corners = cv2.transform(
        np.float64([[[0, 0], [width - 1, 0], [width - 1, height - 1], [0, height - 1]]]), warp
    )[0]
    warp[:, 2] -= corners.min(axis=0)
    size = np.ptp(corners, axis=0).round().astype(int) + 1
    return cv2.warpAffine(
        image, warp, size.tolist(), flags=cv2.INTER_CUBIC, borderValue=255
    ), cv2.invertAffineTransform(warp)


def read_turned(reader: Reader, images: list[str], degrees: int) -> tuple[list[list[dict[str, Any]]], int]:
    """Each page's lines in its upright pixels, and how many pages had a note."""
    canvases = [turned(load_image(Path(image)), degrees) for image in images]
    pages = list(reader.read_pages(canvas for canvas, _ in canvases))
    lines = [
        [
            {"text": line.text, "quad": cv2.transform(np.array([line.quad]), back)[0].tolist()}
            for line in page.lines
        ]
        for page, (_, back) in zip(pages, canvases, strict=True)
    ]
    return lines, sum(bool(page.notes) for page in pages)


def direction_cost(images: list[str]) -> float:
    """The loss of speed, in percent, against a reader that takes every line for upright."""
    reader = Reader(threads=1)

    def seconds(image: str) -> float:
        started = time.process_time()
        reader.read(image)
        return time.process_time() - started

    seconds(images[0])
    full = bare = 0.0
    for image in images:
        full += seconds(image)
        with (
            patch("glyphline.pipeline.page.page_turns", lambda *_: 0),
            patch.multiple(proposers, as_column=lambda *_: (), turned=lambda *_: ()),
            patch("glyphline.pipeline.detect.detector.tilt_of", lambda _: 0),
        ):
            bare += seconds(image)
    return 100 * (1 - bare / full)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", nargs="+", type=Path)
    parser.add_argument("--limit", type=int)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    reader = Reader()
    print(f"| Set | {' | '.join(f'{angle}°' for angle in ANGLES)} | Upright speed lost | Pages with a note |")
    print("|---" * (len(ANGLES) + 3) + "|")
    for labels in arguments.labels:
        pages = LabelledSet.load(labels, arguments.limit)
        results = [read_turned(reader, pages.images, angle) for angle in ANGLES]
        scores = " | ".join(f"{pages.score(lines):.1f}" for lines, _ in results)
        print(
            f"| {pages.name} | {scores} | {direction_cost(pages.images):.0f}% | {results[0][1]} |", flush=True
        )


if __name__ == "__main__":
    main()
