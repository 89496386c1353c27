"""How a PDF page's text objects are set: their fonts, sizes and directions."""

import ctypes
from dataclasses import dataclass
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from glyphline.inputs.pdf_calls import returned, written
from glyphline.inputs.pdf_content import fill_colours
from glyphline.inputs.pdf_glyphs import Arrays, Styles
from glyphline.inputs.pdf_text_page import asked, origins, placings

OUR_FONT = b"GlyphlineInvisible"
_SOLID = 0.8 * 255  # Style sheets set body text at 87%.


@dataclass(frozen=True, eq=False)
class Settings(Arrays):
    style: Styles
    direction: np.ndarray
    # Where PDFium's origin lies with the text upright, and how far a unit of its x and of its y goes.
    zero: np.ndarray
    across: np.ndarray
    up: np.ndarray
    is_wanted: np.ndarray
    is_tesseract: np.ndarray
    is_slanted: np.ndarray

    def upright(self, coordinates: np.ndarray) -> np.ndarray:
        """Rows of PDFium's xs and ys by turns, in pixels and with the text upright."""
        points = coordinates[::2] * self.across + coordinates[1::2] * self.up + self.zero
        return np.stack((points.real, points.imag), 1).reshape(coordinates.shape)


def settings_of(
    text: Any, indices: np.ndarray, to_pixels: pdfium.PdfMatrix, redo: bool, is_scan: bool
) -> tuple[Settings, np.ndarray]:
    """Those of the objects that these characters belong to, and the number of each character's."""
    owners, firsts, objects = np.unique(
        asked(raw.FPDFText_GetTextObject, text, indices), return_index=True, return_inverse=True
    )
    indices, handles = indices[firsts], owners.tolist()
    placed, size = placings(text, indices), asked(raw.FPDFText_GetFontSize, text, indices)
    along, upwards, origin = _in_pixels(placed, to_pixels)
    fonts = returned(raw.FPDFTextObj_GetFont, handles)
    is_ours, is_tesseract = _are_named(text, indices, fonts, OUR_FONT, b"GlyphLessFont")
    is_backwards = is_tesseract & ((upwards * along.conj()).imag > 0)
    degrees = np.angle(np.where(is_backwards, -along, along) * size, deg=True).round(1)
    direction = np.exp(1j * np.radians(degrees))
    is_invisible = returned(raw.FPDFTextObj_GetTextRenderMode, handles) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
    is_unwanted = np.where(is_invisible, redo, is_scan and _are_watermarks(handles, degrees))
    to_page = _to_page(text, indices, handles, placed)
    style = Styles(
        owner=owners,
        font=fonts,
        size=(abs(size) * abs(upwards)).round(2),
        baseline=(origin / direction).imag,
        is_invisible=is_invisible,
        is_backwards=is_backwards,
        to_page=to_page,
        skew=np.where(is_ours, np.angle(1j * upwards * along.conj()).round(3), 0),
    )
    matrices = np.reshape([matrix.get() for matrix in to_page], (-1, 6)).T
    across, up, zero = _in_pixels(matrices, to_pixels) * direction.conj()
    is_slanted = abs(direction.real * direction.imag) > 0.001
    is_wanted = (owners != 0) & ~is_unwanted
    return Settings(style, direction, zero, across, up, is_wanted, is_tesseract, is_slanted), objects


def _in_pixels(matrices: np.ndarray, to_pixels: pdfium.PdfMatrix) -> np.ndarray:
    """From the rows a to f of matrices to the page: their two axes and their origins, as complex numbers."""
    a, b, c, d, e, f = to_pixels.get()
    vectors = matrices[::2] * complex(a, b) + matrices[1::2] * complex(c, d)
    vectors[2] += complex(e, f)
    return np.asarray(vectors)


def _are_watermarks(handles: list[int], degrees: np.ndarray) -> np.ndarray:
    """On a scan, painting over one would wipe out the text under it."""
    alpha, slant = fill_colours(handles)[:, 3], degrees % 90
    return np.asarray(((slant > 10) & (slant < 80)) | ((alpha > 0) & (alpha < _SOLID)))


def _are_named(text: Any, indices: np.ndarray, fonts: np.ndarray, *parts: bytes) -> list[np.ndarray]:
    """For each part of a name, whether each character's font has it."""
    _, firsts, kinds = np.unique(fonts, return_index=True, return_inverse=True)
    names = [ctypes.create_string_buffer(64) for _ in firsts]
    for index, name in zip(indices[firsts].tolist(), names, strict=True):
        raw.FPDFText_GetFontInfo(text, index, name, len(name), None)
    return [np.array([part in name.value for name in names], bool)[kinds] for part in parts]


def _to_page(text: Any, indices: np.ndarray, handles: list[int], placed: np.ndarray) -> np.ndarray:
    """PDFium leaves /ActualText, as Chrome writes for ligatures, in the coordinates of its form."""
    own = written(raw.FPDFPageObj_GetMatrix, np.zeros((len(handles), 6), np.float32), handles).T.astype(float)
    in_form = np.flatnonzero((own != placed).any(0) & (own[0] * own[3] != own[1] * own[2]))
    found = np.full(len(handles), pdfium.PdfMatrix(), object)
    for n in in_form[(origins(text, indices[in_form]) == own[4:, in_form]).all(0)]:
        inner, outer = (np.column_stack((one[:, n].reshape(3, 2), (0, 0, 1))) for one in (own, placed))
        found[n] = pdfium.PdfMatrix(*np.linalg.solve(inner, outer)[:, :2].ravel().tolist())
    return found
