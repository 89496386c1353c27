"""Downloading and unpacking Debian and npm packages, without installing them or needing root."""

import json
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

from glyphline.core.errors import DataError
from glyphline.core.files import atomic_path


def _run(command: list[str], folder: Path) -> None:
    if not shutil.which(command[0]):
        raise DataError(f"fetching the assets needs `{command[0]}`: use Debian or Ubuntu, with npm installed")
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        advice = "; run `apt-get update` first" if command[0] == "apt-get" else ""
        raise DataError(f"`{' '.join(command)}` failed ({' '.join(result.stderr.split())}){advice}")


def unpack(package: str, downloads: Path, destination: Path) -> None:
    """Unpack `deb:NAME`, `npm:FAMILY` or `npm:[@SCOPE]/NAME`, downloading it unless an earlier call did."""
    kind, name = package.split(":")
    if kind == "npm":
        name = name.removeprefix("/") if "/" in name else f"@fontsource/{name}"
    stem = name.removeprefix("@").replace("/", "-")
    pattern = f"{name}_*.deb" if kind == "deb" else f"{stem}-[0-9]*.[0-9]*.tgz"
    if not any(downloads.glob(pattern)):
        with atomic_path(downloads / "incoming") as incoming:
            incoming.mkdir()
            deb, npm = ["apt-get", "download", name], ["npm", "pack", name]
            _run(deb if kind == "deb" else npm, incoming)
            for file in incoming.iterdir():
                file.replace(downloads / file.name)
    archive = max(downloads.glob(pattern))
    if kind == "deb":
        _run(["dpkg-deb", "--extract", str(archive), str(destination)], downloads)
    else:
        with tarfile.open(archive) as tar:
            tar.extractall(destination, filter="data")


def licence(unpacked: Path) -> str:
    """The licence names that an unpacked package declares for itself."""
    if (manifest := unpacked / "package" / "package.json").exists():
        return str(json.loads(manifest.read_text("utf-8"))["license"])
    notices = "\n\n".join(
        path.read_text("utf-8", "replace") for path in unpacked.glob("usr/share/doc/*/copyright")
    )
    upstream = [part for part in notices.split("\n\n") if re.search(r"^Files:\s*(?!\s|debian/)", part, re.M)]
    names = dict.fromkeys(re.findall(r"^License: *(\S.*)", "\n".join(upstream), re.M))
    return ", ".join(names) or "see the package's copyright file"
