"""Options that several commands share."""

from typing import Annotated

import typer

Model = Annotated[
    str, typer.Option(help="`default`, a PP-OCR model such as `ppocr-v6-small`, or a model folder.")
]
Threads = Annotated[
    int | None, typer.Option(min=1, max=1024, help="Default: every core that the process may use.")
]
