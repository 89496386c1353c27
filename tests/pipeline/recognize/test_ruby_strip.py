"""Ruby within a line's box."""

import numpy as np
import pytest
from drawing import font
from PIL import Image, ImageDraw

from glyphline.core import geometry
from glyphline.pipeline.recognize.ruby_strip import without_strip

QUAD = geometry.rectangle(100, 100, 440, 160)


def drawn(text, ruby="", top=20):
    image = Image.new("L", (340, top + 40), 255)
    ImageDraw.Draw(image).text((10, top - 4), text, 0, font(32, text))
    ImageDraw.Draw(image).text((10, 0), ruby, 0, font(16, text))
    return np.asarray(image)


def test_ruby_gives_way_to_a_blank_margin():
    text = "農村の学校では子ども"
    crop, quad = without_strip((drawn(text, "のうそん　　がっこう"), QUAD))
    assert np.array_equal(crop, drawn(text)[-len(crop) :]) and 42 <= len(crop) <= 48
    assert quad == pytest.approx(geometry.rectangle(100, 160 - len(crop), 440, 160))


@pytest.mark.parametrize("text", ["農村の学校では子ども", "三二三二三二三二三二", ""])
def test_a_line_without_ruby_stays(text):
    line = drawn(text, top=6), QUAD
    assert without_strip(line) is line
