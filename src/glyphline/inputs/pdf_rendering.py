"""Drawing a PDF page, or a part of it, and where its points fall among the pixels."""

import ctypes

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

Region = tuple[int, int, int, int]  # Left, top, right and bottom, in pixels.


def rendered(
    page: pdfium.PdfPage, size: tuple[int, int], colour: bool, region: Region | None = None
) -> np.ndarray:
    """The pixels of the page or, just as they are among those, of a region."""
    width, height = size
    left, top, right, bottom = region or (0, 0, width, height)
    pixels = np.empty((height, width, 3) if colour else (height, width), np.uint8)
    pixels[top:bottom, left:right] = 255
    layout = raw.FPDFBitmap_BGR if colour else raw.FPDFBitmap_Gray
    bitmap = raw.FPDFBitmap_CreateEx(width, height, layout, pixels.ctypes.data, pixels.strides[0])
    flags = raw.FPDF_ANNOT | (raw.FPDF_REVERSE_BYTE_ORDER if colour else 0)
    # PDFium rounds an image's edges outwards. Without this inset, a rounding error makes a scan one pixel
    # larger than it is, and blurs all of it.
    inset = 0.02
    page_width, page_height = page.get_size()
    across, down = (width - 2 * inset) / page_width, (height - 2 * inset) / page_height
    matrix, clip = raw.FS_MATRIX(across, 0, 0, down, inset, inset), raw.FS_RECTF(left, top, right, bottom)
    raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, clip, flags)
    if page.formenv:
        raw.FPDF_FFLDraw(page.formenv, bitmap, page, 0, 0, width, height, 0, flags)
    raw.FPDFBitmap_Destroy(bitmap)
    return pixels[top:bottom, left:right] if region else pixels


def pixel_matrix(page: pdfium.PdfPage, size: tuple[int, int]) -> pdfium.PdfMatrix:
    """From the page's own coordinates, before cropping and rotation."""
    corners = []
    for column, row in ((0, 0), (size[0], 0), (0, size[1])):
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDF_DeviceToPage(page, 0, 0, *size, 0, column, row, x, y)
        corners.append((x.value, y.value, 1))
    matrix = np.linalg.solve(corners, [(0, 0), (size[0], 0), (0, size[1])])
    return pdfium.PdfMatrix(*matrix.ravel().tolist())
