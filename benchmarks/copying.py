"""Turns pages clockwise, makes each a searchable PDF, and scores the order in which its text copies out.

    python benchmarks/copying.py IMAGE...

The score is the share of the letters and digits that Glyphline read that come out in the order in
which it read them. Needs Debian's `poppler-utils`.
"""

import argparse
import subprocess
import tempfile
import unicodedata
from pathlib import Path

import cv2
import pypdfium2 as pdfium
from rapidfuzz.distance import LCSseq
from turned import turned

from glyphline import Document, Reader
from glyphline.inputs.opening import load_image
from glyphline.outputs.pdf import write_text_only

ANGLES = (0, 0.5, -1, 2, -3, 5, -7, 10, 90, 180, 270)


def in_poppler(path: Path, *options: str) -> str:
    return subprocess.check_output(["pdftotext", *options, path, "-"], encoding="utf-8")


def copied(document: Document, reader: Reader, folder: Path) -> dict[str, str]:
    """The text of a one-page document, as each program gives it."""
    plain, upright, layer = (folder / f"{name}.pdf" for name in ("plain", "upright", "layer"))
    document.save(plain)
    document.save(upright, upright=True)
    with layer.open("wb") as stream:
        write_text_only(document.pages[0], stream)
    with pdfium.PdfDocument(plain) as pdf:
        in_pdfium = pdf[0].get_textpage().get_text_range()
    return {
        "PDFium": in_pdfium,
        "Glyphline": reader.read(plain).text,
        "`pdftotext -raw`": in_poppler(plain, "-raw"),
        "`pdftotext -layout`": in_poppler(plain, "-layout"),
        "`pdftotext`": in_poppler(plain),
        "`pdftotext`, with `--upright`": in_poppler(upright),
        "`pdftotext`, the plugin's layer": in_poppler(layer),
    }


def characters(text: str) -> str:
    """Its letters and digits. Programs differ in spaces, and in a hyphen that ends a line."""
    return "".join(char for char in unicodedata.normalize("NFC", text) if char.isalnum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("images", nargs="+", type=Path, metavar="IMAGE")
    parser.add_argument("--angles", nargs="+", type=float, default=ANGLES)
    arguments = parser.parse_args()
    reader, scores = Reader(), dict[str, list[float]]()
    with tempfile.TemporaryDirectory() as folder:
        for degrees in arguments.angles:
            read, texts = [], []
            for image in arguments.images:
                scan = cv2.imencode(".jpg", turned(load_image(image), degrees)[0])[1].tobytes()
                document = reader.read(scan)
                read.append(characters(document.text))
                texts.append(copied(document, reader, Path(folder)))
            for name in texts[0]:
                kept = sum(map(LCSseq.similarity, read, (characters(each[name]) for each in texts)))
                scores.setdefault(name, []).append(100 * kept / sum(map(len, read)))
    print(f"| In | {' | '.join(f'{degrees:g}°' for degrees in arguments.angles)} |")
    print("|---" * (len(arguments.angles) + 1) + "|")
    for name, row in scores.items():
        print(f"| {name} | {' | '.join(f'{score:.1f}' for score in row)} |")


if __name__ == "__main__":
    main()
