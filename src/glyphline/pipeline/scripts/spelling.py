"""Choosing among characters of one shape, by a line's other letters and by its page."""

from dataclasses import replace

from glyphline.core.alphabets import is_vietnamese
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.scripts import persian
from glyphline.pipeline.scripts.look_alikes import is_ambiguous, unmixed

_AS_VIETNAMESE = str.maketrans("ǎÐ", "ăĐ")  # From pinyin and Icelandic.


def spelt_for_page(readings: list[Reading], script: str) -> list[Reading]:
    """They keep the page's `script` and leaning, by which a search spells its texts too."""
    leaning = sum(persian.leaning(reading.text) for reading in readings if reading.by_second)
    return [respelt(replace(reading, page_script=script, page_leaning=leaning)) for reading in readings]


def respelt(reading: Reading) -> Reading:
    text = "".join(reading.decoded.characters)
    spelt = spelling(text, reading)
    return (
        reading
        if spelt == text
        else replace(reading, decoded=replace(reading.decoded, characters=list(spelt)))
    )


def spelling(text: str, reading: Reading) -> str:
    """Of a text of this line, in the frames' order. The first recogniser's Greek symbols are no mixture."""
    text = text.translate(_AS_VIETNAMESE) if is_vietnamese(text) else text
    if not (reading.by_second or (reading.page_script != "Latn" and is_ambiguous(text))):
        return text
    return persian.in_one_language(unmixed(text, reading.page_script), reading.page_leaning)
