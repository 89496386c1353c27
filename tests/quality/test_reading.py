"""The embedded model, end to end, on pages drawn here."""

import random
from dataclasses import replace

import cv2
import numpy as np
import pytest
from drawing import LETTER, draw_at, draw_page, font
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

from glyphline import Reader
from glyphline.core import geometry
from glyphline.evaluation.evaluate import evaluate
from glyphline.pipeline.detect import detector as detect
from glyphline.pipeline.networks import load_networks
from quality.marks import misread


def lines_of(reader, image):
    return reader.read(image).text.split("\n")


def bounds(quad):
    return (*np.min(quad, axis=0), *np.max(quad, axis=0))


def ink_bounds(image):
    return ImageOps.invert(image.convert("L")).point(lambda value: 255 * (value > 100)).getbbox()


def encloses(outer, inner, slack=2):
    return all(
        a <= b + slack for a, b in zip((*outer[:2], *inner[2:]), (*inner[:2], *outer[2:]), strict=True)
    )


def test_reads_a_page_into_the_result_tree(reader):
    image = draw_page(LETTER)
    (page,) = reader.read(image).pages
    assert [line.text for line in page.lines] == LETTER
    assert (page.number, page.width, page.height, page.notes) == (1, *image.size, ())
    assert [word.text for word in page.lines[3].words] == ["Total", "due:", "1,234.50"]
    assert all(0.9 < line.confidence <= 1 for line in page.lines)


def test_spaces_stand_between_words_and_not_between_han_characters(reader):
    lines = ["我们使用Open Source软件处理文件", "中华人民共和国，北京市。", "這是繁體中文的說明"]
    assert lines_of(reader, draw_page(lines, 30)) == lines
    spread = draw_at((420, 100), [(30 + 48 * n, 30, char) for n, char in enumerate("申请人姓名")], 32)
    assert reader.read(spread).text.replace("\n", "") == "申请人姓名"


def test_numbers_keep_every_digit_sign_and_separator(reader):
    rows = [["Apples", "1,234.50", "1"], ["Pears", "0.5", "-"], ["Plums", "-7", "1000"]]
    image = draw_at(
        (640, 220),
        [(40 + 200 * x, 42 + 50 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)],
    )
    for x, y in np.ndindex(3, 3):
        ImageDraw.Draw(image).rectangle(
            (20 + 200 * x, 30 + 50 * y, 220 + 200 * x, 80 + 50 * y), outline="black"
        )
    assert lines_of(reader, image) == [" ".join(row) for row in rows]


@pytest.mark.parametrize("size", [14, 18, 26])
def test_a_close_column_of_digits_stays_in_its_rows(reader, size):
    rows = list(
        zip(
            ["Milk", "Bread", "Eggs", "Butter", "Cheese", "Rice"], "351084", ["3.50", "5.25"] * 3, strict=True
        )
    )
    placed = [
        (size * (1 + 7 * x), size * (1 + 1.25 * y), cell)
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    ]
    read = lines_of(reader, draw_at((20 * size, 10 * size), placed, size))
    assert read == [" ".join(row) for row in rows]


def test_european_letters_and_signs_are_read_as_printed(reader):
    lines = [
        "café für große Straße",
        "¡Hola señor! 20 €",
        "Er sagte „gut“ dazu",
        "København",
        "mały złoty",
        "București și Ploiești",
    ]
    assert lines_of(reader, draw_page(lines, 32)) == lines


@pytest.mark.parametrize("text", [misread("București și Iași"), misread("Michał był")])
def test_letters_that_look_like_others_are_told_apart(reader, text):
    assert lines_of(reader, draw_page([text], 32)) == [text]


@pytest.mark.parametrize("lines", [["6099"], ["SOS"], ["100"], ["6099", "SOS", "100", "906", "NOON"]])
def test_lines_that_look_alike_upside_down_are_not_flipped(reader, lines):
    page = reader.read(draw_page(lines, 32)).pages[0]
    assert page.text.split("\n") == lines
    assert abs(page.angle) < 3


@pytest.mark.parametrize("text", ["Invoice", "7", "42.50", "中文"])
@pytest.mark.parametrize("size", [20, 48, 160])
def test_a_tight_crop_is_read_with_no_flag(reader, text, size):
    image = draw_page([text], size)
    assert reader.read(image.crop(ink_bounds(image))).text == text


def test_single_line_skips_detection_and_ignores_blank_margins(reader):
    image = draw_at((700, 300), [(120, 130, "Order 5521 shipped")], 28)
    (line,) = reader.read(image, single_line=True).pages[0].lines
    assert line.text == "Order 5521 shipped"
    assert encloses(bounds(line.quad), ink_bounds(image))


def test_a_thin_strip(reader):
    text = " ".join(["the quick brown fox jumps over the lazy dog"] * 8)
    assert reader.read(draw_at((3000, 20), [(4, 0, text)], 16)).text == text


def test_a_long_screenshot_loses_and_doubles_nothing_at_seams(reader):
    lines = [f"Message number {1000 + n} has arrived" for n in range(118)]
    placed = [(60, 10 + 254 * n, line) for n, line in enumerate(lines)]
    assert lines_of(reader, draw_at((1000, 30000), placed, 20, mode="L")) == lines


def test_a_large_drawing_with_small_labels_and_a_huge_title(reader):
    labels = [
        (300 + 1130 * x, 1500 + 1270 * y, f"Valve {10 * y + x + 11}") for y in range(4) for x in range(4)
    ]
    image = draw_at((4967, 7022), labels, 24, mode="L")
    ImageDraw.Draw(image).text((600, 300), "PLANT", font=font(500), fill="black")
    assert [line.text for line in reader.read(image).pages[0].lines] == [
        "PLANT",
        *(text for _, _, text in labels),
    ]


@pytest.mark.parametrize("angle", [0, 90, 180, 270])
def test_small_print_under_a_large_title_on_a_large_page(reader, angle):
    image = draw_at((3840, 2160), [(200, 600 + 60 * n, line) for n, line in enumerate(LETTER[1:3])], 14)
    ImageDraw.Draw(image).text((200, 200), "Annual Report", font=font(80), fill="black")
    assert lines_of(reader, image.rotate(angle, expand=True)) == ["Annual Report", *LETTER[1:3]]


def test_level_small_print_beside_a_sideways_title(reader):
    image = draw_at((2160, 3840), [(200, 200, "Annual Report")], 80).rotate(90, expand=True)
    ImageDraw.Draw(image).text((600, 600), LETTER[1], font=font(14), fill="black")
    assert sorted(lines_of(reader, image)) == sorted(["Annual Report", LETTER[1]])


def test_a_headline_of_several_long_words(reader):
    assert lines_of(reader, draw_page(["Especially Original Planning"], 260)) == [
        "Especially Original Planning"
    ]


@pytest.mark.parametrize(("title", "size"), [("Hello", 560), ("开业大吉", 450)])
def test_a_subtitle_close_under_a_huge_title(reader, title, size):
    image = draw_at((1920, 1400), [(60, 200, title)], size)
    ImageDraw.Draw(image).text((500, ink_bounds(image)[3] + 12), LETTER[1], font=font(44), fill="black")
    assert lines_of(reader, image) == [title, LETTER[1]]


def test_a_large_numeral_beside_small_lines(reader):
    image = draw_at((1920, 1080), [(600, 400, "Market outlook"), (600, 500, "Growth next year")], 64)
    ImageDraw.Draw(image).text((200, 200), "3", font=font(500), fill="black")
    assert sorted(line.text for line in reader.read(image).pages[0].lines) == [
        "3",
        "Growth next year",
        "Market outlook",
    ]


@pytest.mark.parametrize("angle", [90, 270])
def test_a_sideways_table_of_lone_digits(reader, angle):
    rng = random.Random(0)
    rows = [
        [name, *rng.choices("234578", k=6)] for name in ("Young", "Stephens", "Garrett", "Monroe", "Green")
    ]
    placed = [(40 + 200 * x, 40 + 70 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]
    image = draw_at((1400, 440), placed, 28).rotate(angle, expand=True)
    assert lines_of(reader, image) == [" ".join(row) for row in rows]


def test_a_page_is_not_enlarged_for_detail_that_does_not_read_as_text(reader):
    image = draw_at((3840, 2160), [(200, 600 + 60 * n, line) for n, line in enumerate(LETTER[1:3])], 10)
    ImageDraw.Draw(image).text((200, 200), "Annual Report", font=font(80), fill="black")
    detector, page = load_networks(reader.model).detector, np.array(image.convert("L"))
    assert len(detector.detect(page, is_text=lambda *_: True).quads) == 3
    assert len(detector.detect(page, is_text=lambda *_: False).quads) == 1


@pytest.mark.parametrize(("ink", "paper"), [("#cc0000", "#3c3c3c"), ("#00aaff", "#ff5555")])
def test_letters_that_differ_from_their_ground_in_hue_alone(reader, ink, paper):
    image = draw_page(LETTER, ink=ink, paper=paper)
    assert np.ptp(np.array(image.convert("L"))) < 10
    assert lines_of(reader, image) == LETTER


def test_two_lines_that_were_boxed_as_one_are_both_read(reader, monkeypatch):
    image = draw_at((560, 120), [(20, 30, LETTER[1]), (20, 56, LETTER[2])])
    whole = detect.Detector.detect
    merged = [geometry.rectangle(14, 29, 520, 86)]
    monkeypatch.setattr(detect.Detector, "detect", lambda *given: replace(whole(*given), quads=merged))
    assert lines_of(reader, image) == LETTER[1:3]


def test_a_line_under_a_thick_box_and_its_own_is_read_once(reader, monkeypatch):
    image = draw_at((560, 120), [(20, 30, LETTER[1]), (20, 56, LETTER[2])])
    whole = detect.Detector.detect
    boxes = [geometry.rectangle(14, 29, 520, 86), geometry.rectangle(14, 56, 520, 86)]
    monkeypatch.setattr(detect.Detector, "detect", lambda *given: replace(whole(*given), quads=boxes))
    assert lines_of(reader, image) == LETTER[1:3]


def test_a_foreign_name_in_a_readable_line_is_marked_and_noted():
    page = Reader("latin").read(draw_page([LETTER[1], "Customer: Людмила Жданова"], 28)).pages[0]
    assert page.lines[1].text.startswith("Customer: ") and "\ufffd" in page.text and page.notes


def test_tiny_and_huge_letters(reader):
    large = draw_page(LETTER[:3], 36)
    tiny = large.resize((large.width // 4, large.height // 4), Image.Resampling.LANCZOS)
    assert lines_of(reader, tiny) == LETTER[:3]
    assert reader.read(draw_page(["Open"], 540)).text == "Open"


@pytest.mark.parametrize("angle", [90, 180, -90, 7, -15, 97])
def test_a_turned_page_gives_the_same_text_and_its_angle(reader, angle):
    page = reader.read(
        draw_page(LETTER).rotate(-angle, Image.Resampling.BICUBIC, True, fillcolor="white")
    ).pages[0]
    assert page.text.split("\n") == LETTER
    assert abs((page.angle - angle + 180) % 360 - 180) < 1


def test_one_line_turned_on_an_upright_page(reader):
    image = draw_at((760, 420), [(120, 30 + 40 * n, line) for n, line in enumerate(LETTER)])
    image.paste(draw_page(["Printed in the margin"]).rotate(90, expand=True), (10, 20))
    image.paste(draw_page(["Answers are upside down"]).rotate(180), (200, 280))
    texts = {line.text for line in reader.read(image).pages[0].lines}
    assert texts == {*LETTER, "Printed in the margin", "Answers are upside down"}


def test_vertical_chinese_is_read_downwards_from_the_right(reader, tmp_path):
    columns = ["春天来了，我们去公园。", "那里有很多花和大树", "大家都非常高兴"]
    placed = [
        (220 - 70 * x, 30 + 35 * y, char) for x, column in enumerate(columns) for y, char in enumerate(column)
    ]
    document = reader.read(draw_at((320, 460), placed, 32))
    assert [(line.text, line.vertical) for line in document.pages[0].lines] == [
        (text, True) for text in columns
    ]
    document.save_labels(tmp_path / "labels")
    assert evaluate(reader, tmp_path / "labels" / "lines.txt")["line_accuracy"] == 100


@pytest.mark.parametrize(
    "lines",
    [
        [
            "Благодарим вас за ваш заказ.",
            "Посылка будет доставлена в пятницу.",
            "С уважением, служба доставки",
        ],
        ["Ευχαριστούμε για την παραγγελία σας", "Το δέμα θα φτάσει την Παρασκευή"],
        ["주문해 주셔서 감사합니다", "금요일에 배송될 예정입니다"],
    ],
)
def test_a_script_that_the_model_lacks_gets_a_note_in_place_of_nonsense(lines):
    page = Reader("latin").read(draw_page([*lines, "Order number 4711"], 28)).pages[0]
    assert page.text == "Order number 4711"
    assert "script" in page.notes[0] and "the default model" in page.notes[0]


def test_two_columns_of_prose_are_read_one_after_the_other(reader):
    left = [
        "The river rises in the hills and",
        "runs south through the forest",
        "until it meets the open plain",
        "where the first farms appear.",
    ]
    right = [
        "From there it turns to the east",
        "and slows down near the town",
        "before it reaches the harbour",
        "and flows out into the sea.",
    ]
    placed = [
        (40 + 460 * x, 110 + 34 * y, line)
        for x, column in enumerate([left, right])
        for y, line in enumerate(column)
    ]
    page = reader.read(draw_at((940, 300), [(330, 30, "A short tale of a river"), *placed])).pages[0]
    assert [paragraph.text for paragraph in page.paragraphs] == [
        "A short tale of a river",
        "\n".join(left),
        "\n".join(right),
    ]


def statement():
    rng = random.Random(0)
    rows = [(f"2024-03-{day:02}", "Green Tea", f"{rng.uniform(1000, 9999):,.2f}") for day in range(1, 19)]
    placed = [
        (x, 80 + 44 * y, cell)
        for y, row in enumerate(rows)
        for x, cell in zip((80, 300, 1440), row, strict=True)
    ]
    return draw_at((1650, 950), placed), [" ".join(row) for row in rows]


@pytest.mark.parametrize("angle", [-2, -1.4, 1, 1.5, 7, 55, 112])
def test_amounts_stay_in_their_rows_on_a_skewed_page(reader, angle):
    image, rows = statement()
    assert lines_of(reader, image.rotate(angle, Image.Resampling.BICUBIC, True, fillcolor="white")) == rows


def test_amounts_stay_in_their_rows_on_a_page_seen_from_the_side(reader):
    image, rows = statement()
    corners = geometry.rectangle(0, 0, *image.size)
    warp = cv2.getPerspectiveTransform(corners, corners + np.float32([(0, 0), (0, 80), (0, -80), (0, 0)]))
    photo = cv2.warpPerspective(np.array(image), warp, image.size, borderValue=(255, 255, 255))
    assert lines_of(reader, photo) == rows


def test_text_that_shows_through_is_left_out_but_faint_text_is_not(reader):
    front = draw_at((700, 400), [(30, 30 + 40 * row, line) for row, line in enumerate(LETTER[:2])])
    faint = draw_at(
        (700, 400), [(30, 200 + 40 * row, line) for row, line in enumerate(LETTER[:3])], ink="#bbb"
    )
    assert lines_of(reader, ImageChops.darker(front, ImageOps.mirror(faint))) == LETTER[:2]
    assert lines_of(reader, ImageChops.darker(front, faint)) == LETTER[:2] + LETTER[:3]


def test_a_receipt_is_read_row_by_row(reader):
    rows = [
        ("Fresh orange juice large", "3.20"),
        ("Whole grain bread sliced", "2.75"),
        ("Butter from the farm", "14.00"),
        ("Total", "19.95"),
    ]
    placed = [
        (x, 30 + 34 * y, cell) for y, row in enumerate(rows) for x, cell in zip((30, 520), row, strict=True)
    ]
    assert lines_of(reader, draw_at((640, 200), placed)) == [" ".join(row) for row in rows]


@pytest.mark.parametrize(("angle", "size"), [(0, 30), (90, 30), (180, 30), (10, 30), (0, 90)])
def test_word_and_character_boxes_enclose_their_own_ink(reader, angle, size):
    text, canvas = "Wholesale price 1875 million", (24 * size, 18 * size)

    def drawn(start, end):
        x = 2 * size + font(size).getlength(text[:start])
        return draw_at(canvas, [(x, 8 * size, text[start:end])], size).rotate(
            angle, Image.Resampling.BICUBIC, True, fillcolor="white"
        )

    (line,) = reader.read(drawn(0, len(text))).pages[0].lines
    assert line.text == text
    for word in line.words:
        start = text.index(word.text)
        ink = ink_bounds(drawn(start, start + len(word.text)))
        assert encloses(bounds(word.quad), ink, 0.07 * size) and encloses(ink, bounds(word.quad), 0.55 * size)
        for offset, character in enumerate(word.characters):
            ink = ink_bounds(drawn(start + offset, start + offset + 1))
            assert encloses(bounds(character.quad), ink, 0.2 * size)


def pictures_without_text():
    rng = np.random.default_rng(1)
    yield Image.new("L", (900, 1200), 255)
    yield Image.new("L", (1, 1), 0)
    yield Image.new("L", (24, 33000), 255)
    ruled = Image.new("L", (800, 600), 255)
    ImageDraw.Draw(ruled).line([(50, 300), (750, 300), (400, 300), (400, 40), (400, 560)], 0, 2)
    yield ruled
    yield Image.fromarray(rng.normal(235, 6, (800, 600)).clip(0, 255).astype(np.uint8))
    yield (
        Image.fromarray(rng.integers(0, 255, (40, 60), np.uint8))
        .resize((900, 600))
        .filter(ImageFilter.SMOOTH)
    )
    for modules, size in (((1, 95), (380, 90)), ((29, 29), (232, 232))):
        code = Image.fromarray(rng.integers(0, 2, modules, np.uint8) * 255).resize(
            size, Image.Resampling.NEAREST
        )
        yield ImageOps.expand(code, 60, 255)


def test_blank_pages_textures_and_barcodes_give_no_text(reader):
    pages = list(reader.read_pages(pictures_without_text()))
    assert [(page.text, page.notes) for page in pages] == [("", ())] * 8


def test_a_confidence_of_nine_tenths_is_right_about_that_often(reader):
    rng, noise = random.Random(0), np.random.default_rng(0)
    words = [rng.choice(" ".join(LETTER).split()) for _ in range(800)]

    def degraded(word):
        image = draw_page([word], 20, mode="L").filter(ImageFilter.GaussianBlur(rng.uniform(1, 2.2)))
        pixels = np.asarray(image)[18:48, 16:-16]
        return (0.8 * pixels + noise.normal(20, 8, pixels.shape)).clip(0, 255).astype(np.uint8)

    pages = reader.read_pages(map(degraded, words), single_line=True)
    read = [(page.lines[0].words, word) for page, word in zip(pages, words, strict=True) if page.lines]
    right = [found[0].text == word for found, word in read if 0.83 <= found[0].confidence <= 0.97]
    assert len(right) > 50
    assert np.mean(right) == pytest.approx(0.9, abs=0.1)
