"""What a user handed us, in a form that can be opened again."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image

Source = str | os.PathLike[str] | bytes | BinaryIO | Image.Image | np.ndarray


@dataclass(frozen=True, eq=False)
class Origin:
    name: str
    content: Path | bytes | Image.Image | np.ndarray = field(repr=False)
    password: str | None = field(default=None, repr=False)
    redo: bool = False  # Take a PDF's invisible text for an old OCR layer, and read the page again.

    @classmethod
    def of(cls, source: Source, password: str | None = None, redo: bool = False) -> "Origin":
        if isinstance(source, str | os.PathLike):
            return cls(os.fspath(source), Path(source).absolute(), password, redo)
        name = getattr(source, "filename", None) or getattr(source, "name", None)
        name = name if isinstance(name, str) else f"<{type(source).__name__}>"
        if isinstance(source, np.ndarray | Image.Image):
            return cls(name, source.copy())  # The caller may refill its buffer before the page is read.
        return cls(name, source if isinstance(source, bytes) else source.read(), password, redo)
