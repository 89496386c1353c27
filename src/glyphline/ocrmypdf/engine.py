"""Glyphline as an OCRmyPDF engine. Each call works in its caller's thread: OCRmyPDF shares out the pages."""

import cmath
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from ocrmypdf import InputFileError, MissingDependencyError, OcrEngine, OcrOptions, OrientationConfidence
from PIL import Image

from glyphline.core.errors import InputError, ModelError
from glyphline.core.result import Page, Word
from glyphline.core.version import __version__
from glyphline.document import Document
from glyphline.inputs.opening import open_pages
from glyphline.inputs.origin import Origin
from glyphline.inputs.page import PendingPage
from glyphline.models.manifest import Model
from glyphline.models.store import find_model
from glyphline.ocrmypdf.languages import check_languages
from glyphline.ocrmypdf.rasters import remove_uncompressed
from glyphline.options import ReadOptions
from glyphline.outputs.pdf import write_text_only
from glyphline.outputs.upright import page_turn
from glyphline.page_reader import PageReader
from glyphline.pipeline.detect.skew import fitted_skew
from glyphline.pipeline.layout.frame import fitted_frame
from glyphline.pipeline.networks import Networks, load_networks
from glyphline.pipeline.page import find_lines
from glyphline.pipeline.trace import Trace
from glyphline.workers.threads import Workers

_SAMPLE_LINES = 8  # Read to tell which way a page lies.
_INSET = 0.12  # In line heights.
_log = logging.getLogger(__name__)
_loading = threading.Lock()


class Engine(OcrEngine):
    @staticmethod
    def version() -> str:
        return __version__

    @staticmethod
    def creator_tag(options: OcrOptions) -> str:
        return f"Glyphline {__version__}"

    def __str__(self) -> str:
        return f"Glyphline {__version__}"

    @staticmethod
    def languages(options: OcrOptions) -> set[str]:
        return set(options.languages)  # They have been checked, with advice that fits our models.

    @staticmethod
    def get_orientation(input_file: Path, options: OcrOptions) -> OrientationConfidence:
        """The confidence is the number of characters by which that way leads."""
        with _opened(input_file, options) as (networks, pending):
            page = pending.load()
            lines = find_lines(page, networks, Workers(1), Trace(), sample=_SAMPLE_LINES).lines
        return OrientationConfidence(*page_turn(lines, fitted_frame(lines, page.pixels.shape).degrees))

    @staticmethod
    def get_deskew(input_file: Path, options: OcrOptions) -> float:
        """Degrees by which the text is skewed clockwise."""
        with _opened(input_file, options) as (networks, pending):
            quads = networks.detector.detect(pending.load().pixels).quads
        corners = np.reshape(quads, (-1, 4, 2)) @ np.array([1, 1j])
        runs, sides = corners[:, 1] - corners[:, 0], corners[:, 3] - corners[:, 0]
        skew = fitted_skew(np.angle(runs, deg=True), corners.imag.mean(1), np.maximum(abs(runs), abs(sides)))
        return skew.degrees if skew else 0.0

    @staticmethod
    def generate_hocr(input_file: Path, output_hocr: Path, output_text: Path, options: OcrOptions) -> None:
        page = _read(input_file, output_text, options)
        output_hocr.write_text(Document((_with_gaps(page),)).to_hocr() if page else "", "utf-8")

    @staticmethod
    def generate_pdf(input_file: Path, output_pdf: Path, output_text: Path, options: OcrOptions) -> None:
        page = _read(input_file, output_text, options)
        with output_pdf.open("wb") as stream:
            if page:
                write_text_only(page, stream)


def model_of(options: OcrOptions) -> tuple[Model, Networks]:
    """Loaded once for all the pages and files of a process. Raises ModelError."""
    named = getattr(options, "glyphline_model", None)  # A call from Python has only the options it gave.
    if not named:
        check_languages(options.languages)
    with _loading:
        return _loaded(named or "default")


@lru_cache(2)
def _loaded(name: str) -> tuple[Model, Networks]:
    model = find_model(name)
    return model, load_networks(model)


@contextmanager
def _opened(image: Path, options: OcrOptions) -> Iterator[tuple[Networks, PendingPage]]:
    """Our errors become OCRmyPDF's, which it reports in one line and with an exit code."""
    try:
        model, networks = model_of(options)
        yield networks, next(open_pages(Origin.of(image), model.needs_colour))
    except InputError as error:
        raise InputFileError(str(error)) from error
    except ModelError as error:
        raise MissingDependencyError(str(error)) from error


def _read(image: Path, sidecar: Path, options: OcrOptions) -> Page | None:
    """The page, with its text written to `sidecar`; None if there is no text, for an empty output file."""
    if options.tesseract_timeout == 0:  # OCRmyPDF's documented way to process the images alone.
        sidecar.write_text("", "utf-8")
        return None
    with _opened(image, options) as (networks, pending):
        page = PageReader(networks, (), False, ReadOptions()).read(Origin.of(image), pending, Workers(1))
    with Image.open(image) as header:  # Here 72 and 96 dpi are no placeholders.
        page = replace(page, dpi=float(header.info["dpi"][0]))
    remove_uncompressed()
    for note in page.notes:
        _log.warning(note.replace("--model", "--glyphline-model"))
    sidecar.write_text(page.text + "\n" if page.lines else "", "utf-8")
    return page if page.lines else None


def _with_gaps(page: Page) -> Page:
    """Our words' boxes touch. OCRmyPDF's renderer fills each box, and Poppler would then see no spaces."""

    def narrowed(word: Word) -> Word:
        a, b, c, d = (complex(*corner) for corner in word.quad)
        inset = cmath.rect(min(_INSET * abs(d - a), abs(b - a) / 3), cmath.phase(b - a))
        a, b, c, d = a + inset, b - inset, c - inset, d + inset
        return replace(word, quad=((a.real, a.imag), (b.real, b.imag), (c.real, c.imag), (d.real, d.imag)))

    lines = (replace(line, words=tuple(map(narrowed, line.words))) for line in page.lines)
    return replace(page, lines=tuple(lines))
