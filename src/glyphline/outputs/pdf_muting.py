"""Making a page's own text copy out as spaces, while it looks as before, so that a new layer replaces it."""

from copy import copy
from functools import cache

import pikepdf
from pikepdf import Dictionary, Name, Stream

from glyphline.inputs.pdf_file import FONT_FILES, entries, listed

# Not every program heeds such a replacement text, so it is only for fonts whose map must stay.
_START, _END = b"/Span <</ActualText ( )>> BDC\n", b"\nEMC\n"


class Muter:
    """Fonts and forms are replaced by copies, as pages that keep their text may share them."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf = pdf
        self._copies: dict[tuple[int, int], pikepdf.Object] = {}
        self._maps: dict[int, Stream] = {}

    def mute(self, page: pikepdf.Page) -> None:
        if (content := _without_actual_text(page.obj)) is not None:
            page.obj.Contents = self._pdf.make_stream(content)
        if not self._mute_fonts(page.obj):
            page.contents_add(self._pdf.make_stream(_START), prepend=True)
            page.contents_add(self._pdf.make_stream(_END))

    def _mute_fonts(self, owner: pikepdf.Object) -> bool:
        """Whether all of a page's or form's own fonts could be muted."""
        if not isinstance(resources := owner.get("/Resources"), Dictionary):
            return True
        owner.Resources = resources = copy(resources)
        for kind in ("/Font", "/XObject"):
            if named := entries(resources.get(kind)):
                resources[kind] = Dictionary(
                    {name: self._muted(each) for name, each in named.items() if each is not None}
                )
        return not any(map(_is_drawn_by_its_map, entries(resources.get("/Font")).values()))

    def _muted(self, original: pikepdf.Object) -> pikepdf.Object:
        is_form = isinstance(original, Stream) and original.get("/Subtype") == Name.Form
        if not is_form and (not isinstance(original, Dictionary) or _is_drawn_by_its_map(original)):
            return original
        if original.is_indirect and original.objgen in self._copies:
            return self._copies[original.objgen]
        muted: pikepdf.Object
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
        if is_form and (content := _without_actual_text(muted)) is not None:
            muted.write(content)
        if is_form and not self._mute_fonts(muted):
            muted.write(_START + muted.read_bytes() + _END)
        return muted

    def _map(self, code_bytes: int) -> Stream:
        if code_bytes not in self._maps:
            self._maps[code_bytes] = self._pdf.make_stream(_all_to_space(code_bytes))
        return self._maps[code_bytes]


def _without_actual_text(owner: pikepdf.Object) -> bytes | None:
    """A page's or form's content without the replacement texts, which overrule a map. None if it has none."""
    instructions, changed = pikepdf.parse_content_stream(owner), False
    for instruction in instructions:
        properties = list(instruction.operands) if str(instruction.operator) == "BDC" else []
        for each in properties:
            if isinstance(each, Dictionary) and Name.ActualText in each:
                del each.ActualText
                changed = True
    return pikepdf.unparse_content_stream(instructions) if changed else None


def _is_drawn_by_its_map(font: pikepdf.Object) -> bool:
    """A viewer picks the stand-in glyphs of a composite font that is not embedded by their Unicode."""
    descendants = listed(entries(font).get("/DescendantFonts"))
    descriptors = [entries(entries(each).get("/FontDescriptor")) for each in descendants if each is not None]
    return any(descriptor.keys().isdisjoint(FONT_FILES) for descriptor in descriptors)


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
