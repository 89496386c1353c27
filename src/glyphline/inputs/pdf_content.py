"""What a PDF page is made of, and the resolution that suits it."""

import ctypes
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pikepdf
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from glyphline.inputs.limits import MAX_PAGE_PIXELS, MAX_PAGE_SIDE
from glyphline.inputs.pdf_calls import written
from glyphline.inputs.pdf_file import entries, listed

_DRAWING_DPI = 200
_FINEST_FIGURE_DPI = 400
_COARSEST_SCAN_DPI = 70  # Below this, an image is a background. One pixel a point is 72.
_MOST_DRAWING_PIXELS = 64_000_000  # A0 at 200 dpi.
_MOST_ENLARGED_SCAN_PIXELS = 4_000_000  # A4 at 200 dpi.


class Leaf(NamedTuple):
    handle: Any
    kind: int
    outer: pdfium.PdfMatrix  # From the coordinates of its form to the page's.
    forms: tuple[Any, ...]  # Those that it lies in.


class Picture(NamedTuple):
    handle: Any
    size: tuple[int, int]  # In its own pixels, or those of its mask if that is finer.
    scale: float  # Pixels a unit of the page.
    share: float  # Of the page's area.


@dataclass(frozen=True)
class Content:
    pictures: list[Picture]
    has_drawing: bool  # Anything visible but images and plain rectangles.
    has_coloured_art: bool  # Images or outlines, in which letters may differ from their ground in hue alone.

    @property
    def is_scan(self) -> bool:
        return self.finest_scale(0.5) > 0

    def finest_scale(self, share: float) -> float:
        """The highest resolution that this share of the page has; scanners store strips and layers."""
        for picture in sorted(self.pictures, key=lambda picture: -picture.scale):
            share -= picture.share
            if share <= 0:
                return picture.scale
        return 0.0


def survey(page: pdfium.PdfPage, resources: Any) -> Content:
    """This decodes no image."""
    images, of_kind = list(_images(resources, set())), defaultdict(list)
    for leaf in leaves(page):
        of_kind[leaf.kind].append(leaf)
    placed, paths = of_kind[raw.FPDF_PAGEOBJ_IMAGE], of_kind[raw.FPDF_PAGEOBJ_PATH]
    pictures = list(_pictures(placed, _finer_masks(images), math.prod(page.get_size())))
    modes = (raw.FPDFTextObj_GetTextRenderMode(leaf.handle) for leaf in of_kind[raw.FPDF_PAGEOBJ_TEXT])
    has_text = any(mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE for mode in modes)
    has_curves = any(raw.FPDFPath_CountSegments(leaf.handle) > 5 for leaf in paths)
    has_drawing = has_text or has_curves or raw.FPDFPage_GetAnnotCount(page) > 0
    has_art = has_curves or bool(pictures)
    return Content(pictures, has_drawing, has_art and _has_colour(placed, paths, _grey_sizes(images)))


def _pictures(
    placed: list[Leaf], masks: dict[tuple[int, int], tuple[int, int]], area: float
) -> Iterator[Picture]:
    for handle, _, outer, _ in placed:
        size = masks.get(own := _pixel_size_of(handle), own)
        a, b, c, d, _, _ = matrix_of(handle).multiply(outer).get()
        if covered := abs(a * d - b * c):
            scale = max(size[0] / math.hypot(a, b), size[1] / math.hypot(c, d))
            yield Picture(handle, size, scale, covered / area)


def _has_colour(placed: list[Leaf], paths: list[Leaf], grey_sizes: set[tuple[int, int]]) -> bool:
    if any(_pixel_size_of(leaf.handle) not in grey_sizes for leaf in placed):
        return True
    # A stencil has a fill colour too.
    fills = fill_colours([address(leaf.handle) for leaf in placed + paths])
    return bool(np.ptp(fills[:, :3], axis=1).any())


def _pixel_size_of(image: Any) -> tuple[int, int]:
    width, height = ctypes.c_uint(), ctypes.c_uint()
    raw.FPDFImageObj_GetImagePixelSize(image, width, height)
    return width.value, height.value


def pixel_size(content: Content, width: float, height: float, units_an_inch: float) -> tuple[int, int]:
    """A scan at its own resolution, and anything else at one where small print is legible."""

    def at(dpi: float, most_pixels: int) -> float:
        return min(dpi / units_an_inch, math.sqrt(most_pixels / (width * height)))

    if content.is_scan:
        scale = content.finest_scale(0.1)
        if content.has_drawing or scale * units_an_inch < _COARSEST_SCAN_DPI:
            scale = max(scale, at(_DRAWING_DPI, _MOST_ENLARGED_SCAN_PIXELS))
    else:
        figures = content.finest_scale(0.02)
        scale = max(at(_DRAWING_DPI, _MOST_DRAWING_PIXELS), min(figures, _FINEST_FIGURE_DPI / units_an_inch))
    columns, rows = max(1, round(width * scale)), max(1, round(height * scale))
    shrink = min(1, math.sqrt(MAX_PAGE_PIXELS / (columns * rows)), MAX_PAGE_SIDE / max(columns, rows))
    return max(1, int(columns * shrink)), max(1, int(rows * shrink))


def leaves(page: pdfium.PdfPage) -> Iterator[Leaf]:
    """The page's objects and those of its forms, in the order in which they are painted."""
    objects = [raw.FPDFPage_GetObject(page, index) for index in range(raw.FPDFPage_CountObjects(page))]
    return _leaves(objects, pdfium.PdfMatrix(), ())


def _leaves(objects: list[Any], outer: pdfium.PdfMatrix, forms: tuple[Any, ...]) -> Iterator[Leaf]:
    for handle in objects:
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            inner = [
                raw.FPDFFormObj_GetObject(handle, n) for n in range(raw.FPDFFormObj_CountObjects(handle))
            ]
            yield from _leaves(inner, matrix_of(handle).multiply(outer), (*forms, handle))
        else:
            yield Leaf(handle, kind, outer, forms)


def address(handle: Any) -> int:
    """What tells one of PDFium's objects from another; 0 for none."""
    return ctypes.addressof(handle.contents) if handle else 0


def fill_colours(handles: Sequence[Any]) -> np.ndarray:
    """The red, green, blue and alpha of each object; white if PDFium cannot tell."""
    return written(raw.FPDFPageObj_GetFillColor, np.full((len(handles), 4), 255, np.uintc), handles)


def matrix_of(handle: Any) -> pdfium.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


def _grey_sizes(images: list[pikepdf.Stream]) -> set[tuple[int, int]]:
    """Those that only stencils and grey images have. PDFium would decode some images to tell their kind."""
    coloured = [
        one for one in images if not (one.get("/ImageMask") is True or _is_grey(one.get("/ColorSpace")))
    ]
    return set(map(_size, images)).difference(map(_size, coloured))


def _is_grey(space: Any, may_have_palette: bool = True) -> bool:
    family, detail, *_ = *listed(space), None, None
    if family == pikepdf.Name.Indexed:
        return may_have_palette and _is_grey(detail, may_have_palette=False)
    if family == pikepdf.Name.ICCBased:
        return isinstance(detail, pikepdf.Stream) and detail.get("/N") == 1
    return family in (pikepdf.Name.DeviceGray, pikepdf.Name.CalGray)


def _finer_masks(images: list[pikepdf.Stream]) -> dict[tuple[int, int], tuple[int, int]]:
    """Copiers keep the letters in a fine mask over a coarse image, and PDFium reports only the image."""
    sizes = {}
    for image in images:
        mask = image.get("/SMask", image.get("/Mask"))
        if isinstance(mask, pikepdf.Stream) and _size(mask) > _size(image):
            sizes[_size(image)] = _size(mask)
    return sizes


def _images(resources: Any, forms: set[tuple[int, int]]) -> Iterator[pikepdf.Stream]:
    for each in entries(entries(resources).get("/XObject")).values():
        if not isinstance(each, pikepdf.Stream) or each.objgen in forms:
            continue
        if each.get("/Subtype") == pikepdf.Name.Form:
            forms.add(each.objgen)
            yield from _images(each.get("/Resources"), forms)
        else:
            yield each


def _size(image: pikepdf.Object) -> tuple[int, int]:
    width, height = image.get("/Width"), image.get("/Height")
    return (width, height) if isinstance(width, int) and isinstance(height, int) else (0, 0)
