"""Telling the format of a file or folder of labels."""

import os
import re
from pathlib import Path

from glyphline.core.errors import DataError
from glyphline.core.files import read_text
from glyphline.inputs.folders import natural
from glyphline.inputs.images import SUFFIXES
from glyphline.labels.alto import alto_sheet
from glyphline.labels.archive import read_zip
from glyphline.labels.database import read_lmdb
from glyphline.labels.gt_text import is_gt_text, read_gt_texts
from glyphline.labels.images import is_image_name
from glyphline.labels.label import UNREADABLE, Label, logger, refuse_bad_rows, some_of
from glyphline.labels.markup import label_of, parse
from glyphline.labels.paddle import names_images, read_paddle
from glyphline.labels.page_xml import page_sheet
from glyphline.labels.table import read_table

_SHEETS = {"PcGts": page_sheet, "alto": alto_sheet}
_SUFFIX = "(?i:" + "|".join(map(re.escape, SUFFIXES)) + ")"
_IMAGE_THEN_CELL = re.compile(rf'{_SUFFIX}"?\]? *[\t,;|]')
_CELL_THEN_IMAGE = re.compile(rf'[\t,;|][^\t,;|\n]*{_SUFFIX}"?\s*$', re.MULTILINE)
_XML_ROOT = re.compile(r"<(\w+:)?(PcGts|alto)[\s>]")
_SNIFFED_BYTES = 8192


def read_labels(path: str | os.PathLike[str]) -> list[Label]:
    """The labels of a file, folder or zip file: all of lines or all of pages. Any bad row is an error."""
    path = Path(path)
    archives = (one for one in (path, *path.parents) if one.suffix.lower() == ".zip" and one.is_file())
    archive = next(archives, None)
    labels = read_zip(archive, path.relative_to(archive), _read) if archive else _read(path)
    for label in labels:
        if label.text == UNREADABLE:
            logger.warning("%s: left out, as its label marks it unreadable", label.place)
    labels = [label for label in labels if label.text != UNREADABLE]
    if not labels:
        raise DataError(f"{path}: there are no labels")
    if empty := [label.place for label in labels if label.boxes is None and not label.text]:
        logger.warning("empty labels, taken to mean an image without text: %s", some_of(empty))
    return labels


def holds_labels(folder: Path) -> bool:
    return any(is_gt_text(one) or _is_label_file(one) or _may_be_sheet(one) for one in _files_below(folder))


def _read(path: Path) -> list[Label]:
    suffix = path.suffix.lower()
    if path.is_dir():
        return _read_folder(path)
    if not path.exists():
        raise DataError(f"{path}: No such file or directory")
    if suffix in (".mdb", ".lmdb"):
        return read_lmdb(path)
    if suffix in (".xml", ".alto", ".page"):
        return _read_xml([path])
    if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise DataError(f"{path}: save the spreadsheet as CSV in UTF-8")
    if is_image_name(path.name):
        raise DataError(f"{path}: an image; name its label file or its folder")
    text = read_text(path)
    if "\0" in text:
        raise DataError(f"{path}: not UTF-8 text; save the file as UTF-8")
    if is_gt_text(path) and not _IMAGE_THEN_CELL.search(text):
        raise DataError(f"{path}: the label of one line; name the folder that holds them all")
    return read_table(path, text) if text.strip() and _is_table(suffix, text) else read_paddle(path, text)


def _is_table(suffix: str, text: str) -> bool:
    """PaddleOCR's rows have no quoting and no header."""
    name, tab, _ = text.lstrip().partition("\n")[0].partition("\t")
    if tab and names_images(name) and not name.startswith('"'):
        return False
    if suffix in (".csv", ".tsv"):
        return True
    if "\t" not in text:
        return bool(_IMAGE_THEN_CELL.search(text))
    return not any(names_images(row.partition("\t")[0]) for row in text.split("\n"))


def _read_xml(paths: list[Path]) -> list[Label]:
    labels: dict[str, Label] = {}
    problems = []
    for path in paths:
        try:
            root = parse(path)
            if root.tag not in _SHEETS:
                raise DataError(f"{path}: neither PAGE nor ALTO, but <{root.tag}>")
            label = label_of(path, _SHEETS[root.tag](path, root))
        except DataError as error:
            problems += str(error).split("\n")
            continue
        first = labels.setdefault(os.fsdecode(os.path.realpath(label.image)), label)
        if first is not label:
            problems.append(
                f"{label.place}: {first.place} labels the same image; name a folder with one of them"
            )
    refuse_bad_rows(problems)
    return list(labels.values())


def _read_folder(folder: Path) -> list[Label]:
    files = _files_below(folder)
    sets = [file for file in files if _is_label_file(file)]
    names = [str(file.relative_to(folder)) for file in sets]
    xml = list(filter(_may_be_sheet, files))
    has_gt_texts = any(map(is_gt_text, files))
    names += ["PAGE or ALTO files"] * bool(xml) + [".gt.txt files"] * has_gt_texts
    if not names:
        raise DataError(f"{folder}: no labels here: no label file, .gt.txt files, PAGE, ALTO or LMDB")
    if len(names) == 1:
        return _read(sets[0]) if sets else _read_xml(xml) if xml else read_gt_texts(files)
    if len(names) == 2 and [file.name for file in sets] == ["lines.txt", "pages.txt"]:
        lines, pages = map(_read, sets)  # As `read --format labels` writes them. Either may be corrected.
        if [line.text for line in lines] == [box.text for page in pages for box in page.boxes or ()]:
            return pages
    example = f", such as {sets[0]}" if sets else ""
    raise DataError(f"{folder}: it holds {some_of(names)}; name the one to use{example}")


def _files_below(folder: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise DataError(f"{error.filename}: {error.strerror}")

    files = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        files += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    return sorted((file for file in files if not file.is_fifo()), key=lambda file: natural(str(file)))


def _is_label_file(file: Path) -> bool:
    if file.name == "data.mdb":
        return True
    if (
        file.suffix.lower() not in (".txt", ".csv", ".tsv")
        or is_gt_text(file)
        or file.stem.lower() == "readme"
    ):
        return False
    if file.name in ("fileState.txt", "rec_gt.txt") and file.with_name("Label.txt").exists():
        return False  # PPOCRLabel's notes of progress, and its export of the same labels.
    start = _start(file)
    return bool(_IMAGE_THEN_CELL.search(start) or _CELL_THEN_IMAGE.search(start))


def _may_be_sheet(file: Path) -> bool:
    """Exports hold other XML too, such as mets.xml. A file with no element at all is a damaged one."""
    if file.suffix.lower() != ".xml":
        return False
    start = _start(file)
    return bool(_XML_ROOT.search(start)) or not re.search(r"<\w", start)


def _start(file: Path) -> str:
    with file.open("rb") as stream:
        return stream.read(_SNIFFED_BYTES).replace(b"\0", b"").decode("latin-1")
