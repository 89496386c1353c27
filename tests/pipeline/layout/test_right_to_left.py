"""A page in Hebrew or Arabic is read as its mirror image in Latin would be."""

import io
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from lxml import html
from placing import laid_out, line_at

from glyphline import Document
from glyphline.pipeline.layout.direction import order_in_row
from glyphline.pipeline.layout.traits import text_traits
from glyphline.serve.correcting import corrected

from .test_stage import as_page, every_cut, knowing, names


def from_right(text, right, top, width):
    """So far from the right edge of the page, with its first word there."""
    line = line_at(" ".join(text.split()[::-1]), 800 - right - width, top, width)
    return replace(line, text=text, words=line.words[::-1])


def paragraph(name, right, top, rows=3):
    return "paragraph", [from_right(f"{name} שלום עולם", right, top + 24 * n, 300) for n in range(rows)]


def table(rows, top=200):
    return "table", [
        from_right(text, 20 + 150 * x, top + 30 * y, 60)
        for y, row in enumerate(rows)
        for x, text in enumerate(row)
    ]


PRICES = (("פריט", "כמות", "מחיר"), ("USB", "3", "٩٫٥٠"), ("תה", "12", "١٬٢٠٠"))


def test_columns_go_from_right_to_left():
    blocks = [
        paragraph("א", 20, 20),
        paragraph("ב", 20, 120),
        paragraph("ג", 400, 20),
        paragraph("ד", 400, 120),
    ]
    layout = laid_out(*knowing(blocks))
    assert names(layout) == "אבגד"
    assert layout.regions[0].quad == ((480, 20), (780, 20), (780, 88), (480, 88))
    assert Document((as_page(layout),)).to_layout().split()[:4] == ["א", "שלום", "עולם", "ג"]


def test_a_label_comes_before_its_value():
    blocks = [("paragraph", [from_right(*one)]) for one in (("סך הכל", 20, 20, 90), ("9.50", 400, 20, 50))]
    assert as_page(laid_out(*knowing(blocks))).text == "סך הכל 9.50"


@pytest.mark.parametrize(
    ("texts", "leftward", "order"),
    [
        (["שם", "12", "Excel"], True, [0, 1, 2]),
        (["עיר", "York", "New", "גדולה"], True, [0, 2, 1, 3]),
        (["9.50", "Total"], True, [1, 0]),
        (["9.50", "מחיר"], False, [1, 0]),
        (["Name", "12", "שם"], False, [0, 1, 2]),
        (["1", "2"], True, [0, 1]),
    ],
)
def test_the_lines_of_a_row_that_run_against_their_page_are_turned_round(texts, leftward, order):
    assert order_in_row(texts, leftward) == order


def test_column_0_is_the_rightmost_in_every_format():
    page = as_page(laid_out(*knowing([paragraph("א", 20, 20), table(PRICES)], every_cut())))
    [found], document = page.tables, Document((page,))
    assert found.rows == PRICES and found.right_to_left
    for cell in found.cells:
        assert cell.quad[0][0] < np.mean(cell.lines[0].quad, 0)[0] < cell.quad[1][0]
    assert document.to_csv().splitlines()[0] == "פריט,כמות,מחיר"
    assert "| פריט | כמות | מחיר |" in document.to_markdown()
    for markup in (document.to_html(), document.to_hocr()):
        assert html.fromstring(markup.encode()).xpath("//table/@dir") == ["rtl"]
    sheet = openpyxl.load_workbook(io.BytesIO(document.to_xlsx())).active
    assert sheet.sheet_view.rightToLeft and list(sheet.values)[1:] == [("USB", 3, 9.5), ("תה", 12, 1200)]


def test_a_table_may_run_against_its_page():
    english = "paragraph", [line_at("some words of plain English", 20, 20 + 24 * n, 300) for n in range(3)]
    [found] = as_page(laid_out(*knowing([english, table(PRICES)], every_cut()))).tables
    assert found.rows == PRICES and found.bbox == (420, 200, 780, 280)
    latin = table([("Sum", "Item"), ("3", "Tea")])
    [found] = as_page(laid_out(*knowing([paragraph("א", 20, 20), latin], every_cut()))).tables
    assert found.rows == (("Item", "Sum"), ("Tea", "3")) and not found.right_to_left


def test_a_list_is_nested_from_the_right():
    items = [("• פריט אחד", 20, 20, 200), ("• פריט פנימי", 60, 50, 160), ("• פריט שני", 20, 80, 120)]
    document = Document((as_page(laid_out(*knowing([("list_item", [from_right(*one)]) for one in items]))),))
    assert document.to_markdown() == "- פריט אחד\n  - פריט פנימי\n- פריט שני\n"
    assert '<ul dir="rtl">' in document.to_html()


def test_the_words_of_a_correction_stand_where_they_are_shown():
    words = corrected(from_right("שלום", 20, 20, 300), "עיר New York גדולה").words
    assert [word.text for word in sorted(words, key=lambda word: word.bbox)] == [
        "גדולה",
        "New",
        "York",
        "עיר",
    ]


def test_caseless_words_look_like_lower_case_ones_without_their_marks():
    assert (text_traits(["किताब।", "كُتِبَ؟", "שלם,"]) == text_traits(["abc.", "abc?", "abc,"])).all()
