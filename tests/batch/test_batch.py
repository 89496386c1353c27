import asyncio
import errno
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
import unicodedata
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pikepdf
import psutil
import pytest
from drawing import draw_page
from pdf_making import one_page, text_at
from typer.testing import CliRunner
from typesetting import block, page, table

from glyphline import Reader, outputs
from glyphline.batch import report, state, steps
from glyphline.batch.job import Job
from glyphline.cli.main import app
from glyphline.core.errors import GlyphlineError, NothingFoundError
from glyphline.decoding import LanguageModel
from glyphline.models.store import EMBEDDED
from glyphline.options import ReaderOptions
from glyphline.outputs import Format
from glyphline.workers import process
from glyphline.workers.pool import WorkerDied

# Loaded by every process of a real run: it logs the pages read, and makes files with certain names misbehave.
FAULTS = """
import ctypes, os, pathlib
from glyphline import Reader
from glyphline.inputs import opening

def misbehave(place):
    if "crash" + place[0] in place[1]:
        os.kill(os.getpid(), 9)
    if "hang" + place[0] in place[1] and not os.path.exists("mended"):
        pathlib.Path("hanging").touch()
        ctypes.PyDLL(None).sleep(600)  # With the GIL held, as a decoder in an endless loop.

def page_count(origin, real=opening.page_count):
    misbehave(("-counting", origin.name))
    return real(origin)

def read_pages(self, sources, real=Reader.read_pages, **options):
    for page in real(self, sources, **options):
        misbehave((f"-on-{page.number}", os.path.basename(page.source)))
        with open("read.log", "a") as log:
            log.write(f"{page.number}\\n")
        yield page

opening.page_count, Reader.read_pages = page_count, read_pages
"""


def draw(path, *texts):
    """A page for each text."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    first, *others = [draw_page([text], 32) for text in texts or ["Hello"]]
    first.save(path, **({"save_all": True, "append_images": others} if others else {}))
    return path


def numbered(count):
    return [f"Page {100 + number}" for number in range(1, count + 1)]


def listing(folder="out"):
    paths = (path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file())
    return sorted(path.as_posix() for path in paths if ".glyphline" not in path.parts)


def leftovers():
    names = {path.name for path in Path("out/.glyphline").rglob("*") if path.is_file()}
    return names - {"state.sqlite", "failures.txt"}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class WorkerInThisProcess:
    def __init__(self, new_steps):
        self.steps = new_steps()

    async def run(self, step, arguments):
        await asyncio.sleep(0)
        return self.steps.run(step, arguments)

    def kill(self):
        pass


@pytest.fixture
def batch(monkeypatch):
    """The command without its processes, which take a second each to start. `.pages` is how many it read."""
    monkeypatch.setattr(process, "ProcessWorker", WorkerInThisProcess)

    def run(*arguments, code=0, threads=1):
        result = CliRunner().invoke(app, ["batch", "-o", "out", f"--threads={threads}", *map(str, arguments)])
        if not isinstance(result.exception, SystemExit | None):
            raise result.exception
        assert result.exit_code == code, result.stderr
        result.pages = int(re.findall(r"(\d+) pages read", result.stderr)[-1])
        return result

    return run


@pytest.fixture
def faults(tmp_path, monkeypatch):
    (tmp_path / "faults").mkdir()
    (tmp_path / "faults/sitecustomize.py").write_text(FAULTS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "faults"), prepend=os.pathsep)


def test_the_tree_is_mirrored_and_no_output_overwrites_another(batch, reader):
    names = ["a/1.png", "b/1.png", "a/1.jpg", "a b/café 发票.png", os.fsdecode(b"\xff.png")]
    for name, text in zip(names, numbered(5), strict=True):
        draw(Path("in", name), text)
    draw("in/.hidden/1.png")
    assert batch("in", "in/a", "in/b/1.png").pages == 5
    assert listing() == sorted(f"{name}.txt" for name in names)
    texts = [Path("out", f"{name}.txt").read_text("utf-8").strip() for name in names]
    assert texts == [reader.read(Path("in", name)).text for name in names]
    assert len(set(texts)) == 5
    assert not leftovers()


def test_names_stay_apart_across_runs_and_letter_case(batch):
    names = ["a/é.png", "b/é.png", "c/É.PNG", "d/e\u0301.png", f"e/{'n' * 251}.png"]
    for name in names:
        batch(draw(name), "--format", "jsonl")
    assert len({unicodedata.normalize("NFC", name).lower() for name in listing()}) == len(names)
    assert {json.loads(Path("out", name).read_bytes())["source"] for name in listing()} == set(names)
    assert batch(*names, "--format", "jsonl").pages == 0


@pytest.mark.parametrize("name", ["one.png", "three.tif", "three.pdf"])
def test_outputs_are_those_of_reading_directly(batch, reader, name):
    draw(name, *numbered(1 if name == "one.png" else 3))
    batch(name, *(f"--format={format}" for format in Format), threads=2)
    document = reader.read(name)
    for format in Format:
        with suppress(NothingFoundError):
            outputs.write(
                format, document.pages, Path("direct", (name + format.suffix).replace(".pdf.pdf", ".pdf"))
            )
    assert listing() == listing("direct")
    for path in listing():
        if not path.endswith((".pdf", ".page.xml")):  # These hold the time of writing.
            assert Path("out", path).read_bytes() == Path("direct", path).read_bytes(), path
    assert reader.read(f"out/{name.removesuffix('.pdf')}.pdf").text.split() == document.text.split()


@pytest.fixture
def laid_out(monkeypatch):
    """Every page is read as these blocks."""
    blocks = [block("header", "Bank"), block("figure"), table([["Item", "Sum"], ["Tea", "9.50"]])]
    read_pages = Reader.read_pages

    def with_blocks(*arguments, **options):
        made = page(*blocks)
        return (replace(it, lines=made.lines, layout=made.layout) for it in read_pages(*arguments, **options))

    monkeypatch.setattr(Reader, "read_pages", with_blocks)
    return blocks


def test_tables_and_figures_of_stored_pages_are_written(batch, laid_out):
    batch(draw("a.tif", "One", "Two"), "--format=markdown", "--format=csv", "--figures")
    figures = [f"a.tif.figures/000{n}-a-p{n}-b2.png" for n in (1, 2)]
    assert listing() == ["a.tif.csv", *figures, "a.tif.md"]
    assert Path("out/a.tif.csv").read_text() == "Item,Sum\nTea,9.50\nTea,9.50\n"
    assert re.findall(r"]\((.*)\)", Path("out/a.tif.md").read_text()) == figures


def test_a_pdf_keeps_its_name_where_that_is_free(batch):
    for name in ("a.png", "a.png.pdf", "B.PDF", "c.pdf"):
        draw(Path("in", name))
    batch("in", "--format=pdf")
    assert listing() == ["B.PDF", "a.png.pdf", "a.png.pdf.pdf", "c.pdf"]
    Path("out/.glyphline/state.sqlite").unlink()
    batch("in", "--format=pdf")
    assert len(listing()) == 4


def test_a_pdf_never_takes_the_name_of_an_input(batch):
    inputs = {path: path.read_bytes() for path in (draw("out/in/a.pdf"), draw("out/in/in/a.pdf", "Other"))}
    batch("out/in")
    batch("out/in", "--format=pdf")
    assert [name for name in listing() if name.endswith(".pdf")] == sorted(
        ["a.pdf", "in/a.pdf", "in/a.pdf.pdf", "in/in/a.pdf"]
    )
    assert all(path.read_bytes() == content for path, content in inputs.items())


def test_a_batch_into_its_own_folder_adds_the_extension(batch):
    content = draw("out/a.pdf").read_bytes()
    assert [batch("out", "--format=pdf").pages for _ in range(2)] == [1, 0]
    assert listing() == ["a.pdf", "a.pdf.pdf"] and Path("out/a.pdf").read_bytes() == content


def test_a_folder_with_the_doubled_names_of_earlier_releases_goes_on(batch):
    batch(draw("in/a.pdf").parent, "--format=pdf")
    Path("out/a.pdf").rename("out/a.pdf.pdf")
    with closing(sqlite3.connect("out/.glyphline/state.sqlite")) as database, database:
        database.execute("UPDATE outputs SET name = ?, folded = ?", [b"a.pdf.pdf"] * 2)
    assert batch("in", "--format=pdf").pages == 0
    draw("in/a.pdf", "Changed"), draw("in/b.pdf")
    assert batch("in", "--format=pdf").pages == 2 and listing() == ["a.pdf.pdf", "b.pdf"]


def test_upright_outdates_only_the_pdf(batch):
    draw_page(["A page on its side"], 32).rotate(90, expand=True).save("a.pdf")
    for flags, rotation in (((), 0), (("--upright",), 90)):
        assert batch("a.pdf", "--format=pdf", "--format=text", *flags).pages == 1
        with pikepdf.open("out/a.pdf") as pdf:
            assert pdf.pages[0].rotation == rotation
    assert batch("a.pdf").pages == 0


def test_results_that_were_made_without_blocks_are_outdated(batch, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("glyphline.batch.digests.JSONL_VERSION", 1)
        batch(draw("a.png"))
    assert batch("a.png").pages == 1


def test_an_option_of_markdown_outdates_only_markdown(batch, laid_out):
    assert batch(draw("a.png"), "--format=markdown", "--format=text").pages == 1
    assert "Bank" not in Path("out/a.png.md").read_text()
    assert batch("a.png", "--format=markdown", "--running-heads").pages == 1
    assert Path("out/a.png.md").read_text().startswith("Bank")
    assert batch("a.png", "--format=markdown", "--format=text", "--running-heads").pages == 0


def test_a_file_without_a_table_gets_a_note_its_other_outputs_and_no_stale_table(batch, laid_out):
    arguments = "--format=xlsx", "--format=markdown", "--figures"
    batch(draw("a.png"), *arguments)
    assert len(listing()) == 3
    laid_out[:] = ["Only text."]
    assert "a.png: no table was found" in batch(draw("a.png", "Changed"), *arguments).stderr
    assert listing() == ["a.png.md"] and batch("a.png", *arguments).pages == 0


def test_bad_files_are_listed_with_causes_and_the_rest_is_read(batch):
    good = draw("in/good.png")
    Path("in/cut.png").write_bytes(good.read_bytes()[:300])
    Path("in/empty.png").touch()
    Path("in/two\nlines.jpg").write_text("not an image")
    os.mkfifo("in/pipe.png")
    Path("bare").mkdir()
    result = batch("in", "missing.png", "bare", code=1)
    assert listing() == ["in/good.png.txt"]
    listed = Path("out/.glyphline/failures.txt").read_text().splitlines()
    causes = dict(line.split(": ", 1) for line in listed)
    assert set(causes) == {
        "in/cut.png",
        "in/empty.png",
        "in/two\\nlines.jpg",
        "in/pipe.png",
        "missing.png",
        "bare",
    }
    assert "empty" in causes["in/empty.png"]
    assert all(f"glyphline: {line}\n" in result.stderr for line in listed)
    batch(good)
    assert not Path("out/.glyphline/failures.txt").exists()


def test_a_password_opens_a_pdf_and_is_not_stored(batch):
    with pikepdf.open(draw("plain.pdf", *numbered(2))) as pdf:
        pdf.save("locked.pdf", encryption=pikepdf.Encryption(user="open-sesame", owner="other"))
    assert re.search("locked.pdf: .*password", batch("locked.pdf", code=1).stderr)
    assert batch("locked.pdf", "--password", "open-sesame").pages == 2
    assert not any(b"open-sesame" in path.read_bytes() for path in Path("out").rglob("*") if path.is_file())


def test_only_what_is_outdated_is_read_again(batch):
    changed, same = draw("in/a.bmp", "Page 101"), draw("in/b.tif", *numbered(3))
    assert [batch("in").pages, batch("in").pages] == [4, 0]
    same.touch()
    assert batch("in").pages == 0

    before, text = changed.stat(), Path("out/a.bmp.txt").read_text()
    draw(changed, "Page 747")
    os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert changed.stat().st_size == before.st_size
    assert batch("in").pages == 1
    assert Path("out/a.bmp.txt").read_text() != text

    Path("out/b.tif.txt").unlink()
    assert batch("in").pages == 3
    for option, pages in [("--single-line", 4), ("--redo", 4), ("--pages=1,3-9", 3)]:
        assert [batch("in", option).pages, batch("in", option).pages] == [pages, 0]
    assert "selects none" in batch("in", "--pages=9", code=1).stderr


def test_force_ocr_reads_again_and_leaves_the_digests_of_other_runs_as_they_were(batch):
    def is_embedded():
        return json.loads(Path("out/a.pdf.jsonl").read_text())["lines"][0]["embedded"]

    Path("a.pdf").write_bytes(one_page(text_at(20, 100, "Monday")))
    assert batch("a.pdf", "--format=jsonl").pages == 1 and is_embedded()
    assert batch("a.pdf", "--format=jsonl", "--force-ocr").pages == 1 and not is_embedded()
    assert batch("a.pdf", "--format=jsonl", "--force-ocr").pages == 0
    assert (
        Job(Path(), (), ReaderOptions(), "engine").recipe("content", Format.text)
        == "393af58cbe05e5ad67240176919542b7"
    )  # By 0.6.0.


def test_decoding_and_ensembles_give_what_read_gives(batch, glyphline):
    draw("a.tif", "Total 44.25", "Paid 50.00")
    arguments = ["a.tif", "--format=json", "--pattern", r"\d+\.\d\d", "--n-best=2", "--ensemble=latin"]
    batch(*arguments)
    stored = Path("out/a.tif.json").read_text()
    assert stored == glyphline("read", *arguments).stdout
    assert [page["text"] for page in json.loads(stored)["pages"]] == ["44.25", "50.00"]
    with pytest.raises(GlyphlineError, match="alphabet lacks"):
        batch("a.tif", "--allow=ჟ")


def test_every_option_and_the_content_of_its_file_is_in_the_digest(batch):
    def reads_once(*options):
        return [batch("a.png", *options).pages for _ in range(2)] == [1, 0]

    draw("a.png")
    given = []
    for option in [
        "--region=0,0,200,90",
        "--ensemble=latin",
        "--allow=a-zH",
        "--tolerance=4",
        "--validator=luhn",
    ]:
        given.append(option)
        assert reads_once(*given), option
    for word in ("Hello", "Hallo"):
        Path("words.txt").write_text(word)
        assert reads_once("--lexicon=words.txt")
    for word in ("Hello", "Hallo"):
        LanguageModel.build([word]).save("lm.json")
        assert reads_once("--lm=lm.json")


def damaged(whole, path, numbers):
    with pikepdf.open(whole) as pdf:
        for number in numbers:
            pdf.pages[number - 1].Contents.write(b"no Flate data", filter=pikepdf.Name.FlateDecode)
        pdf.save(path, stream_decode_level=pikepdf.StreamDecodeLevel.none)


@pytest.mark.parametrize("threads", [1, 3])
def test_every_lost_page_is_named_and_the_others_are_written(batch, threads):
    damaged(draw("whole.pdf", *numbered(7)), "a.pdf", (2, 3, 7))
    for pages_read in (4, 0):
        result = batch("a.pdf", "--format=jsonl", "--format=pdf", code=1, threads=threads)
        listed = Path("out/.glyphline/failures.txt").read_text().splitlines()
        assert [line.split(": ")[:2] for line in listed] == [["a.pdf", f"page {n}"] for n in (2, 3, 7)]
        assert result.pages == pages_read and "1 failed" in result.stderr
        assert "a.pdf: written without the pages that failed" in result.stderr
        rows = Path("out/a.pdf.jsonl").read_bytes().splitlines()
        assert [json.loads(row)["page"] for row in rows] == [1, 4, 5, 6]
    with pikepdf.open("out/a.pdf") as pdf:
        assert len(pdf.pages) == 7
    assert batch("a.pdf", "--format=jsonl", "--pages=1,4-6").pages == 0 and not leftovers()


def test_a_part_gives_way_to_the_whole_and_never_replaces_it(batch):
    def pages_after(damaged_pages, code):
        damaged("whole.pdf", "a.pdf", damaged_pages)
        batch("a.pdf", "--format=jsonl", code=code)
        return [json.loads(row)["page"] for row in Path("out/a.pdf.jsonl").read_bytes().splitlines()]

    damaged(draw("whole.pdf", *numbered(3)), "a.pdf", [1, 2, 3])
    assert batch("a.pdf", "--format=jsonl", code=1).pages == 0 and listing() == []
    assert pages_after([1, 2], code=1) == [3]
    assert pages_after([2], code=1) == [1, 3]
    assert pages_after([], code=0) == [1, 2, 3]
    assert pages_after([3], code=1) == [1, 2, 3]


def test_a_model_is_known_by_its_content(batch):
    batch(draw("a.png"))
    shutil.copytree(EMBEDDED["default"], "model")
    assert batch("a.png", "--model", "model").pages == 0
    manifest = json.loads(Path("model/model.json").read_bytes())
    manifest["detector"]["threshold"] = 0.123
    Path("model/model.json").write_text(json.dumps(manifest))
    assert batch("a.png", "--model", "model").pages == 1


@pytest.mark.parametrize("folder", ["in/out", "in"])
def test_outputs_are_not_taken_for_inputs(batch, folder):
    draw("in/a.png")
    arguments = ["-o", folder, "--format=overlay", "--format=labels"]
    batch("in", *arguments)
    before = listing("in")
    assert batch("in", *arguments).pages == 0
    assert "an output of" in batch(f"{folder}/a.png.overlay.png", *arguments, code=1).stderr
    assert listing("in") == before


def test_nothing_but_its_own_unedited_work_is_replaced(batch):
    for name in ["edited.png", "foreign.png", "input.png", "input.png.overlay.png"]:
        draw(f"out/{name}")
    Path("out/foreign.png.txt").write_text("mine")
    original = Path("out/input.png.overlay.png").read_bytes()
    stderr = batch("out", "--format=text", "--format=overlay", code=1).stderr
    assert stderr.count("was not written by this batch") == 2
    assert Path("out/foreign.png.txt").read_text() == "mine"
    assert Path("out/input.png.overlay.png").read_bytes() == original

    Path("out/edited.png.txt").write_text("corrected")
    batch("out/edited.png")
    assert "has been edited" in batch("out/edited.png", "--single-line", code=1).stderr
    assert Path("out/edited.png.txt").read_text() == "corrected"


def test_a_folder_of_outputs_is_replaced_whole_unless_edited(batch):
    for count in (3, 2, 1, 2):
        batch(draw("a.tif", *numbered(count)), "--format=page")
        assert len(listing()) == count
    Path("out/a.tif.page.xml/notes.txt").write_text("mine")
    batch(draw("a.tif", *numbered(3)), "--format=page", code=1)
    assert "a.tif.page.xml/notes.txt" in listing()


def test_a_full_disk_stops_the_batch_and_the_next_run_goes_on(batch, monkeypatch):
    def write_text(path, text, real=steps.write_text):
        if path.stem == "4":
            raise OSError(errno.ENOSPC, "No space left on device")
        real(path, text)

    draw("in/long.tif", *numbered(5))
    draw("in/next.png")
    with monkeypatch.context() as patch, pytest.raises(GlyphlineError, match="the disk is full"):
        patch.setattr(steps, "write_text", write_text)
        batch("in")
    assert listing() == []
    assert batch("in").pages == 2 + 1
    assert not leftovers()


@pytest.mark.parametrize("records", [1, 2])
def test_a_stop_on_either_side_of_the_move_is_recovered(batch, monkeypatch, reader, records):
    def record(self, source, format, recipe, *digests, real=state.State.record):
        if recipe is None:
            real(self, source, format, recipe, *digests)
        if recipe or records == 1:
            raise GlyphlineError("stopped")

    batch(draw("a.png", "Page 101"))
    with monkeypatch.context() as patch, pytest.raises(GlyphlineError, match="stopped"):
        patch.setattr(state.State, "record", record)
        batch(draw("a.png", "Page 202"))
    batch(draw("a.png", "Page 101"))
    assert Path("out/a.png.txt").read_text().strip() == reader.read("a.png").text


def test_a_file_that_changes_while_it_is_read_fails(batch, monkeypatch):
    def write_text(path, text, real=steps.write_text):
        real(path, text)
        draw("a.tif", *numbered(4))

    draw("a.tif", *numbered(3))
    with monkeypatch.context() as patch:
        patch.setattr(steps, "write_text", write_text)
        assert "a.tif: " in batch("a.tif", code=1).stderr
    assert listing() == []
    assert batch("a.tif").pages == 4


def test_a_long_pdf_is_spread_over_all_workers_and_outlives_most_of_them(batch, monkeypatch):
    readers, doomed = [], []

    class Worker(WorkerInThisProcess):
        def __init__(self, new_steps):
            super().__init__(new_steps)
            if len(doomed) < 3:
                doomed.append(self)

        async def run(self, step, arguments):
            if len(readers) >= 11 and self in doomed:  # As when a node is lost, with its idle workers.
                raise WorkerDied("lost")
            if step == "keep_pages":
                readers.append(self)
            return await super().run(step, arguments)

    monkeypatch.setattr(process, "ProcessWorker", Worker)
    assert batch(draw("a.pdf", *numbered(12)), "--format=jsonl", threads=3).pages == 12
    assert set(readers) >= set(doomed)
    rows = Path("out/a.pdf.jsonl").read_bytes().splitlines()
    assert [json.loads(row)["page"] for row in rows] == list(range(1, 13))


def test_progress_and_notes_are_printed(batch, monkeypatch):
    def page_object(page, real=steps.page_object):
        return {**real(page), "notes": ["look at this"]}

    monkeypatch.setattr(steps, "page_object", page_object)
    monkeypatch.setattr(report, "LOG_SECONDS", -1)
    result = batch(draw("a.tif", *numbered(2)))
    assert re.search(r"about \d+:\d\d:\d\d left.* 1 pages read", result.stderr)
    assert "glyphline: a.tif, page 2: look at this\n" in result.stderr
    assert not result.stdout


def test_state_that_is_newer_or_damaged_is_refused_and_lost_state_is_rebuilt(batch):
    batch(draw("a.png"))
    path = Path("out/.glyphline/state.sqlite")
    with closing(sqlite3.connect(path)) as database:
        database.execute(f"PRAGMA user_version = {state.STATE_VERSION + 1}")
    with pytest.raises(GlyphlineError, match="newer Glyphline"):
        batch("a.png")
    path.write_bytes(b"damaged" * 100)
    with pytest.raises(GlyphlineError, match="damaged; delete it"):
        batch("a.png")
    path.unlink()
    assert [batch("a.png").pages, batch("a.png").pages] == [1, 0]


def test_a_file_that_crashes_or_hangs_a_worker_fails_alone(glyphline, faults):
    for name in ["a.png", "crash-counting.png", "hang-counting.png", "z.png"]:
        draw(f"in/{name}")
    draw("in/crash-on-2.tif", *numbered(3))
    result = glyphline("batch", "in", "-o", "out", "--threads=2", "--timeout=8")
    assert result.returncode == 1
    assert listing() == ["a.png.txt", "z.png.txt"]
    assert sorted(Path("out/.glyphline/failures.txt").read_text().splitlines()) == [
        "in/crash-counting.png: opening it crashed the worker (Killed)",
        "in/crash-on-2.tif: page 2 crashed the worker (Killed)",
        "in/hang-counting.png: opening it took over 8 seconds; --timeout allows more",
    ]


def test_after_kill_9_only_the_missing_pages_are_read(glyphline, faults, reader):
    draw("in/a.png")
    long = draw("in/hang-on-4.pdf", *numbered(6))
    arguments = ["batch", "in", "-o", "out", "--threads=1"]
    with subprocess.Popen([sys.executable, "-m", "glyphline", *arguments]) as first:
        try:
            wait_until(lambda: Path("hanging").exists() or first.poll() is not None)
            workers = psutil.Process(first.pid).children(recursive=True)
            second = glyphline(*arguments)
        finally:
            first.kill()
    assert second.returncode == 1
    assert "another batch is writing to this folder" in second.stderr

    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert workers
    wait_until(lambda: all(map(has_ended, workers)))
    assert listing() == ["a.png.txt"]

    Path("mended").touch()
    Path("read.log").unlink()
    assert glyphline(*arguments).returncode == 0
    assert Path("read.log").read_text().split() == ["4", "5", "6"]
    assert Path("out/hang-on-4.pdf.txt").read_text().split() == reader.read(long).text.split()
    assert not leftovers()


def test_a_signed_pdf_gets_every_output_but_the_pdf(batch):
    with pikepdf.open(draw("plain.pdf")) as pdf:
        signature = pikepdf.Dictionary(Type=pikepdf.Name.Sig, ByteRange=[0, 1, 2, 3], Contents=b"signed")
        field = pdf.make_indirect(pikepdf.Dictionary(FT=pikepdf.Name.Sig, T="Signature", V=signature))
        field.Subtype, field.Rect, pdf.pages[0].Annots = pikepdf.Name.Widget, [0, 0, 0, 0], [field]
        pdf.Root.AcroForm = pikepdf.Dictionary(Fields=[field], SigFlags=3)
        pdf.save("a.pdf")
    results = [batch("a.pdf", "--format=pdf", "--format=text", code=1) for _ in range(2)]
    assert [result.pages for result in results] == [1, 0]
    assert re.search("a.pdf: .*signed", results[1].stderr)
    assert listing() == ["a.pdf.txt"]


@pytest.mark.parametrize(
    ("difference", "message"),
    [({"folder": Path("/elsewhere")}, "cannot see it"), ({"engine": "other"}, "another version")],
)
def test_a_worker_that_lacks_the_folder_or_the_model_stops_the_batch(batch, monkeypatch, difference, message):
    monkeypatch.setattr(
        steps, "BatchSteps", lambda job, real=steps.BatchSteps: real(replace(job, **difference))
    )
    with pytest.raises(GlyphlineError, match=message):
        batch(draw("a.png"))
