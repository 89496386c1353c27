"""Removing an old OCR layer: the text that is drawn in the invisible rendering mode."""

import zlib
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name, Operator, Stream

OUR_LAYER = Name.GlyphlineLayer  # Marks a content stream that holds nothing but our text.
_INVISIBLE = 3
_SHOWING = ("Tj", "TJ", "'", '"')
_PLACING = ("BT", "ET", "Td", "TD", "Tm", "T*", "'", '"')
_Forms = dict[tuple[int, int], bool]  # The forms that were met, and whether each was changed.


def remove_invisible_text(pdf: pikepdf.Pdf, page: pikepdf.Page) -> bool:
    """Returns whether the page had any, other than a layer of ours."""
    contents = page.obj.get("/Contents")
    if isinstance(contents, Array):
        page.obj.Contents = Array(
            [s for s in contents.as_list() if isinstance(s, Stream) and OUR_LAYER not in s]
        )
    forms: _Forms = {}
    if (content := _without_invisible(page.obj, page.obj.get("/Resources"), False, forms)) is not None:
        page.obj.Contents = pdf.make_stream(zlib.compress(content), Filter=Name.FlateDecode)
    return content is not None or any(forms.values())


def _without_invisible(owner: pikepdf.Object, resources: Any, hidden: bool, seen: _Forms) -> bytes | None:
    """None if there is nothing to remove. The forms that `owner` draws are changed in place."""
    instructions: list[Any] = list(pikepdf.parse_content_stream(owner))
    saved: list[bool] = []
    kept: list[Any] = []
    waiting: list[int] = []  # Where in `kept` invisible strings stand, since the text was last placed.
    changed = False
    for instruction in instructions:
        operator, operands = str(instruction.operator), instruction.operands
        if operator in _PLACING:
            for index in reversed(waiting):
                kept[index : index + 1] = _side_effects(kept[index])
            waiting = []
        if operator == "q":
            saved.append(hidden)
        elif operator == "Q" and saved:
            hidden = saved.pop()
        elif operator == "Tr" and operands:
            hidden = operands[0] == _INVISIBLE
        elif operator == "Do" and operands:
            _clean_form(operands[0], resources, hidden, seen)
        elif operator in _SHOWING and hidden:
            waiting.append(len(kept))
            changed = True
        elif operator in _SHOWING:
            # Visible text starts where these end, so they stay, marked as standing for no text.
            for index in reversed(waiting):
                mark = ([Name.Span, Dictionary(ActualText="")], Operator("BDC"))
                kept[index : index + 1] = [mark, kept[index], ([], Operator("EMC"))]
            waiting = []
        kept.append(instruction)
    return pikepdf.unparse_content_stream(kept) if changed else None


def _side_effects(showing: Any) -> list[Any]:
    """What two of the operators do besides showing text."""
    operator, operands = str(showing.operator), list(showing.operands)
    spacing = [(operands[:1], Operator("Tw")), (operands[1:2], Operator("Tc"))]
    return {"'": [([], Operator("T*"))], '"': [*spacing, ([], Operator("T*"))]}.get(operator, [])


def _clean_form(name: Any, resources: Any, hidden: bool, seen: _Forms) -> None:
    objects = resources.get("/XObject") if isinstance(resources, Dictionary) else None
    form = objects.get(name) if isinstance(objects, Dictionary) and isinstance(name, Name) else None
    if isinstance(form, Stream) and form.get("/Subtype") == Name.Form and form.objgen not in seen:
        seen[form.objgen] = False
        if (content := _without_invisible(form, form.get("/Resources", resources), hidden, seen)) is not None:
            form.write(zlib.compress(content), filter=Name.FlateDecode)
            seen[form.objgen] = True
