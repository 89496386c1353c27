"""Finding a batch's files, and the place of each in the input tree."""

import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePath

from glyphline.batch.job import Source
from glyphline.inputs.folders import PassedOver


def find_sources(
    inputs: Sequence[str],
    folder: Path,
    is_output: Callable[[Path], bool],
    fail: Callable[[str], None],
    passed_over: PassedOver,
) -> Iterator[Source]:
    """The tree's root is the deepest folder that holds every input. Folders are listed one at a time."""
    located = [(name, _located(Path(name))) for name in inputs]
    root = common_root([path if _is_folder(path) else path.parent for _, path in located])
    for given, top in located:
        is_folder = _is_folder(top)
        empty = True
        for path in _files_below(top, folder, is_output, fail, passed_over) if is_folder else [top]:
            empty = False
            name = str(Path(given, path.relative_to(top))) if is_folder else given
            try:
                status = path.stat()
            except OSError as error:
                fail(f"{name}: {error.strerror}")
                continue
            if not stat.S_ISREG(status.st_mode):
                fail(f"{name}: not a regular file")
            elif is_output(path.resolve() if path.is_symlink() else path):
                fail(f"{name}: an output of this folder's batch; read it into another folder")
            else:
                yield Source(path, name, mirror_of(path, root), status.st_size)
        if empty:
            fail(f"{given}: the folder holds no images or PDFs")


def common_root(folders: Sequence[PurePath]) -> PurePath | None:
    """The deepest folder that holds them all, or None if they are on several drives."""
    candidates = (folders[0], *folders[0].parents)
    return next((root for root in candidates if all(folder.is_relative_to(root) for folder in folders)), None)


def mirror_of(path: PurePath, root: PurePath | None) -> str:
    """Its place in the input tree. With no root, a drive's letter, or a server and its share, come first."""
    if root:
        return path.relative_to(root).as_posix()
    return "/".join([*re.findall(r"[^\\:?]+", path.drive), *path.parts[1:]])


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises where access is denied.)


def _located(path: Path) -> Path:
    """A link to a file keeps its own name."""
    if _is_folder(path):
        return path.resolve()
    return Path(os.path.realpath(path.parent), path.name)


def _files_below(
    top: Path,
    folder: Path,
    is_output: Callable[[Path], bool],
    fail: Callable[[str], None],
    passed_over: PassedOver,
) -> Iterator[Path]:
    def is_input(path: Path) -> bool:
        return not (path.name.startswith(".") or path == folder or is_output(path))

    walk = os.walk(top, onerror=lambda error: fail(f"{error.filename}: {error.strerror}"))
    for parent, folders, files in walk:
        folders[:] = sorted(name for name in folders if is_input(Path(parent, name)))
        paths = (Path(parent, name) for name in sorted(files))
        yield from (path for path in paths if is_input(path) and passed_over.keeps(path))
