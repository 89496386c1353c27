"""`glyphline finetune`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from glyphline.cli.messages import needs_extra, say
from glyphline.cli.options import check_fonts_and_text
from glyphline.progress import moving_bar
from glyphline.synth import OWN_FONT_SUFFIXES


def finetune(
    output: Annotated[Path, typer.Option("--output", "-o", help="A new model folder.")],
    labels: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[LABELS]...", help="Labelled lines or pages: files, folders or zip files."),
    ] = None,
    minutes: Annotated[float, typer.Option(min=0.01, max=100_000, help="For the whole command.")] = 10,
    model: Annotated[str, typer.Option(help="The model to go on from.")] = "default",
    fonts: Annotated[
        list[Path] | None, typer.Option(metavar="PATH...", help="Font files or folders to draw lines in.")
    ] = None,
    text: Annotated[Path | None, typer.Option(help="UTF-8 text to draw, to go with --fonts.")] = None,
    detector: Annotated[
        bool, typer.Option("--detector", help="Also learn where the lines are, from page labels.")
    ] = False,
    trim: Annotated[
        bool, typer.Option("--trim", help="Keep only your material's Han characters, for a smaller model.")
    ] = False,
    max_loss: Annotated[float, typer.Option(min=0, help="The most points to lose on ordinary text.")] = 2,
) -> None:
    """Teach a model your material: labelled images, or a script from fonts and text alone."""
    started = time.monotonic()
    labels, fonts = labels or [], fonts or []
    if fonts:  # An option takes one value, so the others of `--fonts a.ttf b.ttf` arrive as arguments.
        strays = list(filter(_is_fonts, labels))
        fonts, labels = fonts + strays, [path for path in labels if path not in strays]
    check_fonts_and_text(fonts, text)
    if not labels and not fonts:
        raise typer.BadParameter("give LABELS, or --fonts and --text")
    with needs_extra("train"):
        from glyphline.training.finetuning import tuning
        from glyphline.training.finetuning.job import Job

    with moving_bar() as move:
        job = Job(output, labels, fonts, text, model, minutes, detector, trim, max_loss)
        scores = tuning.finetune(job, move, started)
    width = max(len(score.name) for score in scores)
    say(f"{'Percent right':{width}}  Before   After")
    for score in scores:
        say(f"{score.name:{width}}  {score.before:6.1f}  {score.after:6.1f}")


def _is_fonts(path: Path) -> bool:
    from glyphline.labels.reading import holds_labels

    if not path.is_dir():
        return path.suffix.lower() in OWN_FONT_SUFFIXES
    return any(file.suffix.lower() in OWN_FONT_SUFFIXES for file in path.rglob("*")) and not holds_labels(
        path
    )
