"""A list of the legal words or phrases."""

import os
from bisect import bisect_left
from collections.abc import Iterable
from pathlib import Path

from glyphline.decoding.spelling import as_framed, without_case
from glyphline.errors import DataError
from glyphline.files import read_text


class Lexicon:
    """Build once and reuse. An entry is found in any case, and given as it is spelt here."""

    def __init__(self, entries: Iterable[str], name: str = "the lexicon") -> None:
        if isinstance(entries, str | os.PathLike):
            raise TypeError("Lexicon takes a list of entries; use Lexicon.load for a file")
        self.name = name
        self._spellings: dict[str, list[str]] = {}
        for entry in dict.fromkeys(filter(None, map(as_framed, entries))):
            self._spellings.setdefault(without_case(entry), []).append(entry)
        if not self._spellings:
            raise DataError(f"{name}: there are no entries")
        self._keys = sorted(self._spellings)  # As quick as a trie, at a fraction of its memory.
        self.characters = frozenset("".join(self._keys))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Lexicon":
        """From a UTF-8 file with one entry a line."""
        return cls.parse(read_text(Path(path)), str(path))

    @classmethod
    def parse(cls, text: str, name: str) -> "Lexicon":
        """From the text of such a file."""
        rows = text.split("\n")
        for number, row in enumerate(rows, 1):
            if "\t" in row.strip():
                raise DataError(f"{name}:{number}: a tab; a lexicon has one entry a line and no columns")
        return cls(rows, name)

    def __len__(self) -> int:
        return len(self._keys)

    def can_begin(self, key: str) -> bool:
        """A key is text without its case."""
        place = bisect_left(self._keys, key)
        return place < len(self._keys) and self._keys[place].startswith(key)

    def spellings(self, key: str) -> list[str]:
        return self._spellings.get(key, [])

    def entry_with(self, char: str) -> str:
        return next(self._spellings[key][0] for key in self._keys if char in key)
