"""Whatever the boxes, no stage, format or measure fails, makes a NaN or loses text."""

import csv
import io
from collections import Counter
from dataclasses import replace

import numpy as np
import openpyxl
import pypdfium2
import pytest
from drawing import draw_at
from lxml import etree, html
from markdown_it import MarkdownIt
from odd_boxes import HEIGHT, KINDS, WIDTH, odd_sets
from PIL import Image
from placing import SHIPPED

from glyphline import Document, GridCell, Region
from glyphline.core import geometry
from glyphline.core.result import Line, Page, Word
from glyphline.decoding import Decoding
from glyphline.decoding.greedy import Decoded
from glyphline.evaluation.calibration import right_on_page
from glyphline.evaluation.evaluate import Sample
from glyphline.evaluation.hard import with_images
from glyphline.evaluation.metrics import page_scores
from glyphline.inputs.origin import Origin
from glyphline.labels import Box, Label, read_labels
from glyphline.models.manifest import RecognizerSpec
from glyphline.outputs import Format, write
from glyphline.pipeline.detect import headlines, levelling, scales
from glyphline.pipeline.detect.detector import Detection, Detector
from glyphline.pipeline.detect.erasing import erased
from glyphline.pipeline.detect.fragments import joined
from glyphline.pipeline.detect.gutters import cut_at_gutters
from glyphline.pipeline.detect.missed import small_print_spots
from glyphline.pipeline.layout.stage import lay_out
from glyphline.pipeline.layout.words import build_line
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.refine.overlaps import joined_where_doubled, without_known
from glyphline.pipeline.scripts.unknown import notes_on_lost_text
from glyphline.pipeline.select import select

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
ALL = [*KINDS, "mixed"]
every_kind = pytest.mark.parametrize("kind", ALL)
PICTURE = draw_at((WIDTH, HEIGHT), [(5, y, "Some 12.50 words here") for y in range(0, HEIGHT, 30)], mode="L")
PIXELS = np.asarray(PICTURE)


def as_line(text, quad):
    """As a PDF's own text is: not cut to the page."""
    corners = tuple(map(tuple, quad.tolist()))
    return Line(text, 1.0, corners, tuple(Word(word, 1.0, corners) for word in text.split()), embedded=True)


def as_reading(text, quad, probability=0.99, vertical=False):
    decoded = Decoded(list(text), [probability] * len(text), [n + 0.5 for n in range(len(text))])
    return Reading(quad, decoded, 1 / len(text), PIXELS[:30], vertical)


def are_finite(quads):
    return all(np.shape(quad) == (4, 2) and np.isfinite(quad).all() for quad in quads)


@every_kind
def test_touching_finds_what_comparing_every_pair_does(kind, monkeypatch):
    monkeypatch.setattr(geometry, "_MOST_COMPARED", 4)
    for boxes in odd_sets(kind, [7]):
        quads = [quad for _, quad in boxes]
        ends = [(quad.min(0), quad.max(0)) for quad in quads]
        expected = [[n for n, (c, d) in enumerate(ends) if (a < d).all() and (c < b).all()] for a, b in ends]
        assert geometry.touching(quads, quads) == expected


@every_kind
def test_the_detectors_steps(kind, reader):
    for boxes in odd_sets(kind):
        quads = [quad for _, quad in boxes]
        merged, cut = joined(quads, 0), cut_at_gutters(quads, PIXELS)
        assert bool(quads) <= len(merged) <= len(quads) <= len(cut) and are_finite(merged + cut)
        assert abs(levelling.tilt_of(quads)) <= 90
        assert 0 < scales.scale_for_boxes(quads, 1, reader.model.manifest.detector) <= scales.MOST_ENLARGEMENT
        assert erased(PIXELS, quads).shape == PIXELS.shape
        assert are_finite(small_print_spots(PIXELS, quads))
        texts = headlines.ordinary_text(quads)
        assert not any(headlines.is_headline(quad, np.inf, texts, texts) for quad in quads)


@every_kind
def test_choosing_among_readings_and_boxing_their_words(kind):
    for boxes in odd_sets(kind):
        readings = [as_reading(*box, [0.99, 0.99, 0.5][n % 3], n % 5 == 4) for n, box in enumerate(boxes)]
        readings[:1] = [replace(one, headline=True) for one in readings[:1]]
        kept = select(readings, RecognizerSpec())
        assert set(kept) <= set(readings) and not notes_on_lost_text(kept, kept, RecognizerSpec(), True)
        apart = joined_where_doubled(readings, lambda quad: as_reading("?", quad, 0.1))
        assert bool(apart) == bool(readings)
        apart += without_known(readings, [as_line(*box) for box in boxes[::2]])
        for reading in (*readings, *apart):
            line = build_line(reading, PIXELS.shape)
            assert Counter(line.text) == Counter(reading.text)
            for word in line.words:
                assert are_finite(character.quad for character in word.characters)
                assert all(0 <= x <= WIDTH and 0 <= y <= HEIGHT for x, y in word.quad)


@every_kind
def test_reading_order_keeps_every_word(kind):
    for boxes in odd_sets(kind, (2, 7, 13, 27, 60)):
        lines = [as_line(*box) for box in boxes]
        ordered, _, angle = lay_out(lines, PIXELS, SHIPPED)
        assert Counter(word for one in ordered for word in one.words) == Counter(
            word for one in lines for word in one.words
        )
        assert -180 < angle <= 180
        assert [one.row for one in ordered] == sorted(one.row for one in ordered)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "huge"])
def test_a_page_is_read_whatever_the_detector_boxes(kind, reader, monkeypatch):
    quads = [quad for _, quad in next(odd_sets(kind, [5]))]
    found = Detection(quads[1:], PIXELS, PIXELS, tuple(quads[:1]))
    monkeypatch.setattr(Detector, "detect", lambda *_: found)
    page = reader.read(PICTURE, decoding=Decoding(pattern=r"\d+\.\d\d")).pages[0]
    assert are_finite(line.quad for line in (*page.lines, *page.unmatched))
    assert page.no_match == (not page.lines)


@pytest.mark.parametrize("format", list(Format))
def test_every_format_is_written(format, tmp_path):
    PICTURE.save(source := tmp_path / "page.png")
    for kind in ALL:
        for number, boxes in enumerate(odd_sets(kind, [7])):
            lines, _, angle = lay_out([as_line(*box) for box in boxes], PIXELS, SHIPPED)
            lines = tuple(replace(line, embedded=False) for line in lines)
            page = Page(str(source), 1, WIDTH, HEIGHT, lines, angle, origin=Origin.of(source))
            if format in (Format.csv, Format.xlsx, Format.figures):
                if not lines:
                    continue
                page = as_table_and_figures(page)
            write(format, [page], path := tmp_path / f"{kind}{number}{format.suffix}")
            # Running text has no spaces between rows of Chinese.
            expected = Counter("".join(page.text.split()) if format.flows else page.text.split())
            assert words_in(format, path) in (None, expected), kind


def as_table_and_figures(page):
    """A row for each line, and a figure in its place."""
    cells = tuple(GridCell(row, 0, 1, 1, line.quad) for row, line in enumerate(page.lines))
    lines = tuple(replace(line, row=row, paragraph=0, cell=row) for row, line in enumerate(page.lines))
    figures = (Region("figure", line.quad) for line in lines)
    return replace(page, lines=lines, layout=(Region("table", lines[0].quad, cells), *figures))


def words_in(format, path):
    """None for the formats that hold pixels, once they have opened. Of running text, the characters."""
    if format is Format.overlay:
        Image.open(path).verify()
    elif format is Format.pdf:
        assert len(pypdfium2.PdfDocument(path.read_bytes())) == 1
    elif format is Format.labels:
        assert len(read_labels(path / "pages.txt")) == 1
    elif format is Format.figures:
        assert all(Image.open(file).size for file in path.iterdir())
    elif format in (Format.csv, Format.xlsx):
        rows = csv.reader(path.open()) if format is Format.csv else openpyxl.load_workbook(path).active.values
        return Counter(" ".join(f"{it:,.2f}" if isinstance(it, float) else str(it) for (it,) in rows).split())
    elif format in (Format.markdown, Format.html):
        text = path.read_text("utf-8")
        root = html.document_fromstring(
            text if format is Format.html else f"<body>{MarkdownIt().render(text)}"
        )
        return Counter("".join(root.body.text_content().split()))
    elif format in (Format.json, Format.jsonl):
        return Counter(word for line in Document.load(path).pages[0].lines for word in line.text.split())
    elif format is Format.tsv:
        return Counter(row.split("\t")[-1] for row in path.read_text("utf-8").split("\n") if row[:1] == "5")
    elif format in (Format.text, Format.layout):
        return Counter(path.read_text("utf-8").split())
    else:
        words = '//*[@class="ocrx_word"]/text() | //@CONTENT | //*[local-name()="Word"]/*/*/text()'
        return Counter(etree.parse(path).xpath(words))
    return None


@every_kind
def test_the_measures_and_their_crops(kind):
    PICTURE.save(content := io.BytesIO(), "PNG")
    label = Label(content.getvalue(), "page")
    for pairs in odd_sets(kind, (2, 7)):
        boxes = [Box(*pair) for pair in pairs]
        assert all(0 <= score <= 100 for score in page_scores([(boxes, boxes[::-1])]).values())
        assert len(right_on_page(boxes, boxes)) == len(boxes)
        crops = [crop for _, crop in with_images(Sample(label, box, box.text, None) for box in boxes)]
        assert len(crops) == len(boxes) and all(crop.size for crop in crops)
