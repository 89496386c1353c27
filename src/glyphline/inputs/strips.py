"""Working on a page a few rows at a time, since every step of a conversion makes a copy."""

from collections.abc import Iterator
from typing import NamedTuple


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def window(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def grown(self, margin: int, page_shape: tuple[int, ...]) -> "Box":
        right, bottom = min(self.right + margin, page_shape[1]), min(self.bottom + margin, page_shape[0])
        return Box(max(0, self.left - margin), max(0, self.top - margin), right, bottom)


def strips(box: Box, pixels: int) -> Iterator[Box]:
    rows = max(1, pixels // (box.right - box.left))
    for top in range(box.top, box.bottom, rows):
        yield Box(box.left, top, box.right, min(top + rows, box.bottom))
