"""Which recogniser gets a line, with fakes for both."""

from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from glyphline.core import geometry
from glyphline.models.devices import Device
from glyphline.models.manifest import DetectorSpec, RecognizerSpec
from glyphline.pipeline.networks import Networks
from glyphline.pipeline.scripts import unknown
from glyphline.pipeline.scripts.context import in_page_script
from glyphline.pipeline.scripts.handover import handed_over, with_foreign_handed_over
from glyphline.pipeline.view import View
from glyphline.workers.threads import Workers

from ..readings import reading

SPEC, PITCH = RecognizerSpec(), 40


def rows(*lines):
    return [reading(text, probability, PITCH * row) for row, (text, probability) in enumerate(lines)]


def second_reading(*lines):
    """A loader of a recogniser that reads each row so, and notes which rows it was shown."""
    answers, shown = [replace(one, by_second=True) for one in rows(*lines)], set()

    def read(_, quad):
        shown.add(row := round(quad[:, 1].min() / PITCH))
        return answers[row]

    def read_many(cuts, evened=False):
        return [read(*cut) for cut in cuts]

    recognizer = SimpleNamespace(read=read, read_many=read_many, spec=SPEC, device=Device.cpu, shown=shown)
    return lambda: recognizer


def page(*pairs):
    """The text of a page whose rows the two recognisers read so, and the rows that the second saw."""
    firsts, second = rows(*(pair[0] for pair in pairs)), second_reading(*(pair[1] for pair in pairs))
    image = np.full((PITCH * len(pairs), 1000), 255, np.uint8)
    detector = SimpleNamespace(lines_within=lambda *_: [], spec=DetectorSpec(short_ends=False))
    view = View(image, image, Networks(detector, None, SimpleNamespace(spec=SPEC), None, second), Workers(1))
    found = [[one] for one in with_foreign_handed_over(second, firsts)]
    return [one.text for one in in_page_script(view, found, [one.quad for one in firsts], 0)], second().shown


def test_known_letters_never_load_the_second_recogniser():
    readings = rows(("Total", 0.99), ("合计", 0.99), ("srnudge", 0.4))
    assert with_foreign_handed_over(partial(pytest.fail, "loaded"), readings) == readings


@pytest.mark.parametrize(
    ("first", "second", "is_taken"),
    [
        (("�o��a ��� �a�", 0.9), ("почта для вас", 0.8), True),
        (("�o��a ��� �a�", 0.9), ("почта для вас", 0.6), False),
        (("BXO�", 0.9), ("ВХОД", 0.85), True),
        (("lyall is ul", 0.6), ("ةسردملا يف", 0.8), True),
        (("BXOA", 0.8), ("ВХОД", 0.85), False),
        (("mưượn tôi đa", 0.9), ("mượn tối đa", 0.95), True),
        (("mượn tối đa", 0.99), ("mượn tôi đa", 0.99), False),
        (("CONG", 0.9), ("CỘNG", 0.85), True),
        (("CONG", 0.99), ("CỘNG", 0.85), False),
        (("�", 0.9), ("ж", 0.97), True),
        (("�", 0.9), ("ж", 0.9), False),
        (("Ca�e", 0.9), ("Cafe", 0.99), False),
        (("CO�", 0.9), ("СОХ", 0.99), False),
        (("�����", 0.9), ("ก����", 0.99), False),
        (("���", 0.9), ("١٢٣", 0.95), True),
        (("这是我们�商店欢迎光临", 0.99), ("達是我門の商店欠迎光ら", 0.91), False),
        (("农村�学校�", 0.9), ("農村の学校で", 0.98), True),
    ],
)
def test_a_line_is_handed_over_for_enough_sure_letters_of_another_script(first, second, is_taken):
    [result] = handed_over(second_reading(second)(), rows(first))
    assert (result.text, result.by_second) == ((second if is_taken else first)[0], is_taken)


RUSSIAN = ("�o������ �e�� �������", 0.9), ("Добрый день, друзья", 0.99)
JAPANESE = ("农村�学校������", 0.9), ("農村の学校で働いています", 0.99)
ENGLISH = ("Please sign this form and send it soon", 0.99), ("Plеase sign", 0.7)


def test_a_russian_page_settles_lines_that_only_look_latin():
    texts, shown = page(
        RUSSIAN, (("PAC", 0.99), ("PАC", 0.98)), (("Ma3a", 0.98), ("Маза", 0.93)), RUSSIAN, RUSSIAN, ENGLISH
    )
    assert texts[1:3] == ["РАС", "Маза"] and texts[-1] == ENGLISH[0][0]
    assert shown == {0, 1, 2, 3, 4}


def test_one_russian_line_does_not_settle_an_english_page():
    texts, _ = page(
        ENGLISH, ENGLISH, RUSSIAN, (("PAC", 0.99), ("РАС", 0.99)), (("cpouho", 0.9), ("срочно", 0.99))
    )
    assert texts[2:] == [RUSSIAN[1][0], "PAC", "срочно"]


def test_a_page_is_probed_only_if_most_of_its_text_is_unsure():
    greek = ("OATEEETE", 0.8), ("ΟΔΥΣΣΕΥΣ", 0.95)
    assert page(greek)[0] == ["ΟΔΥΣΣΕΥΣ"]
    assert page(greek, ENGLISH) == (["OATEEETE", ENGLISH[0][0]], set())


def test_han_goes_with_a_japanese_page_but_not_with_a_chinese_one():
    station = ("東京馱", 0.96), ("東京駅", 0.95)
    chinese = ("这是我们商店今天的全部价格和营业时间请大家注意查看", 0.99), ("達是我門商店", 0.85)
    assert page(JAPANESE, station)[0][1] == "東京駅"
    assert page(JAPANESE, station, chinese, chinese, chinese)[0][1:3] == ["東京馱", chinese[0][0]]


def test_a_vietnamese_line_has_no_letter_of_pinyin():
    assert page((("mượn nǎm cuốn", 0.9), ("mượn nǎm cuốn", 0.99)))[0] == ["mượn năm cuốn"]


def test_sure_chinese_stays_on_a_japanese_page():
    lines = (("请勿吸烟", 1.0), ("情勿吸姻", 0.93)), (("你好", 1.0), ("�好", 0.99))
    assert page(JAPANESE, JAPANESE, *lines)[0][2:] == ["请勿吸烟", "你好"]


def test_a_number_on_an_arabic_page_may_be_in_its_digits():
    arabic = ("����� ����� ����", 0.9), ("ةسردملا يف بلاطلا", 0.99)
    assert page(arabic, (("10", 0.99), ("١٥", 0.95)), (("10", 0.99), ("10", 0.9)))[0][1:] == ["١٥", "10"]


@pytest.mark.parametrize(
    ("text", "probability", "alphabet", "hands_over", "note"),
    [
        ("������", 0.99, "a�", True, unknown.UNKNOWN_SCRIPT_NOTE),
        ("������", 0.99, "a�", False, unknown.OTHER_MODEL_NOTE),
        ("rnwvu�n", 0.4, "a�", True, unknown.ILLEGIBLE_NOTE),
        ("rnwvunn", 0.4, "a", False, unknown.OTHER_MODEL_NOTE),
    ],
)
def test_lost_lines_get_the_note_that_names_their_cause(text, probability, alphabet, hands_over, note):
    lost, spec = rows(*[(text, probability)] * 3), RecognizerSpec(alphabet=alphabet)
    assert all(geometry.size(one.quad)[0] > 128 for one in lost)
    assert unknown.notes_on_lost_text(lost, [], spec, hands_over) == (note,)
