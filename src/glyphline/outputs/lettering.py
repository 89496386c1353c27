"""Drawing text of any script with the fonts that the system has."""

import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal

from PIL import Image, ImageDraw, ImageFont

from glyphline.decoding.bidirectional import Cluster, reordered

SIZE = 56  # Text is drawn at one size and scaled into place.
HEIGHT = round(1.3 * SIZE)

_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "~/.fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "C:/Windows/Fonts",
)
_PLAIN_FACES = ("notosans-", "dejavusans.", "arial.", "notosanscjk", "wqy", "pingfang", "msyh.", "notosans")
_STYLED = re.compile("bold|italic|oblique|light|thin|black|condensed|emoji")


def lettering(text: str) -> Image.Image:
    """The text's ink, white on black, HEIGHT pixels high."""
    groups: list[tuple[ImageFont.FreeTypeFont, list[Cluster]]] = []
    for cluster in reordered(text):  # Whole runs, so that they can be shaped.
        font = _font_for(cluster.text[0]) or _fonts()[0]
        is_same_way = groups and groups[-1][1][0].leftward == cluster.leftward
        if is_same_way and (cluster.text == " " or font is groups[-1][0]):
            groups[-1][1].append(cluster)
        else:
            groups.append((font, [cluster]))
    runs = [(font, *_to_draw(font, clusters)) for font, clusters in groups]
    widths = [font.getlength(run, direction=direction) for font, run, direction in runs]
    image = Image.new("L", (round(sum(widths)) + 2, HEIGHT))
    for index, (font, run, direction) in enumerate(runs):
        ImageDraw.Draw(image).text((1 + sum(widths[:index]), SIZE), run, 255, font, "ls", direction=direction)
    return image


def _to_draw(font: ImageFont.FreeTypeFont, clusters: list[Cluster]) -> tuple[str, Literal["rtl"] | None]:
    """A run's text and direction. Without FriBiDi, Pillow sets all from the left, and joins nothing."""
    if clusters[0].leftward and font.layout_engine == ImageFont.Layout.RAQM:
        return "".join(cluster.text for cluster in reversed(clusters)), "rtl"
    return "".join(cluster.mirrored for cluster in clusters), None


def missing_characters(text: str) -> list[str]:
    return [char for char in dict.fromkeys(text) if not char.isspace() and _font_for(char) is None]


@cache
def _font_for(char: str) -> ImageFont.FreeTypeFont | None:
    """A font draws all that it lacks with one and the same sign."""
    return next((font for font in _fonts() if _shape(font, char) != _lacking_sign(font)), None)


@cache
def _lacking_sign(font: ImageFont.FreeTypeFont) -> bytes:
    return _shape(font, "\U0010ffff")


def _shape(font: ImageFont.FreeTypeFont, char: str) -> bytes:
    image = Image.new("L", (SIZE, HEIGHT))
    ImageDraw.Draw(image).text((0, SIZE), char, 255, font, anchor="ls")
    return image.tobytes()


@cache
def _fonts() -> list[ImageFont.FreeTypeFont]:
    """The system's upright fonts, plain faces first, then Pillow's own, which has little more than ASCII."""
    paths = [
        path
        for folder in _FOLDERS
        for path in Path(os.path.expanduser(folder)).rglob("*")  # noqa: PTH111 (pathlib's needs a home.)
        if path.suffix.lower() in (".ttf", ".otf", ".ttc") and not _STYLED.search(path.name.lower())
    ]
    fonts = []
    for path in sorted(paths, key=_preference):
        with suppress(OSError):  # A damaged font, or one that cannot be scaled.
            fonts.append(ImageFont.truetype(path, SIZE))
    built_in = ImageFont.load_default(SIZE)
    assert isinstance(built_in, ImageFont.FreeTypeFont)
    return [*fonts, built_in]


def _preference(path: Path) -> tuple[list[bool], Path]:
    return [not path.name.lower().startswith(face) for face in _PLAIN_FACES], path
