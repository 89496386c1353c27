"""`glyphline info`, `glyphline eval` and `glyphline lm`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from glyphline.cli import options
from glyphline.errors import DataError
from glyphline.files import read_text
from glyphline.models.store import find_model
from glyphline.outputs.writing import check_not_over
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


def language_model(
    texts: Annotated[list[Path], typer.Argument(metavar="TEXT...", help="UTF-8 text like that to be read.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write, for `read --lm`.")],
    order: Annotated[int, typer.Option(min=1, max=10, help="The n of the n-grams.")] = 6,
) -> None:
    """Build a character language model from your text."""
    from glyphline.decoding import LanguageModel

    lines = []
    for path in texts:
        check_not_over(path, output)
        if not (text := read_text(path)).strip() or "\0" in text:
            raise DataError(f"{path}: the file is empty, or is not UTF-8 text")
        lines += text.splitlines()
    if output.exists():  # With the output's name forgotten, `-o *.txt` names somebody's first text.
        try:
            LanguageModel.load(output)
        except DataError as error:
            raise DataError(
                f"{output}: -o names something that exists and is not a language model"
            ) from error
    LanguageModel.build(lines, order).save(output)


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
