"""Text that runs up the page, set so that Poppler keeps its paragraphs in order.

Poppler puts each block of such text behind the next one, unless a third block lies between the two. So a
blank that is level, and hence a block of its own, goes wherever one block ends and another begins.
"""

from collections.abc import Iterator
from itertools import pairwise

from glyphline.outputs.pdf_font import InvisibleFont
from glyphline.outputs.pdf_setting import Setting

_SAME_SIZE = 0.15
_WIDEST_PITCH = 1.45  # In font sizes. Poppler ends a block at 1.5.


def in_common_sizes(settings: list[Setting], shown: complex) -> list[Setting]:
    """Each rising line in the size of the one before, if that is near its own. That makes fewer blocks."""
    sized = settings[:1]
    for setting in settings[1:]:
        ratio = abs(sized[-1].along) / abs(setting.along)
        is_like = _is_rising(setting, shown) and abs(ratio - 1) < _SAME_SIZE
        sized.append(setting.scaled(ratio) if is_like else setting)
    return sized


def dividers(settings: list[Setting], shown: complex, font: InvisibleFont) -> Iterator[bytes]:
    """The operators of each blank. Poppler would drop a space, and PDFium drops a span of mere tabs."""
    for line, following in pairwise(each for each in settings if _is_rising(each, shown)):
        step = (following.origin - line.origin) / line.along
        pitch = step.imag - line.lean * step.real
        if pitch > 0.5 and (pitch > _WIDEST_PITCH or abs(following.along / line.along - 1) > 0.01):
            place = line.point(max(0, step.real) + 0.3, 0.3)
            matrix = map(round, (shown.real, shown.imag, shown.imag, -shown.real, place.real, place.imag))
            yield b"%d %d %d %d %d %d Tm/Span<</ActualText(\t\t)>>BDC%bTj EMC" % (*matrix, font.literal(" "))


def _is_rising(setting: Setting, shown: complex) -> bool:
    return (setting.along / shown).imag < -0.9 * abs(setting.along)
