"""Glyphline: small, fast, offline OCR."""

from glyphline.core.errors import DataError, GlyphlineError, InputError, ModelError
from glyphline.core.result import Alternative, Box, Character, Line, Page, Paragraph, Word
from glyphline.core.version import __version__
from glyphline.document import Document
from glyphline.options import ReadOptions
from glyphline.reader import Reader

__all__ = [
    "Alternative",
    "Box",
    "Character",
    "DataError",
    "Document",
    "GlyphlineError",
    "InputError",
    "Line",
    "ModelError",
    "Page",
    "Paragraph",
    "ReadOptions",
    "Reader",
    "Word",
    "__version__",
]
