"""Glyphline: small, fast, offline OCR."""

from glyphline.core.errors import DataError, GlyphlineError, InputError, ModelError
from glyphline.document import Document, Line, Page, Word
from glyphline.reader import Reader

__version__ = "0.6.0"
__all__ = [
    "DataError",
    "Document",
    "GlyphlineError",
    "InputError",
    "Line",
    "ModelError",
    "Page",
    "Reader",
    "Word",
]
