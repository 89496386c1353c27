"""From pages to the passages of a running document."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from glyphline.core.blocks import Block
from glyphline.core.result import RUNNING, Kind, Page
from glyphline.core.script_codes import NO_LETTERS, script_of
from glyphline.decoding.bidirectional import mostly_leftward, runs_leftward
from glyphline.outputs.flow import prose
from glyphline.outputs.flow.code import code_lines
from glyphline.outputs.flow.headings import Heading, Outline
from glyphline.outputs.flow.lists import Marker, Nesting, items_in, marker_of, printed_marker
from glyphline.outputs.flow.rows import Row, measured, usual_height
from glyphline.outputs.flow.tables import Grid, Joiner
from glyphline.outputs.folders import figure_name
from glyphline.outputs.formats import WriteOptions
from glyphline.outputs.parts import follows, starts_source
from glyphline.outputs.text import source_heading

_PAGES_AHEAD = 40  # Later pages tell the levels of headings and the spelling of broken words.
_FLOATS = ("figure", "table", "caption", "footnote", *RUNNING)


@dataclass
class Passage:
    """A block, with its other parts if it runs on."""

    kind: Kind
    lines: list[str] = field(default_factory=list)  # A line break stands between each two.
    level: int = 0  # Of a title or heading from 1, and of a list item from 0.
    marker: Marker = field(default_factory=Marker)
    grid: Grid | None = None
    link: str | None = None  # The URL of a figure's image.
    script: str = NO_LETTERS  # Both are those of its first block.
    right_to_left: bool = False


@dataclass
class _Draft:
    passage: Passage
    page: int  # The count of the last page that added to it.
    rows: list[str] = field(default_factory=list)
    breaks: list[bool] = field(default_factory=list)
    heading: Heading | None = None


def passages(pages: Iterable[Page], options: WriteOptions) -> Iterator[Passage]:
    source, previous = _Source(options), None
    for count, page in enumerate(pages, 1):
        if previous is None or starts_source(previous, page):
            yield from source.finished(count)
            source = _Source(options)
            if options.many_sources:
                yield Passage("header", [source_heading(page)])
        source.add(page, count, previous is not None and follows(previous, page))
        yield from source.finished(count - _PAGES_AHEAD)
        previous = page
    if previous:
        yield from source.finished(count + 1)


class _Source:
    """The drafts of one input's passages, which its next page may still add to."""

    def __init__(self, options: WriteOptions) -> None:
        self._options = options
        self._drafts: deque[_Draft] = deque()
        self._words: set[str] = set()
        self._outline, self._nesting, self._joiner = Outline(), Nesting(), Joiner()
        self._tables: dict[int, _Draft] = {}  # Those of the last page, by the identity of their grids.
        self._open: tuple[_Draft, list[Row]] | None = None  # The last running text, and its last block.
        self._has_turned = self._has_float = False  # Since then.
        self._is_leftward = False  # Of the last page.

    def finished(self, page: int) -> Iterator[Passage]:
        """Takes out those that ended before this page."""
        while self._drafts and self._drafts[0].page < page:
            draft = self._drafts.popleft()
            if draft.rows:
                draft.passage.lines = prose.as_lines(draft.rows, draft.breaks, self._words)
            if draft.heading:
                draft.passage.level = self._outline.level(draft.heading)
            yield draft.passage

    def add(self, page: Page, count: int, is_next: bool) -> None:
        if not is_next or (self._open and self._open[0].page < count - 2):  # One page may be all floats.
            self._open = None
        self._has_turned, self._is_leftward = True, mostly_leftward(line.text for line in page.lines)
        grids, earlier, self._tables = self._joiner.add(page), self._tables, {}
        listing: list[Row] = []
        for index, block in enumerate(page.blocks):
            if block.kind != "code":
                self._add_code(listing, count)
            if grid := grids.get(index):
                draft = earlier.get(id(grid)) or self._start(self._passage(block, grid=grid), count)
                self._tables[id(grid)], draft.page = draft, count
            elif block.kind == "code":
                rows = measured(block, page.angle)
                if listing and rows and not 0 < rows[0].middle - listing[-1].middle < 5 * rows[0].height:
                    self._add_code(listing, count)
                listing += rows  # An empty line parts blocks, but their indentation has one margin.
            elif block.kind == "list_item":
                for rows in items_in(measured(block, page.angle)):
                    self._add_text(block, rows, None, count)
            elif block.kind not in RUNNING or self._options.running_heads:
                self._add_text(block, measured(block, page.angle), self._link(page, count, index), count)
            self._has_float |= block.kind in _FLOATS
        self._add_code(listing, count)

    def _link(self, page: Page, count: int, index: int) -> str | None:
        if self._options.figures is None or page.blocks[index].kind != "figure":
            return None
        return quote(f"{self._options.figures}/{figure_name(count, page, index)}", errors="surrogateescape")

    def _passage(self, block: Block, **fields: Any) -> Passage:
        script = script_of(block.text)
        if script == "Hani":  # Its lines know what the page makes of that.
            script = next((line.script for line in block.lines if line.script in ("Jpan", "Kore")), script)
        leftward = self._is_leftward if script == NO_LETTERS else runs_leftward(block.text)
        return Passage(block.kind, script=script, right_to_left=leftward, **fields)

    def _start(self, passage: Passage, count: int) -> _Draft:
        if passage.kind != "list_item":
            self._nesting = Nesting()
        if passage.kind not in _FLOATS:
            self._open = None
        self._drafts.append(_Draft(passage, count))
        return self._drafts[-1]

    def _add_code(self, rows: list[Row], count: int) -> None:
        """Uses the rows up."""
        if rows:
            self._start(Passage("code", code_lines(rows)), count)
            rows.clear()

    def _add_text(self, block: Block, rows: list[Row], link: str | None, count: int) -> None:
        texts = [row.text for row in rows]
        if block.kind in ("figure", "formula") or not rows:
            if rows or link:
                self._start(self._passage(block, lines=texts, link=link), count)
            return
        self._words |= prose.words_of(" ".join(texts))
        is_heading = block.kind in ("title", "heading")
        is_moved = self._has_turned or bool(self._open and prose.is_elsewhere(self._open[1], rows))
        if self._open and self._runs_on(self._open[1], block.kind, rows, is_moved):
            draft = self._open[0]
            draft.page = count
            draft.breaks.append(False)
        else:
            draft = self._start(self._passage(block, level=int(is_heading)), count)
        if block.kind == "list_item" and not draft.rows:
            draft.passage.marker, draft.passage.level = (
                marker_of(texts[0]),
                self._nesting.depth(rows[0], is_moved),
            )
            texts[0] = texts[0][draft.passage.marker.length :]
        elif block.kind == "heading":
            draft.heading = self._outline.add(texts[0], usual_height(rows))
        self._outline.has_title |= block.kind == "title"
        draft.rows += texts
        draft.breaks += [False] * (len(rows) - 1) if is_heading else prose.kept_breaks(rows)
        if block.kind in ("paragraph", "list_item"):
            self._open, self._has_turned, self._has_float = (draft, rows), False, False

    def _runs_on(self, above: list[Row], kind: Kind, rows: list[Row], is_moved: bool) -> bool:
        """The rest of a list item has no marker, and may be taken for an item or for a paragraph."""
        text = rows[0].text
        is_rest = kind == "list_item" and text[0].islower() and not printed_marker(text)
        return (kind == "paragraph" or is_rest) and prose.runs_on(above, rows, is_moved or self._has_float)
