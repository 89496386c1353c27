"""The entry point: the list of commands, and errors as messages and exit codes."""

import gc
import io
import logging
import sys
from typing import Annotated

import typer

from glyphline.cli import batch, compress, finetune, models, read, serve, synth, train
from glyphline.cli.command import Command
from glyphline.cli.messages import say
from glyphline.cli.signals import Terminated, exit_soon
from glyphline.core.errors import GlyphlineError, describe
from glyphline.core.messages import complain
from glyphline.core.version import __version__
from glyphline.workers.tuning import own_process

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.command(cls=Command)(read.read)
app.command(cls=Command)(batch.batch)
app.command(cls=Command)(serve.serve)
app.command(cls=Command)(finetune.finetune)
app.command(cls=Command)(models.info)
app.command("eval", cls=Command)(models.evaluate)
app.command("lm", cls=Command)(models.language_model)
app.command(cls=Command)(synth.synth)
app.command(cls=Command)(train.train)
app.command(cls=Command)(train.export)
app.command(cls=Command)(compress.compress)


def _print_version(asked: bool) -> None:
    if asked:
        say(__version__)
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, is_eager=True)] = False,
) -> None:
    """Small, fast, offline OCR."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    logging.basicConfig(format="glyphline: %(message)s")
    gc.freeze()  # Else the collector walks all that was imported, and again at exit.
    own_process()
    try:
        app(prog_name="glyphline", windows_expand_args=False)
    except Terminated as ending:
        exit_soon(ending)
        raise
    except GlyphlineError as error:
        for problem in str(error).split("\n"):
            complain(problem)
        sys.exit(1)
    except OSError as error:
        complain(describe(error))
        sys.exit(1)
