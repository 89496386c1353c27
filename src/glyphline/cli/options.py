"""Options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from glyphline.models import devices

Model = Annotated[
    str, typer.Option(help="`default`, `default-small`, `latin`, `ppocr-v6-small` and the like, or a folder.")
]
Threads = Annotated[
    int | None, typer.Option(min=1, max=1024, help="Default: every core that the process may use.")
]
Device = Annotated[devices.Device, typer.Option(help="Where the networks run.")]
Ensemble = Annotated[
    list[str] | None, typer.Option(metavar="MODEL", help="Let this model vote too; repeatable.")
]
RunningHeads = Annotated[
    bool, typer.Option("--running-heads", help="Keep headers, footers and page numbers in markdown and html.")
]
Figures = Annotated[
    bool, typer.Option("--figures", help="Save figures beside markdown or html as images, and link them.")
]
Upright = Annotated[bool, typer.Option("--upright", help="Turn the sideways and upside-down pages of a pdf.")]


def check_fonts_and_text(fonts: Sequence[Path] | None, text: Path | None) -> None:
    if bool(fonts) != bool(text):
        raise typer.BadParameter("give both --fonts and --text, or neither")
