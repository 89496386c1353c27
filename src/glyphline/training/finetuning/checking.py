"""Finding the faults of a user's labels before any time is spent on them."""

import hashlib
import logging
import random
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glyphline.core.errors import InputError
from glyphline.inputs.opening import load_image
from glyphline.labels import Label, refuse_bad_rows
from glyphline.progress import track
from glyphline.reader import Reader
from glyphline.training.line_data import RealLine, lines_of

_MOST_EMPTY = 0.05
_LONGEST_LINE = 1000  # Characters.
_WORD = re.compile(r"[^\W\d_]{3,}")
_CASED_SHAPES = set("abdeghnqrt")  # Unlike c and C, these are never misread for their other case.
_LINES_READ_FOR_CASE = 100

logger = logging.getLogger(__name__)


class Checked(NamedTuple):
    label: Label
    lines: list[RealLine]
    image_digest: bytes


def checked(labels: Sequence[Label]) -> list[Checked]:
    """The labels that have usable lines, each once. Raises DataError for the bad rows."""
    problems = []
    first_seen: dict[tuple[bytes, ...], Checked] = {}
    for label in track(_finished(labels), "Checking the data"):
        if len(label.text) > _LONGEST_LINE:
            problems.append(f"{label.place}: over {_LONGEST_LINE:,} characters; an image holds one line")
            continue
        try:
            image = load_image(label.image)
            page_digest = None if label.boxes is None else _page_digest(label, image)
            lines = list(lines_of(label, image))
        except InputError as error:
            problems.append(f"{label.place}: {error}")
            continue
        if not lines:
            continue
        crops = tuple(map(digest, lines))
        first = first_seen.setdefault(crops, Checked(label, lines, page_digest or crops[0]))
        if [line.text for line in first.lines] != [line.text for line in lines]:
            logger.warning(
                "%s: left out, as %s gives the same image another text", label.place, first.label.place
            )
    refuse_bad_rows(problems)
    return [first_seen[crops] for crops in sorted(first_seen)]


def digest(line: RealLine) -> bytes:
    return hashlib.sha256(line.surroundings.tobytes()).digest()


def _finished(labels: Sequence[Label]) -> list[Label]:
    written = [label for label in labels if label.text or label.boxes is not None]
    if len(written) >= (1 - _MOST_EMPTY) * len(labels):
        return list(labels)
    logger.warning("so many empty labels may be unfinished ones, so they are left out")
    return written


def _page_digest(label: Label, image: np.ndarray) -> bytes:
    """Raises InputError for a box that is mostly off the page, as it would teach blank paper a text."""
    height, width = image.shape
    for number, box in enumerate(label.boxes or (), 1):
        left, top, right, bottom = box.bounds
        on_page = max(0, min(right, width) - max(left, 0)) * max(0, min(bottom, height) - max(top, 0))
        if not box.ignored and 2 * on_page < (right - left) * (bottom - top):
            raise InputError(f"box {number} lies outside the image of {width} x {height}; was that resized?")
    return hashlib.sha256(image.tobytes()).digest()


def lack_case(lines: Sequence[RealLine], model: str) -> bool:
    """Whether the labels were put in one case, though the print has both."""
    cased = [line for line in lines if line.text.lower() != line.text.upper()]
    uniform = max(sum(line.text.isupper() for line in cased), sum(line.text.islower() for line in cased))
    if not cased or uniform < 0.9 * len(cased):
        return False
    some = random.Random(0).sample(cased, min(len(cased), _LINES_READ_FOR_CASE))
    pages = Reader(model).read_pages([line.sample(None, False).image for line in some], single_line=True)
    recased = []  # For each word whose letters were read right.
    for line, page in zip(some, pages, strict=True):
        read = {word.lower(): word for word in _WORD.findall(page.text)}
        for word in _WORD.findall(line.text):
            if pairs := list(zip(word, read.get(word.lower(), ""), strict=False)):
                recased.append(any(a != b and a.lower() in _CASED_SHAPES for a, b in pairs))
    return sum(recased) >= max(3, 0.1 * len(recased))
