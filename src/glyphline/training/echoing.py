"""Data echoing (Choi et al., arXiv 1907.05550): drawing a line costs a third of learning from it."""

import random
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def echoed(rng: random.Random, samples: Iterable[T], echoes: int, waiting: int = 100_000) -> Iterator[T]:
    """Each sample at once, and `echoes` more times later: it waits among many, until it is forgotten."""
    pool: list[T] = []
    for sample in samples:
        yield sample
        pool += [sample] * echoes
        while len(pool) > waiting:
            index = rng.randrange(len(pool))
            pool[index], pool[-1] = pool[-1], pool[index]
            yield pool.pop()
