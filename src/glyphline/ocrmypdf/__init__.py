"""The hooks of `ocrmypdf --plugin glyphline.ocrmypdf`, which makes Glyphline its engine."""

import logging
from argparse import ArgumentParser

import pluggy
from ocrmypdf import BadArgsError, MissingDependencyError, OcrOptions, hookimpl
from ocrmypdf.builtin_plugins import tesseract_ocr
from pydantic import BaseModel

from glyphline.core.errors import ModelError
from glyphline.ocrmypdf.engine import Engine, model_of
from glyphline.ocrmypdf.rasters import rasterize_pdf_page as rasterize_pdf_page

_log = logging.getLogger(__name__)
_TESSERACT_ONLY = (
    "tesseract_config",
    "tesseract_oem",
    "tesseract_pagesegmode",
    "tesseract_thresholding",
    "user_patterns",
    "user_words",
)


@hookimpl
def initialize(plugin_manager: pluggy.PluginManager) -> None:
    # It would insist on Tesseract. Its options stay, since OCRmyPDF reads them and users' scripts give them.
    plugin_manager.set_blocked(tesseract_ocr.__name__)


@hookimpl
def register_options() -> dict[str, type[BaseModel]]:
    return tesseract_ocr.register_options()


@hookimpl
def add_options(parser: ArgumentParser) -> None:
    tesseract_ocr.add_options(parser)
    parser.add_argument_group("Glyphline").add_argument(
        "--glyphline-model", metavar="MODEL", help="A model's name or folder, in place of the default one."
    )


@hookimpl
def check_options(options: OcrOptions) -> None:
    if options.ocr_engine == "none":
        return
    if options.ocr_engine == "tesseract":
        raise BadArgsError("to read with Tesseract, leave out the plugin glyphline.ocrmypdf")
    try:
        model_of(options)
    except ModelError as error:
        raise MissingDependencyError(str(error)) from error
    for name in _TESSERACT_ONLY:
        if getattr(options, name):
            _log.warning("--%s has no effect on Glyphline", name.replace("_", "-"))
    if options.pdf_renderer == "auto":
        options.pdf_renderer = "sandwich"  # Our own text layer, which needs no fonts and follows skew.


@hookimpl
def get_ocr_engine(options: OcrOptions | None) -> Engine | None:
    return None if options is not None and options.ocr_engine == "none" else Engine()
