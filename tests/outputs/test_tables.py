"""CSV and Excel files, and tables that run over several pages."""

import csv
import io
from dataclasses import replace

import openpyxl
import pytest
from typesetting import block, document, table

from glyphline import Document, NothingFoundError

HEAD, ONE, TWO = ["Date", "Text", "Amount"], ["01.03.", "Rent", "800.00"], ["02.03.", "Tea", "9.50"]


def in_csv(found):
    return [list(csv.reader(io.StringIO(text))) for text in found.to_csv().split("\n\n")]


def sheets(found):
    return openpyxl.load_workbook(io.BytesIO(found.to_xlsx())).worksheets


def test_csv_has_each_table_with_its_empty_cells():
    rows = [["Item", "Sum", "<"], ['茶, "green"', "", "-1,234.50"], ["", "", ""]]
    found = document(["Before", table(rows), "Between", table([["a"], [""]])])
    assert found.to_csv() == 'Item,Sum,\n"茶, ""green""","","-1,234.50"\n,,\n\na\n""\n'


def test_no_cell_is_a_formula():
    texts = [
        "=1+1",
        "+A1",
        "-2+3",
        "@SUM(A1)",
        "{=A1}",
        "＝1",
        "http://a.example",
        "<r><t>x</t></r>",
        "_x0041_",
        "a;=1+1",
    ]
    found = document([table([texts, texts])])
    assert in_csv(found)[0][1] == ["'=1+1", "'+A1", "'-2+3", "'@SUM(A1)", "{=A1}", "'＝1", *texts[6:]]
    assert '"a;=1+1"' in found.to_csv()
    for row in sheets(found)[0].rows:
        assert [(cell.value, cell.data_type, cell.hyperlink) for cell in row] == [
            (text, "s", None) for text in texts
        ]


def test_xlsx_has_a_sheet_a_table_and_merges_spans():
    rows = [["Item", "2024", "<"], ["^", "In", "Out"], ["Tea", "", "7"], ["12.5", "<", "<"]]
    first, second = sheets(document([table(rows, headers=2), "Between", table([["a"]])]))
    assert (first.title, second.title) == ("Table 1", "Table 2")
    assert list(first.values) == [
        ("Item", "2024", None),
        (None, "In", "Out"),
        ("Tea", None, 7),
        (12.5, None, None),
    ]
    assert sorted(map(str, first.merged_cells.ranges)) == ["A1:A2", "A4:C4", "B1:C1"]
    assert first["A1"].font.bold and not first["A3"].font.bold and first.freeze_panes == "A3"


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("7|-7|−7|+7|0|2024|.5", [7, -7, -7, 7, 0, 2024, 0.5]),
        ("1,234.50|1,234|0.125|1,23,456.00|1'234.50", [1234.5, 1234, 0.125, 123456, 1234.5]),
        ("1.234,50|1.234|12,5|1 234,50", [1234.5, 1234, 12.5, 1234.5]),
        ("1,234|1.234|5", [None, None, 5]),
        ("1,234|1,234,567", [1234, 1234567]),
        ("1.5|2,5|1,234", [1.5, 2.5, None]),
        ("$1,200.00|-$5.00|$-5.00|(1,200.00)|(3.00)|12.50-|9.50 €", [1200, -5, -5, -1200, -3, -12.5, 9.5]),
        ("12%|-0.5 %|(0.05)|(3)|1990-", [0.12, -0.005, None, None, None]),
        ("00123|10456|3.5", [None, None, 3.5]),
        ("4111111111111111|1234567890|+4420794600", [None] * 3),
        ("4111 1111 1111 1111|555 123 456|192.168.100.200", [None] * 3),
        ("+48 601 234 567|+351 912 345 678", [None] * 2),
        ("1,234,567,890,123,456.00", [None]),
        ("01.03|1.2.3|2024-03-01|1/2|1e5|nan|-|²|12 34|--5|5.", [None] * 11),
        ("٣|۱۲٫۵|١٬٢٠٠|٥٪|१२|๗|٠١٢", [None, 12.5, 1200, 0.05, None, None, None]),
        ("٣|१२|๗", [3, 12, 7]),
    ],
)
def test_only_an_unambiguous_number_is_a_number(column, values):
    texts = column.split("|")
    (sheet,) = sheets(document([table([["Value"], *([text] for text in texts)])]))
    expected = [text if value is None else value for text, value in zip(texts, values, strict=True)]
    assert [value for (value,) in sheet.values][1:] == expected


@pytest.mark.parametrize(
    ("texts", "value"), [(("100", "200"), "100 200"), (("5", "120.50"), "5 120.50"), (("$", "7.50"), 7.5)]
)
def test_two_numbers_in_a_cell_do_not_become_one(texts, value):
    (page,) = document([table([["Value"], *([text] for text in texts)])]).pages
    head, upper, lower = page.lines
    merged = replace(page, lines=(head, upper, replace(lower, cell=upper.cell)))
    (sheet,) = sheets(Document((merged,)))
    assert sheet["A2"].value == value


def test_a_number_shows_as_it_was_printed():
    (sheet,) = sheets(document([table([["1,234.50", "7", "12.0%", "$(5)", "($5.00)"]], headers=0)]))
    assert [cell.number_format for cell in sheet[1]] == [
        "#,##0.00",
        "0",
        "0.0%",
        "General",
        '"$"0.00;("$"0.00)',
    ]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_file_without_a_table_gets_a_clear_message_and_no_output(name, tmp_path):
    with pytest.raises(NothingFoundError, match=r"a\.png: no table was found"):
        document(["Only text."]).save(tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "pages",
    [
        [
            ["Intro", table([HEAD, ONE]), block("footer", "1")],
            [block("header", "Bank"), table([HEAD, TWO]), "End"],
        ],
        [[table([HEAD, ONE]), block("footnote", "* Due")], [table([TWO], headers=0, left=140)]],
        [[table([HEAD, ONE])], [table([TWO])]],
        [[table([HEAD, ONE], headers=0)], [table([["Date", "Text", "Amounl"], TWO], headers=0)]],
        [
            [table([HEAD, ONE]), "Continued overleaf"],
            [block("caption", "Table 1 (continued)"), table([HEAD, TWO])],
        ],
        [
            [block("figure"), "Account 77, page 1 of 2", "Dear Ann", table([HEAD, ONE]), "Bank plc"],
            [block("figure"), "Account 77, page 2 of 2", table([HEAD, TWO]), "Bank plc"],
        ],
    ],
)
def test_a_table_over_two_pages_is_one(pages):
    found = document(*pages)
    assert in_csv(found) == [[HEAD, ONE, TWO]]
    assert (
        len(sheets(found))
        == found.to_html().count("<table")
        == found.to_markdown().count("| --- | --- | --- |")
        == 1
    )
    assert len(found.tables) == 2


@pytest.mark.parametrize(
    "pages",
    [
        [[table([HEAD, ONE])], [block("caption", "Table 2"), table([HEAD, TWO])]],
        [[table([HEAD, ONE]), "That was all."], [table([HEAD, TWO])]],
        [["Invoice 1", table([HEAD, ONE])], ["Invoice 2", table([HEAD, TWO])]],
        [[table([HEAD, ONE])], [table([["Name", "Town", "Age"], TWO])]],
        [
            [table([["Region", "Sales in 2023"], ["North", "5"]])],
            [table([["Region", "Sales in 2024"], ["North", "6"]])],
        ],
        [[table([HEAD, ONE])], [table([TWO[:2]], headers=0)]],
        [[table([HEAD, ONE])], [table([TWO], headers=0, column_width=60)]],
        [[table([HEAD, ONE])], [], [table([HEAD, TWO])]],
    ],
)
def test_other_tables_stay_apart(pages):
    assert len(in_csv(document(*pages))) == 2


@pytest.mark.parametrize(
    "ends", [("Debit", "Credit"), ("Imports", "Exports"), ("Group A", "Group B"), ("借方金额", "贷方金额")]
)
def test_a_header_with_another_word_is_no_repeat(ends):
    tables = [[["Date of booking", "Description", end], ONE] for end in ends]
    assert in_csv(document(*([table(rows)] for rows in tables))) == tables


def test_a_long_table_keeps_its_header_and_spans_over_many_pages():
    head = [["Item", "Sum", "<"], ["^", "In", "Out"]]
    found = document(*([table([*head, ["Tea", "1.00", "<"]], headers=2)] for _ in range(100)))
    (sheet,) = sheets(found)
    assert list(sheet.values)[2:] == [("Tea", 1, None)] * 100 and "B102:C102" in sheet.merged_cells
    assert found.to_markdown().count("<table>") == 1 and found.to_markdown().count("Tea") == 100


@pytest.mark.parametrize("column", [1, 2])
def test_a_last_page_without_a_header_keeps_its_amounts_in_their_columns(column):
    head, first = ["Item", "Debit", "Credit", "Balance"], ["Rent", "5.00", "", "9.00"]
    last = ["Tea", *("1.00" * (at == column) for at in (1, 2)), "8.00"]
    one, two = document([table([head, first])], [table([last, last], headers=0)]).pages
    # As the layout stage finds it: with no column where nothing is printed.
    kept = [cell for cell in two.layout[0].cells if cell.column != 3 - column]
    cells = tuple(replace(cell, column=index % 3) for index, cell in enumerate(kept))
    lines = tuple(replace(line, cell=index) for index, line in enumerate(two.lines))
    two = replace(two, lines=lines, layout=(replace(two.layout[0], cells=cells),))
    assert in_csv(Document((one, two))) == [[head, first, last, last]]
