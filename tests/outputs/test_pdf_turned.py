"""Skewed and turned pages: the order in which their text copies out, and `upright`."""

import cmath
import math
import re
from dataclasses import replace

import numpy as np
import pikepdf
import pypdfium2 as pdfium
import pytest
from drawing import draw_page
from pdf_making import bounds, loaded, one_page, pdfium_text, pdftotext, text_at
from PIL import Image, ImageDraw

from glyphline import Document
from glyphline.outputs.pdf import write_text_only
from glyphline.outputs.upright import page_turn
from outputs.test_pdf_output import encoded, line_at, pages_of

SIDE = 1400
PROSE = [
    " ".join(f"{letter}{'ord'[: 1 + (n + row) % 3]}{n}" for n in range(12))
    for row, letter in enumerate("abcdef")
]
CHINESE = ["".join(chr(0x4E00 + 40 * row + n) for n in range(28)) for row in range(6)]
BILL = [("3 Dumplings", "16.50"), ("1 Green tea", "4.00"), ("2 Noodle soups", "23.80"), ("Total", "44.30")]


def letter_at(degrees):
    """A title and paragraphs with indents and short last lines, in boxes of slightly different heights."""
    turn, middle = cmath.rect(1, math.radians(degrees)), complex(SIDE, SIDE) / 2
    places = [(250, -80, 2, 48)] + [
        (40 * (row == 0), 170 * paragraph + 34 * row, (11, 12, 12, 3)[row], 29 + (row + paragraph) % 3)
        for paragraph in range(4)
        for row in range(4)
    ]
    lines = []
    for number, (x, y, words, height) in enumerate(places):
        corner = middle + complex(x - 450, y - 300) * turn
        text = " ".join(f"{chr(97 + number)}{'ord'[: 1 + n % 3]}{n:02}" for n in range(words))
        lines.append(line_at(corner.real, corner.imag, text, height, degrees, 13 / 30))
    return lines


def copied(path, *options):
    return [" ".join(line.split()) for line in pdftotext(path, *options).splitlines() if line.strip()]


def lines_at(degrees, rows, pitch=0.5, **options):
    """Rows of cells, turned about the page's middle."""
    turn, middle = cmath.rect(1, math.radians(degrees)), complex(SIDE, SIDE) / 2
    lines = []
    for number, row in enumerate(rows):
        for column, text in enumerate([row] if isinstance(row, str) else row):
            corner = middle + complex(-450 + 700 * column, -200 + 34 * number) * turn
            line = line_at(corner.real, corner.imag, text, degrees=degrees, pitch=pitch)
            if pitch == 1:
                cuts = tuple(np.linspace(0, 1, len(text) + 1))
                line = replace(line, words=(replace(line.words[0], cuts=cuts),))
            lines.append(replace(line, row=number, **options))
    return lines


def smudged(lines):
    """A scan with a smudge for each word."""
    scan = Image.new("L", (SIDE, SIDE), 255)
    for word in (word for line in lines for word in line.words):
        a, b, c, d = np.array(word.quad)
        ImageDraw.Draw(scan).line([*(a + d) / 2, *(b + c) / 2], 0, 6)
    return scan


@pytest.fixture
def searchable(tmp_path):
    def run(lines, degrees, **options):
        [page] = pages_of(encoded(smudged(lines)), *lines)
        Document((replace(page, angle=degrees),)).save(tmp_path / "out.pdf", **options)
        return tmp_path / "out.pdf"

    return run


@pytest.mark.parametrize("degrees", [1, -1, 2.4, -2.4, 3, -3, 5, -5, 10, -10, 91.5, 181.5])
@pytest.mark.parametrize(("rows", "pitch"), [(PROSE, 0.5), (CHINESE, 1)], ids=["latin", "chinese"])
def test_poppler_copies_the_lines_of_a_skewed_scan_whole(searchable, degrees, rows, pitch):
    assert pdftotext(searchable(lines_at(degrees, rows, pitch), degrees)).splitlines() == rows


@pytest.mark.parametrize("degrees", [0, 0.5, -2, 3, -3, 5, -5, 7, -7, 10, -10, 90, 180, 268.5, 270, 271])
def test_paragraphs_copy_out_in_order_and_each_word_is_found_on_its_ink(searchable, degrees):
    lines = letter_at(degrees)
    path, texts = searchable(lines, degrees), [line.text for line in lines]
    assert copied(path) == copied(path, "-layout") == texts
    assert pdfium_text(path).split() == " ".join(texts).split()
    assert [line.text for line in loaded(path)[0].embedded] == texts

    found = re.findall(r'xMin="(.*)" yMin="(.*)" xMax="(.*)" yMax="(.*)">(.*)</w', pdftotext(path, "-bbox"))
    in_poppler = {text: np.array(box, float) * 200 / 72 for *box, text in found}
    with pdfium.PdfDocument(path) as pdf:
        page = pdf[0].get_textpage()
        for word in (word for line in lines for word in line.words):
            middle, box = np.mean(word.quad, 0), in_poppler[word.text]
            assert (box[:2] < middle).all() and (middle < box[2:]).all()
            page.count_rects(*page.search(word.text).get_next())
            left, bottom, right, top = np.array(page.get_rect(0)) * 200 / 72
            error = np.abs([left, SIDE - top, right, SIDE - bottom] - bounds(word.quad)).max()
            assert error < (10 if 3 <= abs(degrees) <= 10 else 22)


@pytest.mark.parametrize("degrees", [1.5, -2, 4, -7])
def test_poppler_keeps_each_amount_of_a_skewed_bill_beside_its_item(searchable, degrees):
    assert copied(searchable(lines_at(degrees, BILL), degrees), "-layout") == list(map(" ".join, BILL))


def test_skewed_lines_are_plain_text_where_pdfium_would_misplace_a_span(searchable, tmp_path):
    def has_spans(path):
        with pikepdf.open(path) as pdf:
            return any(str(each.operator) == "BDC" for each in pikepdf.parse_content_stream(pdf.pages[0]))

    lines = letter_at(5)
    assert has_spans(searchable(lines, 5)) and not has_spans(searchable(letter_at(1), 1))
    assert not has_spans(searchable(letter_at(95), 95))
    [page] = pages_of(one_page(size=(504, 504), Rotate=90), *lines)
    Document((page,)).save(tmp_path / "rotated.pdf")
    with (tmp_path / "plugin.pdf").open("wb") as stream:
        write_text_only(page, stream)
    assert not has_spans(tmp_path / "rotated.pdf") and not has_spans(tmp_path / "plugin.pdf")
    rare = [*CHINESE[:-1], "𠮷" + CHINESE[-1]]
    assert "".join(pdfium_text(searchable(lines_at(5, rare, 1), 5)).split()) == "".join(rare)


@pytest.mark.parametrize("degrees", [0, 2, -2, 2.5, 5, -5, 9, 88, 92, 180, 183, 271])
@pytest.mark.parametrize("rows", [PROSE, BILL], ids=["prose", "bill"])
def test_pdfium_copies_in_order_and_glyphline_finds_the_lines_on_their_ink(searchable, degrees, rows):
    lines = lines_at(degrees, rows)
    path = searchable(lines, degrees)
    assert pdfium_text(path).split() == " ".join(line.text for line in lines).split()
    found = loaded(path)[0].embedded
    assert [line.text for line in found] == [line.text for line in lines]
    assert np.abs(np.subtract([line.quad for line in found], [line.quad for line in lines])).max() < 7


@pytest.mark.parametrize("degrees", [4, -4])
def test_a_skewed_bill_reads_back_as_its_scan_does(reader, degrees):
    page = draw_page([f"{item:<50}{amount}" for item, amount in BILL * 2], 30)
    scan = reader.read(page.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white"))
    [again] = reader.read(scan.to_pdf()).pages
    assert all(line.embedded for line in again.lines)
    assert again.text == scan.text and abs(again.angle - scan.pages[0].angle) < 0.3


@pytest.mark.parametrize("degrees", [0, 90, 178, -90])
def test_upright_pages_copy_out_in_order(searchable, degrees):
    path = searchable(lines_at(degrees, PROSE), degrees, upright=True)
    with pikepdf.open(path) as pdf:
        assert pdf.pages[0].rotation == -round(degrees / 90) % 4 * 90
    assert pdftotext(path).splitlines() == PROSE
    assert pdfium_text(path).split() == " ".join(PROSE).split()


def test_upright_adds_to_a_pages_own_rotation_also_without_new_text(reader):
    source = one_page(text_at(20, 100, "Monday morning"), Rotate=270)
    [turned], [plain] = (
        loaded(reader.read(source).to_pdf(upright=True)),
        loaded(one_page(text_at(20, 100, "Monday morning"))),
    )
    assert np.array_equal(turned.pixels, plain.pixels)


def test_columns_of_upright_characters_are_not_turned():
    assert page_turn(lines_at(90, CHINESE, 1, vertical=True), 90) == (0, 168)
    assert page_turn(lines_at(180, CHINESE, 1, vertical=True), 180).degrees == 90
    assert page_turn(lines_at(90, CHINESE, 1), 90).degrees == 90
    assert page_turn(lines_at(90, CHINESE, 1, embedded=True), 90) == page_turn([], 0) == (0, 0)


def test_the_command_takes_upright_for_pdf_alone(read):
    draw_page(["A page on its side"], 32).rotate(90, expand=True).save("side.png")
    assert read("a.png", "side.png", "--upright", "-o", "out.pdf").code == 0
    with pikepdf.open("out.pdf") as pdf:
        assert [page.rotation for page in pdf.pages] == [0, 90]
    result = read("a.png", "--upright")
    assert result.code == 2 and "only --format pdf" in " ".join(result.errors)
