"""The searches and the constraints on made-up frames, against brute force where it can be had."""

import json
import math
import re
from itertools import groupby, product

import numpy as np
import pytest

from glyphline import DataError
from glyphline.decoding import Decoding, LanguageModel, Lexicon, iban, iso6346, luhn, pattern
from glyphline.decoding.beam import Beam
from glyphline.decoding.constraint import check_alphabet
from glyphline.decoding.frames import Frames, Symbols
from glyphline.decoding.likely import Likely
from glyphline.decoding.search import Search
from glyphline.decoding.spelling import without_case
from glyphline.decoding.tokens import tokens

SYMBOLS = Symbols("".join(map(chr, range(32, 127))) + "é合计元שלום")
EXHAUSTIVE = {"beam_width": 500, "n_best": 500, "tolerance": 100}


def random_frames(seed, alphabet="abc", count=5):
    scores = np.log(np.random.default_rng(seed).dirichlet(np.ones(len(alphabet) + 1), count))
    scores[0] = np.log(np.roll([0.7, *[0.3 / len(alphabet)] * len(alphabet)], 1))  # Never an empty line.
    return Frames.of_line(scores, Symbols(alphabet), 1 / count)


def every_path(frames):
    for path in product(range(frames.scores.shape[1]), repeat=len(frames)):
        text = "".join(frames.symbols.alphabet[index - 1] for index, _ in groupby(path) if index)
        if text:
            yield path, text, sum(frames.scores[frame, index] for frame, index in enumerate(path))


def enumerated(frames, combine=np.logaddexp):
    texts = {}
    for _, text, score in every_path(frames):
        texts[text] = combine(texts.get(text, -np.inf), score)
    return texts


def assert_same(found, expected, reward=lambda text: 0):
    assert dict(found.ranked) == pytest.approx(expected)
    ranks = [expected[text] + reward(text) for text, _ in found.ranked]
    assert ranks == pytest.approx(sorted(ranks, reverse=True))


def printed(cells, pitch=3, symbols=SYMBOLS):
    """Frames for clear characters, or for dicts of their probabilities."""
    probabilities = np.full((pitch * len(cells), len(symbols.alphabet) + 1), 1e-9)
    probabilities[:, 0] = 1
    for place, cell in enumerate(cells):
        row = probabilities[pitch * place + pitch // 2]
        row[0] = 1e-9
        for char, probability in ({cell: 1} if isinstance(cell, str) else cell).items():
            row[symbols.cased[char]] = probability
    return Frames.of_line(np.log(probabilities), symbols, 1 / len(probabilities))


def read(cells, **options):
    found = Search(Decoding(**options), [printed(cells)]).whole()
    return found and "".join(found.decoded.characters)


def values(cells, **options):
    return [found.ranked[0][0] for _, found in Search(Decoding(**options), [printed(cells)]).stretches()]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("penalty", [0, 0.7, -0.4])
@pytest.mark.parametrize(("search", "combine"), [("prefix", np.logaddexp), ("beam", max)])
def test_both_searches_agree_with_enumeration(seed, penalty, search, combine):
    frames = random_frames(seed)
    found = Search(Decoding(search=search, length_penalty=penalty, **EXHAUSTIVE), [frames]).whole()
    assert_same(found, enumerated(frames, combine), lambda text: -penalty * len(text))


@pytest.mark.parametrize(
    ("options", "legal"),
    [
        ({"allow": "a-b"}, "[ab]+"),
        ({"lexicon": Lexicon(["aa", "abc", "ab", "cab", "aaaa"])}, "aa|abc|ab|cab"),
        ({"pattern": ["ab", "c+"], "allow": "ac"}, "c+"),
        *(({"pattern": source}, source) for source in ["a(b|ca)*", "^[^a]{2,3}$", r"\b.*?bc?\b", "(?i)A+B"]),
    ],
)
def test_constrained_search_agrees_with_enumeration(options, legal):
    frames = random_frames(4)
    expected = {text: score for text, score in enumerated(frames).items() if re.fullmatch(legal, text)}
    assert_same(Search(Decoding(**options, **EXHAUSTIVE), [frames]).whole(), expected)


def test_fusion_and_ensembles_agree_with_enumeration():
    one, other = random_frames(1, count=4), random_frames(2, "cba", 5)
    model = LanguageModel.build(["abcabcab"], 3)
    found = Search(Decoding(language_model=model, language_weight=1, **EXHAUSTIVE), [one]).whole()
    first, second = enumerated(one), enumerated(other)
    assert_same(
        found, first, lambda text: sum(model.log_probability(text[: n + 1]) + 2.5 for n in range(len(text)))
    )
    expected = {text: (first.get(text, score) + score) / 2 for text, score in second.items()}
    assert_same(Search(Decoding(**EXHAUSTIVE), [one, other]).whole(), expected)


@pytest.mark.parametrize("n_best", [1, 4])
@pytest.mark.parametrize("model", [None, LanguageModel.build(["abcabcab cab"], 3)])
def test_dropping_texts_that_end_alike_loses_none_of_the_best(n_best, model):
    rng = np.random.default_rng(0)
    unsure = (dict(zip("abc", rng.dirichlet([1] * 3), strict=True)) for _ in range(4))
    frames = printed([cell for doubt in unsure for cell in (doubt, *"cabc")])
    few, every = (
        Search(Decoding(language_model=model, beam_width=100, n_best=count), [frames]).whole().ranked
        for count in (n_best, 100)
    )
    assert dict(few) == pytest.approx(dict(every[:n_best]))


def test_a_text_far_behind_the_best_is_given_up_unless_its_rewards_make_up_for_it():
    beam = Beam(10, reward=lambda text: 5.0 * (text == "c"), margin=4)
    beam.advance([("a", 0.9), ("b", 0.09), ("d", 0.009), ("c", 0.001)])
    assert list(beam.results()) == ["a", "c", "b"]


@pytest.mark.parametrize("options", [{"n_best": 5}, {"allow": "0-9合计"}, {"lexicon": Lexicon(["合计 10"])}])
def test_the_likely_scores_alone_give_the_same_search(options):
    cells = ["合", " ", {"计": 0.7, "元": 0.3}, " ", {"l": 0.6, "1": 0.4}, {"0": 0.6, "O": 0.3, "o": 0.1}]
    whole = printed(cells)
    sparse = Frames.of_likely(Likely.of(np.exp(whole.scores)), SYMBOLS, whole.width)
    expected, found = (Search(Decoding(**options), [frames]).whole() for frames in (whole, sparse))
    assert dict(found.ranked) == pytest.approx(dict(expected.ranked))
    assert found.decoded.centres == expected.decoded.centres
    assert found.decoded.probabilities == pytest.approx(expected.decoded.probabilities)


def test_alignment_is_the_best_path_of_each_text():
    frames = random_frames(7)
    best = {text: path for path, text, _ in sorted(every_path(frames), key=lambda found: found[2])}
    for text, path in best.items():
        runs = [list(run) for index, run in groupby(range(len(path)), key=path.__getitem__) if index]
        assert frames.aligned(text).centres == [(run[0] + run[-1] + 1) / 2 for run in runs]
    assert frames.aligned("aaaa") is None


def test_constraints_and_the_language_model_act_inside_a_narrow_search():
    cells = [{"O": 0.8, "0": 0.2}] * 12
    assert (
        read(cells[:3], pattern=r"\d+", beam_width=1) == read(cells[:3], allow="0-9", beam_width=1) == "000"
    )
    assert read(cells, allow="0-9") is None  # Doubts add up.
    unsure = ["t", {"b": 0.6, "h": 0.4}, "e"]
    model = LanguageModel.build(["the cat and the dog"])
    assert (read(unsure, beam_width=1), read(unsure, beam_width=1, language_model=model)) == ("tbe", "the")
    assert read("tbe", language_model=model) == "tbe"


def test_a_long_unsure_line_does_not_underflow():
    assert read([{"a": 0.3, "b": 0.1}] * 700, beam_width=2) == "a" * 700


@pytest.mark.parametrize(
    "options", [{"lexicon": Lexicon(["AB-1234"])}, {"pattern": r"AB-\d{3}4"}, {"allow": "AB1-4-"}]
)
def test_the_nearest_legal_value_is_no_match(options):
    assert read("AB-1234", **options) == read([*"AB-123", {"5": 0.9, "4": 0.1}], **options) == "AB-1234"
    assert read([*"AB-123", {"5": 0.999, "4": 0.001}], **options) is None
    assert read("  ", **options) is None


def test_a_faint_point_or_sign_is_not_dropped_to_make_a_number_legal():
    assert read([*"12", {".": 0.97, "": 0.03}, *"50"], allow="0-9") is None
    assert values([{"-": 0.97, "": 0.03}, *"7.00"], pattern=r"\d+\.\d\d") == []
    assert read([*"14", {":": 0.97, ".": 0.03}, *"03"], pattern=r"\d+\.\d\d") is None
    assert read([*"12", {".": 0.6, "": 0.4}, *"50"], allow="0-9") == "1250"


def test_a_check_digit_breaks_a_tie_but_does_not_mend_a_clear_number():
    assert read([*"7992739871", {"8": 0.6, "3": 0.4}], validator=luhn) == "79927398713"
    assert read([*"7992739871", {"8": 0.97, "3": 0.03}], validator=luhn) is None


@pytest.mark.parametrize(
    ("validator", "good"),
    [(luhn, "4111 1111 1111 1111"), (iban, "GB82 WEST 1234 5698 7654 32"), (iso6346, "CSQU 305438-3")],
)
def test_validators_catch_each_wrong_digit(validator, good):
    assert validator(good)
    for digit in re.finditer(r"\d", good):
        assert not validator(f"{good[: digit.start()]}{(int(digit[0]) + 1) % 10}{good[digit.end() :]}")
    assert not any(map(validator, ["", "0", "²²", good + "!"]))


def test_a_lexicon_ignores_case_and_gives_its_own_spelling():
    lexicon = Lexicon(["Cafe\u0301", "polish", "Polish", "New  York", "合 计", "שלום"])
    texts = ["CAFé", "Polish", "polish", " new york ", "合 计", "םולש"]
    expected = ["Café", "Polish", "polish", "New York", "合计", "םולש"]
    assert [read(text, lexicon=lexicon) for text in texts] == expected
    assert values("to New York, New Jersey", lexicon=lexicon) == ["New York"]


def test_values_are_found_among_other_text_but_never_inside_a_longer_one():
    amount = r"\d+\.\d\d"
    assert values("Total:12.50 ($3.00), 合计7.25元 2 19.99.", pattern=amount) == [
        *("12.50", "3.00", "7.25", "19.99")
    ]
    assert values("1,234.50 -7.00 -$8.00 9.00- 12.03.2024 v1.25 1.255", pattern=amount) == []
    assert values([*"Sum 1", {"O": 0.7, "0": 0.3}, *".50 EUR"], pattern=amount) == ["10.50"]
    assert values("Call 030 1234 now", allow="0-9") == ["030 1234"]
    assert [len(token) for token in tokens("at 12:30, it's .5")] == [2, 5, 1, 4, 2]


def test_an_ensemble_joins_recognisers_with_other_frames_and_alphabets():
    one = printed([*"No ", {"7": 0.6, "1": 0.4}, {"2": 0.99, "3": 0.01}])
    other = printed([*"No ", {"1": 0.99, "7": 0.01}, {"3": 0.6, "2": 0.4}], 5, Symbols("1237oN "))
    assert Search(Decoding(), [one, other]).whole().ranked[0][0] == "No 12"
    ((replaced, found),) = Search(Decoding(allow="0-9"), [one, other]).stretches()
    assert (replaced, found.decoded.characters, found.decoded.centres) == (
        range(3, 5),
        ["1", "2"],
        [10.5, 13.5],
    )


@pytest.mark.parametrize(
    "options",
    [{"allow": "1ж"}, {"lexicon": Lexicon(["a", "жук"])}, {"pattern": "a|ж+"}, {"pattern": "[1ж-я]"}],
)
def test_characters_outside_the_alphabet_are_named(options):
    with pytest.raises(DataError, match=r"'ж' \(U\+0436\), which the model's alphabet lacks"):
        check_alphabet(Decoding(**options), SYMBOLS)


@pytest.mark.parametrize(
    "source", ["", "(", r"(a)\1", "(?=a)a", "a++", "(a{999}){999}", "a{99999999999}", "ש"]
)
def test_patterns_that_cannot_be_searched_are_refused(source):
    with pytest.raises(DataError, match="the pattern"):
        Decoding(pattern=source)


def test_catastrophic_backtracking_is_stopped(monkeypatch):
    monkeypatch.setattr(pattern, "_SECONDS_A_LINE", 0.05)
    with pytest.raises(DataError, match="takes too long"):
        read("a" * 60 + "!", pattern="(a|aa|a?a)+")


def test_a_language_model_sums_to_one_and_survives_its_file(tmp_path):
    model = LanguageModel.build(["abab cab", "bcé"], 3)
    model.save(path := tmp_path / "text.lm")
    for context in ("", "ab", "cc", "zz"):
        scores = [LanguageModel.load(path).log_probability(context + char) for char in "abcé "]
        assert scores == [model.log_probability(context + char) for char in "abcé "]
        assert sum(map(math.exp, scores)) == pytest.approx(1)
    stored = json.loads(path.read_bytes())
    for change, message in [
        ({"version": 2}, "version 2"),
        ({"counts": {"a": -1}}, "counts"),
        ({"kind": 1}, "not a"),
    ]:
        path.write_text(json.dumps(stored | change))
        with pytest.raises(DataError, match=message):
            LanguageModel.load(path)


def test_a_value_is_parted_from_its_currency_or_label_but_keeps_its_sign_and_digits():
    assert values("RM12.50 1,300.00 4.20EUR -RM7.00 IO2.50 S2.50", pattern=r"\d+\.\d\d") == ["12.50", "4.20"]
    assert values("No.123 v1.2 AB45 x.5", pattern=r"\d+") == ["123"]
    assert values("RM12.50", pattern=r"RM[\d.]+") == ["RM12.50"]


def test_constraints_as_people_type_them():
    assert read("O'Brien", lexicon=Lexicon(["O’Brien"])) == "O’Brien"
    assert Lexicon(["οδος"]).spellings(without_case("ΟΔΟΣ")) == ["οδος"]
    assert read("été", allow="a-zà-ÿ") == "été"
    with pytest.raises(DataError, match="range such as 0-9"):
        Decoding(allow=r"\d.")
    for options in ({"allow": ["1"]}, {"validator": "luhn"}, {"pattern": re.compile("1")}):
        with pytest.raises(TypeError, match="takes"):
            Decoding(**options)


def test_an_unreadable_image_gives_a_long_entry_some_doubt_but_a_short_one_none():
    smudge = dict.fromkeys("klmnopqrst", 0.1) | {"a": 0.0002}
    assert read([*"Hmbur", smudge, "g"], lexicon=Lexicon(["Hmburag"])) == "Hmburag"
    assert read(["c", smudge, "t"], lexicon=Lexicon(["cat"])) is None
