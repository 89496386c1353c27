"""Check Glyphline with Windows' Python and wheels under Wine, and with ARM64's under QEMU.

    .venv/bin/python scripts/other-systems.py [--only windows|arm64] [-k WORD] [--folder FOLDER]

It needs Debian on x86-64, `micromamba`, and the `dev` extra. It installs Debian's Wine and QEMU, and keeps
conda-forge's Pythons and the wheels in FOLDER. Every check is of this checkout, installed as a user would.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path

import grpc
import httpx2
import pikepdf
import pillow_heif
from PIL import Image, ImageDraw, ImageFont

from glyphline.serve import messages

ROOT = Path(__file__).resolve().parents[1]
PYTHON_VERSION = "3.12"
LINES = ["Harbour Tea House", "Total 44.25", "谢谢惠顾"]
TEXT = "".join(f"{line}\n" for line in LINES)
PASSWORD = "pa$$word%%*"
SECONDS = 300  # For one command.
# Wine refuses a send while another thread's is under way, and Python then warns of its own wake-up socket.
WAKE_UP_REFUSED = rb"(?s)Exception ignored when trying to send to the signal wakeup fd:.*?10035\][^\n]*\n"
NEOVERSE_N1 = """\
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x4
CPU part\t: 0xd0c
CPU revision\t: 1
"""


@dataclass
class System:
    python: list[str]
    environment: dict[str, str]

    def start(self, *arguments: str) -> subprocess.Popen:
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen([*self.python, *arguments], env={**os.environ, **self.environment}, **streams)

    def run(self, *arguments: str, code: int = 0, stdin: bytes = b"") -> str:
        """Python's standard output or, if it is to fail, its standard error."""
        with self.start(*arguments) as process:
            try:
                out, errors = process.communicate(stdin, SECONDS)
            finally:
                process.kill()
        assert process.returncode == code, f"{arguments}: {errors.decode(errors='replace')}"
        return errors.decode(errors="replace") if code else out.decode()

    def glyphline(self, *arguments: str, **options) -> str:
        return self.run("-m", "glyphline", *arguments, **options)


def install(folder: Path, conda_platform: str, wheel_platform: str, packages: str, extras: str) -> None:
    """A Python in `folder`, with this checkout in `packages`. Unlike pip, uv heeds the target's markers."""
    if not (folder / "conda-meta").is_dir():
        create = ["micromamba", "create", "-qy", "-c", "conda-forge", "--platform", conda_platform]
        subprocess.run([*create, "-p", folder, f"python={PYTHON_VERSION}"], check=True)
    tools = folder.with_name("tools")
    if not tools.is_dir():
        subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--target", tools, "uv"], check=True)
    target = ["--target", folder / packages, "--python-platform", wheel_platform]
    target += ["--python-version", PYTHON_VERSION, "--python", sys.executable, "--only-binary", ":all:"]
    project = ["--reinstall-package", "glyphline", "--no-binary", "glyphline", f"{ROOT}[{extras}]"]
    subprocess.run([tools / "bin/uv", "pip", "install", "-q", *target, *project], check=True)


@contextmanager
def windows(folder: Path) -> Iterator[System]:
    subprocess.run(
        [ROOT / "scripts/debian-packages", "wine", "wine64", "binutils-mingw-w64-x86-64"], check=True
    )
    install(folder / "windows", "win-64", "x86_64-pc-windows-msvc", "Lib/site-packages", "serve,heic")
    # Wheels in Rust, such as Pydantic's, take random bytes from a library that Wine 8 lacks.
    exports = folder / "windows/bcryptprimitives.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    link = ["x86_64-w64-mingw32-ld", "--shared", "--entry=0", exports, "-o", exports.with_suffix(".dll")]
    subprocess.run(link, check=True)
    environment = {
        "WINEPREFIX": str(folder / "wine"),
        "WINEDEBUG": "-all",
        # No downloads, menu entries or debugger, and no WMI, which crashes Wine 8.
        # NumPy needs more of the C library than Wine's own has.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe,wbemprox=;ucrtbase=n,b",
        "LC_ALL": "C.UTF-8",
    }

    def wine(*command: str, check: bool = True) -> None:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(command, env={**os.environ, **environment}, check=check, **quiet)

    try:
        Path(environment["WINEPREFIX"]).mkdir(exist_ok=True)
        wine(
            "wineserver", "--persistent"
        )  # Else Wine's services start anew for each command, and hold its pipes.
        wine("wine", "winecfg", "-v", "win10")
        wine("wine", "reg", "add", r"HKCR\.js", "/v", "Content Type", "/d", "text/plain", "/f")
        yield System(["wine", str(folder / "windows/python.exe")], environment)
    finally:
        wine("wineserver", "--kill", check=False)  # That of this prefix alone.


@contextmanager
def arm64(folder: Path) -> Iterator[System]:
    subprocess.run([ROOT / "scripts/debian-packages", "qemu-user", "libc6-arm64-cross"], check=True)
    packages = f"lib/python{PYTHON_VERSION}/site-packages"
    install(folder / "arm64", "linux-aarch64", "aarch64-manylinux_2_28", packages, "heic")
    # QEMU looks for each file below this root first. The host's own cpuinfo would crash ONNX Runtime.
    root = folder / "arm64-root"
    shutil.copytree("/usr/aarch64-linux-gnu/lib", root / "lib", dirs_exist_ok=True)
    (root / "proc").mkdir(exist_ok=True)
    cores = (f"processor\t: {number}\n{NEOVERSE_N1}\n" for number in range(os.sysconf("SC_NPROCESSORS_CONF")))
    (root / "proc/cpuinfo").write_text("".join(cores))
    yield System(
        ["qemu-aarch64", "-cpu", "neoverse-n1", "-L", str(root), str(folder / "arm64/bin/python")], {}
    )


def draw(path: str, lines: list[str] = LINES) -> Image.Image:
    page = Image.new("RGB", (480, 240), "white")
    font = ImageFont.truetype("/usr/share/fonts/truetype/wqy/wqy-microhei.ttc", 36)
    ImageDraw.Draw(page).multiline_text((30, 30), "\n".join(lines), "black", font, spacing=24)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    page.save(path)
    return page


def draw_inputs() -> None:
    page = draw("in/发票 1.png")
    page.save("in/two.tif", save_all=True, append_images=[page], compression="tiff_adobe_deflate")
    page.save("in/scan.pdf", resolution=100)
    pillow_heif.from_pillow(page).save("in/photo.heic")


def reads_each_kind_of_file(system: System) -> None:
    pages = [json.loads(row) for row in system.glyphline("read", "in", "--format", "jsonl").splitlines()]
    assert [page["text"].split("\n") for page in pages] == [LINES] * 5, pages


def writes_a_searchable_pdf(system: System) -> None:
    system.glyphline("read", "in/scan.pdf", "-o", "out.pdf")
    lines = json.loads(system.glyphline("read", "out.pdf", "--format", "jsonl"))["lines"]
    assert [(line["text"], line["embedded"]) for line in lines] == [(line, True) for line in LINES], lines


def pipes_carry_bytes(system: System) -> None:
    assert system.glyphline("read", "-", stdin=Path("in/发票 1.png").read_bytes()) == TEXT
    system.glyphline("read", "in/scan.pdf", "--format", "pdf", "-o", "NUL")
    assert not Path("NUL").exists()


def expands_wildcards_in_inputs_alone(system: System) -> None:
    with pikepdf.open("in/scan.pdf") as pdf:
        pdf.save("locked.pdf", encryption=pikepdf.Encryption(user=PASSWORD, owner="other"))
    Path("20.24").touch()  # As a wildcard, the pattern would match it.
    assert system.glyphline("read", "lock*.pdf", "--password", PASSWORD) == TEXT
    assert system.glyphline("read", r"in\*.png", "--pattern", "[0-9]*[.][0-9]*") == "44.25\n"


def names_images_with_slashes_in_hocr(system: System) -> None:
    assert "in/scan.pdf" in system.glyphline("read", r"in\scan.pdf", "--format", "hocr")


def fills_an_empty_folder(system: System) -> None:
    for folder in ("labels", "hard"):
        Path(folder).mkdir()
    system.glyphline("read", "in/scan.pdf", "--format", "labels", "-o", "labels")
    labels = Path("labels/lines.txt")
    labels.write_text(labels.read_text().replace("Total", "Sum"))
    system.glyphline("eval", str(labels), "--hard", "hard")
    assert "Sum 44.25" in Path("hard/labels.txt").read_text()


def names_an_output_that_is_open_elsewhere(system: System) -> None:
    Path("out.txt").write_text("earlier")
    with system.start("-c", "file = open('out.txt'); print(flush=True); input()") as viewer:
        viewer.stdout.readline()
        message = system.glyphline("read", "in/scan.pdf", "-o", "out.txt", code=1)
    assert message.startswith("glyphline: out.txt: it is open in another program"), message
    assert Path("out.txt").read_text() == "earlier"


def batch_spans_drives_and_resumes(system: System) -> None:
    scan = Path(system.environment["WINEPREFIX"], "drive_c/scans/a.bmp")
    draw(str(scan), ["Monday"])
    out = Path("long-" * 30)  # Its working files pass 259 characters.
    command = "batch", "in", r"C:\scans", "-o", str(out), "--format=text", "--format=pdf", "--threads=2"
    system.glyphline(*command)
    texts = {path: (path.read_text(), path.stat().st_mtime_ns) for path in out.glob("Z/**/in/*.txt")}
    assert sorted(text for text, _ in texts.values()) == [TEXT] * 3 + [f"{TEXT}\n{TEXT}"], texts
    assert (out / "C/scans/a.bmp.txt").read_text() == "Monday\n"

    before = scan.stat()
    draw(str(scan), ["Friday"])  # Of the same size.
    os.utime(scan, ns=(before.st_atime_ns, before.st_mtime_ns))
    system.glyphline(*command)
    assert (out / "C/scans/a.bmp.txt").read_text() == "Friday\n"
    assert all(path.stat().st_mtime_ns == written for path, (_, written) in texts.items())


def serves_rest_grpc_and_the_page_until_ctrl_c(system: System) -> None:
    command = "-m", "glyphline", "serve", "--port=0", "--threads=1", "--data=corrections"
    with system.start(*command) as server:
        try:
            greeting = b"".join(server.stderr.readline() for _ in range(3)).decode(errors="replace")
            assert "are saved in" in greeting, greeting
            url, address = re.findall(r"(?:REST|gRPC) on (\S+)", greeting)
            with httpx2.Client(base_url=url, trust_env=False, timeout=SECONDS) as http:
                assert (
                    http.post("/v1/read?format=text", content=Path("in/scan.pdf").read_bytes()).text == TEXT
                )
                assert http.get("/web/main.js").headers["content-type"].startswith("text/javascript")
            request = messages.ReadRequest(file=Path("in/photo.heic").read_bytes(), format="text")
            with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
                answer = channel.unary_unary(f"/{messages.SERVICE}/Read")(
                    request.SerializeToString(), SECONDS
                )
            assert messages.ReadResponse.FromString(answer).output.content.decode() == TEXT
            server.send_signal(signal.SIGINT)  # Wine turns it into Ctrl-C.
            errors = re.sub(WAKE_UP_REFUSED, b"", server.communicate(timeout=SECONDS)[1])
            assert (server.returncode, errors) == (0, b""), (server.returncode, errors)
        finally:
            server.kill()


READING = [reads_each_kind_of_file, writes_a_searchable_pdf]
CHECKS = {
    windows: [
        *READING,
        pipes_carry_bytes,
        expands_wildcards_in_inputs_alone,
        names_images_with_slashes_in_hocr,
        fills_an_empty_folder,
        names_an_output_that_is_open_elsewhere,
        batch_spans_drives_and_resumes,
        serves_rest_grpc_and_the_page_until_ctrl_c,
    ],
    arm64: READING,
}
ABOUT = """
import sys, sysconfig
from importlib.metadata import version
print(sysconfig.get_platform(), "Python", sys.version.split()[0], "ONNX Runtime", version("onnxruntime"))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", choices=[prepare.__name__ for prepare in CHECKS])
    parser.add_argument("-k", metavar="WORD", default="", help="only the checks with this in their name")
    parser.add_argument("--folder", type=Path, default=ROOT / ".venv-other-systems")
    arguments = parser.parse_args()
    folder, failures = arguments.folder.resolve(), 0
    for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)
    for prepare, checks in CHECKS.items():
        if arguments.only not in (None, prepare.__name__):
            continue
        with prepare(folder) as system:
            print(system.run("-c", ABOUT).strip(), flush=True)
            for check in (check for check in checks if arguments.k in check.__name__):
                with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
                    draw_inputs()
                    try:
                        check(system)
                        print(f"  ok      {check.__name__}", flush=True)
                    except Exception:
                        failures += 1
                        print(f"  FAILED  {check.__name__}\n{traceback.format_exc()}", flush=True)
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
