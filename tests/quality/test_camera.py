"""Signs, curved words and notation: the geometry exactly, and the embedded weights by what they read."""

import numpy as np
import pytest
from drawing import draw_page, font
from PIL import Image, ImageDraw


@pytest.mark.parametrize("bulge", [1, -1])
def test_a_word_on_a_badge(reader, bulge):
    image = Image.new("L", (400, 400))
    for letter, degrees in zip("HARBOUR", np.linspace(50, -50, 7) * bulge, strict=True):
        layer = Image.new("L", image.size)
        ImageDraw.Draw(layer).text((200, 200 - 130 * bulge), letter, 255, font(46), "mm")
        image.paste(255, mask=layer.rotate(degrees, Image.Resampling.BICUBIC))
    assert reader.read(image.crop(image.getbbox()), single_line=True).text == "HARBOUR"


@pytest.mark.parametrize(("size", "down"), [(70, False), (150, False), (110, True)])
def test_an_outlined_shop_sign_level_or_upright(reader, size, down):
    text, image = "永和豆漿大王", Image.new("RGB", (1100, 900), "#b02018")
    for number, char in enumerate(text):
        place = (400, 60 + 1.1 * size * number) if down else (60 + 1.05 * size * number, 300)
        face = font(size, char)
        ImageDraw.Draw(image).text(place, char, "#ffe860", face, stroke_width=size // 25, stroke_fill="black")
    assert reader.read(image).text == text


@pytest.mark.parametrize(
    "text",
    [
        "Dose 3.5 × 10⁸ per day",
        "About 10¹⁵ grains",
        "Add ⅓ of the flour",
        "Cut it to ⅝ inch",
        "Load 220 Ω at λ ≈ 650 nm",
        "Fitted: ☒ Yes □ No",
        "P<GBRSTONE<<ANNA<<<<<<<<<<<<",
        "Card ****4821",
        "Wǒ hěn hǎo",
        "Cảm ơn bạn rất nhiều",
        "佢哋喺度食嘢",
    ],
)
def test_signs_come_out_as_printed(reader, text):
    assert reader.read(draw_page([text], 28)).text == text
