"""Making a page's own text copy out as spaces, while it looks as before, so that a new layer replaces it."""

from copy import copy
from functools import cache

import pikepdf
from pikepdf import Dictionary, Name, Stream


class Muter:
    """Fonts and forms are replaced by copies, as pages that keep their text may share them."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf = pdf
        self._copies: dict[tuple[int, int], pikepdf.Object] = {}
        self._maps: dict[int, Stream] = {}

    def mute(self, page: pikepdf.Page) -> None:
        self._mute_resources(page.obj)

    def _mute_resources(self, owner: pikepdf.Object) -> None:
        if not isinstance(resources := owner.get("/Resources"), Dictionary):
            return
        owner.Resources = resources = copy(resources)
        for kind in ("/Font", "/XObject"):
            if isinstance(named := resources.get(kind), Dictionary):
                resources[kind] = Dictionary(
                    {name: self._muted(each) for name, each in named.items() if each is not None}
                )

    def _muted(self, original: pikepdf.Object) -> pikepdf.Object:
        is_form = isinstance(original, Stream) and original.get("/Subtype") == Name.Form
        if not is_form and not isinstance(original, Dictionary):
            return original
        if original.is_indirect and original.objgen in self._copies:
            return self._copies[original.objgen]
        if is_form:
            muted = self._pdf.make_stream(b"")
            muted.write(original.read_raw_bytes())
            for key, value in original.items():
                if key != "/Length" and value is not None:
                    muted[key] = value
        else:
            muted = self._pdf.make_indirect(copy(original))
            muted.ToUnicode = self._map(2 if original.get("/Subtype") == Name.Type0 else 1)
        self._copies[original.objgen] = muted
        if is_form:
            self._mute_resources(muted)
        return muted

    def _map(self, code_bytes: int) -> Stream:
        if code_bytes not in self._maps:
            self._maps[code_bytes] = self._pdf.make_stream(_all_to_space(code_bytes))
        return self._maps[code_bytes]


@cache
def _all_to_space(code_bytes: int) -> bytes:
    """A ToUnicode CMap. A range may vary only in its last byte."""
    firsts = [f"{byte:02x}" for byte in range(256)] if code_bytes == 2 else [""]
    blocks = "".join(
        f"1 beginbfrange <{first}00> <{first}ff> [{'<0020>' * 256}] endbfrange\n" for first in firsts
    )
    return (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /Spaces def /CMapType 2 def\n"
        f"1 begincodespacerange <{'00' * code_bytes}> <{'ff' * code_bytes}> endcodespacerange\n{blocks}"
        "endcmap CMapName currentdict /CMap defineresource pop end end"
    ).encode()
