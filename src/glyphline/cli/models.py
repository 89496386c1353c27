"""`glyphline info` and `glyphline eval`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from glyphline.cli import options
from glyphline.models.store import find_model
from glyphline.reader import Reader


def info(model: options.Model = "default") -> None:
    """Describe a model as JSON: its files, their size in bytes, and its alphabet."""
    found = find_model(model)
    description = {
        "name": found.manifest.name,
        "files": list(map(str, found.files)),
        "bytes": sum(file.stat().st_size for file in found.files),
        "provenance": found.manifest.provenance,
        "alphabet": list(found.manifest.recognizer.alphabet),
    }
    print(json.dumps(description, ensure_ascii=False))


def evaluate(
    labels: Annotated[Path, typer.Argument(help="A PaddleOCR label file, of lines or of pages.")],
    model: options.Model = "default",
    ignore_case: Annotated[
        bool, typer.Option("--ignore-case", help="For labels that do not keep case.")
    ] = False,
    words: Annotated[bool, typer.Option("--words", help="For pages labelled with a box a word.")] = False,
    threads: options.Threads = None,
) -> None:
    """Score a model on labelled lines or pages, as JSON."""
    from glyphline.evaluation.evaluate import evaluate

    scores = evaluate(Reader(model, threads), labels, ignore_case, words)
    print(json.dumps({name: round(value, 2) for name, value in scores.items()}))
