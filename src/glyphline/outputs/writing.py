"""Sending pages to a file, a folder or a stream, one at a time."""

import io
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from glyphline.core.errors import GlyphlineError
from glyphline.core.files import atomic_path
from glyphline.core.result import Page
from glyphline.inputs.origin import Origin, origin_of
from glyphline.outputs import folders, text
from glyphline.outputs.formats import Format
from glyphline.outputs.pdf_loading import write_pdf


def write(format: Format, pages: Iterable[Page], path: Path, *, many_sources: bool = False) -> list[str]:
    """Returns notes on what the output could not keep. Nothing at `path` changes until every page is written.

    `labels` makes a folder. So do `page` and `overlay`, given several pages or a folder's name.
    With `many_sources`, `text` and `layout` put each source's name above its pages.
    """
    format, pages = Format(format), _not_read_from(path, pages)
    if format is Format.labels:
        from glyphline.outputs.labels import write_labels

        with folders.new_folder(path) as folder:
            write_labels(pages, folder)
    elif format.holds_one_page:
        _write_file_a_page(format, pages, path)
    else:
        with atomic_path(path) as temporary, temporary.open("w+b") as stream:
            if format is Format.pdf:
                return _write_pdf(pages, stream)
            write_stream(format, pages, stream, many_sources=many_sources)
    return []


def write_stream(
    format: Format, pages: Iterable[Page], stream: BinaryIO, *, many_sources: bool = False
) -> list[str]:
    """Returns notes, as `write` does. `stream` may be a pipe: it is flushed after each page, never sought."""
    notes = []
    if format is Format.pdf:
        with tempfile.TemporaryFile() as seekable:
            notes = _write_pdf(pages, seekable)
            seekable.seek(0)
            shutil.copyfileobj(seekable, stream)
    elif format is Format.overlay:
        stream.writelines(content for _, content in page_files(format, [_only_page(format, pages)]))
    else:
        for piece in render(format, pages, many_sources=many_sources):
            stream.write(piece.encode("utf-8", "backslashreplace"))  # A file's name need not be UTF-8.
            stream.flush()
    stream.flush()
    return notes


def render(format: Format, pages: Iterable[Page], *, many_sources: bool = False) -> Iterator[str]:
    """The pieces of a format that is text."""
    if format is Format.text:
        return text.render(pages, many_sources)

    from glyphline.outputs import alto, hocr, jsonl, layout, page_xml, tsv

    match format:
        case Format.layout:
            return layout.render(pages, many_sources)
        case Format.json:
            return jsonl.render_as_one(pages)
        case Format.jsonl:
            return jsonl.render(pages)
        case Format.tsv:
            return tsv.render(pages)
        case Format.hocr:
            return hocr.render(pages)
        case Format.alto:
            return alto.render(pages, many_sources)
        case Format.page:
            return iter([page_xml.render_page(_only_page(format, pages))])
    raise GlyphlineError(f"`{format}` is not a stream of text; write it to a path")


def check_not_over(source: Path, output: Path) -> None:
    if not (output.exists() and os.access(source, os.F_OK)):  # Reading reports a source out of reach.
        return
    if output.samefile(source) or (output.is_dir() and source.resolve().is_relative_to(output.resolve())):
        raise GlyphlineError(f"{output}: the output would overwrite an input")


def _not_read_from(path: Path, pages: Iterable[Page]) -> Iterator[Page]:
    for page in pages:
        origin = origin_of(page)
        source = origin.content if origin else Path(page.source)
        if isinstance(source, Path):
            check_not_over(source, path)
        yield page


def _write_file_a_page(format: Format, pages: Iterator[Page], path: Path) -> None:
    first = list(islice(pages, 2))
    if len(first) < 2 and path.suffix and not path.is_dir():
        with atomic_path(path) as temporary, temporary.open("wb") as stream:
            write_stream(format, first, stream)
        return
    with folders.new_folder(path, replacing=format) as folder:
        for count, (page, content) in enumerate(page_files(format, chain(first, pages)), 1):
            (folder / (folders.page_name(count, page) + format.suffix)).write_bytes(content)


def page_files(format: Format, pages: Iterable[Page]) -> Iterator[tuple[Page, bytes]]:
    if format is Format.page:
        from glyphline.outputs.page_xml import render_page

        yield from ((page, render_page(page).encode()) for page in pages)
    else:
        from glyphline.outputs.overlay import draw_overlay
        from glyphline.outputs.pixels import with_pixels

        for page, pixels in with_pixels(pages):
            content = io.BytesIO()
            draw_overlay(page, pixels).save(content, "PNG")
            yield page, content.getvalue()


def _only_page(format: Format, pages: Iterable[Page]) -> Page:
    first = list(islice(pages, 2))
    if len(first) != 1:
        raise GlyphlineError(f"`{format}` holds one page a file; choose one page, or write to a folder")
    return first[0]


def _write_pdf(pages: Iterable[Page], stream: BinaryIO) -> list[str]:
    origins: dict[Origin, None] = {}

    def noted(page: Page) -> Page:
        if (origin := origin_of(page)) and origin.stamp:
            origins[origin] = None
        return page

    try:
        return write_pdf(map(noted, pages), stream)
    finally:  # The inputs are copied last, and no file may get the text of the one that it replaced.
        for origin in origins:
            origin.check_unchanged()
