"""Runs of pages. A worker opens a file once for a whole run."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TypeVar

Run = TypeVar("Run", range, list[int])


def runs_of(numbers: Iterable[int]) -> list[range]:
    """Rising numbers, as ranges without gaps."""
    groups = (list(group) for _, group in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]))
    return [range(group[0][1], group[-1][1] + 1) for group in groups]


def shortening(runs: Iterable[Run], workers: int, longest: float = math.inf) -> Iterator[Run]:
    """The same pages, in runs that shorten towards the end, so that all workers finish together."""
    left = deque(runs)
    count = sum(map(len, left))
    while left:
        run, length = left.popleft(), int(min(longest, max(1, count // (2 * workers))))
        if run[length:]:
            left.appendleft(run[length:])
        count -= len(run[:length])
        yield run[:length]
