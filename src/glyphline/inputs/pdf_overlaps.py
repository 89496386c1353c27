"""Where a PDF page's objects lie, and which of its text they leave in doubt. Nothing here is rendered."""

import ctypes
import math
from collections.abc import Container
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from glyphline.inputs.pdf_calls import returned, written
from glyphline.inputs.pdf_content import Leaf, address, fill_colours, leaves, matrix_of

_FILLING = (raw.FPDF_TEXTRENDERMODE_FILL, raw.FPDF_TEXTRENDERMODE_FILL_STROKE)
_NOT_DRAWN = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
_LIGHT = 176  # PDFium reports a pattern as a lighter grey than this.
_PATTERNS = ((255, 255, 255), (191, 191, 191))  # As it reports a gradient, and tiles.
_CONTRAST = 48
_THIN = 1.5  # Points. Such a rule or stroke hides no letter.
_THICKEST_RULE = 3
_MOST_NEIGHBOURS = 16  # Looking at more would take longer than rendering.
_SCAN_PIECE = 0.1  # Of the page. A smaller picture may have been pasted on.


class Objects:
    """In the order in which they are painted. `boxes` has their left, top, right and bottom, in pixels."""

    def __init__(self, page: pdfium.PdfPage, to_pixels: pdfium.PdfMatrix, has_layers: bool) -> None:
        self._to_pixels, self._has_layers = to_pixels, has_layers
        self._area = math.prod(page.get_size())
        self._scale = math.hypot(to_pixels.a, to_pixels.b)
        self.leaves = list(leaves(page))
        self._addresses = np.array([address(leaf.handle) for leaf in self.leaves], np.uintp)
        self.boxes = in_pixels(np.concatenate((_bounds(self.leaves), _annotation_bounds(page))), to_pixels)
        self._colours = fill_colours([leaf.handle for leaf in self.leaves])
        self._paint = cache(self._paint_of)

    def numbers_of(self, addresses: np.ndarray) -> np.ndarray:
        order = self._addresses.argsort()
        return np.asarray(order[self._addresses.searchsorted(addresses, sorter=order)])

    def doubtful(self, texts: list[int], blocks: Container[int], pixels: np.ndarray | None) -> list[int]:
        """Those of `texts` that may not be seen. The texts among `blocks` have solid glyphs."""
        others = np.array(
            [n for n in range(len(self.boxes)) if n in blocks or self._kind(n) != raw.FPDF_PAGEOBJ_TEXT], int
        )
        near = overlapping(self.boxes[texts], self.boxes[others])
        colours = self._colours[texts]
        is_odd = (colours[:, :3].min(1) > _LIGHT) | (colours[:, 3] < 255) | self._are_oddly_drawn(texts)
        return [
            text
            for text, odd, ink, found in zip(texts, is_odd, colours[:, :3].tolist(), near, strict=True)
            if odd or (len(found) and self._may_be_lost(text, ink, others[found], pixels))
        ]

    def patches(self) -> np.ndarray:
        """The boxes of whatever may lie on a scan and hide a part of it."""
        scans = [n for n in range(len(self.leaves)) if self._is_scan(n)]
        later = range(scans[0] + 1, len(self.boxes)) if scans else range(0)
        return self.boxes[[n for n in later if not self._is_scan(n) and self._may_cover(n)]]

    def lie_over(self, text: int, point: complex) -> bool:
        """Whether a later object may hide this point of a text."""
        spot = np.array([[point.real, point.imag] * 2])
        return any(n > text and self._may_cover(n) for n in overlapping(spot, self.boxes)[0].tolist())

    def rules(self, boxes: np.ndarray) -> list[Any]:
        """The handles of the thin lines that meet these boxes."""
        return [
            self.leaves[n].handle
            for n in np.unique(np.concatenate(overlapping(boxes, self.boxes))).tolist()
            if self._paint(n) == () or (self._paint(n) and self._thickness(n) < _THICKEST_RULE)
        ]

    def font(self, number: int) -> int:
        """Its address; 0 for anything but text."""
        is_text = self._kind(number) == raw.FPDF_PAGEOBJ_TEXT
        return address(raw.FPDFTextObj_GetFont(self.leaves[number].handle)) if is_text else 0

    def origin(self, number: int) -> complex:
        """In pixels."""
        handle, _, outer, _ = self.leaves[number]
        return complex(*matrix_of(handle).multiply(outer).multiply(self._to_pixels).on_point(0, 0))

    def _kind(self, number: int) -> int | None:
        """None for an annotation."""
        return self.leaves[number].kind if number < len(self.leaves) else None

    def _thickness(self, number: int) -> float:
        """The shorter side of its box, in points."""
        left, top, right, bottom = self.boxes[number].tolist()
        return float(min(right - left, bottom - top) / self._scale)

    def _is_scan(self, number: int) -> bool:
        left, top, right, bottom = self.boxes[number] / self._scale
        is_picture = self._kind(number) == raw.FPDF_PAGEOBJ_IMAGE
        return is_picture and bool((right - left) * (bottom - top) > _SCAN_PIECE * self._area)

    def _may_cover(self, number: int) -> bool:
        return self._kind(number) != raw.FPDF_PAGEOBJ_TEXT and self._paint(number) != ()

    def _are_oddly_drawn(self, texts: list[int]) -> np.ndarray:
        """Whether each is not filled, may be on a layer, or is clipped or blended, itself or by a form."""
        handles, forms = [self.leaves[n].handle for n in texts], [self.leaves[n].forms for n in texts]
        modes = returned(raw.FPDFTextObj_GetTextRenderMode, handles)
        is_odd = ~np.isin(modes, _FILLING) | _are_clipped_or_blended(handles)
        owners = np.arange(len(texts)).repeat(list(map(len, forms)))
        is_odd[owners[_are_clipped_or_blended(list(chain.from_iterable(forms)))]] = True
        if self._has_layers:
            is_odd[owners] = is_odd[returned(raw.FPDFPageObj_CountMarks, handles) != 0] = True
        return np.asarray(is_odd)

    def _may_be_lost(self, text: int, ink: list[int], near: np.ndarray, pixels: np.ndarray | None) -> bool:
        return len(near) > _MOST_NEIGHBOURS or not all(
            self._is_harmless(other, text, ink, pixels) for other in near.tolist()
        )

    def _is_harmless(self, other: int, text: int, ink: list[int], pixels: np.ndarray | None) -> bool:
        paint = self._paint(other)
        if not paint:
            return paint is not None
        if other > text or max(abs(a - b) for a, b in zip(paint, ink, strict=True)) <= _CONTRAST:
            return False
        return paint not in _PATTERNS or (pixels is not None and self._is_light(other, text, pixels))

    def _is_light(self, ground: int, text: int, pixels: np.ndarray) -> bool:
        """Whether a ground is light somewhere behind a text, a pixel or more from its own edge."""
        (a, b, c, d), (e, f, g, h) = self.boxes[ground].tolist(), self.boxes[text].tolist()
        left, top, right, bottom = (
            int(max(0, edge)) for edge in (max(a + 2, e), max(b + 2, f), min(c - 1, g), min(d - 1, h))
        )
        shades = np.atleast_3d(pixels[top:bottom, left:right]).min(2)  # Full red is not light.
        return bool(shades.max(initial=0) > _LIGHT)

    def _paint_of(self, number: int) -> tuple[int, ...] | None:
        """The colour of a plainly filled path, () for thin lines, and None for anything else."""
        if self._kind(number) != raw.FPDF_PAGEOBJ_PATH:
            return None
        handle, _, outer, _ = self.leaves[number]
        if self._thickness(number) < _THIN:
            return ()
        is_filled, is_stroked, width = ctypes.c_int(), ctypes.c_int(), ctypes.c_float()
        raw.FPDFPath_GetDrawMode(handle, is_filled, is_stroked)
        raw.FPDFPageObj_GetStrokeWidth(handle, width)
        a, b, c, d, _, _ = matrix_of(handle).multiply(outer).get()
        if is_stroked and width.value * max(math.hypot(a, b), math.hypot(c, d)) > _THIN:
            return None
        return tuple(self._colours[number, :3].tolist()) if is_filled else ()


def overlapping(boxes: np.ndarray, others: np.ndarray) -> list[np.ndarray]:
    """For each box, the numbers of the others that it overlaps."""
    left, top, right, bottom = others.T
    found: list[np.ndarray] = []
    step = max(1, 2**20 // max(1, len(others)))
    for start in range(0, len(boxes), step):
        x0, y0, x1, y1 = boxes[start : start + step].T[..., None]
        found += [row.nonzero()[0] for row in (x0 < right) & (left < x1) & (y0 < bottom) & (top < y1)]
    return found


def in_pixels(rectangles: np.ndarray, to_pixels: pdfium.PdfMatrix) -> np.ndarray:
    """From two opposite corners on the page, which is only ever turned by quarters."""
    a, b, c, d, e, f = to_pixels.get()
    corners = np.reshape(rectangles, (-1, 2, 2)) @ np.array([[a, b], [c, d]]) + (e, f)
    return np.concatenate((corners.min(1), corners.max(1)), axis=1)


def _bounds(objects: list[Leaf]) -> np.ndarray:
    handles = [leaf.handle for leaf in objects]
    bounds = written(raw.FPDFPageObj_GetBounds, np.zeros((len(handles), 4), np.float32), handles).astype(
        float
    )
    for number, leaf in enumerate(objects):
        if leaf.forms:
            bounds[number] = leaf.outer.on_rect(*bounds[number].tolist())
    return bounds


def _annotation_bounds(page: pdfium.PdfPage) -> np.ndarray:
    found: list[tuple[float, ...]] = []
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation, box = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        if raw.FPDFAnnot_GetSubtype(annotation) not in _NOT_DRAWN and raw.FPDFAnnot_GetRect(annotation, box):
            found.append((box.left, box.bottom, box.right, box.top))
        raw.FPDFPage_CloseAnnot(annotation)
    return np.reshape(found, (-1, 4))


def _are_clipped_or_blended(handles: list[Any]) -> np.ndarray:
    """PDFium has already dropped a rectangular clip that holds the whole object."""
    paths = returned(raw.FPDFClipPath_CountPaths, returned(raw.FPDFPageObj_GetClipPath, handles).tolist())
    return np.asarray((paths > 0) | (returned(raw.FPDFPageObj_HasTransparency, handles) != 0))
