"""What the layout networks are told of a page."""

import cv2
import numpy as np
import pytest
from drawing import LATIN_FONT
from PIL import Image, ImageDraw, ImageFont
from placing import line, line_at, painted

from glyphline import Line
from glyphline.core import geometry
from glyphline.pipeline.layout import graph
from glyphline.pipeline.layout.frame import fitted_frame
from glyphline.pipeline.layout.sketch import sketched
from glyphline.pipeline.layout.traits import INK, PAPER, STROKES, text_traits


@pytest.mark.parametrize("degrees", [0, 3, 90, 180])
def test_rules_and_pictures_are_found_on_the_straight_page_and_text_is_neither(degrees):
    lines = [line_at("some words of running text", 200, y, 300) for y in (200, 230)]
    pixels = np.full((800, 800), 255, np.uint8)
    text = painted(lines)
    pixels[: text.shape[0], : text.shape[1]] = text
    pixels[300, 200:600] = pixels[350:550, 650] = 0
    cv2.fillPoly(pixels, [np.array([(300, 430), (320, 450), (300, 470), (280, 450)])], 0)
    turn = cv2.getRotationMatrix2D((400, 400), -degrees, 1)
    lines = [line(one.text, cv2.transform(np.float32([one.quad]), turn)[0]) for one in lines]
    sketch, frame = sketched(lines, cv2.warpAffine(pixels, turn, (800, 800), borderValue=255))
    corner = np.tile(sketch.boxes[0, :2] - 200, 2)
    assert frame.degrees == degrees
    assert sketch.graphics.across - corner == pytest.approx(np.array([[200, 300, 600, 300]]), abs=6)
    assert sketch.graphics.down - corner == pytest.approx(np.array([[650, 350, 650, 550]]), abs=6)
    assert sketch.graphics.boxes - corner == pytest.approx(np.array([[280, 430, 320, 470]]), abs=7)


@pytest.mark.parametrize("ink", [0, 255])
def test_bold_type_has_wider_strokes_dark_or_light(ink):
    image, lines = Image.new("L", (500, 120), 255 - ink), []
    for y, name in ((20, "DejaVuSans.ttf"), (70, "DejaVuSans-Bold.ttf")):
        font = ImageFont.truetype(LATIN_FONT.with_name(name), 22)
        ImageDraw.Draw(image).text((20, y), "Results and discussion", ink, font)
        lines.append(
            line_at("Results and discussion", 17, y, font.getlength("Results and discussion") + 6, 27)
        )
    traits = sketched(lines, np.asarray(image))[0].ink
    plain, bold = np.exp(traits[:, STROKES].mean(1))
    assert bold > 1.25 * plain
    assert traits[:, [INK, PAPER]] == pytest.approx(np.array([[ink / 255, 1 - ink / 255]] * 2), abs=0.05)


def test_neighbours_are_found_across_the_bands_in_which_they_are_sought():
    lines = [line_at("cell", 80 * x, 25 * y, 50) for y in range(60) for x in range(20)]
    neighbours = graph.page_graph(sketched(lines, np.full((1520, 1620), 255, np.uint8))[0]).neighbours
    inner = np.arange(len(lines)).reshape(60, 20)[2:-2, 1:-1].ravel()
    steps = {graph.UP: -20, graph.UP_2: -40, graph.DOWN: 20, graph.DOWN_2: 40, graph.LEFT: -1, graph.RIGHT: 1}
    assert (neighbours[inner][:, list(steps)] == inner[:, None] + list(steps.values())).all()


def test_the_frame_undoes_a_photos_perspective():
    page = geometry.rectangle(0, 0, 1000, 1400)
    warp = cv2.getPerspectiveTransform(page, np.float32([(70, 0), (930, 0), *page[2:]]))
    quads = [
        geometry.rectangle(left, y, left + 465, y + 24) for left in (20, 515) for y in range(50, 1350, 30)
    ]
    lines = [
        line("and so the story goes on", quad) for quad in cv2.perspectiveTransform(np.array(quads), warp)
    ]
    sketch, frame = sketched(lines, np.full((1400, 1000), 255, np.uint8))
    assert np.ptp(sketch.boxes[:, 0].reshape(2, -1), 1).max() < 6
    assert np.array(frame.quads(sketch.boxes)) == pytest.approx(np.array([one.quad for one in lines]), abs=3)


def test_prose_whose_lines_all_start_at_one_place_is_left_as_it_is():
    for left in np.arange(50, 60, 0.1).round(1).tolist():
        quads = (np.array([(left, y), (700, y), (700, y + 20), (left, y + 20)]) for y in range(0, 900, 30))
        lines = [Line("and so the story goes on", 1.0, quad.tolist(), ()) for quad in quads]
        assert (fitted_frame(lines, (900, 800)).matrix == np.eye(3)).all()


def test_japanese_quotation_marks_look_like_brackets_and_not_like_bullets():
    assert (text_traits(["「今日」", "『本』"]) == text_traits(["（今日）", "（本）"])).all()
