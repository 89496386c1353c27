"""Which way a table or a row is read, on a page that has text that runs from right to left."""

import re
from collections.abc import Sequence

from glyphline.decoding.bidirectional import has_right_to_left, mostly_leftward, runs_leftward


def table_runs_leftward(rows: Sequence[Sequence[str]], page_does: bool) -> bool:
    """As its page does, unless its first row, or the lack of any such letters, says otherwise."""
    text = " ".join(text for row in rows for text in row)
    if has_right_to_left(text):
        return page_does or mostly_leftward(rows[0])
    return page_does and not any(map(str.isalpha, text))


def order_in_row(texts: Sequence[str], leftward: bool) -> list[int]:
    """The reading order of a row's lines, which come from the right if `leftward`, and else from the left.

    Lines that run the other way are turned round, with the numbers between them.
    """
    ways = "".join(
        "." if not any(map(str.isalpha, text)) else "s" if runs_leftward(text) == leftward else "o"
        for text in texts
    )
    order = list(range(len(texts)))
    for run in re.finditer("o[.o]*o" if "s" in ways else ".*o.*", ways):
        order[run.start() : run.end()] = order[run.start() : run.end()][::-1]
    return order
