"""Pages in an output format, as one answer. All of it is made in memory: an upload never reaches the disk."""

import io
import zipfile
from collections.abc import Iterable, Sequence

from glyphline.core.result import Page
from glyphline.inputs.limits import LimitError
from glyphline.outputs import Format, write_stream
from glyphline.outputs.folders import page_name
from glyphline.outputs.labels import label_files
from glyphline.outputs.pdf_loading import write_pdf
from glyphline.outputs.writing import page_files
from glyphline.serve.media import MEDIA_TYPES, ZIP, Output


def render(format: Format, pages: Sequence[Page], most_bytes: int) -> Output:
    content, notes = io.BytesIO(), [note for page in pages for note in page.notes]
    is_folder = format is Format.labels or (format.holds_one_page and len(pages) > 1)
    if is_folder:
        with zipfile.ZipFile(content, "w") as archive:
            for name, file in _files(format, pages):
                archive.writestr(name, file)
                _check_size(format, content, most_bytes)
    elif format is Format.pdf:
        notes += write_pdf(pages, content, in_memory=True)
    else:
        write_stream(format, pages, content)
    _check_size(format, content, most_bytes)
    return Output(
        content.getvalue(),
        ZIP if is_folder else MEDIA_TYPES[format],
        f".{format}.zip" if is_folder else format.suffix,
        tuple(dict.fromkeys(notes)),
    )


def _files(format: Format, pages: Sequence[Page]) -> Iterable[tuple[str, bytes]]:
    if format is Format.labels:
        return label_files(pages)
    files = enumerate(page_files(format, pages), 1)
    return ((page_name(count, page) + format.suffix, content) for count, (page, content) in files)


def _check_size(format: Format, content: io.BytesIO, most_bytes: int) -> None:
    if content.tell() > most_bytes:
        raise LimitError(f"the {format} is over the limit of {most_bytes / 1e6:g} MB; ask for fewer pages")
