"""Putting a text layer on a PDF page, whatever its boxes and rotation."""

import zlib
from decimal import Decimal
from itertools import count
from typing import NamedTuple

import pikepdf
from pikepdf import Array, Dictionary, Name

from glyphline.core.errors import InputError
from glyphline.outputs.pdf_font import tall_font, tall_name
from glyphline.outputs.pdf_redo import OUR_LAYER

_Box = tuple[float, float, float, float]  # Left, bottom, right, top.


class Layer(NamedTuple):
    """All that is kept of a page until the file is written."""

    size: tuple[int, int]
    dpi: float | None
    operators: bytes  # Compressed; empty if the page has no new text.
    turn: int = 0  # Degrees, clockwise, that the page is to be turned back by.
    spans: bytes = b""  # The same text, with its skewed lines as spans; empty if it needs none.
    reach: int = 0  # That of the tall font which they select.


def add_layer(pdf: pikepdf.Pdf, page: pikepdf.Page, layer: Layer, font: pikepdf.Object, name: str) -> None:
    matrix = b" ".join(b"%.7f" % value for value in _from_pixels(page, layer.size, name))
    start = b"q %b cm BT %b 1 Tf 3 Tr\n" % (matrix, _font_name(page, font).unparse())
    operators = layer.operators
    if layer.spans and _quarter_turns(page) % 4 == 0:  # PDFium spreads a span's text along the unturned page.
        operators = layer.spans
        page.obj.Resources.Font[tall_name(layer.reach)] = tall_font(pdf, font, layer.reach)
    content = start + zlib.decompress(operators) + b"\nET Q\n"
    if Name.StructTreeRoot in pdf.Root:  # In a tagged PDF, all content has a tag or is an artifact.
        content = b"/Artifact BMC\n%bEMC\n" % content
    stream = pdf.make_stream(zlib.compress(content, 9), Filter=Name.FlateDecode)
    stream[OUR_LAYER] = True
    # First, where no clip, matrix or unbalanced `q` of the page's own content can reach it.
    page.contents_add(stream, prepend=True)


def turn_back(page: pikepdf.Page, degrees: int) -> None:
    """For viewers alone: the content stays as it is."""
    page.obj.Rotate = (90 * _quarter_turns(page) - degrees) % 360


def _quarter_turns(page: pikepdf.Page) -> int:
    return int(_number(page.obj.get("/Rotate")) / 90)


def _font_name(page: pikepdf.Page, font: pikepdf.Object) -> Name:
    if not isinstance(page.obj.get("/Resources"), Dictionary):
        page.obj.Resources = Dictionary()
    if not isinstance(page.obj.Resources.get("/Font"), Dictionary):
        page.obj.Resources.Font = Dictionary()
    fonts = page.obj.Resources.Font  # Other pages may share it.
    for key, known in fonts.items():
        if isinstance(known, Dictionary) and known.objgen == font.objgen:
            return Name(key)
    names = (Name(f"/Glyphline{number}") for number in count(1))
    name = next(name for name in names if name not in fonts)
    fonts[name] = font
    return name


def _from_pixels(page: pikepdf.Page, size: tuple[int, int], name: str) -> list[float]:
    """The inverse of rendering: pixels cover the part of the crop box that lies in the media box."""
    media = _box(page.obj.get("/MediaBox")) or (0, 0, 612, 792)
    crop = _box(page.obj.get("/CropBox")) or media
    left, bottom, right, top = *map(max, media[:2], crop[:2]), *map(min, media[2:], crop[2:])
    corners = [complex(left, top), complex(right, top), complex(right, bottom), complex(left, bottom)]
    turns = _quarter_turns(page)
    origin, top_right, _, bottom_left = (corners[(corner - turns) % 4] for corner in range(4))
    across, down = (top_right - origin) / size[0], (bottom_left - origin) / size[1]
    if abs(abs(across) - abs(down)) > max(0.01, 2 / min(size)) * abs(across):
        raise InputError(f"{name} has changed since it was read")
    return [across.real, across.imag, down.real, down.imag, origin.real, origin.imag]


def _box(array: pikepdf.Object | None) -> _Box | None:
    if not isinstance(array, Array) or len(array) != 4:
        return None
    a, b, c, d = map(_number, array.as_list())
    return (min(a, c), min(b, d), max(a, c), max(b, d)) if a != c and b != d else None


def _number(value: object) -> float:
    return float(value) if isinstance(value, int | Decimal) else 0.0
