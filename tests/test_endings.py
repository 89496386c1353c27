"""How the commands end, and what they say, when the machine or an input lets them down."""

import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

from glyphline.errors import missing_extra


def test_a_missing_extra_names_packages_that_need_no_checkout(tmp_path):
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    without = "import sys; sys.modules['grpc'] = None; from glyphline.cli.main import main; main()"
    result = subprocess.run([sys.executable, "-c", without, "serve"], capture_output=True, text=True)
    (message,) = result.stderr.splitlines()
    assert result.returncode == 1 and "needs the `serve` extra" in message
    packages = shlex.split(message.partition("pip install ")[2])
    assert sorted(packages) == sorted(project["optional-dependencies"]["serve"])


def test_an_extra_that_includes_another_names_the_packages_of_both():
    message = missing_extra("train")
    assert '"torch' in message and '"uharfbuzz' in message and "glyphline" not in message
