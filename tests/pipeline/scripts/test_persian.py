"""One language's codes in a line of Arabic script."""

import pytest

from glyphline.decoding.bidirectional import other_order
from glyphline.pipeline.scripts.persian import in_one_language, leaning

ARABIC, PERSIAN = "الكتاب على مكتبة ١٢", "کتاب یک گربه ۱۲"


def settled(text, page=""):
    return other_order(in_one_language(other_order(text), leaning(other_order(page))))


def test_stray_codes_follow_the_line():
    assert settled(ARABIC.replace("ك", "ک", 1).replace("ى", "ی").replace("١", "۱")) == ARABIC
    assert settled(PERSIAN.replace("ک", "ك", 1).replace("ی", "ي").replace("۲", "٢")) == PERSIAN


@pytest.mark.parametrize("read", ["كتاب", "کتاب"])
def test_a_word_of_both_languages_follows_its_page(read):
    assert (settled(read, ARABIC), settled(read, PERSIAN)) == ("كتاب", "کتاب")


def test_a_quotation_keeps_its_own_language():
    assert (settled(ARABIC, PERSIAN * 20), settled(PERSIAN, ARABIC * 20)) == (ARABIC, PERSIAN)
