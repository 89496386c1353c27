"""A recipe's `scripts`: folders of fonts and text, as known or as unknown."""

import random
import shutil
from itertools import islice

import pytest
from drawing import LATIN_FONT
from pydantic import ValidationError

from glyphline import DataError
from glyphline.core.alphabets import UNKNOWN, named
from glyphline.synth.material import foreign_books
from glyphline.synth.ordinary import bundled_faces, ordinary_material
from glyphline.synth.scripts import Script, characters_of
from glyphline.training import loop
from glyphline.training.recipe import Recipe

RUSSIAN, POINTED = "широкая улица ведёт прямо к вокзалу", "שָׁלוֹם עוֹלָם טוֹב"


@pytest.fixture
def folder_of(tmp_path):
    def folder(text):
        for fonts, name in ("fonts", "text.txt"), ("held-out-fonts", "held-out.txt"):
            (tmp_path / fonts).mkdir()
            shutil.copy(LATIN_FONT, tmp_path / fonts)
            (tmp_path / name).write_text(text, "utf-8")
        return tmp_path

    return folder


def labels(folder, alphabet, known):
    script, rng = Script(folder, alphabet, known, 0.1, []), random.Random(0)
    lines = [script.draw_line(rng) for _ in range(40)]
    assert all(line.spans is None or len(line.spans) == len(line.text) for line in lines)
    return "".join(line.text for line in lines)


def test_an_unknown_script_is_labelled_as_unknown_but_for_its_look_alikes(folder_of):
    text = labels(folder_of(RUSSIAN), named("latin"), known=False)
    assert UNKNOWN in text and "o" in text and set(text).isdisjoint(RUSSIAN.replace(" ", ""))


def test_points_are_drawn_but_not_labelled(folder_of):
    folder = folder_of(POINTED)
    assert characters_of(folder) - {" "} == set("שלוםעטב")
    assert "םולש" in labels(folder, named("latin") + "שלוםעטב", known=True)


def test_a_known_script_joins_the_alphabet_the_batches_and_the_validation(folder_of):
    folder = folder_of(RUSSIAN)
    recipe = {
        "task": "recognizer",
        "alphabet": "latin",
        "start_from": "latin",
        "budget": {"steps": 1},
        "batch_size": 2,
        "validation_size": 3,
        "synthetic": {"bundled": True, "chinese": 0, "share": 0.01},
        "scripts": [{"folder": folder}],
    }
    task = loop.new_task(Recipe.model_validate(recipe))
    assert set(task.alphabet) == set(named("latin") + RUSSIAN)
    classes = {
        n for batch in islice(task.batches(random.Random(0)), 8) for n in batch["columns"].flatten().tolist()
    }
    assert task.alphabet.index("и") + 1 in classes
    assert f"{folder.name}/character_accuracy" in task.validate(task.new_network().eval())
    with pytest.raises(ValidationError, match="for a recognizer or a classifier"):
        Recipe.model_validate(recipe | {"task": "detector"})


def test_a_favoured_language_gets_most_of_the_signs():
    maker, rng = ordinary_material(named("latin")).text, random.Random(0)
    polish = set(maker.corpus.words["pl"].common(12_000)) - set(maker.corpus.words["en"].common(12_000))

    def count():
        return sum(maker.sign(rng).lower() in polish for _ in range(200))

    before = count()
    maker.favour("pl")
    assert before < 10 and count() > 80
    with pytest.raises(DataError, match="choose among"):
        maker.favour("tlh")


def test_a_known_script_is_never_drawn_as_unknown():
    assert "cyrillic" in foreign_books(named("latin"), bundled_faces())
    assert "cyrillic" not in foreign_books(named("latin") + RUSSIAN, bundled_faces())
