"""The plugin, in the real OCRmyPDF. Each run is a process, since OCRmyPDF changes global settings."""

import io
import os
import pickle
import re
import shutil
import subprocess
import sys

import img2pdf
import numpy as np
import pikepdf
import pytest
from drawing import draw_at, draw_page
from outputs import test_pdf_scripts as scripts
from outputs.test_pdf_turned import SIDE, lines_at, smudged
from pdf_making import bounds, ink_bounds, loaded, pdfium_text, pdftotext
from PIL import Image

from glyphline import Page
from glyphline.decoding.bidirectional import has_right_to_left
from glyphline.models.store import EMBEDDED

LETTER = [
    "Dear reader, thank you for the letter",
    "that you sent to our office last week",
    "We have read it with great care and",
    "will answer each point in good time",
    "Please keep this page for your records",
    "and bring it when you come to see us",
    "The office opens at nine every morning",
]
CHINESE = "我们的工作时间"
SPY = """
import sys, ocrmypdf

@ocrmypdf.hookimpl
def filter_ocr_image(page):
    print("rasters:", len(list(page.work_folder.glob("*_rasterize.png"))), file=sys.stderr)
"""
GIVEN_PAGES = """
import pathlib, pickle
from glyphline.page_reader import PageReader

pages = pickle.loads(pathlib.Path("pages.pickle").read_bytes())
PageReader.read = lambda *_: pages.pop(0)
"""


def scan(*images, rotate=()):
    """A PDF of the images. `rotate` gives the first pages a /Rotate."""
    files = [io.BytesIO() for _ in images]
    for image, file in zip(images, files, strict=True):
        image.save(file, "PNG", dpi=(150, 150))
    result = io.BytesIO()
    with pikepdf.open(io.BytesIO(img2pdf.convert([file.getvalue() for file in files]))) as pdf:
        for page, degrees in zip(pdf.pages, rotate, strict=False):
            page.Rotate = degrees
        pdf.save(result)
    return result.getvalue()


def letter(clockwise=0):
    return draw_page(LETTER, 30).rotate(-clockwise, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


def lines_by_page(text):
    return [[line for line in page.splitlines() if line] for page in text.split("\f")]


def text_is_on_ink(page):
    corners = [corner for line in page.embedded for corner in line.quad]
    return np.abs(bounds(corners) - ink_bounds(page.pixels)).max() < 12


@pytest.fixture
def python(tmp_path):
    """Runs Python where Ghostscript is installed and Tesseract is not."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/gs").symlink_to(shutil.which("gs"))

    def run(source, *arguments, code=0):
        (tmp_path / "in.pdf").write_bytes(source)
        environment = {**os.environ, "PATH": str(tmp_path / "bin")}
        result = subprocess.run(
            [sys.executable, *arguments], capture_output=True, encoding="utf-8", cwd=tmp_path, env=environment
        )
        assert result.returncode == code, result.stderr
        return result.stderr

    return run


@pytest.fixture
def ocrmypdf(python):
    def run(source, *flags, code=0):
        plugin = ["-m", "ocrmypdf", "--plugin", "glyphline.ocrmypdf"]
        return python(source, *plugin, *flags, "in.pdf", "out.pdf", code=code)

    return run


def test_pages_are_turned_upright_whatever_their_own_rotation(ocrmypdf, tmp_path):
    blank = Image.new("L", (300, 300), 255)
    source = scan(
        letter(),
        letter(90),
        letter(),
        letter(90).convert("L"),
        letter(180),
        letter(270),
        blank,
        rotate=[90, 90],
    )
    ocrmypdf(source, "--rotate-pages", "--jobs", "3", "--sidecar", "out.txt")
    with pikepdf.open(tmp_path / "out.pdf") as pdf:
        assert [page.rotation for page in pdf.pages] == [0, 270, 0, 270, 180, 90, 0]
        assert "Glyphline" in str(pdf.docinfo.Creator)
    assert lines_by_page((tmp_path / "out.txt").read_text("utf-8")) == [LETTER] * 6 + [[]]
    assert lines_by_page(pdftotext(tmp_path / "out.pdf")) == [LETTER] * 6
    assert all(map(text_is_on_ink, loaded(tmp_path / "out.pdf")[:6]))


def test_pages_are_levelled_in_worker_processes(ocrmypdf, tmp_path, reader):
    source = scan(letter(4), letter(88), draw_page(["One line"]))
    ocrmypdf(source, "--deskew", "--rotate-pages", "--jobs", "2", "--no-use-threads")
    assert all(abs(page.angle) < 0.5 for page in reader.read(tmp_path / "out.pdf", redo=True).pages)
    assert lines_by_page(pdftotext(tmp_path / "out.pdf")) == [LETTER, LETTER, ["One line"]]


def test_a_page_that_replaces_the_scan_is_whole_and_compressed(ocrmypdf, tmp_path):
    source = scan(letter(90))
    ocrmypdf(source, "--force-ocr", "--rotate-pages", "--optimize", "0")
    [page], upright = loaded(tmp_path / "out.pdf"), np.asarray(letter().convert("L"))
    assert page.pixels.shape == upright.shape and text_is_on_ink(page)
    assert (tmp_path / "out.pdf").stat().st_size < len(source) + 15_000


def test_uncompressed_rasters_do_not_pile_up(ocrmypdf, tmp_path):
    (tmp_path / "spy.py").write_text(SPY)
    log = ocrmypdf(scan(letter(), letter(), letter()), "--plugin", "spy.py", "--jobs", "1")
    assert re.findall(r"rasters: (\d+)", log) == ["1"] * 3


def test_columns_of_upright_characters_are_not_turned(ocrmypdf, tmp_path):
    text = CHINESE + "是上午九点"
    places = [(40 + 70 * column, 30 + 42 * row, char) for column in range(4) for row, char in enumerate(text)]
    ocrmypdf(scan(draw_at((340, 580), places, 40)), "--rotate-pages", "-l", "chi_sim_vert")
    with pikepdf.open(tmp_path / "out.pdf") as pdf:
        assert pdf.pages[0].rotation == 0
    assert pdfium_text(tmp_path / "out.pdf").count(text) == 4


@pytest.mark.parametrize("backend", ["auto", "ghostscript"])
def test_pdf_a_keeps_chinese_text(ocrmypdf, tmp_path, backend):
    source = scan(draw_page([CHINESE, "Total 25 €"], 40))
    log = ocrmypdf(source, "--output-type", "pdfa", "--pdfa-backend", backend, "-l", "chi_sim+eng")
    assert ("skipping Ghostscript" in log) == (backend == "auto")
    with pikepdf.open(tmp_path / "out.pdf") as pdf:
        assert pdf.open_metadata().pdfa_status == "2B"
    assert lines_by_page(pdftotext(tmp_path / "out.pdf")) == [[CHINESE, "Total 25 €"]]


@pytest.mark.parametrize("backend", ["auto", "ghostscript"])
def test_every_script_copies_out_of_pdf_a(ocrmypdf, tmp_path, backend):
    texts = [scripts.RIGHTWARD, scripts.LEFTWARD, scripts.MIXED]
    read = [scripts.lines_read(each, degrees) for each in texts for degrees in (0, 1.5)]
    read.append(lines_at(90, scripts.COLUMNS, 1, vertical=True))
    pages = [Page("scan", 1, SIDE, SIDE, tuple(lines)) for lines in read]
    (tmp_path / "pages.pickle").write_bytes(pickle.dumps(pages))
    (tmp_path / "given.py").write_text(GIVEN_PAGES)
    flags = f"--plugin given.py --jobs 1 --output-type pdfa --pdfa-backend {backend}"
    ocrmypdf(scan(*map(smudged, read)), *flags.split())

    path, wanted = tmp_path / "out.pdf", [[line.text for line in lines] for lines in read]
    assert [[line.text for line in page.embedded] for page in loaded(path)] == wanted
    for number, (lines, copied) in enumerate(zip(wanted, pdfium_text(path).split("\f"), strict=True), 1):
        # Ghostscript 10.0 drops the /ActualText that puts the signs of such lines right.
        loses_signs = backend == "ghostscript" and has_right_to_left(copied)
        key = scripts.words_and_numbers if loses_signs else list
        assert key(copied.split()) == key(" ".join(lines).split())
        key = scripts.words_and_numbers if lines == scripts.MIXED else list
        assert key(scripts.in_poppler(path, "-f", str(number), "-l", str(number))) == key(lines)


def test_redo_replaces_an_old_layer(ocrmypdf, tmp_path, reader):
    (tmp_path / "old.pdf").write_bytes(reader.read(scan(letter())).to_pdf())
    ocrmypdf((tmp_path / "old.pdf").read_bytes(), "--redo-ocr")
    ocrmypdf((tmp_path / "out.pdf").read_bytes(), "--redo-ocr")
    assert lines_by_page(pdfium_text(tmp_path / "out.pdf")) == [LETTER]
    assert pdftotext(tmp_path / "out.pdf", "-raw").splitlines() == LETTER


def test_every_language_of_the_default_model_may_be_named_at_once(ocrmypdf, tmp_path):
    languages = "eng+rus+ukr+bul+srp+kaz+ell+grc+ara+fas+heb+hin+mar+nep+tha+jpn+jpn_vert+kor+vie+chi_tra"
    ocrmypdf(scan(letter()), "-l", languages)
    assert lines_by_page(pdftotext(tmp_path / "out.pdf")) == [LETTER]


def test_another_model_is_taken_at_its_word(ocrmypdf, tmp_path):
    ocrmypdf(scan(draw_page(["ありがとうございます"], 40)), "-l", "tam", "--glyphline-model", "ja")
    assert pdftotext(tmp_path / "out.pdf") == "ありがとうございます"


@pytest.mark.parametrize(
    ("flags", "code", "cause"),
    [
        ("-l tam+rus+kat", 3, "does not read tam+kat; name a model that does with --glyphline-model"),
        ("--glyphline-model nowhere", 3, "nowhere: neither a model folder"),
        ("--ocr-engine tesseract", 1, "leave out the plugin"),
    ],
)
def test_a_refusal_is_one_line(ocrmypdf, tmp_path, flags, code, cause):
    [line] = ocrmypdf(scan(letter()), *flags.split(), code=code).splitlines()
    assert cause in line and not (tmp_path / "out.pdf").exists()


@pytest.mark.parametrize("flags", ["--ocr-engine none", "--tesseract-timeout 0"])
def test_reading_can_be_left_out(ocrmypdf, tmp_path, flags):
    ocrmypdf(scan(letter()), *flags.split())
    assert pdftotext(tmp_path / "out.pdf") == ""


def test_its_own_renderer_works_too_and_tesseracts_options_are_named(ocrmypdf, tmp_path):
    log = ocrmypdf(scan(letter()), "--pdf-renderer", "fpdf2", "--tesseract-pagesegmode", "6")
    assert re.findall("(--.*) has no effect", log) == ["--tesseract-pagesegmode"]
    assert lines_by_page(pdftotext(tmp_path / "out.pdf")) == [LETTER]
    assert text_is_on_ink(loaded(tmp_path / "out.pdf")[0])


def test_the_call_that_paperless_makes(python, tmp_path):
    arguments = {
        "use_threads": True,
        "jobs": 2,
        "language": "eng+rus",
        "progress_bar": False,
        "skip_text": True,
        "deskew": True,
        "rotate_pages": True,
        "rotate_pages_threshold": 12.0,
        "sidecar": "out.txt",
        "plugins": ["glyphline.ocrmypdf"],
        "glyphline_model": str(EMBEDDED["latin"]),
    }
    python(scan(letter(182)), "-c", f"import ocrmypdf; ocrmypdf.ocr('in.pdf', 'out.pdf', **{arguments!r})")
    assert (tmp_path / "out.txt").read_text("utf-8").splitlines() == LETTER
    assert lines_by_page(pdftotext(tmp_path / "out.pdf")) == [LETTER]
