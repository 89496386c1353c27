"""Options that several commands share."""

from collections.abc import Container, Sequence
from pathlib import Path
from typing import Annotated

import typer

from glyphline.inputs.page_ranges import parse_pages
from glyphline.models import devices

Model = Annotated[
    str, typer.Option(help="`default`, `latin`, `ja`, `ko`, `ppocr-v6-small` and the like, or a folder.")
]
Threads = Annotated[
    int | None, typer.Option(min=1, max=1024, help="Default: every core that the process may use.")
]
Device = Annotated[devices.Device, typer.Option(help="Where the networks run.")]
Pages = Annotated[
    str | None, typer.Option(metavar="1-3,7", help="The pages to read of each input. Default: all.")
]
Password = Annotated[
    str | None, typer.Option(envvar="GLYPHLINE_PASSWORD", help="Opens encrypted PDFs.", show_envvar=True)
]
Redo = Annotated[bool, typer.Option("--redo", help="Set a PDF's old OCR layer aside and read it again.")]
ForceOcr = Annotated[
    bool, typer.Option("--force-ocr", help="Read a PDF's pixels, and ignore all of its own text.")
]
SingleLine = Annotated[bool, typer.Option("--single-line", help="Each image is one line of text.")]


def check_fonts_and_text(fonts: Sequence[Path] | None, text: Path | None) -> None:
    if bool(fonts) != bool(text):
        raise typer.BadParameter("give both --fonts and --text, or neither")


def page_numbers(pages: str | None) -> Container[int] | None:
    """What `--pages` selects, or None for every page."""
    try:
        return None if pages is None else parse_pages(pages)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--pages") from error
