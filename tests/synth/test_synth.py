"""The synthesiser, and the fetching of its material."""

import json
import random
import re
import shutil
import string
from collections import Counter
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from drawing import CHINESE_FONT, LATIN_FONT
from PIL import Image

from glyphline import DataError
from glyphline.core import alphabets, geometry
from glyphline.evaluation.metrics import line_scores
from glyphline.labels import Box, read_labels
from glyphline.synth import cursive, fetch, figures, icons, notation, packages, projection
from glyphline.synth.boards import draw_board
from glyphline.synth.forms import form_line
from glyphline.synth.handwriting import handwritten
from glyphline.synth.layout import _sideways, fill_document
from glyphline.synth.lines import LineMix, draw_line
from glyphline.synth.material import Material
from glyphline.synth.pages import PageMix, draw_page
from glyphline.synth.scenes import with_signs
from glyphline.synth.sheet import Area, Sheet
from glyphline.synth.strokes import pen_face
from glyphline.synth.typeset import Style, typeset, typeset_runs
from glyphline.synth.warping import fattened

PROSE = "The harbour office opens at nine and closes when the last boat of the day has come in. "
CROSS = [[[100, 400], [900, 400]], [[500, 800], [500, 0]]]  # The strokes of 十.


@pytest.fixture(scope="module")
def assets(tmp_path_factory):
    """The real fetcher, with small packages made here in place of the downloads."""

    def unpack(package, downloads, destination):
        name = package.removeprefix("deb:")
        fortunes, notice = destination / "usr/share/games/fortunes", destination / "usr/share/doc/x/copyright"
        fortunes.mkdir(parents=True)
        notice.parent.mkdir(parents=True)
        notice.write_text("Files: *\nLicense: Free-1.0\n\nFiles: debian/*\nLicense: Other\n")
        (fortunes / "text.dat").touch()
        (fortunes / "text").write_text(
            "今天天气很好，我们一起去公园散步。" * 4 if name == "zh" else PROSE, "utf-8"
        )
        (destination / "essay.txt").write_text("臺灣\t50\n學習\t90\n", "utf-8")
        Image.effect_noise((90, 60), 40).resize((900, 600)).save(destination / "photo.jpg")
        (destination / "food").mkdir()
        Image.new("RGBA", (30, 20), (200, 200, 200, 128)).save(destination / "food/plum.png")
        (destination / "十.json").write_text(json.dumps({"medians": CROSS}), "utf-8")
        if name in ("latin", "han"):
            shutil.copy(LATIN_FONT if name == "latin" else CHINESE_FONT, destination)

    fetcher = fetch.Fetcher(tmp_path_factory.mktemp("assets"))
    fonts = {
        "text": {"share": 1, "packages": "deb:latin"},
        "foreign": {"share": 1, "packages": "deb:latin", "foreign": True},
        "han": {"share": 1, "packages": "deb:han", "han": True},
    }
    text = {"en": "deb:en", "zh": "deb:zh", "zh-hant": "deb:zh"}
    fetcher.catalogue = {
        "fonts": fonts,
        "text": text,
        "words": {"zh-hant": "deb:zh"},
        "backgrounds": {"packages": "deb:en"},
        "icons": {"packages": "deb:latin"},
        "objects": {"packages": "deb:en"},
        "strokes": {"packages": "deb:en"},
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packages, "unpack", unpack)
        patch.setattr(fetch, "WORD_LANGUAGES", "en zh")
        patch.setattr(fetch, "FIELD_ROUNDS", {"en_US": 5, "zh_CN": 5, "zh_TW": 5})
        fetcher.fetch()
    return fetcher.folder


@pytest.fixture(scope="module")
def material(assets):
    return Material.from_assets(assets, alphabets.named("default"))


def test_fetch_lists_each_packages_licence(assets):
    assert "deb:latin\tFree-1.0\n" in (assets / "licences.tsv").read_text()


def test_icons_are_drawn_as_things_without_text(material, monkeypatch):
    assert len(material.icons) > 40 and {icon.shape for icon in material.icons} == {(icons.SIDE, icons.SIDE)}
    rows, row = [], icons.row
    monkeypatch.setattr(icons, "row", lambda *given: rows.append(row(*given)) or rows[-1])
    rng = random.Random(0)
    assert {draw_line(rng, material, LineMix(empty=1)).text for _ in range(30)} == {""}
    assert rows and all(ink.any() for ink in rows)


def test_no_icon_is_a_sign_of_the_alphabet(monkeypatch):
    names = {0x2602: "umbrella", 0x2605: "star", 0x2611: "ballot"}
    monkeypatch.setattr(icons, "TTFont", lambda *_, **__: SimpleNamespace(getBestCmap=lambda: names))
    assert len(list(icons.icons_in(LATIN_FONT))) == 1


def test_text_has_the_signs_and_letters_that_word_lists_lack(material):
    rng = random.Random(0)
    text = " ".join(material.text.line(rng, 24, chinese=number % 3 == 0) for number in range(12_000))
    assert "‹word›" not in text
    for wanted in ("[a-z]_[a-z]", "© ?[12]", r"\d%", "cœur|sœur", " III ", "二〇", "……"):
        assert re.search(wanted, text), wanted
    for wanted in ("10[⁴-⁹]", "⅓", "Ω", "[HOC]₂", "<<<<", "__init__", "https://", "[ǎǐǒǔ]", r"\*{4}"):
        assert re.search(wanted, text), wanted


def test_easily_confused_signs_are_common_in_lines_of_their_own(material):
    rng, words = random.Random(0), material.text.corpus.words["en"]
    lines = [notation.easily_confused(rng, words, 20) for _ in range(600)]
    for pattern in ("__[a-z]+__", "://", "[ǎěǐǒǔ]", "[⅛⅜⅝⅞]", r"\*{6}", "±"):
        assert sum(bool(re.search(pattern, line)) for line in lines) >= 10, pattern


def test_a_hands_habits_change_its_letters_but_not_the_label(material, monkeypatch):
    monkeypatch.setattr(material, "hand_fonts", material.fonts)
    for source in ("sentence", "line"):
        monkeypatch.setattr(material.text, source, lambda *_: "nine warm rivers")
    assert {handwritten(random.Random(seed), material, 16).text for seed in range(30)} == {"nine warm rivers"}


def test_a_pens_path_is_new_for_each_writer_and_its_spans_follow_the_ink():
    text = "Déjà vu, 12 quick foxes"
    first, again, other = (cursive.written(random.Random(seed), text) for seed in (1, 1, 2))
    assert np.array_equal(first.ink, again.ink) and not np.array_equal(first.ink, other.ink)
    for setting in (first, other):
        left, _, right, _ = setting.box
        assert len(setting.spans) == len(text) and (np.diff(setting.spans.mean(1)) > 0).all()
        assert abs(setting.spans[0, 0] - left) < 20 and abs(setting.spans[-1, 1] - right) < 20


def test_a_pen_writes_only_what_it_has_forms_for():
    assert cursive.can_write(string.ascii_letters + " " + string.digits + " café")
    assert not any(map(cursive.can_write, ["合计", "złoty", "École"]))


def test_signs_are_hung_on_a_photo_beside_its_own_text(material):
    photo = np.full((400, 600), 128, np.uint8)
    own = Box("own", geometry.rectangle(200, 150, 400, 250))
    added = []
    for seed in range(6):
        image, (first, *signs) = with_signs(random.Random(seed), material, photo, [own], chinese=False)
        assert first is own and image.shape == photo.shape and image[160:240, 210:390].std() < 15
        added += signs
    assert added and not any(geometry.overlap(sign.points, own.points) for sign in added)


def test_every_box_of_a_board_holds_ink_and_lies_off_the_middle_of_the_others(material):
    rng = random.Random(0)
    boards = [draw_board(rng, material, 30, 400, chinese=number % 2 == 0) for number in range(80)]
    for board in boards:
        for box in board.boxes:
            left, top, width, height = cv2.boundingRect(np.maximum(box.points, 0))
            assert board.ink[top : top + height, left : left + width].std() > 10
            others = [other.points for other in board.boxes if other is not box]
            assert all(
                cv2.pointPolygonTest(other, box.points.mean(0).tolist(), False) < 0 for other in others
            )
    assert {len(board.boxes) for board in boards} >= {1, 2, 3, 4}


def test_fattened_strokes_leave_the_gap_between_them_open():
    ink = np.zeros((40, 40), np.uint8)
    ink[:, 15:18] = ink[:, 21:24] = 255
    for seed in range(6):
        heavy = fattened(random.Random(seed), ink, 2.5)
        assert heavy[:, 14].mean() > 200
        assert not heavy[:, 19].any()


def test_missing_assets_name_the_command_that_fetches_them(tmp_path):
    with pytest.raises(DataError, match="glyphline synth fetch"):
        Material.from_assets(tmp_path, "abc")


def test_lines_are_seeded_and_their_labels_are_what_they_show(material, reader):
    first, second = (
        [draw_line(rng, material, LineMix()) for _ in range(200)]
        for rng in (random.Random(1), random.Random(1))
    )
    assert all(
        np.array_equal(a.image, b.image) and a.text == b.text for a, b in zip(first, second, strict=True)
    )
    assert all(len(line.spans) == len(line.text) and line.text == line.text.strip() for line in first)
    assert set("".join(line.text for line in first)) <= set(alphabets.named("default"))
    pages = reader.read_pages([line.image for line in first], single_line=True)
    assert (
        line_scores([(line.text, page.text) for line, page in zip(first, pages, strict=True)])[
            "character_accuracy"
        ]
        > 85
    )


def test_a_character_that_no_face_has_leaves_both_ink_and_label(material):
    setting = typeset(random.Random(0), "a 中 b", Style([material.fonts.faces[0]]))
    assert setting.text == "a b"


def test_runs_have_their_own_size_and_one_space_between_them(material):
    plain = Style([material.fonts.faces[0]])
    setting = typeset_runs(
        random.Random(0), [(" H ", plain), (" H ", Style(plain.faces, size=0.5, rise=0.3))]
    )
    large, _, small = (cv2.boundingRect(setting.ink[:, round(a) : round(b)]) for a, b in setting.spans)
    assert setting.text == "H H"
    assert small[3] == pytest.approx(large[3] / 2, abs=1) and small[1] + small[3] < large[1] + large[3] - 10


@pytest.mark.parametrize(
    ("alphabet", "boxes"),
    [(alphabets.named("latin"), set("□☑☒")), (alphabets.ASCII, set())],
    ids=["latin", "ascii"],
)
def test_forms_have_boxes_to_tick_if_the_alphabet_has(assets, alphabet, boxes):
    rng, material = random.Random(0), Material.from_assets(assets, alphabet)
    text = "".join(form_line(rng, material, chinese=False).text for _ in range(40))
    assert set(text) & set("□☑☒") == boxes


def test_assets_without_objects_and_strokes_still_serve(assets, tmp_path):
    shutil.copytree(assets, tmp_path / "old", ignore=shutil.ignore_patterns("objects", "strokes.json"))
    rng, material = random.Random(0), Material.from_assets(tmp_path / "old", alphabets.named("default"))
    assert all(draw_line(rng, material, LineMix(0.5, 0.5, empty=0)).text for _ in range(50))
    assert any(draw_page(rng, material, PageMix(0.5, 1, 300)).boxes for _ in range(5))


def test_figures_are_raised_and_lowered_where_a_face_lacks_them(material):
    style = Style([material.fonts.faces[0]], small_figures=0.6)
    setting = typeset(random.Random(0), "8⁸₈", style)
    full, raised, lowered = (cv2.boundingRect(setting.ink[:, round(a) : round(b)]) for a, b in setting.spans)
    assert raised[3] == lowered[3] == pytest.approx(0.6 * full[3], abs=1)
    assert raised[1] < full[1] and lowered[1] + lowered[3] > full[1] + full[3]


@pytest.mark.parametrize(
    "pose",
    [
        lambda setting: projection.arched(setting, 1.5),
        lambda setting: projection.arched(setting, -1.5),
        lambda setting: projection.in_perspective(random.Random(3), setting, 1),
    ],
)
def test_a_bent_or_turned_line_keeps_its_ink_in_its_box_and_spans(material, pose):
    setting = pose(typeset(random.Random(0), "o o o o o", Style([material.fonts.faces[0]])))
    left, top, right, bottom = setting.box
    assert setting.ink[top:bottom, left:right].sum() > 0.99 * setting.ink.sum()
    middles = cv2.connectedComponentsWithStats(cv2.compare(setting.ink, 127, cv2.CMP_GT))[3][1:, 0]
    assert sorted(middles) == pytest.approx(setting.spans[::2].mean(1), abs=4)


def test_a_pen_follows_the_strokes_differently_each_time(material):
    rng = random.Random(0)
    neat = pen_face(rng, material.strokes, "十人", pen=0.08, haste=0)
    ink = neat.glyph("十").ink
    assert neat.characters == {"十"} and ink[len(ink) // 2].min() > 0 and not ink[:5, :5].any()
    first, second = (pen_face(rng, material.strokes, "十", 0.08, haste=1).glyph("十").ink for _ in range(2))
    assert not np.array_equal(first, second)


def test_every_province_has_its_share_of_plates():
    rng = random.Random(0)
    provinces = Counter(figures.chinese_plate(rng)[0] for _ in range(6200))
    assert len(provinces) == 31 and 150 < min(provinces.values()) < max(provinces.values()) < 250


def test_boxes_cover_all_the_text_of_a_sheet(material, monkeypatch):
    stamped = Sheet._stamp

    def stamp_on_own_layer(on, *arguments):
        other = on.ink
        on.ink = text_only if on is sheet else other  # Lines on their sides are set on a sheet of their own.
        stamped(on, *arguments)
        on.ink = other

    monkeypatch.setattr(Sheet, "_stamp", stamp_on_own_layer)
    for seed in range(8):
        sheet, text_only = Sheet(random.Random(seed), material, 500, 500), np.zeros((500, 500), np.uint8)
        fill_document(sheet, 16, chinese=seed % 2 == 0)
        assert text_only.any()
        for box in sheet.boxes:
            cv2.fillConvexPoly(text_only, box.points.round().astype(np.int32), 0)
        assert not text_only.any()


@pytest.mark.parametrize("seed", range(8))
def test_boxes_turn_with_lines_on_their_sides(material, seed):
    sheet = Sheet(random.Random(seed), material, 500, 500)
    _sideways(sheet, sheet.pen(16, chinese=False), Area(20, 30, 480, 300))
    assert sheet.ink[:, :250].any()
    for box in sheet.boxes:
        cv2.fillConvexPoly(sheet.ink, box.points.round().astype(np.int32), 0)
    assert not sheet.ink.any()


def test_pages_and_photos_of_any_allowed_size_can_be_drawn(material):
    rng = random.Random(0)
    pages = [draw_page(rng, material, PageMix(photos=0.5, size=size)) for size in (128, 129, 333) * 20]
    assert {page.image.shape for page in pages} == {(128, 128), (129, 129), (333, 333)}
    assert sum(len(page.boxes) for page in pages) > 100


@pytest.mark.parametrize("kind", ["lines", "pages", "photos"])
def test_the_command_writes_a_labelled_set_from_own_fonts_and_text(glyphline, tmp_path, kind):
    (tmp_path / "text.txt").write_text(PROSE)
    arguments = [
        "synth",
        kind,
        "-o",
        "set",
        "--count",
        4,
        "--size",
        400,
        "--fonts",
        LATIN_FONT,
        "--text",
        "text.txt",
    ]
    assert glyphline(*arguments).returncode == 0
    labels = read_labels(tmp_path / "set" / "labels.txt")
    texts = (
        [label.text for label in labels]
        if kind == "lines"
        else [box.text for label in labels for box in label.boxes]
    )
    assert len(labels) == 4 and any(len(text) > 3 and text in PROSE for text in texts)
    assert "already exists" in glyphline(*arguments).stderr


def test_text_outside_the_alphabet_is_an_error_not_an_empty_line(tmp_path):
    (tmp_path / "text.txt").write_text("Война 1812 года, том 2.", "utf-8")
    with pytest.raises(DataError, match='alphabet = "data"'):
        Material.from_files([LATIN_FONT], tmp_path / "text.txt", alphabets.named("latin"))
