"""The text of each script copies out of a searchable PDF, and is found in it, in the order of reading."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
import pypdfium2 as pdfium
import pytest
from pdf_making import bounds, loaded, pdfium_text, pdftotext

from glyphline.core import geometry
from glyphline.core.result import Page
from glyphline.decoding.bidirectional import is_attached, other_order
from glyphline.decoding.greedy import Decoded
from glyphline.outputs.pdf import write_text_only
from glyphline.pipeline.layout.words import build_line
from glyphline.pipeline.reading import Reading
from outputs.test_pdf_turned import SIDE, lines_at, searchable  # noqa: F401

THAI = "ที่นี่มีน้ำที่ดื่มได้ภาษาไทยอ่านง่าย"
RIGHTWARD = [
    "Съешь ещё этих (мягких) булок 12,5",
    "Ἐν ἀρχῇ ἦν ὁ λόγος",
    "हिन्दी क्षत्रिय किताबें १२३ ज़िंदगी",
    f"{THAI} ปี 2567",
    "대한민국 헌법 제1조",
    "Tiếng Việt rất đẹp",
    "日本語のテキスト、「例」です。",
]
LEFTWARD = [
    "המחיר (כולל מס) הוא גבוה",
    "בְּרֵאשִׁית בָּרָא אֱלֹהִים",
    "مُحَمَّدٌ رَسُولُ اللَّهِ",
    "قال «مرحبا» ثم ذهب؟",
    "می\u200cخواهم کتاب\u200cها را بخوانم",
]
COLUMNS = [
    "吾輩は猫である。名前はまだ無い。",
    "どこで生れたか「とんと」見当がつかぬ。",
    "ニャーニャー泣いていた。",
]
MIXED = [
    "המחיר הוא 1,234.50 שקלים",
    'הוא אמר, "שלום" לכולם.',
    "ספר (PDF) חדש [12] כאן",
    "ב-2024 יצא ה-iPhone החדש",
    "בשנת 1948, ושוב בשנת 1967.",
    "السعر (مع الضريبة) ١٢٣ ريال، أو 45% فقط؟",
    "برنامج Windows الجديد هو الأكبر (2024).",
]


def line_read(text, row=0, degrees=0):
    """As the pipeline builds it from the characters that it saw. Lines end at one margin."""
    seen = other_order(text)
    steps = np.array([3 if is_attached(char) else 15 for char in seen])
    box = geometry.rectangle(300 - steps.sum(), 40 * row - 200, 300, 40 * row - 170) @ [1, 1j]
    box = box * np.exp(1j * np.radians(degrees)) + complex(SIDE, SIDE) / 2
    decoded = Decoded(list(seen), [1.0] * len(seen), (steps.cumsum() - steps / 2).tolist())
    quad = np.column_stack([box.real, box.imag])
    return replace(
        build_line(Reading(quad, decoded, 1 / steps.sum(), np.zeros((1, 1))), (SIDE, SIDE)), row=row
    )


def lines_read(texts, degrees=0):
    return [line_read(text, row, degrees) for row, text in enumerate(texts)]


def composed(texts):
    return [unicodedata.normalize("NFC", text) for text in texts]


def in_poppler(path, *options):
    """Without the marks of direction that it adds."""
    text = re.sub("[\u202a-\u202c]", "", pdftotext(path, *options))
    return composed(filter(str.strip, text.splitlines()))


def words_and_numbers(texts):
    """In any PDF, Poppler moves the spaces and signs beside those that run against their line."""
    return re.findall(r"[A-Za-z]+|\d(?:[\d,.]*\d)?|[^\W\dA-Za-z]+", " ".join(texts))


def in_pdfium(path):
    return [line.strip() for line in pdfium_text(path).splitlines() if line.strip()]


def found_in_pdfium(path, text):
    """The bounds of the highlight, in pixels."""
    with pdfium.PdfDocument(path) as pdf:
        page = pdf[0].get_textpage()
        count = page.count_rects(*page.search(text).get_next())
        corners = np.reshape([page.get_rect(number) for number in range(count)], (-1, 2)) * 200 / 72
    return bounds(corners * [1, -1] + [0, SIDE])


@pytest.fixture(params=["own", "plugin"])
def written(request, searchable, tmp_path):  # noqa: F811
    def text_only(lines, degrees):
        with (tmp_path / "out.pdf").open("wb") as stream:
            write_text_only(Page("scan", 1, SIDE, SIDE, tuple(lines), dpi=200), stream)
        return tmp_path / "out.pdf"

    return searchable if request.param == "own" else text_only


@pytest.mark.parametrize("degrees", [0, 1.5, -1.5, 270])
@pytest.mark.parametrize("texts", [RIGHTWARD, LEFTWARD], ids=["rightward", "leftward"])
def test_lines_of_one_direction_copy_out_exactly(written, texts, degrees):
    path = written(lines_read(texts, degrees), degrees)
    assert in_pdfium(path) == in_poppler(path) == composed(texts)


@pytest.mark.parametrize("degrees", [0, 1.5, -1.5])
def test_numbers_and_latin_words_keep_their_place_in_a_leftward_line(written, degrees):
    path = written(lines_read(MIXED, degrees), degrees)
    assert in_pdfium(path) == MIXED
    assert words_and_numbers(in_poppler(path)) == words_and_numbers(MIXED)


@pytest.mark.parametrize("degrees", [3, -3, 6, -6, 90, 93, 267])
def test_pdfium_keeps_skewed_leftward_lines_in_order(searchable, degrees):  # noqa: F811
    texts = composed(LEFTWARD + MIXED)
    assert pdfium_text(searchable(lines_read(texts, degrees), degrees)).split() == " ".join(texts).split()


def test_upright_mends_the_punctuation_of_a_leftward_page_that_is_upside_down(searchable):  # noqa: F811
    assert pdfium_text(searchable(lines_read(MIXED, 180), 180, upright=True)).splitlines() == MIXED


@pytest.mark.parametrize("text", [*RIGHTWARD, *LEFTWARD, *MIXED, "The word (שלום) means peace to them"])
def test_each_word_is_found_on_its_ink(searchable, text):  # noqa: F811
    path = searchable([line := line_read(text)], 0)
    for word in line.words:
        if line.text.count(word.text) == 1:
            assert np.abs(found_in_pdfium(path, word.text) - bounds(word.quad)).max() < 15


def test_a_thai_word_is_found_on_its_ink_within_its_phrase(searchable):  # noqa: F811
    line, start = line_read(THAI), THAI.index("ภาษา")
    letters = line.words[0].characters[start : start + 4]
    wanted = bounds([corner for letter in letters for corner in letter.quad])
    assert np.abs(found_in_pdfium(searchable([line], 0), "ภาษา") - wanted).max() < 6


def test_columns_of_japanese_copy_out_from_the_right(written):
    path = written(lines_at(90, COLUMNS, 1, vertical=True), 90)
    assert pdfium_text(path).split() == in_poppler(path) == COLUMNS


@pytest.mark.parametrize("degrees", [0, 1.5, 4, -5, 7, -7, 90, 180, 267])
@pytest.mark.parametrize("texts", [RIGHTWARD, LEFTWARD, MIXED], ids=["rightward", "leftward", "mixed"])
def test_glyphline_reads_its_layer_back(searchable, texts, degrees):  # noqa: F811
    [page] = loaded(searchable(lines_read(texts, degrees), degrees))
    assert [line.text for line in page.embedded] == composed(texts)


@pytest.mark.parametrize("degrees", [10, -10])
@pytest.mark.parametrize("texts", [RIGHTWARD, LEFTWARD], ids=["rightward", "leftward"])
def test_steep_lines_read_back_whole(searchable, texts, degrees):  # noqa: F811
    [page] = loaded(searchable(lines_read(texts, degrees), degrees))
    assert [line.text for line in page.embedded] == composed(texts)
