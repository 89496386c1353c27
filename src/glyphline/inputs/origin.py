"""What a user handed us, in a form that can be opened again."""

import io
import os
import stat
import sys
import threading
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, TiffImagePlugin

from glyphline.core.errors import ChangedError, InputError
from glyphline.core.result import Page
from glyphline.inputs.guard import guarded
from glyphline.inputs.limits import check_bytes, check_pixels
from glyphline.inputs.pixels import orientation_of
from glyphline.inputs.region import Region

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO | Image.Image | np.ndarray

_loading = threading.Lock()  # Pillow loads on first use, and threads may be given the same image.


@dataclass(frozen=True, eq=False)
class Origin:
    name: str
    content: Path | bytes | Image.Image | np.ndarray = field(repr=False)
    password: str | None = field(default=None, repr=False)
    redo: bool = False  # Take a PDF's invisible text for an old OCR layer, and read the page again.
    problem: str | None = None  # Why there is no content. It is raised in this input's turn among the others.
    force_ocr: bool = False  # Read a PDF's pixels, and ignore all of its own text.
    stamp: tuple[int, ...] | None = field(default=None, repr=False)  # Of a file, when it was handed over.
    region: Region | None = None
    index: int | None = None  # Its place in a list of sources, from 0.

    @classmethod
    def of(
        cls,
        source: "Source | Origin",
        password: str | None = None,
        redo: bool = False,
        force_ocr: bool = False,
        region: Region | None = None,
        index: int | None = None,
    ) -> "Origin":
        """Files stay on disk. The rest is copied: a pipe is read once, and a caller may refill a buffer."""
        if isinstance(source, Origin):
            return replace(
                source, password=password, redo=redo, force_ocr=force_ocr, region=region, index=index
            )
        name = _name_of(source, index)
        try:
            with guarded(name):
                content = _content_of(name, source)
                stamp = _stamp(content) if isinstance(content, Path) else None
                return cls(name, content, password, redo, None, force_ocr, stamp, region, index)
        except InputError as error:
            return cls(name, b"", problem=str(error), index=index)

    def portable(self) -> "Origin":
        """What a pickled page keeps: a file's path, but no password, and no content that is in memory."""
        if isinstance(self.content, Path):
            return replace(self, password=None)
        problem = f"{self.name}: a pickled page lacks its input; write this format where the page was read"
        return Origin(self.name, b"", problem=problem, index=self.index)

    def open(self) -> BinaryIO:
        """A new stream over the file or the bytes."""
        if isinstance(self.content, Path):
            return self.content.open("rb")
        assert isinstance(self.content, bytes)
        return io.BytesIO(self.content)

    def check_unchanged(self) -> None:
        """Raises ChangedError. A file is opened many times, so check after taking anything from it."""
        if self.stamp is None or not isinstance(self.content, Path):
            return
        try:
            stamp = _stamp(self.content)
        except OSError as error:
            raise ChangedError(f"{self.name}: the file was removed while it was being read") from error
        if stamp != self.stamp:
            raise ChangedError(f"{self.name}: the file changed while it was being read")


def origin_of(page: Page) -> Origin | None:
    """None for a page that was loaded or made by hand."""
    return vars(page)["origin"]


def _stamp(path: Path) -> tuple[int, ...]:
    """`cp -p` can keep the size and the date, but not ctime. On macOS, a viewer's bookkeeping moves that."""
    status = path.stat()
    return (
        status.st_size,
        status.st_mtime_ns,
        status.st_ino if sys.platform == "darwin" else status.st_ctime_ns,
    )


def _name_of(source: Source, index: int | None) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fsdecode(source)
    kind = type(source).__name__
    if isinstance(source, io.TextIOBase):
        raise TypeError("cannot read a text stream; open the file in binary mode, with 'rb'")
    if not isinstance(source, bytes | bytearray | memoryview | Image.Image | np.ndarray) and not hasattr(
        source, "read"
    ):
        raise TypeError(f"expected a path, bytes, a binary stream, a PIL image or a NumPy array, not {kind}")
    name = getattr(source, "filename", None) or getattr(source, "name", None)
    if isinstance(name, str):
        return name
    return f"<{kind}>" if index is None else f"<{kind} {index}>"


def _content_of(name: str, source: Source) -> Path | bytes | Image.Image | np.ndarray:
    if isinstance(source, str | os.PathLike):
        return _file(name)
    if isinstance(source, np.ndarray):
        return _copied_array(name, source)
    if isinstance(source, Image.Image):
        return _copied_image(name, source)
    if isinstance(source, bytes | bytearray | memoryview):
        check_bytes(name, len(source))
        return bytes(source)
    return _rest_of(name, source)


def _file(name: str) -> Path | bytes:
    path = Path(name).absolute()
    status = path.stat()
    if stat.S_ISFIFO(status.st_mode):
        with path.open("rb") as pipe:
            return _rest_of(name, pipe)
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"{name}: {'a folder' if path.is_dir() else 'a device'}, not a file")
    check_bytes(name, status.st_size)
    return path


def _rest_of(name: str, stream: BinaryIO) -> bytes:
    if isinstance(stream, io.IOBase) and stream.seekable():
        start = stream.tell()
        size = stream.seek(0, io.SEEK_END) - start
        stream.seek(start)
        check_bytes(name, size)
        if start and not size:
            raise InputError(f"{name}: the stream is at its end; rewind it with seek(0)")
    content = io.BytesIO()
    while block := stream.read(2**20):
        content.write(block)
        check_bytes(name, content.tell())
    return content.getvalue()


def _copied_array(name: str, array: np.ndarray) -> np.ndarray:
    if array.shape[2:] == (1,):
        array = array[..., 0]
    is_grey = array.ndim == 2 and array.dtype in (np.uint8, np.uint16, np.bool_)
    is_colour = array.shape[2:] in ((3,), (4,)) and array.dtype == np.uint8
    if not array.size or not (is_grey or is_colour):
        raise InputError(
            f"{name}: expected a uint8 grey, RGB or RGBA array, not {array.dtype} of shape {array.shape}"
        )
    check_pixels(name, array.shape[1], array.shape[0])
    return np.array(array, order="C")


def _copied_image(name: str, image: Image.Image) -> Image.Image:
    """The frame that it is on, with what `copy` forgets."""
    if 0 in image.size:
        raise InputError(f"{name}: the image has no pixels")
    check_pixels(name, *image.size)
    with _loading:
        _load_if_tiff(image)
        copy = image.copy()
        orientation = orientation_of(image)  # After loading, which turns a TIFF and drops its tag.
    copy.format = image.format
    copy.info = {key: value for key, value in copy.info.items() if key in ("dpi", "transparency")}
    copy.getexif()[ExifTags.Base.Orientation] = orientation
    return copy


def _load_if_tiff(image: Image.Image) -> None:
    """Pillow scrambles a turned, uncompressed TIFF when it maps the file, as it does given a name."""
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        filename, image.filename = image.filename, ""
        try:
            image.load()
        finally:
            image.filename = filename
