"""An image of one line that is turned, or a column."""

import numpy as np
import pytest
from drawing import draw_page
from PIL import Image, ImageOps
from quality.marks import misread

from glyphline.core import geometry


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_quad_of_a_turned_copy_goes_back_to_its_ink(turns):
    image = np.zeros((90, 40), np.uint8)
    image[10:50, 5:15] = 1
    copy = np.rot90(image, turns)
    rows, columns = copy.nonzero()
    quad = geometry.rectangle(columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
    expected = geometry.turned(geometry.rectangle(5, 10, 15, 50), turns)
    assert geometry.rotated_with(quad, copy.shape, -turns).tolist() == expected.tolist()


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_line_is_read_with_its_words_in_place(reader, degrees):
    image = draw_page(["Harbour Road 27"], 32).rotate(degrees, expand=True)
    [line] = reader.read(image, single_line=True).pages[0].lines
    assert line.text == "Harbour Road 27"
    first, _, last = (np.mean(word.quad, axis=0)[int(degrees != 180)] for word in line.words)
    assert (first > last) == (degrees < 270)


@pytest.mark.parametrize("degrees", [0, 90, 270])
def test_a_column_is_read_from_its_top_even_if_it_lies_on_its_side(reader, degrees):
    cells = [np.array(draw_page([char], 40, mode="L")) for char in "中国人民银行"]
    column = np.vstack([cell[(cell < 255).any(1).argmax() - 4 :][:46] for cell in cells])
    image = Image.fromarray(column).rotate(degrees, expand=True)
    [line] = reader.read(image, single_line=True).pages[0].lines
    assert line.text == "中国人民银行" and line.vertical
    first, *_, last = (sum(np.mean(one.quad, axis=0)) for one in line.words[0].characters)
    assert (first > last) == (degrees == 270)


@pytest.mark.parametrize("degrees", [90, 270])
def test_a_short_word_on_its_side_is_turned_whatever_the_shape_of_its_margins(reader, degrees):
    word = draw_page(["coffee"], 32, mode="L")
    word = word.crop(ImageOps.invert(word).getbbox()).rotate(degrees, expand=True)
    assert reader.read(ImageOps.expand(word, 60, 255), single_line=True).text == "coffee"


@pytest.mark.parametrize("text", ["I II III", "IIIIII"])
def test_upright_strokes_are_not_a_column_of_chinese_numerals(reader, text):
    assert reader.read(draw_page([text], 40), single_line=True).text.isascii()


@pytest.mark.parametrize("text", ["1", "L", "7", "j", misread("J")])
def test_a_tall_character_is_not_turned(reader, text):
    page = draw_page([text], 60, mode="L")
    left, top, right, bottom = page.point(lambda value: 255 - value).getbbox()
    image = page.crop((left - 2, top - 12, right + 2, bottom + 12))
    assert image.height > 1.5 * image.width and reader.read(image, single_line=True).text == text
