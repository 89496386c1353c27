"""Sending pages to a file, a folder or a stream, one at a time."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from glyphline.document import Page
from glyphline.errors import GlyphlineError
from glyphline.files import atomic_path
from glyphline.outputs import folders
from glyphline.outputs.formats import Format


def write(format: Format, pages: Iterable[Page], path: Path, *, headings: bool = False) -> None:
    """Nothing at `path` changes until every page is written.

    `labels` makes a folder. So do `page` and `overlay`, given several pages or a folder's name.
    `headings` puts each source's name above its `text` or `layout`.
    """
    if format is Format.labels:
        from glyphline.outputs.labels import write_labels

        with folders.new_folder(path) as folder:
            write_labels(pages, folder)
        return
    if format.holds_one_page:
        pages = iter(pages)
        first = list(islice(pages, 2))
        pages = chain(first, pages)
        if len(first) > 1 or not path.suffix or path.is_dir():
            with folders.new_folder(path, replacing=format) as folder:
                for count, page in enumerate(pages, 1):
                    write(format, [page], folder / (folders.page_name(count, page) + format.suffix))
            return
    with atomic_path(path) as temporary, temporary.open("w+b") as stream:
        if format is Format.pdf:
            _write_pdf(pages, stream)
        else:
            write_stream(format, pages, stream, headings=headings)


def write_stream(format: Format, pages: Iterable[Page], stream: BinaryIO, *, headings: bool = False) -> None:
    """`stream` may be a pipe: it is flushed after each page and never sought."""
    if format is Format.pdf:
        with tempfile.TemporaryFile() as seekable:
            _write_pdf(pages, seekable)
            seekable.seek(0)
            shutil.copyfileobj(seekable, stream)
    elif format is Format.overlay:
        from glyphline.outputs.overlay import draw_overlay

        draw_overlay(_only_page(format, pages)).save(stream, "PNG")
    else:
        for piece in render(format, pages, headings=headings):
            stream.write(piece.encode("utf-8", "backslashreplace"))  # A file's name need not be UTF-8.
            stream.flush()
    stream.flush()


def render(format: Format, pages: Iterable[Page], *, headings: bool = False) -> Iterator[str]:
    """The pieces of a format that is text."""
    from glyphline.outputs import alto, hocr, jsonl, layout, page_xml, text, tsv

    match format:
        case Format.text:
            return text.render(pages, headings)
        case Format.layout:
            return layout.render(pages, headings)
        case Format.jsonl:
            return jsonl.render(pages)
        case Format.tsv:
            return tsv.render(pages)
        case Format.hocr:
            return hocr.render(pages)
        case Format.alto:
            return alto.render(pages)
        case Format.page:
            return page_xml.render(_only_page(format, pages))
    raise GlyphlineError(f"`{format}` is not a stream of text; write it to a path")


def _only_page(format: Format, pages: Iterable[Page]) -> Page:
    first = list(islice(pages, 2))
    if len(first) != 1:
        raise GlyphlineError(f"`{format}` holds one page a file; choose one page, or write to a folder")
    return first[0]


def _write_pdf(pages: Iterable[Page], stream: BinaryIO) -> None:
    from glyphline.outputs.pdf import write_pdf

    write_pdf(pages, stream)
