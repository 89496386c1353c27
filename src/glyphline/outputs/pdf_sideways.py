"""Text that runs up or down the page, set so that Poppler keeps its paragraphs in order.

Poppler makes a block of each run of lines of one size, and sorts sideways blocks badly. Where the text runs
up, it puts each behind the next, unless a third block lies between the two. So a blank that is level, and
hence a block of its own, goes wherever one block ends and another begins.
"""

from collections.abc import Iterator
from itertools import pairwise

from glyphline.outputs.pdf_font import InvisibleFont, actual_text
from glyphline.outputs.pdf_setting import Setting

_SAME_SIZE = 0.15
_WIDEST_PITCH = 1.45  # In font sizes. Poppler ends a block at 1.5.


def in_common_sizes(settings: list[Setting], shown: complex) -> list[Setting]:
    """Each sideways line in the size of the one before, if that is near its own. That makes fewer blocks."""
    sized = settings[:1]
    for setting in settings[1:]:
        ratio = abs(sized[-1].along) / abs(setting.along)
        is_like = _is_sideways(setting, shown) and abs(ratio - 1) < _SAME_SIZE
        sized.append(setting.scaled(ratio) if is_like else setting)
    return sized


def dividers(settings: list[Setting], shown: complex, font: InvisibleFont) -> Iterator[bytes]:
    """The operators of each blank. Poppler would drop a space, and PDFium drops a span of mere tabs."""
    rising = [each for each in settings if _is_sideways(each, shown) and (each.along / shown).imag < 0]
    for line, following in pairwise(rising):
        step = (following.origin - line.origin) / line.along
        pitch = step.imag - line.lean * step.real
        ends_block = pitch > _WIDEST_PITCH or abs(following.along / line.along - 1) > 0.01
        if pitch > 0.5 and ends_block:
            place = line.point(max(0, step.real) + 0.3, 0.3)
            matrix = (shown.real, shown.imag, shown.imag, -shown.real, place.real, place.imag)
            numbers = b" ".join(b"%d" % round(number) for number in matrix)
            yield b"%b Tm/Span%bBDC%bTj EMC" % (numbers, actual_text("\t\t"), font.literal(" "))


def _is_sideways(setting: Setting, shown: complex) -> bool:
    return abs((setting.along / shown).imag) > 0.9 * abs(setting.along)
