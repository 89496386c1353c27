"""The synthesiser, and the fetching of its material."""

import random
import re
import shutil

import cv2
import numpy as np
import pytest
from drawing import CHINESE_FONT, LATIN_FONT
from PIL import Image

from glyphline import DataError
from glyphline.core import alphabets
from glyphline.evaluation.metrics import line_scores
from glyphline.labels import read_labels
from glyphline.synth import fetch, icons, packages
from glyphline.synth.forms import form_line
from glyphline.synth.layout import fill_document
from glyphline.synth.lines import LineMix, draw_line
from glyphline.synth.material import Material
from glyphline.synth.pages import PageMix, draw_page
from glyphline.synth.sheet import Sheet
from glyphline.synth.typeset import Style, typeset, typeset_runs

PROSE = "The harbour office opens at nine and closes when the last boat of the day has come in. "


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


def test_text_has_the_signs_and_letters_that_word_lists_lack(material):
    rng = random.Random(0)
    text = " ".join(material.text.line(rng, 24, chinese=number % 3 == 0) for number in range(3000))
    assert "‹word›" not in text
    for wanted in ("[a-z]_[a-z]", "© ?[12]", r"\d%", "cœur|sœur", " III ", "二〇", "……"):
        assert re.search(wanted, text), wanted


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


@pytest.mark.parametrize(("alphabet", "boxes"), [("default", {"□", "☑"}), ("latin", set())])
def test_forms_have_boxes_to_tick_if_the_alphabet_has(assets, alphabet, boxes):
    rng, material = random.Random(0), Material.from_assets(assets, alphabets.named(alphabet))
    text = "".join(form_line(rng, material, chinese=False).text for _ in range(40))
    assert set(text) & set("□☑") == boxes


def test_boxes_cover_all_the_text_of_a_sheet(material, monkeypatch):
    stamped = Sheet._stamp

    def stamp_on_own_layer(sheet, *arguments):
        sheet.ink, other = text_only, sheet.ink
        stamped(sheet, *arguments)
        sheet.ink = other

    monkeypatch.setattr(Sheet, "_stamp", stamp_on_own_layer)
    for seed in range(8):
        sheet, text_only = Sheet(random.Random(seed), material, 500, 500), np.zeros((500, 500), np.uint8)
        fill_document(sheet, 16, chinese=seed % 2 == 0)
        assert text_only.any()
        for box in sheet.boxes:
            cv2.fillConvexPoly(text_only, box.points.round().astype(np.int32), 0)
        assert not text_only.any()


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
