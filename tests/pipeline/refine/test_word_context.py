"""Choosing an unsure word by how common it is."""

import math
import string
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from drawing import draw_page

from glyphline.decoding import Decoding, common_words
from glyphline.decoding.frames import Symbols
from glyphline.decoding.greedy import decode_greedy, with_doubts
from glyphline.decoding.likely import Likely
from glyphline.models.store import find_model
from glyphline.pipeline import page
from glyphline.pipeline.layout.words import cut_up
from glyphline.pipeline.networks import load_recognizer
from glyphline.pipeline.refine.word_context import with_common_words
from pipeline.readings import reading

ALPHABET = " " + string.ascii_letters + string.digits + ".,/($äéłẹΟ"
RECOGNIZER = SimpleNamespace(symbols=Symbols(ALPHABET))


def doubting(text, rival, chance):
    """A reading of the text, whose one marked character has this chance beside a rival. `_` is a blank."""
    place, text = text.index("*"), text.replace("*", "")
    scores = np.zeros((2 * len(text) + 1, len(ALPHABET) + 1))
    scores[::2, 0] = 1
    for index, char in enumerate(text):
        scores[2 * index + 1, ALPHABET.find(char) + 1] = chance if index == place else 1
    scores[2 * place + 1, ALPHABET.find(rival) + 1] = 1 - chance
    best = scores.argmax(1), scores.max(1)
    decoded = with_doubts(decode_greedy(*best, ALPHABET), *best)
    rivals = Likely.where_unsure(*best, scores, np.zeros((0, 0)), np.zeros(0, int))
    return replace(reading(text), decoded=decoded, frame_width=1 / len(scores), rivals=rivals)


def settled(line):
    return with_common_words([line], RECOGNIZER)[0]


@pytest.mark.parametrize(
    ("text", "rival", "chance", "expected"),
    [
        ("the bi*1l is", "l", 0.7, "the bill is"),
        ("(INV*QICE,", "O", 0.7, "(INVOICE,"),
        ("a pay*_ent", "m", 0.7, "a payment"),
        ("a pay*rment", "_", 0.6, "a payment"),
        ("c*cfé noir", "a", 0.6, "café noir"),
        ("caf*c noir", "é", 0.6, "cafc noir"),  # The list cannot vouch for an accent.
        ("sil*ti", "_", 0.8, "silti"),  # A letter is not dropped lightly.
        ("tämä kaupunki sijaitsee tot*cl", "a", 0.6, "tämä kaupunki sijaitsee totcl"),
        ("this town lies tot*cl", "a", 0.6, "this town lies total"),
        ("Sm*yth", "i", 0.95, "Smyth"),  # The network is sure enough.
        ("Zor*vik", "w", 0.55, "Zorvik"),  # Neither is common.
        ("*cat", "e", 0.6, "cat"),  # Both are.
        ("caf*é", "e", 0.55, "café"),  # Accents and case are the network's to judge.
        ("*Total", "t", 0.55, "Total"),
    ],
)
def test_an_unsure_word_gives_way_to_a_common_one(text, rival, chance, expected):
    assert settled(doubting(text, rival, chance)).text == expected


@pytest.mark.parametrize(
    ("text", "rival"),
    [
        ("*10", "t"),
        ("*1hour", "_"),
        ("*$name", "_"),
        ("Part*5", "s"),
        ("S*0S", "O"),
        ("TH*F", "E"),
        ("a.tot*cl", "a"),
        ("by*ł", "_"),
        ("m*ẹ", "e"),
        ("T*ΟP", "O"),
    ],
)
def test_numbers_codes_initials_and_other_letters_stay(text, rival):
    line = doubting(text, rival, 0.55)
    assert settled(line) is line


def test_a_changed_word_keeps_its_place_and_some_doubt():
    line = doubting("the tot*cl is", "a", 0.85)
    decoded = settled(line).decoded
    assert decoded.centres == line.decoded.centres
    assert decoded.probabilities[:4] == [1] * 4 and 0.5 < math.prod(decoded.probabilities) < 0.9


def test_a_restored_letter_is_no_longer_doubted():
    line = doubting("a pay*_ent", "m", 0.7)
    line = replace(line, decoded=replace(line.decoded, doubts=[(0.5, 0.98), (11.5, 0.7)]))
    assert settled(line).decoded.doubts == [(0.5, 0.98)]


def test_the_looks_at_a_single_line_choose_together():
    line, look = doubting("*Xouse", "H", 0.6), doubting("*Mouse", "X", 0.9)
    assert settled(line).text == "House"
    assert settled(replace(line, looks=(look,) * 5)).text == "Mouse"


def test_a_line_of_another_script_or_without_scores_stays():
    line = doubting("tot*cl", "a", 0.6)
    for other in (replace(line, by_second=True), replace(line, rivals=None)):
        assert settled(other) is other


def test_a_piece_of_a_line_is_not_judged_by_the_frames_of_the_whole():
    line = doubting("mouse *Xouse", "H", 0.6)
    _, piece = cut_up(line, [line.decoded[:5], line.decoded[6:]])
    assert settled(piece).text == "Xouse"


@pytest.mark.parametrize("single_line", [False, True])
def test_a_search_does_without_the_list(reader, monkeypatch, single_line):
    calls, image = [], draw_page(["Hamburg"], 32)
    monkeypatch.setattr(page, "with_common_words", lambda lines, _: calls.append(lines) or lines)
    assert reader.read(image, single_line=single_line, decoding=Decoding()).text == "Hamburg" and not calls
    assert reader.read(image, single_line=single_line).text == "Hamburg" and len(calls) == 1


@pytest.mark.parametrize(("model", "uses_it"), [("default", True), ("latin", False)])
def test_a_model_may_do_without_the_list(model, uses_it):
    crop = np.array(draw_page(["Hamburg"], 32, mode="L"))
    assert bool(load_recognizer(find_model(model)).read(crop, reading("Hamburg").quad).rivals) == uses_it


def test_the_list_knows_words_and_their_beginnings_in_any_case():
    assert common_words.zipf("the") > common_words.zipf("Invoice") > common_words.zipf("invoic") == 0
    assert common_words.zipf("CAFÉ") == common_words.zipf("cafe") > 0 == common_words.zipf("")
    assert common_words.can_begin("Invoic") and not common_words.can_begin("invoicx")
    assert not common_words.can_begin("the5") and not common_words.can_begin("合")
