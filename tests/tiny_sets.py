"""Labelled sets and recipes that a network learns by heart in a second or two."""

from pathlib import Path

from drawing import draw_at, font

from glyphline.core import geometry
from glyphline.labels import Box, format_row
from glyphline.training.recipe import parse_recipe

WORDS = ["ab7m", "m7ba"]


def write_lines(folder, words):
    """Rows are repeated, so that what is held back for validation is the training set itself."""
    for number, word in enumerate(words):
        draw_at((round(font(24, word).getlength(word)) + 32, 40), [(16, 4, word)]).save(
            folder / f"{number}.png"
        )
    rows = "".join(format_row(f"{number}.png", word) for number, word in enumerate(words))
    (folder / "lines.txt").write_text(rows * 5, "utf-8")
    return folder / "lines.txt"


def write_pages(folder, placed, side):
    draw_at((side, side), placed).save(folder / "page.png")
    boxes = [
        Box(text, geometry.rectangle(x - 3, y, x + font(24).getlength(text) + 3, y + 30))
        for x, y, text in placed
    ]
    (folder / "pages.txt").write_text(format_row("page.png", boxes) * 4)
    return folder / "pages.txt"


def recipe_of(task, labels, steps, real=None, **settings):
    content = {
        "task": task,
        "alphabet": "data",
        "batch_size": 2,
        "precision": "float32",
        "budget": {"steps": steps},
        "optimizer": {"learning_rate": 0.02, "warmup_steps": 5},
        "real": [{"labels": labels, "augment": False, "hold_back": 0.5, **(real or {})}],
    }
    return parse_recipe(content | settings, Path("recipe.toml"))
