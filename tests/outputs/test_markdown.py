"""Markdown and HTML, of pages whose layout is given."""

import io
import random
from dataclasses import replace

import numpy as np
import pytest
from lxml import html
from markdown_it import MarkdownIt
from PIL import Image
from typesetting import block, box, document, page, table, turned

from glyphline import KINDS, Document, GlyphlineError
from glyphline.core.unwrapping import unwrapped
from glyphline.outputs import Format, write_stream

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
FIRST_HALF = """The committee met on three days in the spring
and heard from many witnesses, most of whom
had worked at the mill for years and knew the ma-"""
SECOND_HALF = "chines as well as anyone in the whole valley\ndid at that time."
WHOLE = " ".join(FIRST_HALF.split())[:-1] + " ".join(SECOND_HALF.split())
CODE = """def total(rows):
    result = 0      # so far

    for row in rows:
        if row:
            result += `row`


    return result
```"""


def parsed(markdown):
    return html.fromstring(f"<div>{PARSER.render(markdown)}</div>")


@pytest.fixture(params=["markdown", "html"])
def shown(request):
    """What a browser gets of a document, in either format."""

    def show(found, **options):
        if request.param == "markdown":
            return parsed(found.to_markdown(**options))
        return html.fromstring(found.to_html(**options)).body

    return show


def texts(root, path):
    return [each.text_content() for each in root.xpath(path)]


def test_every_kind_of_block():
    found = document(
        [
            block("header", "Annual report"),
            block("title", "Tea and\nits price", size=2),
            block("heading", "1 Prices", size=1.4),
            "Prices rose in the course of the year, and then\nfell again.",
            block("list_item", "• green"),
            block("list_item", "• black"),
            block("caption", "Table 1: Prices"),
            table([["Tea", "Price"], ["Green", ""]]),
            block("figure", "North\nSouth"),
            block("formula", "p = q * r\n(1)"),
            block("code", "x = 1"),
            block("footnote", "1 In euros."),
            block("footer", "7"),
        ]
    )
    body = (
        "# Tea and its price\n\n## 1 Prices\n\nPrices rose in the course of the year, and then fell again."
        "\n\n- green\n- black\n\nTable 1: Prices\n\n| Tea | Price |\n| --- | --- |\n| Green |  |\n\n"
        "North  \nSouth\n\np = q * r  \n(1)\n\n```\nx = 1\n```\n\n1 In euros.\n"
    )
    assert found.to_markdown() == body
    assert found.to_markdown(running_heads=True) == f"Annual report\n\n{body}\n7\n"
    root = html.fromstring(found.to_html(running_heads=True))
    assert [each.get("class", each.tag) for each in root.body] == [
        *(
            "header",
            "h1",
            "h2",
            "p",
            "ul",
            "caption",
            "table",
            "figure",
            "formula",
            "pre",
            "footnote",
            "footer",
        )
    ]
    assert root.findtext("head/title") == "a.png" and "Annual" not in found.to_html()


def levels(*pages):
    found = document(*([block("heading", text, size=size) for text, size in each] for each in pages))
    return [int(each.tag[1]) for each in parsed(found.to_markdown())]


@pytest.mark.parametrize(
    ("headings", "expected"),
    [
        (
            [("Abstract", 1.4), ("1 One", 1.45), ("1.1 Two", 1.2), ("1.1.1 Three", 1.2), ("Notes", 1.38)],
            [1, 1, 2, 3, 1],
        ),
        ([("Small", 1), ("Large", 2), ("Middle", 1.4), ("Small", 1.05), ("Large", 1.9)], [3, 1, 2, 3, 1]),
        ([("I. One", 1), ("A. Two", 1), ("B. Two", 1), ("II. One", 1)], [1, 2, 2, 1]),
        ([("1. One", 1.4), ("1.1 Two", 1.1), ("A. Proofs", 1.4), ("A.1 Two", 1.1)], [1, 2, 1, 2]),
        ([("第一章 总则", 1), ("一、目的", 1), ("（一）范围", 1), ("第二章 附则", 1)], [1, 2, 3, 1]),
        ([("Recipes", 2), ("1. Boil", 1.2), ("2024 in short", 2)], [1, 2, 1]),
        ([(f"Size {n}", 1.3**-n) for n in range(8)], [1, 2, 3, 4, 5, 6, 6, 6]),
    ],
)
def test_levels_follow_numbering_and_size(headings, expected):
    assert levels(headings) == levels(*([each] for each in headings)) == expected


def test_a_size_keeps_its_level_through_a_long_document():
    found = levels(*([("Part", 2), ("Section", 1.4)] for _ in range(60)), [("Aside", 1), ("Section", 1.4)])
    assert found == [1, 2] * 60 + [3, 2]


@pytest.mark.parametrize(
    "pages",
    [
        [[FIRST_HALF, block("paragraph", SECOND_HALF, left=620, top=100)]],
        [[FIRST_HALF, block("figure"), block("caption", "Aside"), SECOND_HALF]],
        [
            [FIRST_HALF, block("footnote", "Aside"), block("footer", "1")],
            [block("header", "Mill"), SECOND_HALF],
        ],
        [[FIRST_HALF], [block("figure"), block("caption", "Aside")], [SECOND_HALF]],
        [[FIRST_HALF[:-4]], ["ma" + SECOND_HALF]],
    ],
)
def test_a_paragraph_runs_on_over_columns_floats_and_pages(pages, shown):
    found = document(*pages)
    assert texts(shown(found), "p") == [WHOLE] + ["Aside"] * ("Aside" in found.text)


def test_chinese_runs_on_without_spaces():
    row = "今天天气很好我们一起去公园散步然后回家吃饭再去看一场电影"
    found = document(
        [f"{row}\n{row}\n{row}"], [f"{row}\n好的。", f"{row}\n{row}\n{row}"], [f"    {row}\n{row}。"]
    )
    assert found.to_markdown() == f"{row * 4}好的。\n\n{row * 3}\n\n{row * 2}。\n"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (FIRST_HALF[:-4] + ".", SECOND_HALF),
        (FIRST_HALF[:-30], "Then a new paragraph starts on the next page\nof the report."),
        (FIRST_HALF[:-4], "   Then a new paragraph starts on the next\npage of the report."),
        ("Acme Trading Limited\nLondon", "www.example.com"),
        (FIRST_HALF[:-4], block("paragraph", SECOND_HALF, size=0.6)),
    ],
)
def test_other_paragraphs_stay_apart(first, second, shown):
    assert len(shown(document([first], [second])).xpath("p")) == 2


def test_nothing_runs_on_over_a_heading_a_missing_page_or_into_another_file():
    first, second = page(FIRST_HALF), page(SECOND_HALF, number=2)
    for other in (replace(second, number=3), page(block("heading", "Next"), SECOND_HALF, number=2)):
        assert "ma-\n\n" in Document((first, other)).to_markdown()
    both = Document((first, replace(second, source="b_.png"))).to_markdown()
    assert both.startswith("==> a.png <==\n\n") and "ma-\n\n==> b\\_.png <==\n\nchines" in both


def test_the_document_tells_a_compound_from_a_broken_word():
    broken = "In the long run it all depends upon the decision-\n"
    broken += "making of the board, and upon a rather small non-\nsense."
    assert "decisionmaking" in document([broken]).to_markdown()
    found = document([broken], ["Their decision-making is nonsense."]).to_markdown()
    assert "the decision-making of" in found and "small nonsense." in found


@pytest.mark.parametrize(
    "text",
    [
        "Ann Smith\n12 Long Street Name\nLondon N1 9GU\nann@example.com",
        "Acme Trading Limited\nLondon",
        "Green tea\t\t\t\t9.50\nmilk and sugar\t\t\t\t1.00\nTotal\t\t\t\t\t\t\t\t10.50",
        "Name\t\t\t\t\t\t\t\tAnn Smith\nplace of birth\t\t\t\t\tLondon",
        "TWO LARGE CUPS OF GREEN TEA 9.50 A\nA SLICE OF THE CAKE OF THE DAY 4.00 B",
        "Invoice number: 2024-17 of the twelfth of March\nTerms: 30 days\nOrder: 55\nThank you",
        "北京市海淀区\n中关村大街一号院三号楼\n张三 收",
    ],
)
def test_rows_that_are_short_by_design_keep_their_breaks(text, shown):
    (found,) = shown(document([text])).xpath("p")
    assert len(found.xpath("br")) == text.count("\n")
    assert found.text_content().split("\n") == [" ".join(row.split()) for row in text.split("\n")]


@pytest.mark.parametrize(
    "text",
    [
        "A run-in heading.\t\t\tAfter it the detector has\n"
        "cut the row, which is still a row of running\ntext.",
        "A narrow column of a\nnewspaper has short\nrows, says\nThe Times of London.",
        "Die Regierung hat am Montag in Berlin ein neues\n"
        "Gesetz über die Förderung von erneuerbaren\nEnergien beschlossen.",
        "Here the text runs round\na picture that stands on\n"
        "its right, and then it takes the whole width again\nto its end.",
    ],
)
def test_prose_is_unwrapped(text):
    assert document([text]).to_markdown() == " ".join(text.split()) + "\n"


def outline(root):
    """Each item's depth, number and own text."""
    found = []
    for item in root.iter("li"):
        parent = item.getparent()
        number = int(item.get("value", int(parent.get("start", 1)) + parent.index(item)))
        text = "".join(item.xpath("text() | p/text()")).strip()
        found.append((len(item.xpath("ancestor::li")), number if parent.tag == "ol" else None, text))
    return found


def test_lists_keep_their_markers_and_nesting(shown):
    rows = [
        " 9. nine",
        "    • a bullet",
        "       – a dash",
        "      no marker",
        "10. ten",
        "    (a) letter",
        "    3) three",
        "12. twelve",
        "•glued",
        "-5 below zero",
    ]
    assert outline(shown(document([block("list_item", row) for row in rows]))) == [
        (0, 9, "nine"),
        (1, None, "a bullet"),
        (2, None, "a dash"),
        (1, None, "no marker"),
        (0, 10, "ten"),
        (1, None, "(a) letter"),
        (1, 3, "three"),
        (0, 12, "twelve"),
        (0, None, "glued"),
        (0, None, "-5 below zero"),
    ]


def test_a_block_of_several_items_is_parted_at_its_markers(shown):
    text = "• The first item is long, as it is wrapped\n  - or so it seems - over two rows\n• The second"
    assert outline(shown(document([block("list_item", text)]))) == [
        (0, None, "The first item is long, as it is wrapped - or so it seems - over two rows"),
        (0, None, "The second"),
    ]


def test_a_list_goes_on_in_the_next_column_and_on_the_next_page(shown):
    first = [block("list_item", "1. One"), block("list_item", "   • Inner")]
    first += [
        block("list_item", "   • Too", left=600, top=100),
        block("list_item", "2. " + FIRST_HALF, left=600),
    ]
    second = [block("footer", "2"), SECOND_HALF, block("list_item", "3. Three", left=140)]
    assert outline(shown(document(first, second))) == [
        (0, 1, "One"),
        (1, None, "Inner"),
        (1, None, "Too"),
        (0, 2, WHOLE),
        (0, 3, "Three"),
    ]


@pytest.mark.parametrize("degrees", [0, 3, 90, 180])
def test_code_keeps_its_exact_spacing(degrees, shown):
    rng = random.Random(degrees)

    def as_read(word):
        left, top, right, bottom = word.bbox
        return replace(word, quad=box(left - rng.uniform(0, 4), top, right + rng.uniform(0, 4), bottom))

    exact = page(block("code", CODE))
    rough = tuple(replace(line, words=tuple(map(as_read, line.words))) for line in exact.lines)
    for each in (exact, replace(exact, lines=rough)):
        (found,) = texts(shown(Document((turned(each, degrees),))), "pre")
        assert found.removesuffix("\n") == CODE


def test_code_that_an_empty_line_parts_has_one_margin():
    found = document([block("code", "if a:\n    b = 1", top=100), block("code", "    c = 2", top=172)])
    assert found.to_markdown() == "```\nif a:\n    b = 1\n\n    c = 2\n```\n"


def test_a_table_with_spans_is_html(shown):
    rows = [["Item", "<Sum>", "<"], ["^", "In", "Out"], ["*Tea*", "", "a & b"]]
    root = shown(document([table(rows, headers=2), "After"]))
    cells = [
        (each.tag, each.text, each.get("rowspan"), each.get("colspan")) for each in root.iter("th", "td")
    ]
    assert cells[:3] == [("th", "Item", "2", None), ("th", "<Sum>", None, "2"), ("th", "In", None, None)]
    assert texts(root, ".//tbody//td") == rows[2] and texts(root, "p") == ["After"]


MARKUP = [
    *"\\`*_~|[]()<>!#&;:+-=.$@^'\"/ax1 中",
    "  ",
    "**",
    "```",
    "---",
    "1. ",
    "&amp;",
    "<b>",
    "<!--",
    "http://a.b",
    "[x]",
    "\x00",
    "\xa0",
    "a@b.c",
]


def test_text_that_looks_like_markup_stays_text(shown):
    rng = random.Random(0)

    def row():
        return "".join(rng.choices(MARKUP, k=rng.randint(1, 6))).strip() or "a"

    def ink(text):
        return "".join(text.replace("\x00", "\ufffd").split())

    tags = {
        "title": "h1",
        "heading": "h1",
        "list_item": "ul li",
        "code": "pre code",
        "table": "table thead tbody tr th td",
    }
    for kind in KINDS * 120:
        if kind == "table":
            each = table([[row().replace("<", "<<").replace("^", "^^") for _ in "ab"] for _ in "ab"])
        else:
            each = block(
                kind, "• " * (kind == "list_item") + "\n".join(row() for _ in range(rng.randint(1, 3)))
            )
        found = document([each])
        root = shown(found, running_heads=True)
        assert ink(root.text_content()) == ink(found.text).removeprefix("•"), each
        assert {part.tag for part in root.iterdescendants()} <= {
            "br",
            "figure",
            *tags.get(kind, "p").split(),
        }, each


def test_ordinary_signs_are_not_escaped():
    text = "See [1], snake_case, 2 * 3 < 7, R&D, -5, C# and $5 or $6."
    assert document([text]).to_markdown() == text + "\n"
    assert document(["Let $x$ be"]).to_markdown() == "Let \\$x\\$ be\n"


def test_no_word_is_lost_or_doubled(shown):
    rng, numbers = random.Random(1), iter(range(10**6))

    def rows():
        return "\n".join(
            " ".join(f"w{next(numbers)}" for _ in range(rng.randint(5, 7))) for _ in range(rng.randint(1, 4))
        )

    def any_block():
        kind, place = (
            rng.choice(KINDS),
            {"left": rng.choice([100, 130, 600]), "top": rng.choice([None, None, 100])},
        )
        if kind == "table":
            return table(
                [[rows(), rows()], [rows(), rng.choice(["<", "^", ""])]], headers=rng.randint(0, 1), **place
            )
        return block(kind, rows(), **place)

    found = document(*([any_block() for _ in range(rng.randint(0, 6))] for _ in range(100)))
    assert sorted(" ".join(shown(found, running_heads=True).itertext()).split()) == sorted(found.text.split())


def test_a_long_file_is_written_while_it_is_read():
    stream, written = io.BytesIO(), []

    def pages():
        for number in range(1, 101):
            yield page("A sentence.", number=number)
            written.append(stream.getvalue().count(b"sentence"))

    write_stream(Format.markdown, pages(), stream)
    assert written[-1] >= 50 and stream.getvalue().count(b"sentence") == 100


def with_figure(path):
    found = page("Above.", block("figure", "Legend"), source=str(path))
    found = replace(found, layout=(found.layout[0], replace(found.layout[1], quad=box(100, 150, 300, 250))))
    picture = Image.new("RGB", (found.width, found.height), "white")
    picture.paste("red", (100, 150, 300, 250))
    picture.save(path)
    return found


@pytest.mark.parametrize("name", ["my (1).md", "my (1).html"])
def test_figures_are_saved_and_linked(name, tmp_path):
    found = Document((page("None here.", source="gone.png"), with_figure(tmp_path / "a.png")))
    for _ in range(2):
        found.save(tmp_path / name, figures=True)
    text = (tmp_path / name).read_text()
    root = parsed(text) if name.endswith(".md") else html.fromstring(text)
    assert root.xpath("//img/@src") == ["my%20%281%29.figures/0002-a-p1-b2.png"] and "Legend" in text
    pixels = np.asarray(Image.open(tmp_path / "my (1).figures/0002-a-p1-b2.png"))
    assert pixels.shape == (100, 200, 3) and (pixels == (255, 0, 0)).all()


def test_figures_replace_nothing_else_and_make_no_empty_folder(tmp_path):
    document(["Only text."]).save(tmp_path / "out.md", figures=True)
    assert [path.name for path in tmp_path.iterdir()] == ["out.md"]
    (tmp_path / "out.figures").mkdir()
    (tmp_path / "out.figures/mine.png").write_text("mine")
    with pytest.raises(GlyphlineError, match="exists already"):
        Document((with_figure(tmp_path / "a.png"),)).save(tmp_path / "out.md", figures=True)
    assert (tmp_path / "out.md").read_text() == "Only text.\n"
    with pytest.raises(ValueError, match="markdown and html"):
        document(["Only text."]).save(tmp_path / "out.txt", figures=True)


@pytest.mark.parametrize(
    ("rows", "joined"),
    [
        (["ภาษาไทยเป็น", "ภาษาที่"], "ภาษาไทยเป็นภาษาที่"),
        (["ใช้", "Windows"], "ใช้ Windows"),
        (["農村の", "学校で"], "農村の学校で"),
        (["대한민국은", "민주공화국이다"], "대한민국은 민주공화국이다"),
        (["이것은", "大韓民國"], "이것은 大韓民國"),
        (["בית-", "ספר"], "בית-ספר"),
        (["בית־", "ספר"], "בית־ספר"),
        (["пере-", "нос"], "перенос"),
    ],
)
def test_rows_are_joined_as_their_script_joins_them(rows, joined):
    assert unwrapped(rows) == joined
