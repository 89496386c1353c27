"""An image of one line: finding its row, choosing a cut, and voting."""

import cv2
import numpy as np
import pytest
from drawing import draw_at, draw_page

from glyphline.core import geometry
from glyphline.decoding.greedy import Decoded
from glyphline.decoding.voting import voted
from glyphline.models.manifest import RecognizerSpec
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.single_line.row import around_ink, main_row
from glyphline.pipeline.single_line.vote import read_level_line


def drawn(text, **options):
    return np.array(draw_page([text], 32, mode="L", **options))


def share_inside(quad, ink):
    inside = cv2.fillPoly(np.zeros(ink.shape, np.uint8), [quad.round().astype(np.int32)], 1)
    return inside[ink].mean()


def decoded(text, probability=0.9, shift=0.0):
    return Decoded(list(text), [probability] * len(text), [place + shift for place in range(len(text))])


class Scripted:
    """A recogniser that gives the answers in turn, and then the last one again."""

    spec = RecognizerSpec()

    def __init__(self, *answers):
        self.answers, self.calls, self.larger = answers, 0, self

    def read(self, crop, quad):
        self.calls += 1
        return Reading(quad, self.answers[min(self.calls, len(self.answers)) - 1], 0.1, crop)

    def read_many(self, cuts):
        return [self.read(*cut) for cut in cuts]


@pytest.mark.parametrize(
    "text",
    ["ÉCOLE SUPÉRIEURE", "a gray aroma", "中国人民银行", "שלום לכולם", "Total " + "." * 30 + " 9.50", "7"],
)
@pytest.mark.parametrize(("ink", "paper"), [("black", "white"), ("white", "black")])
def test_the_row_of_a_clean_line_holds_all_its_ink_and_little_paper(text, ink, paper):
    image = drawn(text, ink=ink, paper=paper)
    row = main_row(image)
    assert share_inside(row, drawn(text) < 128) == 1
    assert geometry.size(row)[1] < 0.5 * len(image)


def test_pieces_of_neighbouring_lines_are_left_out():
    middle = np.array(draw_at((300, 64), [(10, 18, "The middle row 123")], mode="L"))
    others = np.array(
        draw_at((300, 64), [(10, -20, "gypsy jumping quay"), (10, 52, "Higher kilt")], mode="L")
    )
    row = main_row(np.minimum(middle, others))
    assert share_inside(row, middle < 128) == 1 and share_inside(row, others < 128) == 0


def test_a_slanted_line_is_levelled():
    image = np.array(draw_page(["A slanted line of text here"], mode="L").rotate(3, fillcolor=255))
    row = main_row(image)
    run, drop = row[1] - row[0]
    assert np.degrees(np.arctan2(drop, run)) == pytest.approx(-3, abs=1)
    assert share_inside(row, image < 128) > 0.99


def test_faint_words_beside_bold_ones_are_kept_but_noisy_paper_is_not():
    bold, faint = (
        np.array(draw_at((600, 60), [(x, 12, "Total")], 32, ink=ink, mode="L"))
        for x, ink in ((20, 0), (140, 200))
    )
    noise = np.random.default_rng(0).normal(-20, 6, bold.shape)
    row = main_row((np.minimum(bold, faint) + noise).clip(0, 255).astype(np.uint8))
    assert share_inside(row, faint < 230) == 1 and row[1, 0] < 250


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (300, 2), (40, 200), (40, 200, 3)])
@pytest.mark.parametrize("shade", [0, 255])
def test_a_blank_image_of_any_shape_is_its_own_row_and_has_no_text(reader, shape, shade):
    image = np.full(shape, shade, np.uint8)
    assert np.array_equal(main_row(image), geometry.rectangle(0, 0, shape[1], shape[0]))
    assert not reader.read(image, single_line=True).text


@pytest.mark.parametrize("degrees", [0, 4])
def test_words_that_touch_the_edges_have_boxes_within_the_image(reader, monkeypatch, degrees):
    monkeypatch.setattr(
        "glyphline.pipeline.single_line.vote._is_sure", lambda *_: False
    )  # So that the looks vote.
    page = np.array(draw_page(["Order 5521 shipped"], 32, mode="L").rotate(degrees, fillcolor=255))
    left, top, width, height = cv2.boundingRect(255 - page)
    image = page[top : top + height, left : left + width]
    (line,) = reader.read(image, single_line=True).pages[0].lines
    quads = np.array([word.quad for word in line.words])
    assert len(quads) == 3 and quads.min() >= 0 and (quads <= (width, height)).all()
    assert sum(share_inside(quad, image < 128) for quad in quads) > 0.97


def test_a_sure_line_is_read_once():
    recognizer = Scripted(decoded("sure", 0.99))
    assert read_level_line(recognizer, drawn("sure")).text == "sure" and recognizer.calls == 1


def test_letters_as_light_as_their_ground_are_read_by_their_hue(reader):
    cover = (255 - drawn("Open 24 hours"))[..., None] / 255
    image = (cover * (255, 40, 40) + (1 - cover) * (0, 161, 86)).round().astype(np.uint8)
    assert np.ptp(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)) <= 1
    assert reader.read(image, single_line=True).text == "Open 24 hours"


@pytest.mark.parametrize("coloured", ["Ann", "CONFIDENTIAL COPY", ""])
def test_a_shade_that_surely_shows_one_of_two_inks_does_not_replace_the_line(coloured, monkeypatch):
    monkeypatch.setattr("glyphline.pipeline.single_line.vote.other_cuts", lambda *_: [])
    grey = drawn("Name Ann")
    image = np.dstack([grey, grey, grey])
    image[:, image.shape[1] // 2 :, 2] = 255
    whole, blue = decoded("Name Ann", 0.85), decoded(coloured, 0.999)
    assert read_level_line(Scripted(whole, blue, blue, whole), image).text == "Name Ann"


def test_one_stroke_of_a_han_character_is_not_a_row():
    image = drawn("二二二二二")
    assert share_inside(main_row(image), image < 128) == 1


def test_a_dash_is_read_with_the_paper_around_it():
    image = np.full((30, 30), 255, np.uint8)
    image[14:17, 10:20] = 0
    reading = read_level_line(Scripted(decoded(""), decoded("-")), image)
    assert reading.text == "-" and geometry.size(reading.quad) == (30, 30)


@pytest.mark.parametrize(
    ("other", "replaces"), [(decoded("9.50"), True), (decoded("950"), False), (decoded("9.50", 0.72), False)]
)
def test_another_cut_must_be_clearly_surer_and_no_shorter(other, replaces):
    image = np.full((20, 50), 255, np.uint8)
    image[:, 5:45:8] = 0
    reading = read_level_line(Scripted(decoded("9.5O", 0.7), other), image)
    assert np.array_equal(reading.quad, around_ink(image) if replaces else main_row(image))


def test_each_difference_is_voted_on_alone_and_dissent_lowers_its_probability():
    result = voted([decoded(text) for text in ("Totol 9.50", "Total 950", "Tatal 9.5O")])
    assert "".join(result.characters) == "Total 9.50"
    assert result.probabilities[0] == pytest.approx(0.9) and result.probabilities[1] == pytest.approx(0.6)


def test_a_sure_vote_outweighs_unsure_ones_and_a_lone_insertion_is_dropped():
    assert voted([decoded("O", 0.3), decoded("O", 0.3), decoded("0")]).characters == ["0"]
    assert voted([decoded("a.b"), decoded("ab"), decoded("ab")]).characters == ["a", "b"]
    assert voted([decoded("."), decoded(""), decoded("")]).characters == []


def test_characters_from_different_looks_stay_in_order():
    result = voted([decoded("ac"), decoded("abc", shift=0.6), decoded("abc", shift=0.6)])
    assert result.characters == list("abc") and result.centres == sorted(result.centres)


def test_a_large_amount_after_small_words_is_not_cut():
    words = np.array(draw_at((480, 70), [(5, 34, "Total amount due today")], mode="L"))
    image = np.minimum(words, draw_at((480, 70), [(305, 3, "42.50")], 56, mode="L"))
    assert share_inside(main_row(image), image < 128) == 1
