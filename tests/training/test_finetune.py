"""Fine-tuning. Budgets are in steps here, so that no result depends on the machine's speed."""

import contextlib
import json
import random
import shutil
import tempfile
from dataclasses import replace

import lmdb
import pytest
import torch
from drawing import LATIN_FONT, draw_at, draw_page, font
from PIL import ImageDraw, ImageFont

from glyphline import DataError, ModelError, Reader
from glyphline.cli.finetune import _is_fonts
from glyphline.core import geometry
from glyphline.core.alphabets import is_han
from glyphline.labels import Box, format_row
from glyphline.models.store import EMBEDDED
from glyphline.training.finetuning import delivery, exams, tuning
from glyphline.training.finetuning.checking import digest
from glyphline.training.finetuning.job import Job, Score
from glyphline.training.finetuning.lessons import load_lessons
from glyphline.training.weights import load_weights

HEBREW = ["שלום", "לומד", "משל", "דלת", "תודה", "מלה", "שדה", "למה"]


def write_lines(folder, rows):
    """Each row is what is drawn and what it is labelled."""
    for number, (drawn, _) in enumerate(rows):
        draw_page([drawn]).save(folder / f"{number}.png")
    path = folder / "labels.txt"
    path.write_text("".join(format_row(f"{n}.png", label) for n, (_, label) in enumerate(rows)), "utf-8")
    return path


def test_pages_teach_a_new_sign_and_where_lines_are(tmp_path, small):
    rng, rows = random.Random(0), []
    for number in range(8):
        placed = [(20, 20 + 50 * row, f"Part ♣{rng.randrange(1000)} fits") for row in range(5)]
        draw_at((320, 280), placed).save(tmp_path / f"{number}.png")
        boxes = [
            Box(t, geometry.rectangle(x - 3, y, x + font(24).getlength(t) + 3, y + 29)) for x, y, t in placed
        ]
        rows.append(format_row(f"{number}.png", boxes))
    (tmp_path / "pages.txt").write_text("".join(rows), "utf-8")
    small(steps=50, lines=300)
    scores = tuning.finetune(Job(tmp_path / "mine", [tmp_path / "pages.txt"], detector=True, max_loss=100))

    own, latin, chinese, boxes, _ = scores
    assert own.before < 95 and own.after == 100 and boxes.after == 100
    assert latin.after > latin.before - 3 and chinese.after > chinese.before - 3
    lines = ["Part ♣77 fits", "Thank you for your order", "中国人民银行"]
    assert Reader(tmp_path / "mine").read(draw_page(lines)).text == "\n".join(lines)
    manifest = json.loads((tmp_path / "mine" / "model.json").read_text("utf-8"))
    assert manifest["name"] == "mine" and manifest["provenance"]["detector"]["step"] == 50
    assert manifest["provenance"]["finetuned"]["scores"][own.name] == [round(own.before, 2), 100]
    assert str(tmp_path) not in json.dumps(manifest)
    assert {file.suffix for file in (tmp_path / "mine").iterdir()} == {".json", ".onnx", ".safetensors"}


def test_a_script_from_fonts_and_text_reads_in_logical_order_and_can_be_tuned_again(tmp_path, small, caplog):
    rng = random.Random(0)
    (tmp_path / "text.txt").write_text(" ".join(rng.choices(HEBREW, k=400)), "utf-8")
    small(steps=110)
    base = shutil.copytree(EMBEDDED["default"], tmp_path / "base")  # One that does not read Hebrew yet.
    settings = (base / "model.json").read_bytes()
    (base / "model.json").write_bytes(settings.replace(b'"other_scripts": true', b'"other_scripts": false'))
    job = Job(tmp_path / "he", fonts=[LATIN_FONT], text=tmp_path / "text.txt", trim=True, max_loss=100)
    own, _ = tuning.finetune(replace(job, base=str(base)))
    assert own.after > own.before + 30
    image = draw_at((220, 50), [])
    plain = ImageFont.truetype(LATIN_FONT, 24, layout_engine=ImageFont.Layout.BASIC)  # It does not reorder.
    ImageDraw.Draw(image).text((20, 10), "תודה שלום"[::-1], "black", plain)
    assert Reader(tmp_path / "he").read(image, single_line=True).text == "תודה שלום"
    assert not any(map(is_han, Reader(tmp_path / "he").model.manifest.recognizer.alphabet))
    sizes = [(model / "recognizer.onnx").stat().st_size for model in (tmp_path / "he", EMBEDDED["default"])]
    assert sizes[0] < sizes[1] - 1_300_000  # What the Han head takes.

    assert "learnt earlier" not in caplog.text
    small(steps=1)
    labels = write_lines(tmp_path, [(f"Total {n}", f"Total {n}") for n in range(20, 26)])
    manifest = tmp_path / "he" / "model.json"
    manifest.write_bytes(
        manifest.read_bytes().replace(b'"least_confidence": 0.6', b'"least_confidence": 0.4')
    )
    tuning.finetune(Job(tmp_path / "again", [labels], base=str(tmp_path / "he"), max_loss=100))
    assert Reader(tmp_path / "again").model.manifest.recognizer.least_confidence == 0.4
    assert "may be forgotten unless you give their material again: ד ה" in caplog.text
    assert Reader(tmp_path / "again").read(image, single_line=True).text == "תודה שלום"


def test_a_model_that_forgot_is_moved_back_and_one_that_got_worse_is_not_written(
    tmp_path, small, monkeypatch
):
    exported = []

    def export(runs, folder, base, int8=True):
        if int8:  # Then float32 is tried.
            raise ModelError("the int8 recognizer agrees with its network on only 90%")
        exported.append(load_weights(runs[0] / "recognizer.safetensors").network.to_frames.weight)
        shutil.copytree(EMBEDDED[base], folder)

    def score(exam, _):
        own, ordinary = [(90, 95), (99, 80), (85, 94)][len(exported)]  # Before, and after each export.
        return own if exam.must_gain else ordinary

    monkeypatch.setattr(tuning, "export", export)
    monkeypatch.setattr(exams.LineExam, "score", score)
    small(steps=12)
    labels = write_lines(tmp_path, [(f"Total {n}", "wrong") for n in range(6)])
    with pytest.raises(DataError, match=r"90.0 before, 85.0 after(.|\n)*no model was written.*worse"):
        tuning.finetune(Job(tmp_path / "out" / "mine", [labels]))
    assert not (tmp_path / "out").exists()
    start = load_weights(
        tuning.find_model("default").folder / "recognizer.safetensors"
    ).network.to_frames.weight
    distances = [torch.dist(weight, start).item() for weight in exported]
    assert distances[1] == pytest.approx(0.8 * distances[0], rel=0.12)


def test_no_gain_a_useless_gain_and_forgetting_are_failures_too():
    def verdict(before, after, ordinary=95):
        return delivery.shortfall([Score("own", before, after, True), Score("other", 95, ordinary, False)], 2)

    assert verdict(50, 99, ordinary=93.5) is None and verdict(100, 100) is None
    assert "lost over 2 points" in verdict(50, 99, ordinary=92.5)
    assert "no better" in verdict(80, 80)
    assert "under 40%" in verdict(0, 0) and "under 40%" in verdict(12, 25)


def test_a_model_is_kept_if_its_place_was_taken_during_training(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    model = shutil.copytree(tuning.find_model("default").folder, tmp_path / "tuned")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "notes.txt").write_text("kept")
    with pytest.raises(ModelError, match="the model is in") as caught:
        delivery.deliver(model, tmp_path / "mine", "default", [])
    assert tuning.find_model(str(caught.value).partition("the model is in ")[2]).manifest.name == "mine"
    assert [file.name for file in (tmp_path / "mine").iterdir()] == ["notes.txt"]


def test_a_line_or_page_that_is_labelled_twice_is_never_on_both_sides(tmp_path):
    texts = [[f"Page {page}, line {row}" for row in range(2)] for page in range(8)]
    for number, page in enumerate(texts):
        draw_page(page).save(tmp_path / f"page{number}.png")
    for name, right in (("tight.txt", 200), ("wide.txt", 204)):
        quads = [geometry.rectangle(20, 22 + 38 * row, right, 54 + 38 * row) for row in range(2)]
        rows = (format_row(f"page{n}.png", list(map(Box, page, quads))) for n, page in enumerate(texts))
        (tmp_path / name).write_text("".join(rows), "utf-8")
    write_lines(tmp_path, [(text, text) for page in texts for text in page])
    (tmp_path / "few.txt").write_text("".join((tmp_path / "wide.txt").read_text().splitlines(True)[:4]))
    for names in (["tight.txt", "wide.txt"], ["tight.txt", "labels.txt"], ["few.txt", "labels.txt"]):
        lessons = load_lessons(Job(tmp_path / "mine", [tmp_path / name for name in names]))
        held, taught = ({line.text for line in lines} for lines in (lessons.held_lines, lessons.lines))
        assert held and len(taught) >= 12 and not held & taught
        assert bool(lessons.held_pages) == (names[0] == "tight.txt")


def taught_by(labels):
    lessons = load_lessons(Job(labels.parent / "mine", [labels]))
    assert lessons.lines and lessons.held_lines
    return [[(line.text, digest(line)) for line in lines] for lines in (lessons.lines, lessons.held_lines)]


def test_every_format_of_lines_gives_the_same_lessons(tmp_path):
    texts = [f'Café, "{n}" & 007' for n in range(6)]
    expected = taught_by(write_lines(tmp_path, [(text, text) for text in texts]))
    (tmp_path / "gt").mkdir()
    rows = ["image,text"]
    with lmdb.open(str(tmp_path / "db")) as database, database.begin(write=True) as records:
        records.put(b"num-samples", b"6")
        for n, text in enumerate(texts):
            rows.append('{}.png,"{}"'.format(n, text.replace('"', '""')))
            shutil.copy(tmp_path / f"{n}.png", tmp_path / "gt")
            (tmp_path / "gt" / f"{n}.gt.txt").write_text(text + "\n", "utf-8")
            records.put(b"image-%09d" % (n + 1), (tmp_path / f"{n}.png").read_bytes())
            records.put(b"label-%09d" % (n + 1), text.encode())
    (tmp_path / "labels.csv").write_text("\r\n".join(rows), "utf-8-sig")
    for name in ("labels.csv", "gt", "db"):
        assert taught_by(tmp_path / name) == expected


def test_every_format_of_pages_gives_the_same_lessons(tmp_path):
    for name in ("page", "alto"):
        (tmp_path / name).mkdir()
    rows = []
    for n in range(5):
        lines = {20: f"Café {n} opens", 60: f"Line two of {n}"}
        draw_at((240, 110), [(20, y, text) for y, text in lines.items()]).save(tmp_path / f"{n}.png")
        boxes = [Box(text, geometry.rectangle(16, y, 216, y + 30)) for y, text in lines.items()]
        rows.append(format_row(f"{n}.png", boxes))
        page = f'<PcGts><Page imageFilename="{n}.png" imageWidth="240" imageHeight="110"><TextRegion>'
        alto = '<alto><Layout><Page WIDTH="240" HEIGHT="110"><TextBlock>'
        for y, text in lines.items():
            page += f'<TextLine><Coords points="16,{y} 216,{y} 216,{y + 30} 16,{y + 30}"/>'
            page += f"<TextEquiv><Unicode>{text}</Unicode></TextEquiv></TextLine>"
            alto += f'<TextLine HPOS="16" VPOS="{y}" WIDTH="200" HEIGHT="30">'
            alto += f'<String CONTENT="{text}"/></TextLine>'
        (tmp_path / "page" / f"{n}.xml").write_text(page + "</TextRegion></Page></PcGts>", "utf-8")
        (tmp_path / "alto" / f"{n}.xml").write_text(alto + "</TextBlock></Page></Layout></alto>", "utf-8")
    (tmp_path / "pages.txt").write_text("".join(rows), "utf-8")
    assert taught_by(tmp_path / "page") == taught_by(tmp_path / "alto") == taught_by(tmp_path / "pages.txt")


def test_labels_in_one_case_do_not_teach_it_unless_the_print_has_it(tmp_path, reader):
    for printed, labelled in ((str, str.upper), (str, str.lower), (str.upper, str.upper)):
        rows = [(printed(f"Grand Total {n}"), labelled(f"Grand Total {n}")) for n in range(20, 26)]
        lessons = load_lessons(Job(tmp_path / "mine", [write_lines(tmp_path, rows)]))
        assert next(lessons.samples(random.Random(0))).case_blind == (printed is str)
        held = [line.sample(None, lessons.case_blind) for line in lessons.held_lines]
        assert exams.LineExam("own", held, True).score(reader) == 100


def test_unusable_rows_are_listed_and_copies_are_never_on_both_sides(tmp_path, caplog):
    good = [(f"Line {n}", f"Line {n}") for n in range(20)]
    rows = [
        *good,
        *good,
        ("Line 0", "Lime 0"),
        ("I", "far too long a text for so small an image"),
        ("scrawl", "###"),
        ("Line 1", "\u200fLine\u200b 1"),
    ]
    lessons = load_lessons(Job(tmp_path / "mine", [write_lines(tmp_path, rows)]))
    assert sorted(line.text for line in lessons.lines + lessons.held_lines) == sorted(
        text for text, _ in good
    )
    assert len(lessons.held_lines) == 2
    for number, cause in ((41, "another text"), (42, "too narrow"), (43, "unreadable")):
        assert any(f"labels.txt:{number}: " in message and cause in message for message in caplog.messages)
    assert "labels.txt:44" not in caplog.text


def test_a_few_empty_labels_mean_no_text_and_many_are_left_out(tmp_path):
    for empty, kept in ((1, 1), (5, 0)):
        rows = [(f"Line {n}", f"Line {n}" * (n >= empty)) for n in range(20)]
        lessons = load_lessons(Job(tmp_path / "mine", [write_lines(tmp_path, rows)]))
        assert [line.text for line in lessons.lines + lessons.held_lines].count("") == kept


def test_bad_input_stops_before_any_training(tmp_path):
    labels = write_lines(tmp_path, [(f"Line {n}", f"Line {n}") for n in range(5)])
    with pytest.raises(ModelError, match="already exists"):
        tuning.finetune(Job(tmp_path, [labels]))
    with pytest.raises(DataError, match="--detector needs page labels"):
        tuning.finetune(Job(tmp_path / "mine", [labels], detector=True))
    with pytest.raises(ModelError, match=r"cannot write .*mine: Not a directory"):
        tuning.finetune(Job(labels / "mine", [labels]))
    with pytest.raises(ModelError, match="no weights to go on from"):
        tuning.finetune(Job(tmp_path / "mine", [labels], base="ppocr-v6-small"))
    (tmp_path / "pages.txt").write_text(
        format_row("0.png", [Box("Line", geometry.rectangle(0, 90, 80, 120))])
    )
    with pytest.raises(DataError, match=r"pages.txt:1: box 1 lies outside the image"):
        tuning.finetune(Job(tmp_path / "mine", [tmp_path / "pages.txt"]))
    (tmp_path / "1.png").write_bytes(b"not an image")
    with pytest.raises(DataError, match=r"labels.txt:2: "):
        tuning.finetune(Job(tmp_path / "mine", [labels]))
    assert not (tmp_path / "mine").exists() and not list(tmp_path.glob(".*"))


def test_a_folder_of_labels_is_not_taken_for_fonts_because_it_holds_some(tmp_path):
    (tmp_path / "fonts").mkdir()
    shutil.copy(LATIN_FONT, tmp_path / "fonts")
    write_lines(tmp_path, [("Line", "Line")])
    assert _is_fonts(LATIN_FONT) and _is_fonts(tmp_path / "fonts") and not _is_fonts(tmp_path)


def test_the_command_asks_for_material(glyphline):
    assert "give LABELS, or --fonts and --text" in glyphline("finetune", "-o", "mine").stderr
    assert "both --fonts and --text" in glyphline("finetune", "--fonts", LATIN_FONT, "-o", "mine").stderr


def test_material_that_the_second_recogniser_reads_is_pointed_to_it(tmp_path, small, caplog):
    (tmp_path / "text.txt").write_text(" ".join(HEBREW * 40), "utf-8")
    small(steps=1)
    job = Job(tmp_path / "he", fonts=[LATIN_FONT], text=tmp_path / "text.txt", max_loss=100)
    with contextlib.suppress(DataError):  # One step may well gain nothing.
        tuning.finetune(job)
    assert "--model scripts" in caplog.text
