"""The layout stage: a page's lines in, its blocks and its lines in reading order out."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from glyphline.core.result import RUNNING, GridCell, Kind, Line, Region, Word
from glyphline.decoding.bidirectional import has_right_to_left, mostly_leftward
from glyphline.models.runtime import Runner
from glyphline.pipeline.layout.blocks import Group, grouped
from glyphline.pipeline.layout.cells import table_cells
from glyphline.pipeline.layout.direction import order_in_row, table_runs_leftward
from glyphline.pipeline.layout.frame import Frame, quads_of
from glyphline.pipeline.layout.graph import page_graph
from glyphline.pipeline.layout.grid import table_grid
from glyphline.pipeline.layout.measures import enclosing, mirrored
from glyphline.pipeline.layout.order import Item, fit_in_row, in_order, in_rows, items_of
from glyphline.pipeline.layout.sketch import Sketch, in_a_mirror, sketched, words_of


@dataclass(frozen=True)
class LayoutNetworks:
    page: Callable[[], Runner]  # Each is loaded when a page first needs it.
    table: Callable[[], Runner]


class Layout(NamedTuple):
    lines: tuple[Line, ...]  # In reading order. One that ran over several cells is cut between its words.
    regions: tuple[Region, ...]
    angle: float  # In degrees.


class _Block(NamedTuple):
    kind: Kind
    box: np.ndarray
    rows: list[list[tuple[Line, int | None]]]  # Each line with the index of its cell.
    cells: tuple[GridCell, ...] = ()


def lay_out(lines: Sequence[Line], pixels: np.ndarray, networks: LayoutNetworks) -> Layout:
    if not lines:
        return Layout((), (), 0.0)
    has_leftward = any(has_right_to_left(line.text) for line in lines)
    sketch, frame = sketched(lines, pixels, has_leftward and mostly_leftward(line.text for line in lines))
    items = items_of(sketch.boxes.tolist())
    blocks: list[_Block] = []
    last: list[Item] = []  # The row of the block before, if that is all of it.
    read_table = _table_in_its_direction if has_leftward else _table
    for group in _groups(sketch, networks.page()):
        if group.kind == "table" and (table := read_table(group, lines, sketch, frame, networks.table())):
            blocks.append(table)
            last = []
            continue
        rows = in_rows(items[node] for node in group.nodes if node < len(items))
        kind = "paragraph" if group.kind == "table" else group.kind
        block = _Block(kind, group.box, [[(lines[item.number], None) for item in row] for row in rows])
        row = rows[0] if len(rows) == 1 and kind != "figure" else []
        is_beside = last and row and row[0].left > last[-1].left and fit_in_row(row[0], last) > 0.45
        if is_beside and (kind in RUNNING) == (blocks[-1].kind in RUNNING):
            blocks[-1], last = _side_by_side(blocks[-1], block), last + row
        else:
            blocks.append(block)
            last = row
    if has_leftward:
        blocks = [block if block.cells else _in_reading_order(block, frame) for block in blocks]
    quads = frame.quads(np.array([block.box for block in blocks]))
    regions = (Region(block.kind, quad, block.cells) for block, quad in zip(blocks, quads, strict=True))
    rows_of_page = ((index, row) for index, block in enumerate(blocks) for row in block.rows)
    ordered = (
        replace(line, row=number, paragraph=index, cell=cell)
        for number, (index, row) in enumerate(rows_of_page)
        for line, cell in row
    )
    return Layout(tuple(ordered), tuple(regions), frame.degrees)


def _groups(sketch: Sketch, network: Runner) -> list[Group]:
    graph = page_graph(sketch)
    kinds, same, follows = network.run(graph.nodes, None, edges=graph.edges, neighbours=graph.neighbours)
    boxes = np.vstack([sketch.boxes, sketch.graphics.boxes])
    groups = grouped(boxes, len(sketch.boxes), kinds, graph.neighbours, same)
    return in_order(groups, graph.neighbours, follows)


def _side_by_side(left: _Block, right: _Block) -> _Block:
    """Two blocks of one row as one, since a label and its value belong together."""
    wider = max(left, right, key=lambda block: float(block.box[2] - block.box[0]))
    return _Block(wider.kind, enclosing(np.array([left.box, right.box])), [left.rows[0] + right.rows[0]])


def _in_reading_order(block: _Block, frame: Frame) -> _Block:
    orders = (order_in_row([line.text for line, _ in row], frame.is_mirrored) for row in block.rows)
    return block._replace(
        rows=[[row[n] for n in order] for row, order in zip(block.rows, orders, strict=True)]
    )


def _table_in_its_direction(
    group: Group, lines: Sequence[Line], sketch: Sketch, frame: Frame, network: Runner
) -> _Block | None:
    chosen = [node for node in group.nodes if node < len(lines)]
    rows = [
        [lines[chosen[item.number]].text for item in row]
        for row in in_rows(items_of(sketch.boxes[chosen].tolist()))
    ]
    if table_runs_leftward(rows, frame.is_mirrored) == frame.is_mirrored:
        return _table(group, lines, sketch, frame, network)
    table = _table(replace(group, box=mirrored(group.box)), lines, *in_a_mirror(sketch, frame), network)
    return table and table._replace(box=mirrored(table.box))


def _table(
    group: Group, lines: Sequence[Line], sketch: Sketch, frame: Frame, network: Runner
) -> _Block | None:
    """None for what turns out to have a single row, or a single column and no frame."""
    chosen = [node for node in group.nodes if node < len(lines)]
    words = words_of(lines, chosen, frame)
    if (grid := table_grid(sketch, words, group.box)) is None:
        return None
    found = table_cells(grid, network.run(grid.features[None])[0][0])
    if found.shape[0] < 2 or (found.shape[1] < 2 and len(chosen) == len(group.nodes)):
        return None
    placed = zip(
        words.lines.tolist(),
        found.of_words.tolist(),
        (word for n in chosen for word in lines[n].words),
        strict=True,
    )
    pieces = [
        (cell, _part(lines[number], tuple(word for *_, word in run)))
        for (number, cell), run in groupby(placed, key=lambda one: one[:2])
    ]
    cells = tuple(
        GridCell(*span, quad, span[0] < found.header_rows)
        for span, quad in zip(found.spans, frame.quads(found.boxes), strict=True)
    )
    rows = groupby(_cell_by_cell(pieces, frame), key=lambda pair: cells[pair[1]].row)
    return _Block("table", enclosing(found.boxes), [list(row) for _, row in rows], cells)


def _cell_by_cell(pieces: list[tuple[int, Line]], frame: Frame) -> Iterator[tuple[Line, int]]:
    held = defaultdict(list)
    for item in items_of(frame.boxes(quads_of([line for _, line in pieces])).tolist()):
        held[pieces[item.number][0]].append(item)
    for cell, items in sorted(held.items()):
        for row in in_rows(items) if len(items) > 1 else [items]:
            lines = [pieces[item.number][1] for item in row]
            order = order_in_row([line.text for line in lines], frame.is_mirrored) if row[1:] else [0]
            yield from ((lines[index], cell) for index in order)


def _part(line: Line, words: tuple[Word, ...]) -> Line:
    if len(words) == len(line.words):
        return line
    start = np.array(line.quad[0])
    first, *_, last = sorted([*words, words[0]], key=lambda word: np.hypot(*(word.quad[0] - start)))
    quad = first.quad[0], last.quad[1], last.quad[2], first.quad[3]
    return replace(line, text=" ".join(word.text for word in words), quad=quad, words=words)
