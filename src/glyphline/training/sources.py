"""What a recipe's data sections name: synthesis material, and labels split for validation."""

import random
from typing import NamedTuple

from glyphline import alphabets
from glyphline.labels import Label, read_labels
from glyphline.synth.corpus import Corpus
from glyphline.synth.material import Material
from glyphline.training.recipe import Real, Recipe, Synthetic


class Split(NamedTuple):
    name: str
    settings: Real
    training: list[Label]
    validation: list[Label]


def split_labels(settings: Real) -> Split:
    """Whole rows are held back, the same ones every time, so no page is on both sides."""
    labels = read_labels(settings.labels)
    random.Random(0).shuffle(labels)
    held = int(len(labels) * settings.hold_back)
    name = f"{settings.labels.absolute().parent.name}-{settings.labels.stem}"
    return Split(name, settings, labels[held:], labels[:held])


def drawn_alphabet(recipe: Recipe) -> str:
    """The characters that the recipe's synthetic text may hold."""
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
    return Material.from_assets(settings.assets, alphabet, held_out)
