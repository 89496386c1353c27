import subprocess
import sys
from types import SimpleNamespace

import pytest
from commands import WORDS
from drawing import draw_page

from glyphline import Reader
from glyphline.cli import read as command
from glyphline.cli.main import main


@pytest.fixture(scope="session")
def reader():
    return Reader()


@pytest.fixture
def glyphline(tmp_path):
    """Runs the command in the test's own folder."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "glyphline", *map(str, arguments)]
        return subprocess.run(
            command, **{"capture_output": True, "encoding": "utf-8", "cwd": tmp_path, **options}
        )

    return run


@pytest.fixture
def read(tmp_path, monkeypatch, capsysbinary, reader):
    """Runs `glyphline read` in this process, in a folder with a.png, b.png and three.tif."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GLYPHLINE_PASSWORD", raising=False)
    monkeypatch.setattr(command, "Reader", lambda model, threads, device, ensemble: reader)
    images = [draw_page([word], 40) for word in WORDS]
    images[0].save("three.tif", save_all=True, append_images=images[1:])
    images[0].save("a.png")
    images[1].save("b.png")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["glyphline", "read", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsysbinary.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, errors=err.decode().splitlines())

    return run
