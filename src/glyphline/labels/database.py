"""LMDB, with the keys `num-samples`, `image-000000001` and `label-000000001`."""

from pathlib import Path
from typing import Any

from glyphline.core.errors import DataError
from glyphline.labels.label import MAX_HELD_BYTES, Label, line_text, refuse_bad_rows


def read_lmdb(path: Path) -> list[Label]:
    """`path` is the data file."""
    try:
        import lmdb
    except ModuleNotFoundError as error:
        raise DataError(f"{path}: reading LMDB needs the `train` extra, or pip install lmdb") from error
    try:
        with lmdb.open(str(path), subdir=False, readonly=True, lock=False, create=False) as database:
            size = (database.info()["last_pgno"] + 1) * database.stat()["psize"]
            if size > path.stat().st_size:  # Reading past the end of a mapped file kills the process.
                raise DataError(f"{path}: the database is cut short; copy it again")
            if size > MAX_HELD_BYTES:
                raise DataError(f"{path}: larger than the limit of {MAX_HELD_BYTES / 2**30:g} GiB")
            with database.begin() as records:
                return _labels(path, records, database.stat()["entries"])
    except lmdb.Error as error:
        raise DataError(f"{path}: not a readable LMDB ({str(error).rpartition(': ')[2]})") from error


def _labels(path: Path, records: Any, entries: int) -> list[Label]:
    count = records.get(b"num-samples", b"").strip()
    if not count.isdigit() or len(count) > 9 or int(count) > entries:
        raise DataError(f"{path}: the key `num-samples` is missing, or is not the number of samples")
    first = 0 if records.get(b"image-%09d" % 0) else 1
    end = first + int(count)
    labels, problems = [], []
    for number in range(first, end):
        image, text = records.get(b"image-%09d" % number), records.get(b"label-%09d" % number)
        try:
            if image is None or text is None:
                raise ValueError(f"no key {'image' if image is None else 'label'}-{number:09}")
            labels.append(Label(image, f"{path}:{number}", line_text(text.decode("utf-8-sig"))))
        except UnicodeDecodeError:
            problems.append(f"{path}:{number}: the label is not UTF-8 text")
        except ValueError as error:
            problems.append(f"{path}:{number}: {error}")
    if records.get(b"image-%09d" % end):
        problems.append(f"{path}:{end}: a sample beyond the {int(count)} that `num-samples` gives")
    refuse_bad_rows(problems)
    return labels
