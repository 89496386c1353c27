"""Ruby is left out, and other small text is not."""

from dataclasses import replace

import pytest
from placing import line_at

from glyphline.pipeline.refine.ruby import without_ruby


def row(text, left, top, width, height, **fields):
    quad = ((left, top), (left + width, top), (left + width, top + height), (left, top + height))
    return replace(line_at(text, left, top, width), quad=quad, **fields)


def column(text, left, top, width, height):
    a, b, c, d = (line := row(text, left, top, width, height)).quad
    return replace(line, quad=(b, c, d, a), vertical=True)


BASE = row("学校へ行く", 100, 100, 200, 40)


def test_ruby_stands_above_a_row_and_right_of_a_column():
    assert without_ruby([row("がっこう", 100, 82, 80, 22), BASE]) == (BASE,)
    base, left = column("学校へ行く", 100, 100, 40, 200), column("がっこう", 80, 100, 22, 80)
    assert without_ruby([column("がっこう", 136, 100, 22, 80), base, left]) == (base, left)


@pytest.mark.parametrize(
    "other",
    [
        row("そうですね", 100, 60, 200, 40),  # As large.
        row("がっこう", 100, 138, 80, 22),  # Below.
        row("がっこう", 100, 50, 80, 22),  # Far above.
        row("おしらせとごあんないについて", 100, 82, 300, 22),  # Longer.
        row("第一章", 100, 82, 60, 22),
        row("No. 12", 100, 82, 60, 22, confidence=0.7),
        row("ヤマダ", 100, 82, 60, 22),
        row("てくる。", 100, 82, 80, 22),
    ],
)
def test_other_small_lines_stay(other):
    assert without_ruby([other, BASE]) == (other, BASE)


def test_misread_ruby_is_left_out_too():
    assert without_ruby([row("DDUよ", 100, 82, 80, 22, confidence=0.7), BASE]) == (BASE,)


def test_only_han_has_ruby_and_only_in_japanese():
    for lines in (
        (row("がっこう", 100, 82, 80, 22), row("スクール", 100, 100, 200, 40)),
        (row("xue", 100, 82, 80, 22, confidence=0.7), row("学校", 100, 100, 200, 40)),
    ):
        assert without_ruby(lines) == lines
