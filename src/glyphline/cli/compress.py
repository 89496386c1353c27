"""`glyphline compress`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from glyphline.cli.messages import needs_extra, say
from glyphline.cli.options import check_fonts_and_text
from glyphline.progress import moving_bar


class Part(StrEnum):
    detector = "detector"
    classifier = "classifier"
    recognizer = "recognizer"


class Calibration(StrEnum):
    average = "average"
    kl = "kl"


def compress(
    model: Annotated[str, typer.Argument(help="An embedded model, or a folder that Glyphline wrote.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new model folder.")],
    prune: Annotated[
        float, typer.Option(min=0, max=0.9, help="The share of the convolutions' weights to remove.")
    ] = 0,
    pact: Annotated[bool, typer.Option("--pact", help="Train for INT8, and learn its ranges.")] = False,
    teacher: Annotated[str | None, typer.Option(help="A better model to learn from.")] = None,
    only: Annotated[
        list[Part] | None, typer.Option(help="Leave the other networks alone; repeatable.")
    ] = None,
    calibration: Annotated[
        Calibration | None, typer.Option(help="How INT8 ranges are found without --pact.  [default: average]")
    ] = None,
    float32: Annotated[bool, typer.Option("--float32", help="Do not quantise to INT8.")] = False,
    minutes: Annotated[float, typer.Option(min=0.01, max=100_000, help="For all the training.")] = 10,
    steps: Annotated[int | None, typer.Option(min=1, help="In place of --minutes.")] = None,
    max_loss: Annotated[float, typer.Option(min=0, help="The most points to lose on any measure.")] = 1,
    labels: Annotated[
        list[Path] | None, typer.Option(help="Your labelled lines or pages, to keep and measure; repeatable.")
    ] = None,
    fonts: Annotated[list[Path] | None, typer.Option(help="Your font file or folder; repeatable.")] = None,
    text: Annotated[Path | None, typer.Option(help="UTF-8 text to draw, to go with --fonts.")] = None,
    assets: Annotated[
        Path | None, typer.Option(help="What `synth fetch` got, in place of the few bundled fonts.")
    ] = None,
) -> None:
    """Make a model smaller and faster, and report its size, speed and accuracy before and after."""
    check_fonts_and_text(fonts, text)
    if pact + float32 + bool(calibration) > 1:
        raise typer.BadParameter("give only one of --pact, --calibration and --float32")
    with needs_extra("train"):
        from glyphline.training.compression.compress import compress
        from glyphline.training.compression.job import Job, table
        from glyphline.training.recipe import Budget

    job = Job(
        model,
        output,
        only=[part.value for part in only or ()],
        prune=prune,
        pact=pact,
        teacher=teacher,
        int8=not float32,
        calibration=calibration.value if calibration else "average",
        budget=Budget(steps=steps) if steps else Budget(minutes=minutes),
        max_loss=max_loss,
        labels=labels or (),
        fonts=fonts or (),
        text=text,
        assets=assets,
    )
    with moving_bar() as move:
        changes = compress(job, move)
    say(table(changes))
