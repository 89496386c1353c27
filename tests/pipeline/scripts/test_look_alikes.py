"""Letters of one shape in Latin, Cyrillic and Greek."""

import random

import pytest

from glyphline.core.script_codes import script_of_letter
from glyphline.pipeline.scripts.look_alikes import SHAPES, unmixed


def settled(text, page_script="Latn"):
    return unmixed(text, page_script)


def scripts(text):
    return [sorted({script_of_letter(char) for char in word} - {None}) for word in text.split()]


def test_each_row_of_the_table_is_in_its_script():
    assert len(set(map(len, SHAPES.values()))) == 1
    assert all(scripts(row.replace(" ", "")) == [[script]] for script, row in SHAPES.items())


@pytest.mark.parametrize(
    ("mixed", "expected"),
    [
        ("П" + "O" + "Ч" + "TA", "ПОЧТА"),
        ("Wind" + "о" + "ws", "Windows"),
        ("XOPO" + "Σ", "ΧΟΡΟΣ"),
        ("Π" + "ривет", "Привет"),
        ("IT-" + "o" + "тдел", "IT-отдел"),
    ],
)
def test_a_word_takes_the_script_of_its_telling_letters(mixed, expected):
    assert mixed != expected and settled(mixed) == expected


@pytest.mark.parametrize("page_script", ["Latn", "Cyrl", "Grek"])
@pytest.mark.parametrize("read", ["PAT 12", "РАТ 12", "P" + "Α" + "Т 12"])
def test_a_line_of_look_alikes_takes_the_script_of_its_page(read, page_script):
    assert scripts(settled(read, page_script)) == [[page_script], []]


@pytest.mark.parametrize("latin", ["a.popov@pex.com", "https://ace.xo", "CE285A", "KX-200", "CO2,"])
def test_addresses_and_codes_stay_latin_on_a_russian_page(latin):
    cyrillic = latin.translate(str.maketrans("aceCEX", "асеСЕХ"))
    assert settled(f"для {cyrillic} или", "Cyrl") == f"для {latin} или"


def test_the_page_tells_greek_capitals_from_cyrillic_ones():
    for page_script in ("Grek", "Cyrl"):
        assert scripts(settled("ΦПA 24%", page_script)) == [[page_script], []]


def test_the_nearest_words_settle_one_in_a_line_of_two_scripts():
    assert settled("with Apple Рау today или картой") == "with Apple Pay today или картой"


def test_a_word_of_look_alikes_follows_its_line_unless_it_was_read_as_latin():
    assert scripts(settled("c" + "ор и пыль")) == [["Cyrl"]] * 3
    assert scripts(settled("c" + " другом")) == [["Cyrl"]] * 2
    assert scripts(settled("принтер HP", "Cyrl")) == [["Cyrl"], ["Latn"]]
    assert scripts(settled("кабель Type-" + "С", "Cyrl")) == [["Cyrl"], ["Latn"]]
    assert scripts(settled("the " + "сор", "Cyrl")) == [["Latn"]] * 2


def test_roman_numerals_are_latin():
    assert settled("ХІХ век", "Cyrl") == "XIX век"


def test_symbols_of_science_stay():
    assert settled("5 kΩ, Δt и 3 μm") == "5 kΩ, Δt и 3 μm"
    assert settled("the heat ΔΗ of NF-кВ and ΡΚCα") == "the heat ΔH of NF-κB and PKCα"


def test_a_latin_word_does_not_become_ukrainian():
    assert (settled("EXIT", "Cyrl"), settled("ви i ми", "Cyrl")) == ("EXIT", "ви і ми")


def test_no_word_that_one_script_can_spell_comes_out_mixed():
    rng = random.Random(0)
    for _ in range(300):
        script = rng.choice(list(SHAPES))
        columns = [column for column, char in enumerate(SHAPES[script]) if char != " "]
        shapes = ([row[n] for row in SHAPES.values() if row[n] != " "] for n in rng.choices(columns, k=4))
        word = "".join(map(rng.choice, shapes))
        assert len(scripts(settled(word, rng.choice(list(SHAPES))))[0]) == 1
