"""Regular expressions that can also say whether a text is the beginning of a match."""

import re
import time
import unicodedata
from collections.abc import Iterator
from re import _parser  # type: ignore[attr-defined]  # No public interface shows a pattern's parts.
from typing import Any

import regex

from glyphline.core.errors import DataError
from glyphline.decoding.bidirectional import has_right_to_left

_LONGEST_MATCH = 1000  # Compiling unrolls the least count of every repeat.
_MOST_UNROLLED = 100_000  # Parts that this may add, also those that can match nothing.
_SECONDS_A_LINE = 2.0
_SECONDS_A_CHARACTER = 1e-7  # Of each text that is tried: going through it once is no backtracking.
_PLAIN = {"LITERAL", "NOT_LITERAL", "ANY", "IN", "AT", "BRANCH", "SUBPATTERN", "MAX_REPEAT", "MIN_REPEAT"}


class Pattern:
    def __init__(self, source: str) -> None:
        self.name = f"the pattern {source}"
        source = unicodedata.normalize("NFC", source)
        try:
            tree = _parser.parse(source)
            if not tree.getwidth()[1]:
                raise DataError(f"{self.name} matches no text")
            self.needs = list(self._needs(tree))  # The model must know a character of each range.
            if _unrolled(tree) > len(source) + _MOST_UNROLLED:
                raise DataError(f"{self.name} repeats too much; lower the counts of its nested repeats")
            self.compiled = regex.compile(source)
        except (re.error, regex.error, OverflowError, RecursionError) as error:
            raise DataError(f"{self.name} is not a regular expression: {error}") from error
        if any(has_right_to_left(chr(codes[0])) for codes in self.needs):
            raise DataError(f"{self.name} has right-to-left letters; only a lexicon can have those")

    def _needs(self, tree: Any) -> Iterator[range]:
        if tree.getwidth()[0] > _LONGEST_MATCH:
            raise DataError(f"{self.name} needs more than {_LONGEST_MATCH} characters")
        for operation, value in tree:
            kind = operation.name
            if kind not in _PLAIN or (kind == "AT" and value.name == "AT_NON_BOUNDARY"):
                raise DataError(
                    f"{self.name} cannot be searched for: look-arounds, back-references, \\B, "
                    "atomic groups and possessive repeats are not supported"
                )
            if kind == "LITERAL":
                yield range(value, value + 1)
            elif kind == "IN" and value[0][0].name != "NEGATE":
                yield from (range(code, code + 1) for part, code in value if part.name == "LITERAL")
                yield from (range(ends[0], ends[1] + 1) for part, ends in value if part.name == "RANGE")
            elif kind == "BRANCH":
                for branch in value[1]:
                    yield from self._needs(branch)
            elif kind == "SUBPATTERN" or kind.endswith("REPEAT"):
                if kind != "SUBPATTERN" and value[0] * max(1, value[-1].getwidth()[0]) > _LONGEST_MATCH:
                    raise DataError(f"{self.name} needs more than {_LONGEST_MATCH} characters")
                yield from self._needs(value[-1])


def _unrolled(tree: Any) -> int:
    parts = 0
    for operation, value in tree:
        if operation.name == "BRANCH":
            parts += sum(map(_unrolled, value[1]))
        elif operation.name == "SUBPATTERN":
            parts += _unrolled(value[-1])
        elif operation.name.endswith("REPEAT"):
            least, most, repeated = value
            parts += (least + (most > least)) * _unrolled(repeated)  # What is optional takes one more copy.
        parts += 1
    return parts


class Matcher:
    """A pattern at work on one line, with a limit on the time that it may spend backtracking."""

    def __init__(self, pattern: Pattern) -> None:
        self._pattern, self._seconds_left = pattern, _SECONDS_A_LINE

    def matches(self, text: str, partly: bool = False) -> bool:
        start = time.thread_time()
        self._seconds_left += _SECONDS_A_CHARACTER * len(text)
        try:
            if self._seconds_left > 0:
                compiled = self._pattern.compiled
                return bool(
                    compiled.fullmatch(text, partial=partly, concurrent=False, timeout=_SECONDS_A_LINE)
                )
        except TimeoutError:
            pass
        finally:
            self._seconds_left -= time.thread_time() - start
        raise DataError(f"{self._pattern.name} takes too long; avoid a repeat within a repeat, as in (a+)+")
