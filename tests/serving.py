"""A real `glyphline serve` for tests, and images that make its decoder misbehave."""

import io
import os
import re
import subprocess
import sys
import time

import httpx2
import psutil
from PIL import Image

TOKEN = "a-token-for-the-tests"
CRASHING, GATED, RAISING = 13, 14, 15  # Widths of images.

# Every process of the server runs this as it starts. No real file is known that crashes a decoder.
FAULTS = f"""
import os, pathlib, signal, time
from PIL import ImageFile

def load_prepare(image, original=ImageFile.ImageFile.load_prepare):
    if image.width == {CRASHING}:
        os.kill(os.getpid(), signal.SIGSEGV)
    if image.width == {RAISING}:
        raise Exception("unforeseen")
    if image.width == {GATED}:
        gate = pathlib.Path(__file__).with_name("gate")
        gate.touch()
        while gate.exists():
            time.sleep(0.01)
    original(image)

ImageFile.ImageFile.load_prepare = load_prepare
"""


def encoded(image, format="PNG", **options):
    content = io.BytesIO()
    image.save(content, format, **options)
    return content.getvalue()


def tiff(pages):
    first, *rest = (page.copy() for page in pages)  # Pillow leaves a saved image with its PNG settings.
    return encoded(first, "TIFF", save_all=True, append_images=rest)


def faulty(width):
    return Image.new("L", (width, 20), 255)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def refusal(response):
    """The status and the code."""
    return response.status_code, response.json()["error"]["code"]


class Server:
    """It runs in `folder`, which is also its home and its place for temporary files."""

    def __init__(self, folder, *arguments, token=None, verify=True, before=()):
        self.folder, self.data = folder, folder / ".local/share/glyphline/corrections"
        self.gate = folder / "faults/gate"  # It appears when a gated image is reached. Remove it to go on.
        self._log = folder / "faults/log"
        self._log.parent.mkdir(parents=True, exist_ok=True)
        (folder / "faults/sitecustomize.py").write_text(FAULTS)
        path = os.pathsep.join(filter(None, [str(self._log.parent), os.environ.get("PYTHONPATH")]))
        environment = {**os.environ, "HOME": folder, "TMPDIR": folder, "PYTHONPATH": path}
        environment.update(XDG_DATA_HOME="", GLYPHLINE_TOKEN=token or "")
        command = [
            *before,
            sys.executable,
            "-m",
            "glyphline",
            "serve",
            "--port=0",
            "--threads=1",
            *map(str, arguments),
        ]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        wait_until(lambda: "are saved in" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.url, self.grpc_address = re.search(r"REST on (\S+)\n.*gRPC on (\S+)", self.log).groups()
        self.port = int(self.url.rpartition(":")[2])
        headers = {"authorization": f"Bearer {token}"} if token else {}
        self.http = httpx2.Client(
            base_url=self.url, headers=headers, timeout=60, trust_env=False, verify=verify
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        self.process.kill()
        self.process.wait()

    @property
    def log(self):
        return self._log.read_text()

    @property
    def workers(self):
        children = psutil.Process(self.process.pid).children()
        return [child for child in children if "--multiprocessing-fork" in child.cmdline()]

    def read(self, content, name="scan.png", **options):
        return self.http.post("/v1/read", files={"file": (name, content)}, params=options)

    def metric(self, name):
        found = re.search(
            rf"^glyphline_{re.escape(name)} (\S+)", self.http.get("/metrics").text, re.MULTILINE
        )
        return float(found[1]) if found else 0
