"""Train every row of recipes/ablation.toml for the same time, measure it on real data, and print the tables.

Run it again to go on: finished rows are kept, and an unfinished one resumes.
"""

import argparse
import hashlib
import json
import random
import shutil
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, stdev

import torch

from glyphline import Reader
from glyphline.evaluation.metrics import page_scores
from glyphline.files import write_text
from glyphline.inputs.opening import load_image
from glyphline.labels import Box, read_labels
from glyphline.stages.detect import Detector
from glyphline.synth.lines import LineSample
from glyphline.training import loop
from glyphline.training.compression.measures import DirectionExam, milliseconds
from glyphline.training.export import export
from glyphline.training.recipe import Recipe, parse_recipe

STUDIES = Path(__file__).parent.parent / "recipes" / "ablation.toml"
MEASURES = {"recognizer": "Words right", "detector": "Hmean", "classifier": "Directions right"}


def merged(recipe: dict, change: dict) -> dict:
    return recipe | {
        key: merged(recipe.get(key, {}), value) if isinstance(value, dict) else value
        for key, value in change.items()
    }


def folder_of(recipe: Recipe, output: Path) -> Path:
    """Named after the whole recipe, so that a changed row is trained anew and equal rows only once."""
    digest = hashlib.sha256(recipe.model_dump_json(exclude_defaults=True).encode()).hexdigest()
    return output / f"{recipe.task}-{digest[:12]}"


def rows_of(study: dict, bases: dict, budget: dict, output: Path) -> Iterator[tuple[dict, list[Recipe]]]:
    """Each row with its recipes, one a seed."""
    first = content = merged(bases[study["base"]], study.get("recipe", {})) | {"budget": budget}
    recipes: list[Recipe] = []
    for row in study["row"]:
        content = merged(first if study.get("fresh") else content, row.get("change", {}))
        start = {"start_from": folder_of(recipes[0], output), "network": {}} if row.get("goes_on") else {}
        recipes = [parse_recipe(content | start | {"seed": n}, STUDIES) for n in range(row.get("seeds", 1))]
        yield row, recipes


def accuracy(task: str, reader: Reader, labels: list) -> float:
    images = (load_image(label.image) for label in labels)
    if task == "classifier":
        return DirectionExam("", [LineSample(image, "") for image in images]).score(reader)
    if task == "detector":  # Alone: in reading, the recogniser would drop its false boxes.
        detector = Detector(reader.model)
        found = ([Box("", quad) for quad in detector.detect(image).quads] for image in images)
        return page_scores(zip((label.boxes for label in labels), found, strict=True))["hmean"]
    pages = reader.read_pages(images, single_line=True)
    return 100 * mean(bare(page.text) == bare(label.text) for page, label in zip(pages, labels, strict=True))


def bare(text: str) -> str:
    """Scene words are compared by their letters and digits, without case."""
    return "".join(filter(str.isalnum, text.lower()))


def result_of(recipe: Recipe, labels: list, output: Path) -> dict:
    run = folder_of(recipe, output)
    result = run / f"result-{hashlib.sha256(repr(labels).encode()).hexdigest()[:8]}.json"
    if not result.exists():
        loop.train(recipe, run)
        shutil.rmtree(run / "model", ignore_errors=True)
        facts = export([run], run / "model", int8=False).provenance[recipe.task]
        reader, file = Reader(run / "model"), run / "model" / f"{recipe.task}.onnx"
        spec = getattr(reader.model.manifest, recipe.task)
        size = (640, 640) if recipe.task == "detector" else (spec.height, getattr(spec, "width", 320))
        measured = {
            "score": accuracy(recipe.task, reader, labels),
            "megabytes": file.stat().st_size / 1e6,
            "milliseconds": milliseconds(recipe.task, [file], [torch.randn(2, 1, *size)])[0],
            "samples": facts["samples"],
        }
        write_text(result, json.dumps(measured))
    return json.loads(result.read_text())


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=Path, required=True, help="labels of real scene words")
    parser.add_argument("--pages", type=Path, required=True, help="labels of real pages, a box a line")
    parser.add_argument("-o", "--output", type=Path, default=Path("runs/ablation"))
    parser.add_argument("--minutes", type=float, default=10, help="of training for each row")
    parser.add_argument("--steps", type=int, help="in place of --minutes, for a trial")
    parser.add_argument("--most", type=int, help="measure on only this many images of each set")
    parser.add_argument("--only", default="", help="the studies whose title holds this")
    options = parser.parse_args(arguments)
    budget = {"steps": options.steps} if options.steps else {"minutes": options.minutes}
    lines, pages = (read_labels(path) for path in (options.lines, options.pages))
    if options.most:
        lines, pages = (random.Random(0).sample(one, min(options.most, len(one))) for one in (lines, pages))
    content, output = tomllib.loads(STUDIES.read_text("utf-8")), options.output.resolve()
    for study in (study for study in content["study"] if options.only.lower() in study["title"].lower()):
        print(
            f"\n| {study['title']} | {MEASURES[study['base']]}, % | Change | Paper | MB | ms | Samples seen |"
        )
        print("|---" * 7 + "|")
        reference = None
        for row, recipes in rows_of(study, content["base"], budget, output):
            results = [result_of(one, pages if one.task == "detector" else lines, output) for one in recipes]
            scores, first = [result["score"] for result in results], results[0]
            spread = f" ± {stdev(scores):.1f} ({len(scores)} seeds)" if len(scores) > 1 else ""
            change = "" if reference is None else f"{mean(scores) - reference:+.1f}"
            if reference is None or not study.get("fresh"):
                reference = mean(scores)
            print(
                f"| {row['name']} | {mean(scores):.1f}{spread} | {change} | {row.get('paper', '')} "
                f"| {first['megabytes']:.2f} | {first['milliseconds']:.1f} | {first['samples']:,} |",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:])
