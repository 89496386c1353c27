import subprocess
import sys

import pytest

from glyphline import Reader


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
