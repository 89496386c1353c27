"""Whole commands: `batch` against `read`, on the given images and on ten times as many, by cores."""

import argparse
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

RUNS = (("batch", 2, 1), ("batch", 2, 10), ("batch", 1, 10), ("read", 2, 10), ("read", 1, 10))


def measure(*arguments: str | Path) -> tuple[float, float, float]:
    """Seconds, CPU seconds of all its processes, and the peak megabytes of the command's largest process."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "glyphline", *map(str, arguments)]
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
    if status:
        sys.exit(f"glyphline {arguments[0]} failed")
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", nargs="+", type=Path)
    parser.add_argument("--only", choices=["batch", "read"])
    arguments = parser.parse_args()
    images = arguments.images
    allowed = sorted(os.sched_getaffinity(0))
    print(
        "| Command | Cores | Pages | Pages a second | CPU ms a page | Largest process, MB |\n"
        + "|---" * 6
        + "|"
    )
    for command, cores, copies in (run for run in RUNS if arguments.only in (None, run[0])):
        os.sched_setaffinity(0, allowed[:cores])
        with tempfile.TemporaryDirectory() as folder:
            inputs = Path(folder, "in")
            inputs.mkdir()
            for number, image in enumerate(images * copies):
                shutil.copyfile(image, inputs / f"{number}{image.suffix}")
            seconds, cpu, memory = measure(command, inputs, "-o", Path(folder, "out"))
        pages = len(images) * copies
        figures = f"{pages / seconds:.2f} | {1000 * cpu / pages:.1f} | {memory:.0f}"
        print(f"| {command} | {cores} | {pages} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
