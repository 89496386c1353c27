"""`glyphline read`."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, TextIO

import typer

from glyphline.cli import options
from glyphline.cli.messages import complain, printable
from glyphline.document import Page
from glyphline.errors import GlyphlineError, InputError
from glyphline.files import atomic_path
from glyphline.inputs.folders import expand
from glyphline.inputs.images import SUFFIXES
from glyphline.outputs import jsonl
from glyphline.progress import track
from glyphline.reader import Reader


class Format(StrEnum):
    text = "text"
    jsonl = "jsonl"


def read(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Image files, or folders of them.")],
    format: Annotated[
        Format | None, typer.Option(help="Default: from the extension of -o, else text.")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: standard output.")] = None,
    model: options.Model = "default",
    single_line: Annotated[
        bool, typer.Option("--single-line", help="Each image is one line of text.")
    ] = False,
    threads: options.Threads = None,
) -> None:
    """Read the text of images."""
    failures = 0

    def fail(error: InputError) -> None:
        nonlocal failures
        failures += 1
        complain(error)

    files = list(expand(inputs, fail))
    format = format or (Format.jsonl if output and output.suffix.lower() == ".jsonl" else Format.text)
    if output:
        _refuse_to_overwrite_images(output, files)
    pages = Reader(model, threads).read_pages(files, single_line=single_line, on_error=fail)
    with _opened(output) as stream:
        written = 0
        for written, page in enumerate(track(pages, "Reading", len(files)) if len(files) > 1 else pages, 1):
            text = (
                "".join(jsonl.render([page]))
                if format is Format.jsonl
                else _as_text(page, written == 1, len(files) > 1)
            )
            print(text, end="", file=stream, flush=True)
        if not written:
            raise typer.Exit(1)  # From inside, so that an earlier output file is kept.
    raise typer.Exit(1 if failures else 0)


def _as_text(page: Page, is_first: bool, named: bool) -> str:
    heading = f"==> {printable(page.source)} <==\n" if named and page.number == 1 else ""
    return ("" if is_first else "\n") + heading + (f"{page.text}\n" if page.lines else "")


def _refuse_to_overwrite_images(output: Path, files: list[str]) -> None:
    if output.is_dir():
        raise GlyphlineError(f"{output}: -o takes a file, not a folder")
    if output.exists() and any(Path(file).exists() and output.samefile(file) for file in files):
        raise GlyphlineError(f"{output}: the output would overwrite an input")
    if output.suffix.lower() in SUFFIXES:  # As from `-o *.png`, with the output's name forgotten.
        raise GlyphlineError(f"{output}: -o names an image, but the output is text")


@contextmanager
def _opened(output: Path | None) -> Iterator[TextIO | None]:
    if output is None:
        yield None
    elif output.exists() and not output.is_file():  # A device or a pipe must not be replaced.
        with output.open("w", encoding="utf-8", errors="backslashreplace") as stream:
            yield stream
    else:
        with (
            atomic_path(output) as path,
            path.open("w", encoding="utf-8", errors="backslashreplace") as stream,
        ):
            yield stream
