"""Label files, the measures, and `glyphline eval`."""

import json

import pytest
from drawing import draw_at, draw_page, font

from glyphline import DataError, geometry
from glyphline.evaluation.metrics import line_scores, page_scores
from glyphline.labels import Box, format_row, read_labels

BOX = '{"transcription": "A", "points": [[0, 0], [9, 0], [9, 5], [0, 5]]}'


def box(text, left, top=0, width=100, height=20):
    return Box(text, geometry.rectangle(left, top, left + width, top + height))


@pytest.fixture
def labels(tmp_path):
    (tmp_path / "images").mkdir()
    (tmp_path / "images" / "a b.png").touch()

    def read(content):
        (tmp_path / "labels.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_labels(tmp_path / "labels.txt")

    return read


def test_labels_as_editors_save_them(labels):
    rows = labels("\ufeffimages/a b.png\tcafe\u0301  au lait \r\n\r\nimages\\a b.png\t[1]\t\r\n")
    assert [(row.image.name, row.text, row.boxes) for row in rows] == [
        ("a b.png", "café au lait", None),
        ("a b.png", "[1]", None),
    ]
    assert rows[1].place.endswith("labels.txt:3")


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("text", "images/a b.png text", "no tab"),
        ("text", 'images/a b.png\t"5"" nails"', "doubled quotes"),
        ("text", "images/none.png\ttext", "no image"),
        ("text", "images/a b.png\ttext\t0.9", "columns"),
        (f"[{BOX}]", f"images/a b.png\t[{BOX}", "not valid JSON"),
        (f"[{BOX}]", 'images/a b.png\t[{"transcription": "A", "points": [[0, 0]]}]', "box 1 needs"),
    ],
)
def test_a_bad_row_is_reported_with_its_file_and_line(labels, first, second, cause):
    with pytest.raises(DataError, match=rf"labels\.txt:2: .*{cause}"):
        labels(f"images/a b.png\t{first}\n{second}\n")


def test_another_encoding_is_refused_not_misread(labels):
    with pytest.raises(DataError, match=r"labels\.txt:2: not UTF-8"):
        labels("images/a b.png\tplain\nimages/a b.png\tcafé\n".encode("cp1252"))


def test_line_scores():
    scores = line_scores([("kitten", "sitting"), ("same", "same")])
    assert scores == {"character_accuracy": 70, "line_accuracy": 50, "edit_distance": 1.5}


def test_page_scores_match_one_to_one_and_forgive_unreadable_text():
    truth = [box("right", 0), box("misread", 200), box("missed", 400), box("###", 600)]
    found = [box("right", 2), box("right", 5), box("mistread", 200), box("blur", 610, width=50)]
    scores = page_scores([(truth, found)])
    assert scores == pytest.approx(
        {"precision": 200 / 3, "recall": 200 / 3, "hmean": 200 / 3, "end_to_end_f_score": 100 / 3}
    )


def test_eval_scores_lines(glyphline, tmp_path):
    for name, text in (("a", "Hello world"), ("b", "Second line")):
        draw_page([text]).save(tmp_path / f"{name}.png")
    (tmp_path / "labels.txt").write_text("a.png\tHello world\nb.png\tSecond LINE\n")
    scores = json.loads(glyphline("eval", "labels.txt").stdout)
    assert scores == {"lines": 2, "character_accuracy": 81.82, "line_accuracy": 50, "edit_distance": 2}
    assert json.loads(glyphline("eval", "labels.txt", "--ignore-case").stdout)["line_accuracy"] == 100


def test_eval_scores_pages_and_names_a_bad_row(glyphline, tmp_path):
    draw_at((400, 200), [(30, 30, "Shipping address"), (30, 110, "Payment terms")]).save(tmp_path / "a.png")
    boxes = [
        box(text, 28, top, font(24).getlength(text) + 4, 28)
        for text, top in (("Shipping address", 31), ("Payment turns", 111))
    ]
    (tmp_path / "labels.txt").write_text(format_row("a.png", boxes))
    scores = json.loads(glyphline("eval", "labels.txt").stdout)
    assert (scores["hmean"], scores["end_to_end_f_score"]) == (100, 50)
    (tmp_path / "labels.txt").write_text(format_row("a.png", boxes) + format_row("gone.png", boxes))
    run = glyphline("eval", "labels.txt")
    assert (run.returncode, run.stderr) == (1, "glyphline: labels.txt:2: no image at gone.png\n")
