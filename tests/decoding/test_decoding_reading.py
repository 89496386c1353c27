"""Decoding through the reader, the command and the examples."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pytest
from drawing import draw_at, draw_page, font
from quality.marks import misread

from glyphline import DataError, Document, Reader
from glyphline.decoding import Decoding, Lexicon
from glyphline.pipeline.recognize.recognizer import Recognizer

AMOUNT = r"[\d,]+\.\d\d"
INVOICE = draw_at(
    (760, 300),
    [
        (30, 30, "Invoice 2041"),
        (30, 90, "Date: 14/03/2025"),
        (30, 150, "Paper"),
        (560, 150, "34.50"),
        (30, 210, "Total 1,234.50 due today"),
    ],
    32,
)


def run(*arguments):
    return subprocess.check_output([sys.executable, *map(str, arguments)], encoding="utf-8")


def example(name, *arguments):
    output = run(Path(__file__).parents[2] / "examples" / name, *arguments)
    return [row.split("\t") for row in output.splitlines()]


def test_the_invoice_example(tmp_path):
    INVOICE.save(tmp_path / "invoice.png")
    assert example("invoice.py", tmp_path / "invoice.png") == [
        ["date", "14/03/2025", "Date:"],
        ["amount", "34.50", "Paper"],
        ["amount", "1,234.50", "Total due today"],
    ]


def test_the_serial_number_example(tmp_path):
    for name, text in {"good": "SN-79927398713", "bad": "SN-79927398714"}.items():
        draw_page([text], 40).save(tmp_path / f"{name}.png")
    rows = example("serial_number.py", tmp_path / "good.png", tmp_path / "bad.png")
    assert [row[1] for row in rows] == ["SN-79927398713", "no match; it looks like 'SN-79927398714'"]


def test_a_match_has_the_boxes_of_its_own_ink_and_survives_jsonl(reader, tmp_path):
    document = reader.read(INVOICE, decoding=Decoding(pattern=AMOUNT, n_best=3))
    assert document.text == "34.50\n1,234.50"
    total = document.pages[0].lines[1]
    assert total.alternatives[0].text == total.text
    for place, character in enumerate(total.words[0].characters):
        left, right = (30 + font(32).getlength("Total " + total.text[:end]) for end in (place, place + 1))
        assert np.mean(character.quad, axis=0)[0] == pytest.approx((left + right) / 2, abs=8)
    document.save(tmp_path / "found.jsonl")
    assert Document.load(tmp_path / "found.jsonl") == document


def test_a_pdfs_own_text_is_matched_too(reader):
    pdf = reader.read(INVOICE).to_pdf()
    (page,) = reader.read(pdf, decoding=Decoding(pattern=AMOUNT)).pages
    assert page.text == "34.50\n1,234.50"
    assert all(line.embedded for line in page.lines)
    (page,) = reader.read(pdf, decoding=Decoding(lexicon=Lexicon(["DATE", "Due Today", "Papers"]))).pages
    assert page.text == "DATE\nDue Today"
    assert page.lines[0].quad[1][0] == pytest.approx(30 + font(32).getlength("Date"), abs=10)


def test_options_do_not_leak_between_calls(reader):
    image = draw_page(["Hamburg"], 40)
    decodings = [None, Decoding(allow="0-9"), Decoding(lexicon=Lexicon(["HAMBURG"])), Decoding(search="beam")]
    with ThreadPoolExecutor(4) as pool:
        texts = pool.map(lambda one: reader.read(image, single_line=True, decoding=one).text, decodings * 3)
    assert list(texts) == ["Hamburg", "", "HAMBURG", "Hamburg"] * 3
    with pytest.raises(DataError, match="alphabet lacks"):
        reader.read(image, decoding=Decoding(allow="ჟ"))


def test_ppocr_is_searched_alone_and_in_an_ensemble():
    ppocr = Path(distribution("rapidocr").locate_file("rapidocr/models"))
    image = draw_page(["Total 34.50"], 40)
    alone = Reader(ppocr)
    (searched,) = alone.read(image, single_line=True, decoding=Decoding(pattern=r"\w+ " + AMOUNT)).pages
    assert searched.lines == alone.read(image, single_line=True).pages[0].lines
    assert alone.read(image, single_line=True, decoding=Decoding(pattern=AMOUNT)).pages[0].no_match
    both = Reader(ensemble=[ppocr])
    assert both.read(image).text == "Total 34.50"
    assert both.read(image, decoding=Decoding(pattern=AMOUNT)).text == "34.50"


def test_the_command_says_no_match_and_prints_no_value(glyphline, tmp_path):
    draw_page(["Hamburg"], 40).save(tmp_path / "city.png")
    (tmp_path / "cities.txt").write_bytes("\ufeffHomberg \r\n\r\nBerlin\r\n".encode())
    arguments = ["read", "city.png", "--single-line", "--lexicon", "cities.txt"]
    result = glyphline(*arguments)
    assert (result.returncode, result.stdout) == (0, "")
    assert result.stderr == "glyphline: city.png, page 1: no match\n"
    row = json.loads(glyphline(*arguments, "--format", "jsonl").stdout)
    assert (row["no_match"], row["lines"], row["unmatched"][0]["text"]) == (True, [], "Hamburg")
    assert "overwrite an input" in glyphline(*arguments, "-o", "cities.txt").stderr


def test_the_command_builds_and_uses_a_language_model(glyphline, tmp_path):
    INVOICE.save(tmp_path / "invoice.png")
    for name in ("a.txt", "b.txt"):
        (tmp_path / name).write_text("Total due today\n")
    assert "not a language model" in glyphline("lm", "a.txt", "-o", "b.txt").stderr
    assert glyphline("lm", "a.txt", "b.txt", "-o", "text.lm").returncode == 0
    result = glyphline(
        "read", "invoice.png", "--lm", "text.lm", "--pattern", AMOUNT, "--pattern", r"\d+/\d+/\d+"
    )
    assert result.stdout == "14/03/2025\n34.50\n1,234.50\n"


def test_greedy_reading_imports_no_search(tmp_path):
    INVOICE.save(path := tmp_path / "invoice.png")
    code = (
        "import sys, glyphline.cli.main as m; m.app(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    )
    loaded = set(run("-c", code, "read", path).split())
    ours = {name.removeprefix("glyphline.decoding.") for name in loaded if "glyphline.decoding." in name}
    assert ours == {"greedy", "likely", "bidirectional"}
    assert not {"regex", import_module("glyphline.pipeline.search").__name__} & loaded


def test_other_looks_vote_only_on_an_unsure_line_with_a_small_lexicon_or_no_constraint(monkeypatch):
    reader, crops, frames = Reader("default-small"), [], Recognizer.frames
    monkeypatch.setattr(
        Recognizer, "frames", lambda *given, **named: crops.append(given) or frames(*given, **named)
    )
    image, towns = draw_page(["Hamburg"], 40), Decoding(lexicon=Lexicon(["Berlin"]))
    assert reader.read(image, single_line=True, decoding=towns).pages[0].no_match
    assert len(crops) == 1
    for module in ("search", "single_line.vote"):
        monkeypatch.setattr(f"glyphline.pipeline.{module}._is_sure", lambda *_: False)
    towns = Decoding(lexicon=Lexicon(["Berlin", "HAMBURG"]))
    assert reader.read(image, single_line=True, decoding=towns).text == "HAMBURG"
    assert len(crops) == 1 + 6
    assert reader.read(image, single_line=True, decoding=Decoding(pattern=r"\w+")).text == "Hamburg"
    assert len(crops) == 1 + 6 + 1
    assert reader.read(image, single_line=True, decoding=Decoding()).text == "Hamburg"
    assert len(crops) == 1 + 6 + 1 + 6


@pytest.mark.parametrize(
    "digits",
    [
        Decoding(allow="0-9", tolerance=8),  # Too wide for the first reading's scores, so it reads again.
        misread(Decoding(allow="0-9")),  # The 3 moves by a frame.
    ],
)
def test_a_match_keeps_its_place_if_the_line_was_first_read_at_another_width(reader, monkeypatch, digits):
    def boxes():
        (line,) = reader.read(image, single_line=True, decoding=Decoding(pattern=r"\w+ \w+")).pages[0].lines
        (amount,) = reader.read(image, decoding=digits).pages[0].lines
        return line.words[1].quad, amount.quad

    image, width = draw_page(["Total 3450"], 40), Recognizer._width
    expected = boxes()
    monkeypatch.setattr(Recognizer, "_width", lambda self, crop: width(self, crop) + 32)  # As on a GPU.
    assert np.allclose(boxes(), expected, atol=2)
