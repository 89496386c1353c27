"""Sharing work among the cores that this process is allowed."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def allowed_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The affinity mask, cut to a container's CPU quota (cgroup version 2, or 1)."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        if all((cgroup / name).is_file() for name in names):
            quota, period = " ".join((cgroup / name).read_text() for name in names).split()
            if quota.isdigit():
                return max(1, min(cores, math.ceil(int(quota) / int(period))))
    return cores


class Workers:
    """One pool for pages and for their lines: a thread with no page of its own helps with another's lines."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="glyphline")

    def in_order(self, jobs: Iterable[Callable[[], Result]]) -> Iterator[Future[Result]]:
        """Run the jobs, only a few ahead of the consumer so that memory stays flat."""
        ahead = 2 * self.threads if self.threads > 1 else 1
        pending: deque[Future[Result]] = deque()
        try:
            for job in jobs:
                pending.append(self._pool.submit(job))
                if len(pending) >= ahead:
                    yield pending.popleft()
            while pending:
                yield pending.popleft()
        finally:
            for future in pending:
                future.cancel()

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """For use inside a job. The caller works too and awaits no queued helper, so it cannot deadlock."""
        left = deque(enumerate(items))
        results: dict[int, Result] = {}

        def work() -> None:
            while True:
                try:
                    index, item = left.popleft()
                except IndexError:
                    return
                results[index] = function(item)

        helpers = [self._pool.submit(work) for _ in range(min(self.threads, len(items)) - 1)]
        try:
            work()
        finally:
            left.clear()
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
        return [results[index] for index in range(len(items))]
