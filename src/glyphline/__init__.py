"""Glyphline: small, fast, offline OCR."""

from glyphline.document import Document, Line, Page, Word
from glyphline.errors import DataError, GlyphlineError, InputError, ModelError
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
