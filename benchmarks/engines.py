"""Times one engine in a process of its own: engines.py ENGINE RESULTS.json WARM_UP_IMAGE IMAGE...

Every engine has its default settings, starts from files, and may use all cores. Tesseract uses them by
reading a page on each, so its latency is that of one thread, and its memory is its largest process times
the cores.
"""

import csv
import json
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

Lines = list[dict[str, Any]]
Engine = Callable[[list[str]], list[Lines]]

CORES = len(os.sched_getaffinity(0))
LATENCY_PAGES = 3


def box(left: float, top: float, right: float, bottom: float) -> list[list[float]]:
    return [[left, top], [right, top], [right, bottom], [left, bottom]]


def glyphline(setting: str) -> Engine:
    from glyphline import Reader

    model, _, device = setting.partition("@")
    reader = Reader(model or "default", device=device or "cpu")
    return lambda images: [
        [{"text": line.text, "quad": line.quad} for line in page.lines] for page in reader.read_pages(images)
    ]


def faster_paddle(size: str) -> Engine:
    from faster_paddle import OcrEngine

    engine = OcrEngine(model_size=size, threads=CORES)  # Its own default leaves out hyper-threads.

    def read(images: list[str]) -> list[Lines]:
        contents = [Path(image).read_bytes() for image in images]
        results = engine.ocr_batch(contents) if len(contents) > 1 else [engine.ocr(contents[0])]
        return [
            [
                {"text": found["text"], "quad": box(*found["topLeftCoord"], *found["bottomRightCoord"])}
                for _, found in sorted(result["bounds"].items())
            ]
            for result in results
        ]

    return read


def rapidocr(_: str) -> Engine:
    from rapidocr import RapidOCR

    engine = RapidOCR()

    def read(image: str) -> Lines:
        result = engine(image)
        texts = getattr(result, "txts", None) or ()
        return [{"text": text, "quad": result.boxes[index].tolist()} for index, text in enumerate(texts)]

    return lambda images: list(map(read, images))


def tesseract(language: str) -> Engine:
    """One single-threaded process a core, which is the fastest way to run it."""

    def read(image: str) -> Lines:
        command = ["tesseract", image, "-", "-l", language or "eng", "tsv"]
        output = subprocess.run(
            command, env={**os.environ, "OMP_THREAD_LIMIT": "1"}, capture_output=True, check=True
        )
        lines: Lines = []
        for row in csv.DictReader(
            output.stdout.decode().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE
        ):
            left, top, width, height = (int(row[key]) for key in ("left", "top", "width", "height"))
            if row["level"] == "4":
                lines.append({"text": "", "quad": box(left, top, left + width, top + height)})
            elif row["level"] == "5":
                lines[-1]["text"] = f"{lines[-1]['text']} {row['text']}".strip()
        return lines

    pool = ThreadPoolExecutor(CORES)
    return lambda images: list(pool.map(read, images))


def timed(engine: Engine, images: list[str]) -> tuple[list[Lines], float]:
    started = time.perf_counter()
    return engine(images), time.perf_counter() - started


def peak_megabytes() -> float:
    """Not this process's rusage: Linux carries that over from the parent."""
    status = Path("/proc/self/status").read_text().split()
    own = int(status[status.index("VmHWM:") + 1])
    return max(own, CORES * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss) * 1024 / 1e6


def main() -> None:
    name, results, warm_up, *images = sys.argv[1:]
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    kind, _, setting = name.partition(":")
    engines = {
        "glyphline": glyphline,
        "faster-paddle": faster_paddle,
        "rapidocr": rapidocr,
        "tesseract": tesseract,
    }
    engine = engines[kind](setting)
    engine([warm_up])
    ready = time.time()
    pages, seconds = timed(engine, images)
    latency = statistics.median(timed(engine, [image])[1] for image in images[:LATENCY_PAGES])
    figures = {
        "ready": ready,
        "seconds": seconds,
        "latency": latency,
        "memory": peak_megabytes(),
        "pages": pages,
    }
    Path(results).write_text(json.dumps(figures))


if __name__ == "__main__":
    main()
