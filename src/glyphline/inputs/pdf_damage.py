"""Finding what a PDF page has lost. PDFium draws as much as it can decode, and does not say what it left."""

import re
from collections.abc import Iterator
from typing import Any

from pikepdf import Array, Dictionary, Name, Stream

from glyphline.inputs.pdf_file import FONT_FILES, DamageError, entries, listed
from glyphline.inputs.pdf_streams import check_content, check_stream

# Each resource's kind, the operator that uses it with the operands after its name, and what users call it.
_USES = (
    ("/XObject", re.compile(rb"(/[^\s/]+)\s+Do\b"), "an image or form"),
    ("/Font", re.compile(rb"(/[^\s/]+)\s+[-\d.]+\s+Tf\b"), "a font"),
)
_ESCAPE = re.compile(rb"#([0-9a-fA-F]{2})")
# The parts of an image or a font that decide what is drawn, or what it means.
_PARTS = (
    "/SMask",
    "/Mask",
    "/DescendantFonts",
    "/FontDescriptor",
    "/ToUnicode",
    "/CIDToGIDMap",
    *FONT_FILES,
)
_OTHER_PAGE_STREAMS = ("/Thumb", "/Metadata")


class Inspector:
    """For the pages of one file. What they share is checked once."""

    def __init__(self) -> None:
        self._sound: set[tuple[int, int]] = set()

    def check(self, page: Dictionary, resources: Any) -> bool:
        """Whether the page draws an image or form that it does not define. Raises DamageError."""
        every = entries(page)
        if "/Contents" not in every:
            if any(isinstance(every[key], Stream) for key in every if key not in _OTHER_PAGE_STREAMS):
                raise DamageError("the entry for the page's content is garbled")
            return False
        streams = listed(every["/Contents"])
        if not all(isinstance(stream, Stream) for stream in streams):
            raise DamageError("the page's content is lost")
        if every.get("/Resources", True) is None and resources is None:
            raise DamageError("the page's images and fonts are lost")
        seen: set[tuple[int, int]] = set()
        lacks = self._check_drawing(streams, resources, seen)
        if not lacks:
            self._sound |= seen
        return lacks

    def _check_drawing(self, streams: list[Any], resources: Any, seen: set[tuple[int, int]]) -> bool:
        content = b"\n".join(map(check_content, streams))
        lacks = False
        for kind, use, what in _USES:
            # Pages may share one list of resources, so only those that this page uses count.
            named = entries(resources.get(kind)) if isinstance(resources, Dictionary) else {}
            for name in _names(use, content):
                if name not in named:
                    lacks |= kind == "/XObject"
                elif not isinstance(used := named[name], Stream if kind == "/XObject" else Dictionary):
                    raise DamageError(f"{what} is lost")
                elif used.get("/Subtype") != Name.Form:
                    self._check_parts(used, what, seen)
                elif self._is_new(used, seen):
                    lacks |= self._check_drawing([used], used.get("/Resources", resources), seen)
        return lacks

    def _check_parts(self, thing: Any, what: str, seen: set[tuple[int, int]]) -> None:
        if not isinstance(thing, Dictionary | Stream | Array) or not self._is_new(thing, seen):
            return
        if isinstance(thing, Stream):
            check_stream(thing, "an image" if thing.get("/Subtype") == Name.Image else what)
        for part in listed(thing) if isinstance(thing, Array) else map(thing.get, _PARTS):
            self._check_parts(part, what, seen)

    def _is_new(self, thing: Any, seen: set[tuple[int, int]]) -> bool:
        if thing.is_indirect and (thing.objgen in seen or thing.objgen in self._sound):
            return False
        seen.add(thing.objgen)
        return True


def _names(use: re.Pattern[bytes], content: bytes) -> Iterator[str]:
    for name in dict.fromkeys(use.findall(content)):
        yield _ESCAPE.sub(lambda match: bytes.fromhex(match[1].decode()), name).decode(errors="replace")
