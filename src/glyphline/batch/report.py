"""Progress, notes and failures: on standard error, and the failures in a file too."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from rich.console import Console
from rich.live import Live
from rich.text import Text

from glyphline.core.messages import complain, printable

LOG_SECONDS = 30  # Between lines of progress, when standard error is not a terminal.


class Report:
    def __init__(self, failures: Path) -> None:
        self.due = self.written = self.up_to_date = self.failed = self.pages = 0
        # Time left is judged by bytes: they are known from the start, while pages are counted file by file.
        self.bytes_left = self.bytes_read = 0.0
        self._failures = failures
        self._started: float | None = None
        self._logged = time.monotonic()
        failures.unlink(missing_ok=True)

    def start_reading(self) -> None:
        self._started = time.monotonic()
        self.log_progress(now=self.due > 0)

    def fail(self, *problems: str) -> None:
        """The problems of one file."""
        self.failed += 1
        for problem in problems:
            complain(problem)
        with self._failures.open("a", encoding="utf-8") as file:
            file.writelines(f"{printable(problem)}\n" for problem in problems)

    def note(self, note: str) -> None:
        complain(note)

    def log_progress(self, now: bool = False) -> None:
        if not sys.stderr.isatty() and (now or time.monotonic() > self._logged + LOG_SECONDS):
            self._logged = time.monotonic()
            complain(self.progress())

    def progress(self) -> str:
        if self._started is None:
            return f"looking for files: {self.due:,} to read, {self.up_to_date:,} up to date"
        line = f"Files to go: {self.due:,}; {self._counts()}"
        if not self.bytes_read:
            return line
        seconds = (time.monotonic() - self._started) * max(0, self.bytes_left) / self.bytes_read
        return f"about {timedelta(seconds=round(min(seconds, 1e9)))} left, {line}"

    def summary(self) -> str:
        return self._counts() + (f" (listed in {self._failures})" if self.failed else "")

    def _counts(self) -> str:
        files = f"{self.written:,} done, {self.up_to_date:,} up to date, {self.failed:,} failed"
        return f"{self.pages:,} pages read; files: {files}"


@contextmanager
def live_line(text: Callable[[], str]) -> Iterator[None]:
    """On a terminal, one line that stays below the messages."""
    if not sys.stderr.isatty():
        yield
        return
    console = Console(stderr=True, soft_wrap=True)
    with Live(console=console, get_renderable=lambda: Text(text()), transient=True, refresh_per_second=2):
        yield
