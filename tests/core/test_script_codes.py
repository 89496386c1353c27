"""Each line says its script."""

import pickle
import subprocess
import sys
from dataclasses import replace

import pytest
from typesetting import page

from glyphline import Document
from glyphline.core.script_codes import script_of
from glyphline.serve.correcting import corrected

EXAMPLES = {
    "Latn": [
        "Tax",
        "Việt Nam",
        "ＡＢＣ",
        "5 µm",
        "a 470 Ω resistor",
        "β-blocker, Δφ",
        "caf\ufffd",
        "1º de mayo",
    ],
    "Hani": ["中国银行", "iPhone 手机", "人々", "𠮷"],
    "Jpan": ["農村の学校で", "コーヒー", "ｺｰﾋｰ", "東京大学大学院工学系研究科の USB"],
    "Kore": ["한국어", "大韓民國 헌법"],
    "Cyrl": ["Москва", "Send it by ПОЧТА to this address"],
    "Grek": ["λόγος", "ἐν", "το Windows", "ΕΛΛΑΣ", "και"],
    "Arab": ["مرحبا PDF", "ﻣﺮﺣﺒﺎ"],
    "Hebr": ["בְּרֵאשִׁית"],
    "Deva": ["हिन्दी"],
    "Thai": ["ภาษาไทย"],
    "Taml": ["தமிழ் PDF"],
    "Geor": ["ქართული"],
    "Zyyy": ["", "1,234.50 €", "470 Ω", "١٢٣", "ℵ₀", "、。"],
    "Zzzz": ["\ufffd", "Tel \ufffd\ufffd\ufffd 12"],
}


def scripts(one):
    return [line.script for line in one.lines]


@pytest.mark.parametrize("script", EXAMPLES)
def test_a_text_has_the_script_of_its_letters(script):
    assert {text: script_of(text) for text in EXAMPLES[script]} == dict.fromkeys(EXAMPLES[script], script)


def test_the_other_lines_tell_whose_han_it_is():
    assert scripts(page("東京都", "ご注文の品", "Tel")) == ["Jpan", "Jpan", "Latn"]
    assert scripts(page("大韓民國", "제1장 총강")) == ["Kore", "Kore"]
    assert scripts(page("今天天气很好我们一起去学校", "中国人民银行", "茶の味")) == ["Hani", "Hani", "Jpan"]


def test_the_script_follows_every_change_of_the_text(tmp_path):
    first = page("東京都", "ご注文の品")
    han, kana = first.lines
    assert scripts(replace(first, lines=(han.moved(5, 5),), unmatched=(kana,))) == ["Jpan"]
    assert scripts(replace(first, lines=(han, corrected(kana, "Москва")))) == ["Hani", "Cyrl"]
    assert scripts(first) == scripts(pickle.loads(pickle.dumps(first))) == ["Jpan", "Jpan"]
    stored = Document((first,)).to_jsonl()
    assert stored.count('"script": "Jpan"') == 2
    for text in (stored, stored.replace(', "script": "Jpan"', ""), stored.replace("Jpan", "Latn")):
        (tmp_path / "a.jsonl").write_text(text, "utf-8")
        assert scripts(Document.load(tmp_path / "a.jsonl").pages[0]) == ["Jpan", "Jpan"]


def test_common_scripts_need_no_import():
    code = (
        "import sys; from glyphline.core.script_codes import *; script_of('é中ーΩµяب'); print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-X", "utf8", "-c", code], capture_output=True, check=True)
    assert b"regex" not in modules.stdout.split()
