"""Images to one searchable PDF: Glyphline against OCRmyPDF, on the same pages and with all cores.

    python benchmarks/searchable_pdf.py IMAGE... [--language eng] [--rounds 3]

Each time is that of one whole command, start-up included. OCRmyPDF takes one file, so the images are first
wrapped in a PDF without recompression, outside its time. It runs without PDF/A conversion and optimisation,
which Glyphline does not do either. Needs Debian's `ocrmypdf` and `poppler-utils`.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from glyphline.core.result import Page
from glyphline.inputs.opening import open_pages
from glyphline.inputs.origin import Origin
from glyphline.outputs.pdf import write_pdf
from glyphline.workers.threads import allowed_cores


def wrap(images: list[Path], path: Path) -> int:
    """Write the images as a PDF without text, and return its number of pages."""
    pages = []
    for origin in map(Origin.of, images):
        for pending in open_pages(origin):
            loaded = pending.load()
            height, width = loaded.pixels.shape
            pages.append(Page(origin.name, pending.number, width, height, (), dpi=loaded.dpi, origin=origin))
    with path.open("wb") as stream:
        write_pdf(pages, stream)
    return len(pages)


def seconds(command: list[str | Path]) -> float:
    start = time.perf_counter()
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{command[0]} failed:\n{result.stderr}")
    return time.perf_counter() - start


def word_count(path: Path) -> int:
    return len(subprocess.run(["pdftotext", path, "-"], capture_output=True, check=True).stdout.split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("images", nargs="+", type=Path, metavar="IMAGE")
    parser.add_argument("--language", default="eng", help="Tesseract's language (default: eng)")
    parser.add_argument(
        "--rounds", type=int, default=3, help="turns for each; the median counts (default: 3)"
    )
    arguments = parser.parse_args()
    if missing := [name for name in ("ocrmypdf", "pdftotext") if not shutil.which(name)]:
        parser.error(f"{missing[0]} is not installed")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    cores = str(allowed_cores())
    with tempfile.TemporaryDirectory() as folder:
        wrapped = Path(folder, "images.pdf")
        pages = wrap(arguments.images, wrapped)
        ours = [sys.executable, "-m", "glyphline", "read", *arguments.images, "--overwrite", "-o"]
        theirs = ["ocrmypdf", "--jobs", cores, "--output-type", "pdf", "--optimize", "0"]
        commands = {"Glyphline": ours, "OCRmyPDF": [*theirs, "--language", arguments.language, wrapped]}
        times: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(arguments.rounds):
            for name, command in commands.items():
                times[name].append(seconds([*command, Path(folder, f"{name}.pdf")]))
        speeds = {name: pages / statistics.median(each) for name, each in times.items()}
        print(f"{pages} pages, {cores} cores, median of {arguments.rounds}")
        for name, speed in speeds.items():
            output = Path(folder, f"{name}.pdf")
            growth = (output.stat().st_size - wrapped.stat().st_size) / pages / 1000
            words = word_count(output)
            print(f"{name:<10} {speed:6.2f} pages a second, {growth:5.1f} KB more a page, {words} words")
        print(f"Ratio      {speeds['Glyphline'] / speeds['OCRmyPDF']:6.2f}")


if __name__ == "__main__":
    main()
