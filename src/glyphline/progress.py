"""Progress bars, on standard error and only when that is a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    if not sys.stderr.isatty():
        return items
    return _with_bar(items, description, total)


def _with_bar(items: Iterable[Item], description: str, total: int | None) -> Iterable[Item]:
    from rich.console import Console
    from rich.progress import Progress

    # Results on a terminal are printed above the bar; results in a pipe must not be touched.
    console = Console(stderr=True, soft_wrap=True)
    with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        yield from bar.track(items, total=total, description=description)


@contextmanager
def moving_bar() -> Iterator[Callable[[str, float], None]]:
    """Yields a function that sets the bar's text and its part done. The bar appears at the first call."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True, soft_wrap=True)
    bar = Progress(
        console=console, transient=True, disable=not console.is_terminal, redirect_stdout=sys.stdout.isatty()
    )
    task = bar.add_task("", total=1)

    def move(description: str, done: float) -> None:
        bar.update(task, completed=done, description=description)
        # Other work has bars of its own, and two cannot be shown at once.
        if done < 1:
            bar.start()
        else:
            bar.stop()

    try:
        yield move
    finally:
        bar.stop()
