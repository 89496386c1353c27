"""The entry point: the list of commands, and errors as messages and exit codes."""

import gc
import io
import logging
import sys
from typing import Annotated

import cv2
import typer

from glyphline import __version__
from glyphline.cli import batch, compress, finetune, models, read, serve, synth, train
from glyphline.cli.messages import complain
from glyphline.errors import GlyphlineError

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.command()(read.read)
app.command()(batch.batch)
app.command()(serve.serve)
app.command()(finetune.finetune)
app.command()(models.info)
app.command("eval")(models.evaluate)
app.command("lm")(models.language_model)
app.command()(synth.synth)
app.command()(train.train)
app.command()(train.export)
app.command()(compress.compress)


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, is_eager=True)] = False,
) -> None:
    """Small, fast, offline OCR."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    logging.basicConfig(format="glyphline: %(message)s")
    gc.freeze()  # Else the collector walks all that was imported, and again at exit.
    cv2.setNumThreads(1)  # The reader's own threads already fill the cores.
    try:
        app(prog_name="glyphline")
    except GlyphlineError as error:
        for problem in str(error).split("\n"):
            complain(problem)
        sys.exit(1)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else error)
        sys.exit(1)
