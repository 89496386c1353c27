"""Glyphline: small, fast, offline OCR."""

from glyphline.core.errors import DataError, GlyphlineError, InputError, ModelError
from glyphline.core.result import Alternative, Character, Line, Page, Paragraph, Word
from glyphline.core.version import __version__
from glyphline.document import Document
from glyphline.reader import Reader

__all__ = [
    "Alternative",
    "Character",
    "DataError",
    "Document",
    "GlyphlineError",
    "InputError",
    "Line",
    "ModelError",
    "Page",
    "Paragraph",
    "Reader",
    "Word",
    "__version__",
]
