"""The shipped weights on other scripts, with no flag."""

import shutil

import pytest
from drawing import CHINESE_FONT, LATIN_FONT, draw_at, draw_page
from PIL import Image, ImageDraw, ImageFont
from rapidfuzz.distance import Levenshtein

from glyphline import DataError, Reader
from glyphline.decoding import Decoding, Lexicon
from glyphline.models.store import EMBEDDED

FREE_SERIF = "/usr/share/fonts/truetype/freefont/FreeSerif.ttf"
PAGES = {
    "Cyrl": (LATIN_FONT, ["Благодарим вас за ваш заказ.", "Посилка надійде у п’ятницю", "Въ лѣсу было тихо"]),
    "Grek": (LATIN_FONT, ["Ευχαριστούμε για την παραγγελία σας", "ἄνδρα μοι ἔννεπε, μοῦσα, πολύτροπον"]),
    "Arab": (LATIN_FONT, ["شكرا لكم على طلبكم الجديد", "سيصل الطرد يوم الجمعة", "کتاب روی میز بزرگ است"]),
    "Hebr": (LATIN_FONT, ["תודה רבה על ההזמנה שלך", "החבילה תגיע ביום שישי"]),
    "Deva": (FREE_SERIF, ["आपके आदेश के लिए धन्यवाद", "पार्सल शुक्रवार को पहुँचेगा"]),
    "Thai": (FREE_SERIF, ["ขอบคุณสำหรับคำสั่งซื้อของคุณ", "พัสดุจะมาถึงในวันศุกร์"]),
    "Jpan": (CHINESE_FONT, ["農村の学校で働いています", "ご注文ありがとうございます", "東京駅前支店"]),
    "Kore": (CHINESE_FONT, ["주문해 주셔서 감사합니다", "금요일에 배송될 예정입니다"]),
}
FLOORS = dict.fromkeys(PAGES, 0.95) | {"Deva": 0.85, "Thai": 0.85}  # This face sets their marks very small.
RUSSIAN = PAGES["Cyrl"][1][0]


def draw(path, lines):
    image, font = Image.new("L", (760, 64 * len(lines) + 30), 255), ImageFont.truetype(path, 30)
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((30, 24 + 64 * row), line, 0, font)
    return image


def likeness(read, lines):
    return Levenshtein.normalized_similarity(read, "\n".join(lines))


@pytest.mark.parametrize("turn", [0, 90, 180])
@pytest.mark.parametrize("script", PAGES)
def test_a_page_is_read_in_its_script_however_it_lies(reader, script, turn):
    page = reader.read(draw(*PAGES[script]).rotate(turn, expand=True)).pages[0]
    assert likeness(page.text, PAGES[script][1]) >= FLOORS[script]
    assert {line.script for line in page.lines} == {script} and not page.notes


@pytest.mark.parametrize("script", PAGES)
def test_a_single_line_is_read_in_its_script(reader, script):
    font, lines = PAGES[script]
    assert likeness(reader.read(draw(font, lines[:1]), single_line=True).text, lines[:1]) >= FLOORS[script]


@pytest.mark.xfail(strict=True, reason="small stacked marks are misread")
def test_thai_and_devanagari_are_read_exactly():
    for font, lines in (PAGES["Thai"], PAGES["Deva"]):
        for turn in (0, 90):
            assert Reader().read(draw(font, lines).rotate(turn, expand=True)).text == "\n".join(lines)


def test_one_page_may_hold_several_scripts(reader):
    lines = ["Order number 4711", RUSSIAN, "请在星期五之前付款", PAGES["Hebr"][1][0], PAGES["Grek"][1][0]]
    page = reader.read(draw_page(lines, 28)).pages[0]
    assert [line.script for line in page.lines] == ["Latn", "Cyrl", "Hani", "Hebr", "Grek"]
    assert likeness(page.text, lines) >= 0.97


def test_a_foreign_name_in_a_latin_line_is_read(reader):
    lines = ["The parcel left our warehouse on Monday", "Customer: Людмила Жданова"]
    page = reader.read(draw_page(lines, 28)).pages[0]
    assert (page.text, page.notes) == ("\n".join(lines), ())


def test_the_page_settles_a_line_of_look_alikes(reader):
    assert reader.read(draw_page([RUSSIAN, "РАСА"], 28)).text == RUSSIAN + "\nРАСА"
    assert reader.read(draw_page(["Thank you for your order.", "РАСА"], 28)).text.endswith("\nPACA")


@pytest.mark.parametrize(
    "lines",
    [
        ["გმადლობთ შეკვეთისთვის", "ამანათი პარასკევს ჩამოვა"],
        ["Շնորհակալություն պատվերի համար", "Ծանրոցը կհասնի ուրբաթ"],
    ],
)
def test_an_unknown_script_gets_a_note_in_place_of_nonsense(reader, lines):
    page = reader.read(draw_page([*lines, "Order number 4711"], 28)).pages[0]
    assert page.text == "Order number 4711"
    assert "script" in page.notes[0] and "finetune" in page.notes[0]


def test_a_copy_of_the_default_model_keeps_the_other_scripts(tmp_path):
    shutil.copytree(EMBEDDED["default"], tmp_path / "mine")
    assert Reader(tmp_path / "mine").read(draw_page([RUSSIAN], 28)).text == RUSSIAN


@pytest.mark.parametrize("single_line", [False, True])
def test_a_search_finds_words_of_another_script(reader, single_line):
    decoding = Decoding(lexicon=Lexicon(["Москва", "Самара", "London", "北京"]))
    for word in ("Москва", "London", "北京"):
        assert reader.read(draw_page([word], 32), decoding=decoding, single_line=single_line).text == word


def test_a_pattern_in_cyrillic_reads_look_alikes_so(reader):
    decoding = Decoding(pattern=r"[АВЕКМНОРСТУХ]\d{3}[АВЕКМНОРСТУХ]{2}")
    assert reader.read(draw_page(["A123BC"], 40), decoding=decoding).text == "А123ВС"


def test_alternatives_keep_the_script(reader):
    [line] = reader.read(draw_page([RUSSIAN], 28), decoding=Decoding(n_best=3)).pages[0].lines
    assert line.text == RUSSIAN and len(line.alternatives) > 1


def test_a_search_for_an_unknown_script_is_refused(reader):
    with pytest.raises(DataError, match="alphabet lacks"):
        reader.read(draw_at((80, 40), []), decoding=Decoding(lexicon=Lexicon(["Москва", "თბილისი"])))
