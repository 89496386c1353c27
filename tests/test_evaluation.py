"""The measures, and `glyphline eval`."""

import json

import pytest
from drawing import draw_at, draw_page, font

from glyphline import geometry
from glyphline.evaluation.metrics import line_scores, page_scores
from glyphline.labels import Box, format_row


def box(text, left, top=0, width=100, height=20):
    return Box(text, geometry.rectangle(left, top, left + width, top + height))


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
