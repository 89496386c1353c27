"""From a recogniser's frames, which run left to right, to logical order in every format."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
import typesetting
from lxml import etree, html
from pipeline.layout.test_stage import as_page, every_cut, knowing
from pipeline.readings import reading
from placing import laid_out

from glyphline import Document, Word
from glyphline.outputs.jsonl import page_object
from glyphline.pipeline.layout.words import build_line
from glyphline.serve import messages


def seen(*words, right=0, top=0, leftward=False):
    """The line whose words stand so from left to right, and which ends so far from the page's right edge."""
    text = " ".join(word if word.isascii() else word[::-1] for word in words)
    found = reading(text, top=top)
    found = replace(found, quad=found.quad + np.float32([1900 - right - 24 * len(text), 0]))
    return build_line(replace(found, on_leftward_page=leftward), (2000, 2000))


def column(right, *rows):
    return "paragraph", [seen(*row, right=right, top=40 + 40 * n) for n, row in enumerate(rows)]


@pytest.fixture(scope="module")
def document():
    cells = [("السعر", 300, 300), ("الصنف", 0, 300), ("9.50", 300, 350), ("شاي", 0, 350)]
    blocks = [
        column(800, ["الثاني.", "العمود"], ["סוף.", "זה"]),
        column(0, ["جديد", "ملف", "PDF"], ["هنا.", "2024", "عام"]),
        ("table", [seen(text, right=right, top=top) for text, right, top in cells]),
    ]
    return Document((as_page(laid_out(*knowing(blocks, every_cut(), follows=False))),))


WORDS = [
    "PDF", "ملف", "جديد", "عام", "2024", "هنا.", "العمود", "الثاني.", "זה", "סוף.",
    "الصنف", "السعر", "شاي", "9.50",
]  # fmt: skip


def xml(text):
    return etree.fromstring(text.encode())


def tsv(document):
    return [row for row in csv.DictReader(io.StringIO(document.to_tsv()), delimiter="\t") if row["text"]]


def rpc(document):
    return messages.Page.FromString(messages.page_bytes(page_object(document.pages[0])))


WORDS_OF = {
    "text": lambda one: one.text.split(),
    "markdown": lambda one: [word for word in one.to_markdown().split() if word.strip("|-")],
    "html": lambda one: " ".join(html.fromstring(one.to_html()).body.itertext()).split(),
    "json": lambda one: [
        word["text"] for line in json.loads(one.to_json())["pages"][0]["lines"] for word in line["words"]
    ],
    "grpc": lambda one: [word.text for line in rpc(one).lines for word in line.words],
    "tsv": lambda one: [row["text"] for row in tsv(one)],
    "hocr": lambda one: xml(one.to_hocr()).xpath("//*[@class='ocrx_word']/text()"),
    "alto": lambda one: xml(one.to_alto()).xpath("//@CONTENT"),
    "page": lambda one: [
        word.findtext(".//{*}Unicode") for word in xml(one.to_page_xml()[0]).iter("{*}Word")
    ],
}


@pytest.mark.parametrize("format", WORDS_OF)
def test_words_lines_columns_and_cells_are_in_logical_order(document, format):
    assert WORDS_OF[format](document) == WORDS


def test_each_word_keeps_the_box_of_its_ink(document):
    middles = [int(row["left"]) + int(row["width"]) / 2 for row in tsv(document)[:3]]
    assert middles == pytest.approx([1900 - 24 * 1.5, 1900 - 24 * 5.5, 1900 - 24 * 10], abs=5)


def test_the_first_character_is_the_rightmost_with_or_without_cuts(document):
    latin, arabic, _ = document.pages[0].lines[0].words
    for word, way in ((latin, 1), (arabic, -1)):
        for one in (word, Word(word.text, 1.0, word.quad)):
            lefts = [character.bbox[0] for character in one.characters]
            assert lefts[::way] == sorted(set(lefts))


def test_grpc_gives_the_scripts(document):
    assert [line.script for line in rpc(document).lines] == [*["Arab"] * 3, "Hebr", *["Arab"] * 3, "Zyyy"]


def test_its_page_settles_the_direction_of_a_line_that_is_mostly_latin():
    words = ("Microsoft", "Office", "Word", "של")
    assert seen(*words).text == "Microsoft Office Word של"
    assert seen(*words, leftward=True).text == "של Microsoft Office Word"


@pytest.mark.parametrize(
    ("first", "between", "second"),
    [
        (
            "農村の学校では、子どもたちが毎朝早くから畑の手入れ",
            "",
            "をしてから教室に向かうのが習わしだった。",
        ),
        ("ภาษาไทยเป็นภาษาที่มีระดับเสียงของคำแน่นอนหรือ", "", "วรรณยุกต์เช่นเดียวกับภาษาจีน"),
        ("대한민국의 주권은 국민에게 있고 모든 권력은", " ", "국민으로부터 나온다."),
        ("اللغة العربية هي أكثر اللغات السامية تحدثا وإحدى", " ", "أكثر اللغات انتشارا في العالم."),
    ],
)
def test_a_paragraph_is_joined_as_its_script_is_written(first, between, second):
    document = typesetting.document([f"{first}\n{second}"])
    assert document.to_markdown() == f"{first}{between}{second}\n"
    assert html.fromstring(document.to_html()).findtext(".//p") == first + between + second


def test_a_broken_korean_word_is_mended_if_the_document_has_it_whole():
    document = typesetting.document(
        ["국민으로부터", "대한민국의 주권은 국민에게 있고 모든 권력은 국민으\n로부터 나온다."]
    )
    assert document.to_markdown().endswith("권력은 국민으로부터 나온다.\n")
