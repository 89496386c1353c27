"""A list of the legal words or phrases."""

import csv
import io
import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from glyphline.core.errors import DataError
from glyphline.core.files import read_text
from glyphline.decoding.spelling import as_framed, without_case

_SEPARATORS = ",;\t|"
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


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
        """From a UTF-8 file with one entry a line, or a CSV file of one column."""
        return cls.parse(read_text(Path(path)), str(path))

    @classmethod
    def parse(cls, text: str, name: str) -> "Lexicon":
        """From the text of such a file."""
        rows = [row.strip() for row in io.StringIO(text, newline=None)]
        if name.lower().endswith((".csv", ".tsv")) or all(row[0] == '"' for row in rows if row):
            return cls(_only_column(rows, name), name)
        for number, row in enumerate(rows, 1):
            if "\t" in row:
                raise DataError(f"{name}:{number}: a tab; a lexicon has one entry a line and no columns")
        return cls(map(_unquoted, rows), name)

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self._spellings.values())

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


def _only_column(rows: list[str], name: str) -> list[str]:
    """The cells of a CSV file. Whichever separator it has, no row may hold two."""
    columns, problems = [], []
    for separator in _SEPARATORS:
        reader = csv.reader(
            (f"{row}\n" for row in rows), delimiter=separator, skipinitialspace=True, strict=True
        )
        column: list[str] = []
        try:
            for cells in reader:
                if len(filled := list(filter(str.strip, cells))) > 1:
                    raise DataError(
                        f"{name}:{reader.line_num}: several columns, with {separator!r} between them; "
                        f"a lexicon has one, and an entry that holds {separator!r} needs quotes"
                    )
                column += filled
            columns.append(column)
        except csv.Error as error:
            problems.append(f"{name}:{reader.line_num}: not valid CSV ({error}); check its quotes")
    if not columns:
        raise DataError(problems[0])
    return min(columns, key=lambda column: sum(map(len, column)))  # The right separator drops empty cells.


def _unquoted(row: str) -> str:
    """A spreadsheet that saves text puts quotes around an entry with a comma or a quote."""
    quoted = _QUOTED.fullmatch(row)
    return quoted[1].replace('""', '"') if quoted and any(mark in quoted[1] for mark in ',;"') else row
