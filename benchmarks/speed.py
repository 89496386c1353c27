"""Where reading's time goes, and how it scales and starts. Run it on a quiet machine."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import cv2
from scoring import PageSet

from glyphline import Reader

PARTS = ("stages", "peak", "cores", "cold")
_PAGES_A_ROUND = 60


def print_table(heads, rows):
    print(f"\n| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def stages(sets, arguments):
    """CPU time on one thread. A stage's time leaves out the stages within it."""
    from glyphline import reader as reading
    from glyphline.inputs import images

    reader = Reader(arguments.model, 1, arguments.device)
    reader.read(sets[0].images[0])
    places = {
        "Decoding the file": (images, "_load_file"),
        "Detector network": (reader._detector._network(1), "run"),
        "Scaling and boxes": (reader._detector, "detect"),
        "Classifier network": (reader._orienter._classifier, "run"),
        "Recogniser network": (reader._recognizer._network, "run"),
        "Crops and CTC": (reader._orienter, "read"),
        "Words": (reading, "build_line"),
        "Order and the rest": (reader, "_read_page"),
    }
    seconds, within = Counter(), [0.0]

    def timed(stage, function):
        def call(*given, **named):
            within.append(0.0)
            started = time.thread_time()
            result = function(*given, **named)
            spent = time.thread_time() - started
            seconds[stage] += spent - within.pop()
            within[-1] += spent
            return result

        return call

    columns = []
    with ExitStack() as patches:
        for stage, (owner, name) in places.items():
            if owner is not None:
                patches.enter_context(patch.object(owner, name, timed(stage, getattr(owner, name))))
        for pages in sets:
            seconds.clear()
            list(reader.read_pages(pages.images))
            each = [*(seconds[stage] for stage in places), seconds.total()]
            columns.append([f"{1000 * value / len(pages.rows):.1f}" for value in each])
    heads = ["CPU milliseconds a page", *(pages.name for pages in sets)]
    print_table(heads, zip([*places, "All"], *columns, strict=True))


def peak(_, arguments):
    from int8_rates import rates

    found = rates(arguments.model)
    best = next(iter(found.values()))
    rows = [(name, f"{rate / 1e9:.0f}", f"{100 * rate / best:.0f}%") for name, rate in found.items()]
    print_table(["One thread", "Billion multiply-adds a second", "Of the peak"], rows)


def in_a_new_process(function, *given):
    with ProcessPoolExecutor(1, get_context("spawn"), cv2.setNumThreads, (1,)) as pool:
        return pool.submit(function, *given).result()


def pages_a_second(images, cores, arguments):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    reader = Reader(arguments.model, cores, arguments.device)
    list(reader.read_pages(images[:2]))
    started = time.perf_counter()
    return sum(1 for _ in reader.read_pages(images)) / (time.perf_counter() - started)


def cores(sets, arguments):
    """Medians of rounds in turn, since the machine's speed drifts. Short sets are repeated to one length."""
    rows = []
    for pages in sets:
        images = list(islice(cycle(pages.images), _PAGES_A_ROUND))
        rounds = [
            [in_a_new_process(pages_a_second, images, count, arguments) for count in (1, 2)]
            for _ in range(arguments.rounds)
        ]
        one, two = map(statistics.median, zip(*rounds, strict=True))
        gain = statistics.median(both / alone for alone, both in rounds)
        rows.append((pages.name, f"{one:.2f}", f"{two:.2f}", f"{gain:.2f}x"))
    print_table(["Pages a second", "One core", "Two cores", "Gain"], rows)


def cold(sets, arguments):
    """Whole commands on the first set's pages. An untimed run first compiles bytecode, as pip does."""
    ours = [Path(sys.executable).with_name("glyphline"), "read", "--model", arguments.model]
    commands = {
        "glyphline": lambda image: [*ours, "--device", arguments.device, image],
        "tesseract": lambda image: ["tesseract", image, "-"],
        "tesseract, one thread": lambda image: ["env", "OMP_THREAD_LIMIT=1", "tesseract", image, "-"],
    }
    seconds = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
        for image in sets[0].images[:1] + sets[0].images[:7]:
            for name, command in commands.items():
                started = time.perf_counter()
                subprocess.run(command(image), env=environment, capture_output=True, check=True)
                seconds[name].append(time.perf_counter() - started)
    rows = [(name, f"{statistics.median(times[1:]):.2f}") for name, times in seconds.items()]
    print_table([f"Whole command on a page of {sets[0].name}", "Median seconds"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", nargs="+", type=Path, help="a page label file for each set")
    parser.add_argument("--part", action="append", choices=PARTS, help="repeatable; default: all")
    parser.add_argument("--model", default="default")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--limit", type=int, help="only the first pages of each set")
    parser.add_argument("--rounds", type=int, default=3, help="for the cores part")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)  # As the commands do.
    sets = [PageSet.load(labels, arguments.limit) for labels in arguments.labels]
    for part in (stages, peak, cores, cold):
        if part.__name__ in (arguments.part or PARTS):
            part(sets, arguments)


if __name__ == "__main__":
    main()
