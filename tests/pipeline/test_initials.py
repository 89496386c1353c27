"""Drop capitals, and large things beside a paragraph that are none."""

import numpy as np
import pytest
from drawing import font
from PIL import Image, ImageDraw, ImageOps

from glyphline.pipeline.initials import begins_a_word

REST = [
    "waited for news from the city until the autumn rains",
    "had washed away the only road across the mountains.",
    "Nobody knew what had become of the postman at all,",
    "and for some time nobody thought it wise to ask them.",
]
ACCENTED = "Études of the river were made by the people who"


def paragraph(initial, first, rows, size=24):
    """With the initial as high as so many rows."""
    pitch, capital = 1.3 * size, -font(size).getbbox("H", anchor="ls")[1]
    large = font(size * ((rows - 1) * pitch + capital) / capital)
    image = Image.new("RGB", (40 * size, 11 * size), "white")
    draw, indent = ImageDraw.Draw(image), large.getlength(initial) + size / 8
    draw.text((2 * size, 3 * size + (rows - 1) * pitch), initial, "black", large, anchor="ls")
    for row, line in enumerate([first, *REST]):
        draw.text((2 * size + indent * (row < rows), 3 * size + row * pitch), line, "black", font(size), "ls")
    return image


@pytest.mark.parametrize(
    ("text", "rows", "size"),
    [
        ("Many years later the people of the village still", 2, 24),
        ("Only three of the families stayed there, and they", 3, 18),
        ("Every morning the teacher walked to the gate and", 4, 60),
        (ACCENTED, 3, 24),
        ("A small crowd stood at the end of the bridge and", 3, 24),
        ("BEFORE THE WAR the miller and his three daughters", 3, 24),
    ],
)
def test_a_drop_capital_begins_its_line_and_spoils_no_other(reader, text, rows, size):
    page = reader.read(paragraph(text[0], text[1:], rows, size)).pages[0]
    assert [line.text for line in page.lines] == [text, *REST]


@pytest.mark.parametrize(
    "change",
    [
        ImageOps.invert,
        lambda page: page.rotate(90, expand=True),
        lambda page: page.rotate(2, 2, fillcolor="white"),
    ],
    ids=["inverted", "sideways", "skewed"],
)
def test_so_it_does_on_a_page_that_is_not_plain(reader, change):
    image = np.array(change(paragraph("P", "erhaps the oddest thing was that the people", 3)))
    before = image.copy()
    assert reader.read(image).text.split()[:3] == ["Perhaps", "the", "oddest"]
    assert (image == before).all()


def test_it_keeps_its_accent(reader):
    assert reader.read(paragraph(ACCENTED[0], ACCENTED[1:], 3)).pages[0].lines[0].text == ACCENTED


@pytest.mark.parametrize("mark", ["M", "3"])
def test_a_logo_or_a_number_beside_a_sentence_stays_apart(reader, mark):
    first = "Miller and his three daughters sat by the fire and"
    assert first in [line.text for line in reader.read(paragraph(mark, first, 3)).pages[0].lines]


@pytest.mark.parametrize(
    ("text", "knows_words", "expected"),
    [
        ("When the", False, True),
        ("A small boat", False, True),
        ("Été comme hiver", False, True),
        ("THE TIDE", True, True),
        ("THE TIDE", False, False),
        ("MMARKET STREET", True, False),
        ("MMiller and", True, False),
        ("Oopen every day", True, False),
        ("There was", True, True),
        ("Zebedee was", True, True),
        ("1 open the lid", True, False),
        ("oopen the lid", True, False),
    ],
)
def test_which_lines_begin_with_their_initial(text, knows_words, expected):
    assert begins_a_word(text, knows_words) == expected
