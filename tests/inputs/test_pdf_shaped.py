"""A PDF's own text comes out in logical order, however its glyphs are drawn."""

import unicodedata

import pikepdf
import pytest
from pdf_making import add_page, loaded, saved, typeset
from pikepdf import Dictionary, Name
from printing import printed

TEXTS = {
    "arabic": [
        "يعمل البرنامج على نظام Windows منذ عام 2019 بلا مشاكل.",
        "افتح Microsoft Office Word (الإصدار 12) ثم احفظه، لا تغلقه!",
        "السعر ١٢٣٫٥٠ أو 15% من الإجمالي [ تقريبا ]",
        "بِسْمِ اللَّهِ الرَّحِيمِ",
        "می\u200cخواهم «کتاب» را بخوانم",
        "هو Open Document Text Format",
    ],
    "hebrew": ["התוכנה פועלת על Windows 11 (מאז 2019).", "בְּרֵאשִׁית בָּרָא אֱלֹהִים", "גיל < 18 ב-New York, בלבד"],
    "english": ["The word שלום עולם means a lot to us all", "He wrote مرحبا (a greeting) on the wall"],
    "lao": ["ຂ້ອຍມີປຶ້ມ ນ້ຳດື່ມ ທີ່ນີ້ PDF 2024"],
}


@pytest.fixture(scope="module")
def chromium():
    def body(name):
        way = "rtl" if name in ("arabic", "hebrew") else "ltr"
        return f"<body dir={way} style='font: 16px DejaVu Sans'>" + "".join(
            f"<p>{one}" for one in TEXTS[name]
        )

    return dict(zip(TEXTS, printed(*map(body, TEXTS)), strict=True))


def own_text(content):
    return [line.text for line in loaded(content)[0].embedded]


@pytest.mark.parametrize("name", TEXTS)
def test_what_chromium_prints_is_read_as_it_was_written(reader, chromium, name):
    lines = reader.read(chromium[name]).pages[0].lines
    assert [line.text for line in lines] == [unicodedata.normalize("NFC", text) for text in TEXTS[name]]
    assert all(line.embedded for line in lines)


def test_words_and_characters_lie_where_they_are_seen(chromium):
    words = loaded(chromium["hebrew"])[0].embedded[0].words
    seen = ["התוכנה", "פועלת", "על", "11", "Windows", "(מאז", "2019)."]
    assert [word.text for word in sorted(words, key=lambda word: word.bbox, reverse=True)] == seen
    assert [one.text for one in sorted(words[0].characters, key=lambda one: one.bbox)] == list("הנכותה")


@pytest.mark.parametrize("mapped", [lambda char: char, lambda char: unicodedata.normalize("NFKC", char)])
def test_presentation_forms_and_ligatures_give_their_letters(mapped):
    assert own_text(typeset(["ﺔﻴﻗﺎﻔﺗﻻﺍ ﻩﺬﻫ 12 ﻼﺑ"], mapped)) == ["بلا 12 هذه الاتفاقية"]


@pytest.mark.parametrize("claims", ["()", ")("])
def test_a_bracket_is_what_it_looks_like_whatever_it_maps_to(claims):
    content = typeset(["םוי ( דחא ) רפס"], lambda char: char.translate(str.maketrans("()", claims)))
    assert own_text(content) == ["ספר ( אחד ) יום"]


def test_a_mark_that_is_a_glyph_of_its_own_goes_to_its_letter():
    assert own_text(typeset(["ב\u05b8א ן\u05b5ב"])) == ["ב\u05b5ן א\u05b8ב"]


def test_a_tesseract_layer_is_read_in_order():
    def word(text, x, way):
        return f"BT /F2 10 Tf 3 Tr {way} 0 0 1 {x} 100 Tm <{(text + ' ').encode('utf-16-be').hex()}> Tj ET "

    pdf = pikepdf.new()
    words = word("שָלום", 250, -1) + word("PDF\u200f", 190, 1) + word("(מאז", 186, -1) + word("2019)", 158, -1)
    descriptor = Dictionary(Flags=5, Ascent=1000, Descent=-1, FontBBox=[0, 0, 500, 1000])
    shared = {"Type": Name.Font, "BaseFont": Name.GlyphLessFont}
    glyphs = Dictionary(Subtype=Name.CIDFontType2, DW=500, FontDescriptor=descriptor, **shared)
    add_page(pdf, words).Resources.Font.F2 = Dictionary(
        Subtype=Name.Type0, Encoding=Name("/Identity-H"), DescendantFonts=[glyphs], **shared
    )
    assert own_text(saved(pdf)) == ["שָלום PDF (מאז 2019)"]
