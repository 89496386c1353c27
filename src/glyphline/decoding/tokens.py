"""Where in a line a value may begin and end."""

import re
import unicodedata
from collections.abc import Sequence

from glyphline.core.alphabets import is_wide

# Over the kinds of character below. What stands between letters or digits binds them, so 234.50 is no part
# of 1,234.50; and a number keeps its sign and its leading point. A label divides: No:7 and No.7.
_TOKEN = re.compile(
    r"a+(?=:)|aa+\.(?=0)|(?:-\$*\.?(?=0)|\.(?=0))?[a0]+(?:(?:(?<!a):|[-.$p])[-.:$p]*[a0]+)*-?|\$+|\S"
)
# Capitals against an amount, as in RM12.50 and 12.50EUR, are its currency, unless they look like digits.
_CURRENCY = re.compile(
    r"(?<![\w.,])(?![BIOSZ]+\d)[A-Z]{2,3}(?=[\d,]+[.,]\d\d\b)|(?<=\d[.,]\d\d)(?![BIOSZ]+\b)[A-Z]{2,3}\b",
    re.ASCII,
)


def tokens(characters: Sequence[str]) -> list[range]:
    """The indices of each word or number, each mark around one, and each Han character."""
    kinds = list(map(_kind, characters))
    for currency in _CURRENCY.finditer("".join(char[0] for char in characters)):
        kinds[currency.start() : currency.end()] = "$" * len(currency[0])
    return [range(*token.span()) for token in _TOKEN.finditer("".join(kinds))]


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
