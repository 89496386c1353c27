"""What a recipe's data sections name: synthesis material, and labels split for validation."""

import logging
import random
import string
from collections.abc import Callable
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from glyphline.core import alphabets
from glyphline.core.errors import InputError
from glyphline.inputs.opening import load_image
from glyphline.labels import Label, read_labels, refuse_bad_rows
from glyphline.progress import track
from glyphline.synth.corpus import Corpus
from glyphline.synth.material import Material
from glyphline.synth.ordinary import ordinary_material
from glyphline.synth.scripts import characters_of
from glyphline.training.recipe import Real, Recipe, Synthetic

ALPHANUMERIC = " " + string.digits + string.ascii_letters
REDUCED = " " + string.digits + string.ascii_lowercase  # Capitals are read as small letters, as CRNN does.

Row = TypeVar("Row")

logger = logging.getLogger(__name__)


class Split(NamedTuple, Generic[Row]):
    name: str
    settings: Real
    training: list[Row]
    validation: list[Row]


def split_labels(recipe: Recipe) -> list[Split[Label]]:
    return split_rows(recipe, lambda path: _checked(read_labels(path)))


def split_rows(recipe: Recipe, read: Callable[[Path], list[Row]]) -> list[Split[Row]]:
    """Whole rows are held back, the same ones every time, so no page is on both sides."""
    splits: list[Split[Row]] = []
    for settings in recipe.real:
        labels = read(settings.labels)
        random.Random(0).shuffle(labels)
        held = int(len(labels) * settings.hold_back)
        if settings.hold_back and not held:
            logger.warning("%s: too few rows to hold any back for validation", settings.labels)
        name = f"{settings.labels.absolute().parent.name}-{settings.labels.stem}"
        if any(split.name == name for split in splits):
            name += f"-{len(splits) + 1}"
        splits.append(Split(name, settings, labels[held:], labels[:held]))
    return splits


def shares(recipe: Recipe, splits: list[Split[Row]], spent: float) -> list[float]:
    """How often each real source, the synthetic one and each script are drawn at this part of the budget."""
    real = [split.settings.share * (spent >= split.settings.joins_at) for split in splits]
    return (
        [*real, recipe.synthetic.share, *(script.share for script in recipe.scripts)]
        if recipe.synthetic
        else real
    )


def _checked(labels: list[Label]) -> list[Label]:
    """Now, and all of them: the detector would meet a damaged page at some random step."""
    problems = []
    for label in track(labels, "Checking images"):
        try:
            load_image(label.image)
        except InputError as error:
            problems.append(f"{label.place}: {error}")
    refuse_bad_rows(problems)
    return labels


def drawn_alphabet(recipe: Recipe) -> str:
    """The characters that the recipe's synthetic text may hold."""
    own = _named_alphabet(recipe)
    taught = set().union(*(characters_of(script.folder) for script in recipe.scripts if not script.unknown))
    return own + "".join(sorted(taught - set(own)))


def _named_alphabet(recipe: Recipe) -> str:
    if recipe.alphabet == "ascii":
        return alphabets.ASCII
    if recipe.alphabet in ("alphanumeric", "reduced"):
        return ALPHANUMERIC
    if recipe.alphabet != "data":
        return alphabets.named(recipe.alphabet)
    if not recipe.synthetic:
        return ""
    text = recipe.synthetic.text
    return "".join(sorted(Corpus.from_file(text).characters())) if text else alphabets.named("default")


def load_material(settings: Synthetic, alphabet: str, held_out: bool = False) -> Material:
    """A user's own fonts have no held-out part: validation draws other lines in the same fonts."""
    if settings.text:
        return Material.from_files(settings.fonts, settings.text, alphabet)
    if settings.bundled:
        return ordinary_material(alphabet, held_out)
    return Material.from_assets(settings.assets, alphabet, held_out)
