"""`glyphline read`."""

import io
import sys
from collections.abc import Callable, Container, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from glyphline.cli import options
from glyphline.cli.destination import STANDARD_STREAM, checked_format, send
from glyphline.cli.messages import complain, tell_notes
from glyphline.document import Page
from glyphline.errors import GlyphlineError, InputError
from glyphline.inputs.folders import expand
from glyphline.inputs.opening import page_count
from glyphline.inputs.origin import Origin
from glyphline.outputs import Format
from glyphline.progress import track
from glyphline.reader import Reader

Input = str | io.BytesIO


def read(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT...", help="Images, PDFs, folders of them, or - for stdin.")
    ],
    format: Annotated[
        Format | None, typer.Option(help="Default: from the extension of -o, else text.")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: standard output.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Let -o replace an image or PDF that is not an input.")
    ] = False,
    pages: options.Pages = None,
    password: options.Password = None,
    redo: options.Redo = False,
    model: options.Model = "default",
    single_line: options.SingleLine = False,
    threads: options.Threads = None,
    debug: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Save what each stage saw.")] = None,
) -> None:
    """Read the text of images and PDFs."""
    failures = 0

    def fail(error: GlyphlineError) -> None:
        nonlocal failures
        failures += 1
        complain(error)

    numbers = options.page_numbers(pages)
    output = None if output == Path(STANDARD_STREAM) else output
    files = list(expand(inputs, fail))
    format = checked_format(format, output, files, overwrite)
    sources = _sources(files, password, format, fail)
    found = Reader(model, threads).read_pages(
        sources,
        single_line=single_line,
        pages=numbers,
        password=password,
        redo=redo,
        debug=debug,
        on_error=fail,
    )
    found = _with_notes(_with_progress(found, sources, numbers, password))
    if first := next(found, None):  # Else an earlier output stays as it is.
        send(format, chain([first], found), output, many_sources=len(files) > 1)
        if output and format.holds_one_page and output.suffix.lower() in (".png", ".xml") and output.is_dir():
            complain(f"{output}: `{format}` holds one page a file, so this is a folder")
    raise typer.Exit(1 if failures else 0)


def _sources(
    files: list[str], password: str | None, format: Format, fail: Callable[[GlyphlineError], None]
) -> list[Input]:
    """The inputs that this format can be made from."""
    if files.count(STANDARD_STREAM) > 1:
        raise GlyphlineError("- is given twice, but standard input can be read only once")
    sources = []
    for file in files:
        try:
            source = _reopenable(file)
            if format is Format.pdf:
                from glyphline.outputs.pdf import check_can_write

                check_can_write(_origin(source, password))
            sources.append(source)
        except GlyphlineError as error:
            fail(error)
    return sources


def _reopenable(file: str) -> Input:
    """A pipe can be read only once, so what it gives is kept in memory."""
    if file == STANDARD_STREAM and sys.stdin.isatty():
        raise InputError("<stdin>: this is a terminal; pipe an image or a PDF in")
    origin = Origin.of(sys.stdin.buffer if file == STANDARD_STREAM else file)
    if origin.problem:
        raise InputError(origin.problem)
    if not isinstance(origin.content, bytes):
        return file
    stream = io.BytesIO(origin.content)
    stream.name = origin.name
    return stream


def _origin(source: Input, password: str | None) -> Origin:
    if isinstance(source, str):
        return Origin.of(source, password)
    return Origin(source.name, source.getvalue(), password)


def _with_progress(
    pages: Iterable[Page], sources: list[Input], numbers: Container[int] | None, password: str | None
) -> Iterable[Page]:
    if not sys.stderr.isatty():  # Counting opens every input.
        return pages
    total = sum(_pages_to_read(_origin(source, password), numbers) for source in sources)
    return track(pages, "Reading", total) if total > 1 else pages


def _pages_to_read(origin: Origin, numbers: Container[int] | None) -> int:
    try:
        return sum(numbers is None or number in numbers for number in range(1, page_count(origin) + 1))
    except InputError:
        return 0  # Reading reports it.


def _with_notes(pages: Iterable[Page]) -> Iterator[Page]:
    for page in pages:
        tell_notes(page)
        yield page
