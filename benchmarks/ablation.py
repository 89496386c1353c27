"""Train every row of recipes/ablation.toml, measure it on real data, and print the tables.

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
from glyphline.core.files import write_text
from glyphline.evaluation.metrics import line_scores, page_scores
from glyphline.inputs.opening import load_image
from glyphline.labels import Box, Label, read_labels
from glyphline.models.store import find_model
from glyphline.pipeline.networks import load_networks
from glyphline.training import loop
from glyphline.training.compression.measures import DirectionExam, milliseconds
from glyphline.training.export import export
from glyphline.training.line_data import load_lines
from glyphline.training.recipe import Recipe, parse_recipe
from glyphline.training.tasks.recognizer import read_line
from glyphline.training.weights import load_network

STUDIES = Path(__file__).parent.parent / "recipes" / "ablation.toml"
# What is measured on the pages, and on the scene words.
MEASURES = {
    "recognizer": ("Lines right", "Scene characters"),
    "classifier": ("Directions right", "On scene words"),
    "detector": ("Hmean", "Recall"),
}


def merged(recipe: dict, change: dict) -> dict:
    return recipe | {
        key: merged(recipe.get(key, {}), value) if isinstance(value, dict) else value
        for key, value in change.items()
    }


def folder_of(recipe: Recipe, output: Path) -> Path:
    """Named after the whole recipe, so that a changed row is trained anew and equal rows only once."""
    digest = hashlib.sha256(recipe.model_dump_json(exclude_defaults=True).encode()).hexdigest()
    return output / f"{recipe.task}-{digest[:12]}"


def rows_of(
    study: dict, bases: dict, budget: dict | None, output: Path
) -> Iterator[tuple[dict, Recipe | None, list[Recipe]]]:
    """Each row with the recipe that pre-trains for it, and its own recipes, one a seed."""
    first = merged(bases[study["base"]], study.get("recipe", {}))
    content = first = first | {"budget": budget or study.get("budget", first["budget"])}
    for row in study["row"]:
        content = merged(first if study.get("fresh") else content, row.get("change", {}))
        before = parse_recipe(merged(content, row["pretraining"]), STUDIES) if "pretraining" in row else None
        start = {"start_from": folder_of(before, output), "network": {}} if before else {}
        seeds = range(row.get("seeds", 1))
        yield row, before, [parse_recipe(content | start | {"seed": seed}, STUDIES) for seed in seeds]


def scores_of(task: str, model: Path, pages: list[Label], words: list[Label]) -> tuple[float, float]:
    """Of the network alone: in reading, the other stages would mend some of its mistakes."""
    reader = Reader(model)
    if task == "detector":
        detector = load_networks(reader.model).detector
        found = ([Box("", quad) for quad in detector.detect(load_image(page.image)).quads] for page in pages)
        scores = page_scores(zip((page.boxes for page in pages), found, strict=True))
        return scores["hmean"], scores["recall"]
    sets = [[line.sample(None, False) for line in load_lines(labels)] for labels in (pages, words)]
    if task == "classifier":
        return tuple(DirectionExam("", lines).score(reader) for lines in sets)
    network, spec = load_network(model, task).network, reader.model.manifest.recognizer
    printed, scene = (
        line_scores([(bare(line.text), bare(read_line(network, line.image, spec))) for line in lines])
        for lines in ([line for line in lines if bare(line.text)] for lines in sets)
    )
    return printed["line_accuracy"], scene["character_accuracy"]


def bare(text: str) -> str:
    """Texts are compared by their letters and digits, without case."""
    return "".join(filter(str.isalnum, text.lower()))


def result_of(recipe: Recipe, pages: list[Label], words: list[Label], output: Path) -> dict:
    run = folder_of(recipe, output)
    result = run / f"result-{hashlib.sha256(repr((pages, words)).encode()).hexdigest()[:8]}.json"
    if not result.exists():
        loop.train(recipe, run)
        shutil.rmtree(run / "model", ignore_errors=True)
        facts = export([run], run / "model", int8=False).provenance[recipe.task]
        write_text(
            result, json.dumps(facts | {"scores": scores_of(recipe.task, run / "model", pages, words)})
        )
    return json.loads(result.read_text())


def costs_of(recipe: Recipe, output: Path) -> str:
    """Timed at each printing, so that a last run on a quiet machine gives clean times."""
    model = find_model(folder_of(recipe, output) / "model")
    spec = getattr(model.manifest, recipe.task)
    size = (640, 640) if recipe.task == "detector" else (spec.height, getattr(spec, "width", 320))
    file = model.folder / spec.file
    [time] = milliseconds(recipe.task, [file], [torch.randn(4, 1, *size)])
    return f"{file.stat().st_size / 1e6:.2f} | {time:.1f}"


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=Path, required=True, help="labels of real receipts, a box a line")
    parser.add_argument("--lines", type=Path, required=True, help="labels of real scene words")
    parser.add_argument("-o", "--output", type=Path, default=Path("runs/ablation"))
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=float, help="for every row, in place of its study's budget")
    budget.add_argument("--steps", type=int, help="the same, in steps")
    parser.add_argument("--most", type=int, help="measure on only this many images of each set")
    parser.add_argument("--only", default="", help="the studies whose title holds this")
    return parser.parse_args(arguments)


def main(arguments: list[str]) -> None:
    options = parse(arguments)
    budget = {key: value for key in ("minutes", "steps") if (value := getattr(options, key))}
    pages, words = (read_labels(path) for path in (options.pages, options.lines))
    if options.most:
        pages, words = (random.Random(0).sample(one, min(options.most, len(one))) for one in (pages, words))
    content, output = tomllib.loads(STUDIES.read_text("utf-8")), options.output.resolve()
    for study in (study for study in content["study"] if options.only.lower() in study["title"].lower()):
        measure, other = MEASURES[study["base"]]
        print(f"\n| {study['title']} | {measure} | Change | Paper | {other} | Samples | MB | ms |")
        print("|---" * 8 + "|")
        reference = None
        for row, before, recipes in rows_of(study, content["base"], budget, output):
            if before and not folder_of(recipes[0], output).exists():
                loop.train(before, folder_of(before, output))
            results = [result_of(recipe, pages, words, output) for recipe in recipes]
            scores, others = zip(*(result["scores"] for result in results), strict=True)
            change = "" if reference is None else f"{mean(scores) - reference:+.1f}"
            if reference is None or not study.get("fresh"):
                reference = mean(scores)
            print(
                f"| {row['name']} | {with_spread(scores)} | {change} | {row.get('paper', '')} "
                f"| {with_spread(others)} | {results[0]['samples']:,} | {costs_of(recipes[0], output)} |",
                flush=True,
            )


def with_spread(scores: tuple[float, ...]) -> str:
    return f"{mean(scores):.1f}" + (f" ± {stdev(scores):.1f} ({len(scores)} seeds)" if scores[1:] else "")


if __name__ == "__main__":
    main(sys.argv[1:])
