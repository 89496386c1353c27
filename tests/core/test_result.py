"""A result is plain data, and still finds its input for the formats that show it."""

import copy
import dataclasses
import io
import json
import pickle

import numpy as np
import pikepdf
import pytest
from drawing import draw_at
from pdf_making import one_page, text_at

from glyphline import Document, InputError
from glyphline.outputs import Format, write

ARRAY = np.asarray(draw_at((900, 700), [(40, 40, "Monday")], 40))
LOCKED = one_page(text_at(20, 100, "Monday"), encryption=pikepdf.Encryption(user="sesame", owner="other"))
ROW_OF_0_6_0 = """{"version": 1, "source": "a.png", "page": 2, "width": 80, "height": 60, "angle": 0.0, \
"dpi": null, "notes": [], "no_match": false, "unmatched": [], "text": "Tax", "lines": [{"text": "Tax", \
"confidence": 0.98, "quad": [[8, 5], [48, 5], [48, 30], [8, 30]], "row": 0, "paragraph": 0, \
"embedded": false, "vertical": false, "alternatives": [{"text": "Tax", "probability": 0.9}], \
"words": [{"text": "Tax", "confidence": 0.95, "quad": [[8, 5], [48, 5], [48, 30], [8, 30]], \
"cuts": [0.0, 0.36, 0.68, 1.0]}]}]}"""


def test_no_pixels_no_bytes_and_no_password_leave_with_a_result(reader, tmp_path):
    (tmp_path / "a.pdf").write_bytes(LOCKED)
    for source in (ARRAY, LOCKED, tmp_path / "a.pdf"):
        document = reader.read(source, password="sesame")
        for stored in (pickle.dumps(document), json.dumps(dataclasses.asdict(document)).encode()):
            assert len(stored) < 2000 and b"sesame" not in stored and b"%PDF" not in stored
        assert pickle.loads(pickle.dumps(document)) == document


def test_streamed_changed_and_copied_pages_still_make_a_pdf(reader, tmp_path):
    (page,) = reader.read_pages([ARRAY])
    write(Format.pdf, [copy.deepcopy(dataclasses.replace(page, notes=("seen",)))], tmp_path / "out.pdf")
    (line,) = reader.read(tmp_path / "out.pdf").pages[0].lines
    assert line.embedded and line.text == "Monday"
    with pikepdf.open(io.BytesIO(reader.read(LOCKED, password="sesame").to_pdf()), password="sesame") as pdf:
        assert pdf.is_encrypted


def test_a_pickled_page_finds_its_file_or_says_that_it_has_none(reader, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draw_at((300, 100), [(20, 20, "Monday")], 40).save("a.png")
    of_file, of_array = (pickle.loads(pickle.dumps(reader.read(source))) for source in ("a.png", ARRAY))
    monkeypatch.chdir("..")
    assert reader.read(of_file.to_pdf()).text == "Monday"
    with pytest.raises(InputError, match="a pickled page lacks its input"):
        of_array.to_pdf()


def test_a_result_of_0_6_0_loads_whole(tmp_path):
    (tmp_path / "a.jsonl").write_text(ROW_OF_0_6_0)
    document, old = Document.load(tmp_path / "a.jsonl"), json.loads(ROW_OF_0_6_0)
    lines = [{**line, "cell": None, "script": "Latn"} for line in old["lines"]]
    assert json.loads(document.to_jsonl()) == {**old, "version": 2, "lines": lines, "blocks": []}
    assert [(block.kind, block.text) for block in document.pages[0].blocks] == [("paragraph", "Tax")]
    assert document.pages[0].blocks[0].quad == document.pages[0].lines[0].quad
