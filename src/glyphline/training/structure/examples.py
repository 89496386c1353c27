"""Labelled pages as the layout stage meets them: read, sketched, and matched to the truth."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from glyphline.core.files import atomic_path
from glyphline.core.result import KINDS, Line, Region
from glyphline.core.version import __version__
from glyphline.inputs.opening import open_pages
from glyphline.labels.structure import LabelledPage, read_structure
from glyphline.models.store import find_model
from glyphline.options import ReadOptions
from glyphline.pipeline.layout.frame import Frame, quads_of
from glyphline.pipeline.layout.measures import usual_height
from glyphline.pipeline.layout.sketch import Sketch, Words, sketched, words_of
from glyphline.pipeline.networks import Networks, load_networks
from glyphline.pipeline.page import find_lines
from glyphline.pipeline.trace import Trace
from glyphline.progress import track
from glyphline.workers.threads import Workers

CACHE_NAME = ".sketches"


class TableExample(NamedTuple):
    words: Words
    box: np.ndarray
    cells: np.ndarray  # The boxes of the true cells,
    spans: np.ndarray  # and their row, column, row span, column span, and whether they are headers.
    owners: np.ndarray  # The index of each word's cell.


class Example(NamedTuple):
    sketch: Sketch
    kinds: np.ndarray  # Of the true blocks, in reading order.
    owners: np.ndarray  # The index of each line's and then each graphic's block, or -1.
    tables: list[TableExample]


def load_examples(labels: Path) -> list[Example]:
    """Those that have text. Reading takes most of the time, so each is kept in a folder beside the labels."""
    folder = labels.parent / CACHE_NAME
    folder.mkdir(exist_ok=True)
    examples = [_cached(page, folder) for page in track(read_structure(labels), f"Reading {labels}")]
    return [example for example in examples if len(example.sketch.boxes)]


def _cached(page: LabelledPage, folder: Path) -> Example:
    labels = f"{__version__} {page.size} {page.regions}".encode()
    path = folder / hashlib.sha256(labels + page.image.read_bytes()).hexdigest()[:32]
    if not path.exists():
        content = msgspec.msgpack.encode(matched(page, *read_lines(page.image)), enc_hook=_packed)
        with atomic_path(path) as temporary:
            temporary.write_bytes(content)
    return msgspec.msgpack.decode(path.read_bytes(), type=Example, dec_hook=_unpacked)


def _packed(array: np.ndarray) -> tuple[str, tuple[int, ...], bytes]:
    return array.dtype.str, array.shape, array.tobytes()


def _unpacked(_: type, packed: tuple[str, tuple[int, ...], bytes]) -> np.ndarray:
    return np.frombuffer(packed[2], packed[0]).reshape(packed[1])


@cache
def _networks() -> Networks:
    return load_networks(find_model("default"))


def read_lines(image: Path) -> tuple[Sequence[Line], np.ndarray]:
    """The lines and the pixels of a file's first page."""
    page = next(open_pages(ReadOptions().origin(image), False, None)).load()
    return find_lines(page, _networks(), Workers(1), Trace()).lines, page.pixels


def matched(page: LabelledPage, lines: Sequence[Line], pixels: np.ndarray) -> Example:
    sketch, frame = sketched(lines, pixels)
    scale = np.divide(frame.size, page.size or frame.size)
    blocks = frame.boxes(quads_of(page.regions) * scale)
    kinds = np.array([KINDS.index(region.kind) for region in page.regions], int)
    owners = _holders(sketch.boxes, blocks, 0.3 * usual_height(sketch.boxes))
    tables = [
        _table(region, scale, words_of(lines, np.flatnonzero(owners == index).tolist(), frame), frame)
        for index, region in enumerate(page.regions)
        if region.cells and index in owners
    ]
    return Example(sketch, kinds, np.r_[owners, _drawn_in(sketch.graphics.boxes, blocks, kinds)], tables)


def _holders(boxes: np.ndarray, places: np.ndarray, reach: float) -> np.ndarray:
    """For each box, the smallest place that holds its centre, or else the nearest within reach, or -1."""
    if not len(places):
        return np.full(len(boxes), -1)
    centres = (boxes[:, None, :2] + boxes[:, None, 2:]) / 2
    gaps = np.maximum(places[:, :2] - centres, centres - places[:, 2:]).clip(0).sum(2)
    areas = (places[:, 2:] - places[:, :2]).prod(1)
    return np.where(gaps.min(1) <= reach, (gaps + areas / (1 + areas.max())).argmin(1), -1)


def _drawn_in(graphics: np.ndarray, blocks: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """For each graphic, the figure or table that it mostly lies in, or -1."""
    shared = np.minimum(graphics[:, None, 2:], blocks[:, 2:]) - np.maximum(
        graphics[:, None, :2], blocks[:, :2]
    )
    shares = shared.clip(0).prod(2) / (graphics[:, 2:] - graphics[:, :2]).prod(1)[:, None]
    shares *= np.isin(kinds, [KINDS.index("figure"), KINDS.index("table")])
    return np.column_stack([np.full(len(graphics), 0.7), shares]).argmax(1) - 1


def _table(region: Region, scale: np.ndarray, words: Words, frame: Frame) -> TableExample:
    boxes = frame.boxes(quads_of([region, *region.cells]) * scale)
    spans = [
        (cell.row, cell.column, cell.row_span, cell.column_span, cell.is_header) for cell in region.cells
    ]
    return TableExample(words, boxes[0], boxes[1:], np.array(spans), _holders(words.boxes, boxes[1:], np.inf))
