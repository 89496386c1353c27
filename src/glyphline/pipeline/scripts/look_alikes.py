"""Letters that Latin, Cyrillic and Greek share the shapes of, and which of them a word has."""

import re
from collections.abc import Iterator
from itertools import chain

from glyphline.core.alphabets import GREEK_SYMBOLS
from glyphline.core.script_codes import script_of_letter

# A column for each shape, with a space where a script has no such letter.
SHAPES = {
    "Latn": "ABCEHIJKMNOPSTXYZÏËaceijopsxyvïë     ",
    "Cyrl": "АВСЕНІЈКМ ОРЅТХУ ЇЁасеіјорѕху їёГПФЛк",
    "Grek": "ΑΒ ΕΗΙ ΚΜΝΟΡ ΤΧΥΖΪ      ο    ν  ΓΠΦΛκ",
}
_COLUMNS = {char: column for row in SHAPES.values() for column, char in enumerate(row) if char != " "}
_WORD = re.compile(r"[^\W\d_]+")
# Latin in any language: an address, a code of capitals and digits, or a Roman numeral.
_ALWAYS_LATIN = re.compile(
    r"[!-~]*(?:@|://|www\.)[!-~]*|(?=.*\d)(?=.*[A-Z]{2}|.*\d[A-Z])[!-`]+|\W*(?=..)X*(?:I[XV]|V?I{0,3})\W*"
)
_UNLIKE_RUSSIAN = re.compile("(?=..)[A-Za-z]*[IJSijs][A-Za-z]*")  # Few languages have these twins.
_SYMBOLS = frozenset(GREEK_SYMBOLS + "ικμξυк")


def has_latin_twin(char: str) -> bool:
    return _twin(char, "Latn") is not None


def is_ambiguous(text: str) -> bool:
    """Whether it has no letter but look-alikes."""
    return all(char in _COLUMNS or script_of_letter(char) is None for char in text)


def unmixed(text: str, page_script: str) -> str:
    """With the look-alikes of each word in one script. `page_script` settles what the line leaves open."""
    if text.isascii() and page_script not in ("Cyrl", "Grek"):
        return text
    tokens = text.split(" ")
    told = [
        [fitting[0] for word in _WORD.findall(token) if len(fitting := _fitting(word)) == 1]
        for token in tokens
    ]
    if (
        page_script == "Latn"
        and ["Latn"] in told
        and all(map(_is_latin_but_for_a_symbol, _WORD.findall(text)))
    ):
        return _spelt(_spelt(text, "Grek"), "Latn")
    pairs = zip(_nearest(told), reversed(list(_nearest([row[::-1] for row in reversed(told)]))), strict=True)
    return " ".join(
        _unmixed_token(token, set(own), set(chain(*beside)), page_script)
        for token, own, beside in zip(tokens, told, pairs, strict=True)
    )


def _is_latin_but_for_a_symbol(word: str) -> bool:
    """As ΔH and NF-κB are."""
    others = [char for char in word if not (script_of_letter(char) == "Latn" or has_latin_twin(char))]
    return len(others) <= 1 and _SYMBOLS.issuperset(others)


def _nearest(told: list[list[str]]) -> Iterator[list[str]]:
    """For each token, the last script that was told before it, if any."""
    last: list[str] = []
    for scripts in told:
        yield last
        last = scripts[-1:] or last


def _unmixed_token(token: str, own: set[str], beside: set[str], page_script: str) -> str:
    """`own` and `beside` are the scripts of its words, and of the nearest ones, that only one can spell."""
    if _ALWAYS_LATIN.fullmatch(latin := _spelt(token, "Latn")):
        return latin
    # Among other words, the network's choice of Latin for a whole word holds, as in HP or Type-C.
    names = [word for word in _WORD.findall(token) if (own or beside) and len(word) > 1 and word.isascii()]
    near = own or ({"Latn"} if names else beside)

    def settled(word: re.Match[str]) -> str:
        letters = word[0]
        if letters in names or (page_script == "Cyrl" and _UNLIKE_RUSSIAN.fullmatch(letters)):
            return letters

        def fitness(script: str) -> tuple[bool, int]:
            return script in (near or {page_script}), sum(
                script_of_letter(char) == script for char in letters
            )

        return _spelt(letters, max(_fitting(letters), key=fitness))

    return _WORD.sub(settled, token)


def _fitting(word: str) -> list[str]:
    """The scripts that can spell the most of it."""
    counts = {
        script: sum(script_of_letter(char) == script or _twin(char, script) is not None for char in word)
        for script in SHAPES
    }
    return [script for script, count in counts.items() if count == max(counts.values())]


def _spelt(text: str, script: str) -> str:
    return "".join(_twin(char, script) or char for char in text)


def _twin(char: str, script: str) -> str | None:
    return SHAPES[script][_COLUMNS[char]].strip() or None if char in _COLUMNS else None
