from types import SimpleNamespace

import pikepdf
import pytest
from drawing import CHINESE_FONT
from pdf_making import add_page, form_object, loaded, one_page, saved, text_at, typeset

from glyphline import Reader
from glyphline.decoding.greedy import Decoded
from glyphline.models.manifest import RecognizerSpec
from glyphline.pipeline.own_text import check_own_text
from glyphline.pipeline.reading import Reading

LINES = [
    "Statement for the month of March",
    "Opening balance 1,204.50 and 386.79",
    "Closing balance 310.75 or 9,862.43",
]


def own_text(content):
    return [line.text for line in loaded(content)[0].embedded]


def among(old, new):
    return lambda char: char.translate(str.maketrans(old, new))


@pytest.mark.parametrize(
    "mapped",
    [
        lambda char: chr(ord(char) + 3),
        lambda char: chr(ord(char) << 8),
        lambda char: chr(ord(char) + 0x3D0),
        lambda char: chr(ord(char) + 0x80),
        lambda char: "x",
        lambda char: "",
        among("0123456789", "5678901234"),
        among("03", "30"),
        among("aent", "ntae"),
    ],
)
def test_the_pixels_win_over_a_wrong_map(reader, mapped):
    assert reader.read(typeset(LINES, mapped)).text == "\n".join(LINES)


def test_the_pixels_win_over_a_wrong_map_of_han(reader):
    lines = ["今天天气很好", "我们一起去学校", "中国人民银行"]
    content = typeset(lines, lambda char: chr(ord(char) + 7), CHINESE_FONT)
    assert reader.read(content).text == "\n".join(lines)


@pytest.mark.parametrize("claim", ["ﬁ", "fi", "", "!", "Ɵ", "\ue001"])
def test_a_ligature_gives_its_letters_whatever_it_maps_to(reader, claim):
    content = typeset(["The ﬁnal numbers conﬁrm a large proﬁt"], lambda char: claim if char == "ﬁ" else char)
    assert reader.read(content).text == "The final numbers confirm a large profit"


@pytest.mark.parametrize(
    "lines",
    [
        LINES,
        ["Договор вступает в силу с момента", "подписания сторонами"],
        ["ТОВАР", "ресурс", "Москва"],
        ["Η συμφωνία ισχύει από σήμερα"],
        ["∀ε ∃δ ∑∫∂∇ ⊂⊆∈∉ αβγδ ≈≠≡∞"],
        ["Tiếng Việt được viết bằng chữ Quốc ngữ"],
        ["ðə kwɪk bɹaʊn fɒks ʤʌmps"],
        ["ხელშეკრულება ძალაშია", "Պայմանագիրը ուժի մեջ է"],
        ["龘靐齉爩鱻麤", "燚垚犇骉羴猋", "ひらがなとカタカナ"],
    ],
)
def test_right_text_stays_also_if_the_model_cannot_read_it(reader, lines):
    content = typeset(lines, font_path=CHINESE_FONT) if lines[0] > "\u3000" else typeset(lines)
    assert [(line.text, line.embedded) for line in reader.read(content).pages[0].lines] == [
        (line, True) for line in lines
    ]


def test_right_arabic_and_hebrew_stay(reader):
    content = typeset(["ﺔﻴﻗﺎﻔﺗﻻﺍ ﻩﺬﻫ ﻱﺮﺴﺗ", "םויהמ ףקות םכסהה"])
    assert [line.text for line in reader.read(content).pages[0].lines] == own_text(content) != []


def test_a_page_reads_the_same_alone_and_in_any_company(tmp_path):
    pdf = pikepdf.new()
    for number, mapped in enumerate([among("", ""), among("03", "30")]):
        (tmp_path / f"{number}.pdf").write_bytes(typeset(LINES, mapped))
        pdf.pages.extend(pikepdf.open(tmp_path / f"{number}.pdf").pages)
    pdf.save(tmp_path / "both.pdf")
    together = Reader(threads=2).read(tmp_path / "both.pdf").pages
    alone = Reader(threads=1)
    assert together[::-1] == tuple(alone.read(tmp_path / "both.pdf", pages={n}).pages[0] for n in (2, 1))


def test_radicals_become_the_han_that_they_look_like():
    content = typeset(["长期用车人员西门见页"], among("长用车人西门见页", "⻓⽤⻋⼈⻄⻔⻅⻚"), CHINESE_FONT)
    assert own_text(content) == ["长期用车人员西门见页"]


@pytest.mark.parametrize(
    "shown",
    [
        r"[(caf) -111 (\302) 444 (e fa) -83 (\313) 416 (cade)] TJ",  # As TeX sets them.
        r"[(cafe) 444 (\302) -111 ( fac) 416 (\313) -83 (ade)] TJ",
        r"(cafe facade) Tj 29 0 Td (\302) Tj 33 0 Td (\313) Tj",
    ],
)
def test_accents_join_their_letters(shown):
    assert own_text(one_page(f"BT /F1 20 Tf 20 100 Td {shown} ET")) == ["café façade"]


def test_an_accent_beside_a_letter_stays_and_one_on_a_dotless_i_joins():
    assert own_text(one_page(text_at(20, 100, r"x^2 ~a \301b"))) == ["x^2 ~a `b"]
    assert own_text(one_page(r"BT /F1 20 Tf 20 100 Td [(na) 28 (\310) 305 (\365ve)] TJ ET")) == ["naïve"]


@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        ([(20, 0, "5 x 10"), (13, 7, "-9"), (20, 0, " m"), (13, 7, "2")], "5 x 10⁻⁹ m²"),
        ([(20, 0, "H"), (13, -4, "2"), (20, 0, "O")], "H₂O"),
        ([(13, 7, "12"), (20, 0, "A note")], "¹²A note"),
        ([(20, 0, "shown."), (13, 7, "3,4")], "shown.³,⁴"),
        ([(20, 0, "the 1"), (13, 7, "st")], "the 1st"),
        ([(20, 0, "EUR 19"), (13, 0, ".50")], "EUR 19.50"),
    ],
)
def test_raised_and_lowered_figures_keep_their_value(pieces, text):
    shown = "".join(f"/F1 {size} Tf {rise} Ts ({piece}) Tj " for size, rise, piece in pieces)
    assert own_text(one_page(f"BT 20 100 Td {shown} ET")) == [text]


@pytest.mark.parametrize("rise", [7, -3])
def test_a_value_in_smaller_print_beside_its_label_stays_plain(rise):
    content = text_at(20, 100, "Total") + text_at(70, 100 + rise, "1,250.00", size=12)
    assert own_text(one_page(content)) == ["Total 1,250.00"]


@pytest.mark.parametrize("colour", [0, 0.8])
def test_a_ligatures_actual_text_keeps_its_place_inside_a_form(colour):
    line = r"BT /F1 20 Tf 20 100 Td (The of) Tj /Span <</ActualText (fi)>> BDC (\256) Tj EMC (ce) Tj ET"
    pdf = pikepdf.new()
    page = add_page(pdf, "0.5 0 0 0.5 90 10 cm /Line Do")
    page.Resources.XObject.Line = form_object(pdf, f"{colour} g {line}")
    assert own_text(saved(pdf)) == ["The office"]


def test_a_superior_glyph_that_maps_to_a_plain_figure_is_raised():
    assert own_text(typeset(["84 m² and 10⁹"], among("²⁹", "29"))) == ["84 m² and 10⁹"]


def test_right_to_left_text_is_compared_in_the_order_of_its_glyphs():
    """A recogniser that knows Hebrew gives a word's letters from left to right."""
    seen = "םיכסה"

    def read_many(cuts):
        return [Reading(quad, Decoded(list(seen), [1.0] * 5, [0.0] * 5), 1.0, crop) for crop, quad in cuts]

    [page] = loaded(typeset([seen]))
    recognizer = SimpleNamespace(read_many=read_many, spec=RecognizerSpec(alphabet=seen))
    check_own_text(page.own_text, page.pixels, recognizer)
    assert [line.text for line in page.embedded] == [seen[::-1]]
