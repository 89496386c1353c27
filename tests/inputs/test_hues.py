"""Letters that differ from their ground in hue alone, on their way to grey."""

import io

import numpy as np
import pikepdf
import pypdfium2 as pdfium
import pytest
from drawing import LETTER, draw_at, draw_page
from pdf_making import add_page
from PIL import Image

from glyphline.inputs.opening import load_image
from glyphline.inputs.pdf_content import survey
from glyphline.inputs.pixels import to_pixels


def test_a_large_block_of_hidden_letters_is_painted_without_a_seam():
    line = draw_at((2000, 27), [(10, 0, "Invoice number 48213 is due " * 6)], 20, "#cc0000", "#3c3c3c")
    grey = to_pixels(np.tile(line, (60, 1, 1)), colour=False).reshape(60, 27, -1)
    assert np.ptp(grey) > 100 and (grey[1:-1] == grey[1]).all()


def test_a_small_hidden_line_shows_and_a_shape_does_not():
    word = draw_at((600, 200), [(21, 20, "Total 48")], 12, "#cc0000", "#3c3c3c")
    assert np.ptp(to_pixels(word, colour=False)) > 100
    shape = Image.new("RGB", (600, 200), "#3c3c3c")
    shape.paste("#cc0000", (100, 50, 300, 150))
    assert np.array_equal(to_pixels(shape, colour=False), shape.convert("L"))


@pytest.mark.parametrize(("ink", "paper"), [("black", "blue"), ("white", "yellow")])
def test_letters_that_grey_shows_faintly_are_left_as_they_are(ink, paper):
    image = draw_page(LETTER, 12, ink=ink, paper=paper)
    assert np.array_equal(to_pixels(image, colour=False), image.convert("L"))


def test_a_tinted_pattern_under_black_text_stays_hidden():
    image = draw_page(LETTER)
    pixels = np.array(image)
    pixels[:, ::8, 2] = 0
    assert np.array_equal(to_pixels(pixels, colour=False), Image.fromarray(pixels).convert("L"))


@pytest.mark.parametrize("kind", ["picture", "stencil", "outlines"])
def test_hidden_letters_show_on_a_pdf_page(kind):
    pdf, saved = pikepdf.new(), io.BytesIO()
    if kind == "picture":
        picture = draw_page(["Total 950"], 36, ink="#cc0000", paper="#3c3c3c")
        scan = add_page(pdf, scan=picture, size=picture.size).Resources.XObject.Scan
        scan.write(picture.tobytes())
        scan.ColorSpace = pikepdf.Name.DeviceRGB
    elif kind == "stencil":
        stencil = "BI /W 8 /H 1 /IM true /F /AHx ID 55> EI"
        add_page(pdf, f"0.235 g 0 0 300 200 re f 0.8 0 0 rg q 24 0 0 12 40 90 cm {stencil} Q")
    else:
        strokes = "".join(f"{x} 90 2 12 re " for x in range(40, 200, 5))
        add_page(pdf, f"0.235 g 0 0 300 200 re f 0.8 0 0 rg {strokes} f")
    pdf.save(saved)
    assert np.ptp(load_image(saved.getvalue())) > 100


@pytest.mark.parametrize(
    ("space", "content", "is_coloured"),
    [
        ("/DeviceGray", "0 g 1 1 2 2 re 5 5 2 2 re f", False),
        ("/DeviceGray", "1 0 0 rg 1 1 2 2 re 5 5 2 2 re f", True),
        ("[/CalGray << /WhitePoint [1 1 1] >>]", "", False),
        ("[/Indexed /DeviceGray 1 <00ff>]", "", False),
        ("[/Indexed /DeviceRGB 1 <000000ff0000>]", "", True),
        ("[]", "", True),
    ],
)
def test_only_a_pdf_page_with_colour_is_searched(space, content, is_coloured):
    pdf, saved = pikepdf.new(), io.BytesIO()
    page = add_page(pdf, content, scan=Image.new("L", (30, 20)))
    page.Resources.XObject.Scan.ColorSpace = pikepdf.Object.parse(space.encode())
    pdf.save(saved)
    assert survey(pdfium.PdfDocument(saved.getvalue())[0], page.Resources).has_coloured_art == is_coloured
