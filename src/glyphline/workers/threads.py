"""Sharing work among the cores that this process is allowed."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def allowed_cores(root: Path = Path("/")) -> int:
    """The affinity mask, cut to the CPU quota of our control group or of any above it."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    membership, mount = root / "proc/self/cgroup", root / "sys/fs/cgroup"
    for row in membership.read_text().splitlines() if membership.exists() else ():
        _, controllers, name = row.split(":", 2)
        group = Path(name.lstrip("/"))
        for folder in (group, *group.parents):
            if not controllers:  # Version 2.
                cores = _within_quota(cores, [mount / folder / "cpu.max"])
            elif "cpu" in controllers.split(","):
                files = [mount / "cpu" / folder / f"cpu.cfs_{kind}_us" for kind in ("quota", "period")]
                cores = _within_quota(cores, files)
    return cores


def _within_quota(cores: int, files: list[Path]) -> int:
    if not all(os.access(file, os.R_OK) for file in files):
        return cores
    quota, period = " ".join(file.read_text() for file in files).split()
    return max(1, min(cores, math.ceil(int(quota) / int(period)))) if quota.isdigit() else cores


class Workers:
    """One pool for pages and for their lines: a thread with no page of its own helps with another's lines."""

    def __init__(self, threads: int, ahead: int | None = None) -> None:
        """`ahead` is how many jobs may be begun or done before the consumer takes the first."""
        self.threads = threads
        self._ahead = ahead or (2 * threads if threads > 1 else 1)
        self._pools: dict[int, ThreadPoolExecutor] = {}

    @property
    def _pool(self) -> ThreadPoolExecutor:
        """One for each process: after a fork, a pool would wait for threads that are gone."""
        if (process := os.getpid()) not in self._pools:
            self._pools.setdefault(process, ThreadPoolExecutor(self.threads, thread_name_prefix="glyphline"))
        return self._pools[process]

    def in_order(self, jobs: Iterable[Callable[[], Result]]) -> Iterator[Future[Result]]:
        """Run the jobs, only a few ahead of the consumer so that memory stays flat."""
        pending: deque[Future[Result]] = deque()
        try:
            for job in jobs:
                pending.append(self._pool.submit(job))
                if len(pending) >= self._ahead:
                    yield pending.popleft()
            while pending:
                yield pending.popleft()
        finally:
            for future in pending:
                future.cancel()

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """For use inside a job. The caller works too and awaits no queued helper, so it cannot deadlock."""
        # A cancelled helper stays queued behind other pages, so `work` must end up holding nothing.
        left = deque((index, partial(function, item)) for index, item in enumerate(items))
        results: dict[int, Result] = {}

        def work() -> None:
            while True:
                try:
                    index, call = left.popleft()
                except IndexError:
                    return
                results[index] = call()

        helpers = [self._pool.submit(work) for _ in range(min(self.threads, len(items)) - 1)]
        try:
            work()
        finally:
            left.clear()
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
        return [results.pop(index) for index in range(len(items))]
