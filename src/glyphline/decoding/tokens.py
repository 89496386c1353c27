"""Where in a line a value may begin and end."""

import re
import unicodedata
from collections.abc import Sequence

from glyphline.alphabets import is_wide

# Over the kinds of character below. What stands between letters or digits binds them, so 234.50 is no part
# of 1,234.50; and a number keeps its sign and its leading point. Only a label's colon, as in No:7, divides.
_TOKEN = re.compile(r"a+(?=:)|(?:-\$?\.?(?=0)|\.(?=0))?[a0]+(?:(?:(?<!a):|[-.$p])[-.:$p]*[a0]+)*-?|\S")


def tokens(characters: Sequence[str]) -> list[range]:
    """The indices of each word or number, each mark around one, and each Han character."""
    return [range(*token.span()) for token in _TOKEN.finditer("".join(map(_kind, characters)))]


def _kind(char: str) -> str:
    category = unicodedata.category(char[0])
    if char.isspace():
        return " "
    if char.isdigit():
        return "0"
    if is_wide(char):
        return "w"
    if category[0] in "LM":
        return "a"
    if category == "Sc":
        return "$"
    return "-" if char in "-–−" else ":" if char in ":=#" else "." if char == "." else "p"
