"""Checks what pyproject.toml promises of the base install. It needs the package index, and pip and packaging.

    python scripts/check-install.py wheels [MACHINE...]   # plain `pip install` finds a wheel of everything
    python scripts/check-install.py lowest                # the lowest declared versions work

Run `lowest` with Python 3.11, for which all of those versions have wheels.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import tomllib
import venv
import zipfile
from email.parser import BytesParser
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import Version

ROOT = Path(__file__).resolve().parents[1]
PYTHONS = ("3.11", "3.12", "3.13", "3.14")


class Machine(NamedTuple):
    tags: list[str]
    markers: dict[str, str]
    pythons: tuple[str, ...] = PYTHONS


def machine(system: str, processor: str, release: str, tags: list[str], pythons: tuple[str, ...]) -> Machine:
    markers = {
        "os_name": "nt" if system == "Windows" else "posix",
        "sys_platform": "win32" if system == "Windows" else system.lower(),
        "platform_system": system,
        "platform_machine": processor,
        "platform_release": release,
    }
    return Machine(tags, markers, pythons)


def linux(processor: str) -> Machine:
    tags = [f"manylinux_2_{glibc}_{processor}" for glibc in range(28, 16, -1)]
    return machine("Linux", processor, "6.1.0-22-generic", [*tags, f"manylinux2014_{processor}"], PYTHONS)


def mac(version: int, processor: str) -> Machine:
    """ONNX Runtime's last wheels for Intel Macs and for macOS 13 end at Python 3.13."""
    pythons = PYTHONS if processor == "arm64" and version > 13 else PYTHONS[:3]
    return machine("Darwin", processor, f"{version + 9}.6.0", [f"macosx_{version}_0_{processor}"], pythons)


MACHINES = {
    "linux-x64": linux("x86_64"),
    "linux-arm64": linux("aarch64"),
    "windows-x64": machine("Windows", "AMD64", "10", ["win_amd64"], PYTHONS),
    "windows-arm64": machine("Windows", "ARM64", "11", ["win_arm64"], PYTHONS[1:]),  # PyYAML lacks 3.11.
    **{f"macos{version}-arm64": mac(version, "arm64") for version in (13, 14, 15)},
    **{f"macos{version}-intel": mac(version, "x86_64") for version in (13, 14, 15)},
}


def run(*command: object, folder: Path | None = None, status: int = 0) -> str:
    """Its output. Any other exit status, or a traceback, ends the check."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    result = subprocess.run(
        list(map(str, command)), cwd=folder, env=environment, capture_output=True, text=True, errors="replace"
    )
    if result.returncode != status or "Traceback" in result.stderr:
        sys.exit(f"Failed: {' '.join(map(str, command))}\n{result.stderr}")
    return result.stdout


def needed(lines: list[str], markers: dict[str, str]) -> set[str]:
    """The requirements that hold there, without their markers: pip would judge those by this machine."""
    requirements = map(Requirement, lines)
    return {
        f"{canonicalize_name(each.name)}{each.specifier}"
        for each in requirements
        if not each.marker or each.marker.evaluate({**markers, "extra": ""})
    }


def declared() -> list[str]:
    return tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]


def requirements_of(wheel: Path) -> list[str]:
    with zipfile.ZipFile(wheel) as archive:
        name = next(n for n in archive.namelist() if n.endswith(".dist-info/METADATA") and n.count("/") == 1)
        return BytesParser().parsebytes(archive.read(name)).get_all("Requires-Dist", [])


def download(target: list[str], markers: dict[str, str]) -> tuple[dict[str, Version], set[str]]:
    """The versions that pip takes if it may take only wheels, and all the requirements that they meet."""
    wanted = needed(declared(), markers)
    while True:
        with tempfile.TemporaryDirectory() as folder:
            run(
                sys.executable, "-m", "pip", "download", "--only-binary=:all:", "-d", folder, *target, *wanted
            )
            wheels = list(Path(folder).glob("*.whl"))
            wanted |= {each for wheel in wheels for each in needed(requirements_of(wheel), markers)}
        versions = {
            str(name): version for name, version, *_ in (parse_wheel_filename(w.name) for w in wheels)
        }
        if all(r.name in versions and versions[r.name] in r.specifier for r in map(Requirement, wanted)):
            return versions, wanted


def newest_allowed(name: str, target: list[str], wanted: set[str]) -> Version:
    """What a plain `pip install` takes, even if it must compile it."""
    listing = run(sys.executable, "-m", "pip", "index", "versions", name, *target)
    versions = listing.partition("Available versions: ")[2].splitlines()[0].split(", ")
    allowed = SpecifierSet(
        ",".join(str(each.specifier) for each in map(Requirement, wanted) if each.name == name)
    )
    return max(map(Version, allowed.filter(versions)))


def check_wheels(names: list[str]) -> bool:
    newest: dict[tuple[str, str], Version] = {}  # By Python and package. Linux x64 comes first, and has them.
    is_sound = True
    for name in dict.fromkeys(["linux-x64", *(names or MACHINES)]):
        tags, markers, pythons = MACHINES[name]
        for python in pythons:
            target = [f"--python-version={python}", *(f"--platform={tag}" for tag in tags)]
            there = {**markers, "python_version": python, "python_full_version": f"{python}.0"}
            versions, wanted = download(target, there)
            remarks = [] if "pikepdf" in versions else ["no pikepdf"]
            for package, version in sorted(versions.items()):
                if newest.setdefault((python, package), version) == version:
                    continue
                taken = newest_allowed(package, target, wanted)
                is_sound &= taken == version
                remarks.append(
                    f"{package} {version}" if taken == version else f"WOULD COMPILE {package} {taken}"
                )
            print(f"{name}, Python {python}: {len(versions)} wheels", *remarks, sep="; ", flush=True)
    return is_sound


def lowest(markers: dict[str, str]) -> list[str]:
    requirements = map(Requirement, sorted(needed(declared(), markers)))
    return [
        f"{each.name}=={bound.version}"
        for each in requirements
        for bound in each.specifier
        if bound.operator in (">=", "==")
    ]


def check_lowest() -> None:
    """This machine's lowest versions, then each older pikepdf that a Mac gets."""
    pins = lowest({})
    older = {pin for each in MACHINES.values() for pin in lowest(each.markers)} - set(pins)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        venv.create(folder / "venv", with_pip=True)
        programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
        install = (programs / "python", "-m", "pip", "install", "--no-compile")
        run(*install, ROOT, *pins)
        try_commands(programs / "glyphline", folder)
        print("Works:", *pins, flush=True)
        for pin in sorted(older):
            run(*install, pin)
            try_commands(programs / "glyphline", folder)
            print("Works:", pin, flush=True)


def try_commands(glyphline: Path, folder: Path) -> None:
    image = ROOT / "docs" / "images" / "receipt.jpg"
    (folder / "out.pdf").unlink(missing_ok=True)
    (folder / "again.pdf").unlink(missing_ok=True)
    run(glyphline, "read", image, "-o", "out.pdf", folder=folder)
    run(glyphline, "read", "out.pdf", "--redo", "-o", "again.pdf", folder=folder)
    for source in (image, "out.pdf", "again.pdf"):
        if "16.50" not in run(glyphline, "read", source, folder=folder):
            sys.exit(f"Failed: {source} is read wrongly")
    for command in ([], ["read"], ["batch"]):
        run(glyphline, *command, "--help")
    run(glyphline, "read", status=2)
    run(glyphline, "read", image, "--format", "none", status=2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=["wheels", "lowest"])
    parser.add_argument("machines", nargs="*", metavar="MACHINE", help=", ".join(MACHINES))
    arguments = parser.parse_args()
    if unknown := set(arguments.machines) - set(MACHINES):
        parser.error(f"no such machine: {', '.join(unknown)}")
    if arguments.check == "lowest":
        check_lowest()
    elif not check_wheels(arguments.machines):
        sys.exit(1)
