"""What Windows does otherwise, as far as it can be imitated. scripts/other-systems.py uses Wine."""

import mimetypes
import os
from pathlib import Path, PureWindowsPath

import pikepdf
import pytest
from commands import refused
from fastapi.testclient import TestClient
from PIL import Image

from glyphline import Document, Page
from glyphline.batch.sources import common_root, mirror_of
from glyphline.cli import command
from glyphline.core.files import atomic_path
from glyphline.serve.admission import Admission
from glyphline.serve.metrics import Metrics
from glyphline.serve.rest import rest_app
from glyphline.serve.settings import Limits


def test_wildcards_and_the_home_folder_are_expanded_in_paths_alone(read, monkeypatch, tmp_path):
    monkeypatch.setattr(command, "_SHELL_EXPANDS", False)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert read("?.png").out == b"==> a.png <==\nMonday\n\n==> b.png <==\nTuesday\n"
    assert refused(read("*.jpg"), "*.jpg: No such file")
    Path("[a].png").write_bytes(Path("b.png").read_bytes())
    assert read("~/[a].png", "-o", "~/out.txt").code == 0 and Path("out.txt").read_text() == "Tuesday\n"
    Image.open("a.png").save("plain.pdf")
    with pikepdf.open("plain.pdf") as pdf:
        pdf.save("locked.pdf", encryption=pikepdf.Encryption(user="*", owner="other"))
    assert read("locked.pdf", "--password", "*").out == b"Monday\n"


@pytest.mark.parametrize(
    ("files", "mirrors"),
    [
        ([r"C:\scans\a\1.png", r"c:\Scans\b\1.png"], ["a/1.png", "b/1.png"]),
        ([r"C:\a\1.png", r"D:\a\1.png", r"\\nas\scans\1.png"], ["C/a/1.png", "D/a/1.png", "nas/scans/1.png"]),
    ],
)
def test_inputs_on_several_drives_get_a_folder_for_each(files, mirrors):
    paths = list(map(PureWindowsPath, files))
    root = common_root([path.parent for path in paths])
    assert [mirror_of(path, root) for path in paths] == mirrors


def test_an_empty_folder_is_replaced_though_nothing_moves_onto_one(tmp_path, monkeypatch):
    def replace(path, target, real=Path.replace):
        assert not target.is_dir()
        real(path, target)

    monkeypatch.setattr(Path, "replace", replace)
    (tmp_path / "model").mkdir()
    with atomic_path(tmp_path / "model") as temporary:
        (temporary / "inside").mkdir(parents=True)
    assert (tmp_path / "model/inside").is_dir()


def test_hocr_names_its_image_with_slashes(monkeypatch):
    document = Document((Page(r"scans\a.png", 1, 10, 10, ()),))
    assert r"scans\a.png" in document.to_hocr()
    with monkeypatch.context() as patch:
        patch.setattr(os, "sep", "\\")
        hocr = document.to_hocr()
    assert "scans/a.png" in hocr


def test_scripts_are_served_as_scripts_whatever_the_registry_says():
    mimetypes.add_type("text/plain", ".js")
    client = TestClient(rest_app(None, Admission(Limits()), None, Metrics(), None), "http://localhost")
    for path in ("/web/main.js", "/swagger/swagger-ui-bundle.js"):
        assert client.get(path).headers["content-type"].startswith("text/javascript")
