"""Which of a PDF page's characters a viewer shows: those whose removal would change the pixels."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import cv2
import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from glyphline.inputs.pdf_characters import ink_box
from glyphline.inputs.pdf_content import address
from glyphline.inputs.pdf_glyphs import Glyph, Showing, Style, close_up
from glyphline.inputs.pdf_overlaps import Objects, in_pixels, overlapping
from glyphline.inputs.pdf_rendering import rendered

_BLOCKS = frozenset("█■▇▉▊▮⬛")
_RULE_LIKE = frozenset("_-‐–—−|")
_COPY_SHIFT = 0.1  # Of the font's size. An "l" is twice as far from the next.
_LEAST_CHANGE = 8  # Of 255.
_LEAST_SHOWN = 0.45  # Of a glyph's width, and of its height. A tip that sticks out from a bar is not enough.
_TOUCH = 0.1  # Of their height, by which neighbours may overlap and still be switched off together.
_MOST_RENDERINGS = 6


@dataclass(frozen=True)
class View:
    page: pdfium.PdfPage
    text: Any  # PDFium's text page.
    size: tuple[int, int]
    to_pixels: pdfium.PdfMatrix
    pixels: np.ndarray | None  # None if the page has changed since it was rendered.
    is_scan: bool
    has_layers: bool


def without_hidden(glyphs: list[Glyph], view: View) -> list[Glyph]:
    """The glyphs that are drawn, and those that may be an OCR layer, marked as such."""
    if not glyphs:
        return glyphs
    objects = Objects(view.page, view.to_pixels, view.has_layers)
    if layer := [glyph for glyph in glyphs if glyph.style.is_invisible]:
        for glyph, patches in zip(layer, overlapping(_spots(layer), objects.patches()), strict=True):
            glyph.showing = Showing.DOUBTFUL_LAYER if len(patches) else Showing.LAYER
    drawn = [glyph for glyph in glyphs if not glyph.style.is_invisible]
    if not (hidden := _hidden(drawn, objects, view)):
        return glyphs
    spare = _spare_copies(drawn, hidden, objects)
    glyphs, drawn, hidden = (
        [glyph for glyph in some if glyph.style.owner not in spare] for some in (glyphs, drawn, hidden)
    )
    indices = {glyph.index for glyph in hidden}
    twins = _twins(hidden, [glyph for glyph in drawn if glyph.index not in indices], objects, view)
    kept = []
    for glyph, after in zip(glyphs, [*glyphs[1:], None], strict=True):
        if glyph.index not in indices or glyph.index in twins:
            kept.append(glyph)
        elif view.is_scan:
            kept.append(replace(glyph, showing=Showing.DOUBTFUL_LAYER))
        elif after:
            close_up(after, glyph)
    for glyph in hidden:
        if glyph.index in twins:
            _move_into(kept, glyph, twins[glyph.index])
    return kept


def _spots(glyphs: list[Glyph], reach: float = 0) -> np.ndarray:
    """A box around each glyph's centre, which reaches so far in the glyph's widths."""
    centres = np.array([(glyph.centre.real, glyph.centre.imag) * 2 for glyph in glyphs]).reshape(-1, 4)
    return np.asarray(centres + np.outer([reach * (one.right - one.left) for one in glyphs], (-1, -1, 1, 1)))


def _spare_copies(glyphs: list[Glyph], hidden: list[Glyph], objects: Objects) -> set[int]:
    """The addresses of the texts that another repeats in place, as fake bold does. The best seen stays."""
    losses = Counter(glyph.style.owner for glyph in hidden)
    by_text: dict[str, list[Style]] = {}
    for style, own in groupby(glyphs, key=lambda glyph: glyph.style):
        by_text.setdefault("".join(glyph.text for glyph in own), []).append(style)
    spare = set()
    for styles in by_text.values():
        styles.sort(key=lambda style: (-losses[style.owner], objects.numbers[style.owner]))
        boxes = objects.boxes[[objects.numbers[style.owner] for style in styles]]
        for place, near in enumerate(overlapping(boxes, boxes)):
            style, better = (
                styles[place],
                [n for n in near if styles[n].owner != styles[place].owner and n > place],
            )
            if better and abs(boxes[better] - boxes[place]).max(1).min() < _COPY_SHIFT * style.size:
                spare.add(style.owner)
    return spare


def _twins(hidden: list[Glyph], shown: list[Glyph], objects: Objects, view: View) -> dict[int, int]:
    """By the index of each hidden glyph that is drawn again in its place, the address of the topmost text.

    PDFium takes the second for fake bold and drops it, so 3,720 typed over 4,950 would come out as 372.
    """
    hidden = sorted(hidden, key=lambda glyph: objects.numbers[glyph.style.owner])
    spots = _spots(hidden, 0.3)
    stacks = {}
    for place, (glyph, taken, rivals, near) in enumerate(
        zip(
            hidden,
            overlapping(spots, _spots(shown, 0.5)),
            overlapping(spots, spots),
            overlapping(_spots(hidden), objects.boxes),
            strict=True,
        )
    ):
        if len(taken) or rivals.max(initial=place) > place:
            continue
        stack = [number for number in near.tolist() if _is_in_line(glyph, number, objects)]
        if len(stack) > 1:
            stacks[glyph.index] = stack
    handles = [objects.leaves[number].handle for number in set().union(*stacks.values())]
    for glyph in _unchanged([one for one in hidden if one.index in stacks], handles, view, view.pixels):
        del stacks[glyph.index]
    return {index: address(objects.leaves[stack[-1]].handle) for index, stack in stacks.items()}


def _is_in_line(glyph: Glyph, number: int, objects: Objects) -> bool:
    """Whether an object is a text in the glyph's font, and on its baseline."""
    if objects.font(number) != glyph.style.font:
        return False
    shift = (objects.origin(number) / glyph.direction).imag - glyph.style.baseline
    return abs(shift) < _COPY_SHIFT * glyph.style.size


def _move_into(glyphs: list[Glyph], twin: Glyph, owner: int) -> None:
    """To its place among the other glyphs of the text that shows it, if that has any."""
    if twin.style.owner == owner or not any(glyph.style.owner == owner for glyph in glyphs):
        return
    del glyphs[next(place for place, glyph in enumerate(glyphs) if glyph is twin)]
    places = [place for place, glyph in enumerate(glyphs) if glyph.style.owner == owner]
    twin.style = glyphs[places[0]].style
    place = next((place for place in places if glyphs[place].left > twin.left), places[-1] + 1)
    glyphs.insert(place, twin)
    for glyph in glyphs[place : place + 2]:
        glyph.space = "\n"


def _hidden(glyphs: list[Glyph], objects: Objects, view: View) -> list[Glyph]:
    by_object: dict[int, list[Glyph]] = {}
    for glyph in glyphs:
        by_object.setdefault(objects.numbers[glyph.style.owner], []).append(glyph)
    blocks = {objects.numbers[glyph.style.owner] for glyph in glyphs if glyph.text in _BLOCKS}
    hidden = []
    for group in _groups(objects.doubtful(list(by_object), blocks, view.pixels), objects):
        # Joiners have no ink to miss.
        suspects = [one for n in group for one in by_object[n] if not _is_format_character(one.text)]
        handles = [objects.leaves[number].handle for number in group]
        if view.pixels is not None:
            suspects = _unchanged(suspects, handles, view, view.pixels)
        if view.pixels is None or view.pixels.ndim == 2:  # Red on green can be one grey.
            suspects = _unchanged(suspects, handles, view, None)
        for glyph in _also_without_rules(suspects, handles, objects, view):
            number = objects.numbers[glyph.style.owner]
            if _can_draw(objects.leaves[number].handle, glyph) or objects.lie_over(number, glyph.centre):
                hidden.append(glyph)
    return hidden


def _also_without_rules(hidden: list[Glyph], handles: list[Any], objects: Objects, view: View) -> list[Glyph]:
    """An underline may swallow an underscore, and a strike a minus, without meaning to hide them."""
    thin = [glyph for glyph in hidden if glyph.text in _RULE_LIKE]
    if not thin or not (rules := objects.rules(_ink_boxes(thin, view))):
        return hidden
    with _switched_off(rules):
        return [one for one in hidden if one.text not in _RULE_LIKE] + _unchanged(thin, handles, view, None)


def _is_format_character(text: str) -> bool:
    return len(text) == 1 and unicodedata.category(text) == "Cf"


def _groups(texts: list[int], objects: Objects) -> list[list[int]]:
    """Texts that lie on each other are parted, or the upper would vouch for the lower."""
    boxes = objects.boxes[texts]
    cores = boxes + _TOUCH * (boxes[:, 2:] - boxes[:, :2]).min(1, keepdims=True) * np.array([1, 1, -1, -1])
    chosen = np.full(len(texts), -1)
    for index, near in enumerate(overlapping(cores, cores)):
        taken = set(chosen[near].tolist())
        chosen[index] = next((n for n in range(_MOST_RENDERINGS) if n not in taken), 0)
    return [np.array(texts)[chosen == n].tolist() for n in sorted(set(chosen.tolist()))]


def _unchanged(glyphs: list[Glyph], handles: list[Any], view: View, pixels: np.ndarray | None) -> list[Glyph]:
    """Those whose place looks the same without these objects. Without `pixels`, it is compared in colour."""
    if not glyphs:
        return []
    exact = _ink_boxes(glyphs, view)
    boxes = np.clip(np.floor(exact) + np.array([0, 0, 1, 1]), 0, view.size * 2).astype(int)
    (left, top), (right, bottom) = boxes[:, :2].min(0).tolist(), boxes[:, 2:].max(0).tolist()
    if left == right or top == bottom:
        return glyphs
    region = left, top, right, bottom
    before = (
        rendered(view.page, view.size, True, region) if pixels is None else pixels[top:bottom, left:right]
    )
    with _switched_off(handles):
        change = cv2.absdiff(before, rendered(view.page, view.size, before.ndim == 3, region))
    if change.ndim == 3:
        change = np.maximum.reduce(cv2.split(change))
    changed = (change > _LEAST_CHANGE).view(np.uint8)
    # The outermost pixels may be too faint to count.
    needed = np.maximum(_LEAST_SHOWN * (exact[:, 2:] - exact[:, :2]) - 1, 1).tolist()
    unchanged = []
    for glyph, (x0, y0, x1, y1), (across, down) in zip(
        glyphs, (boxes - (left, top, left, top)).tolist(), needed, strict=True
    ):
        _, _, width, height = cv2.boundingRect(changed[y0:y1, x0:x1])
        if width < across or height < down:
            unchanged.append(glyph)
    return unchanged


def _ink_boxes(glyphs: list[Glyph], view: View) -> np.ndarray:
    boxes = [glyph.style.to_page.on_rect(*ink_box(view.text, glyph.index)) for glyph in glyphs]
    return in_pixels(boxes, view.to_pixels)


@contextmanager
def _switched_off(handles: list[Any]) -> Iterator[None]:
    for handle in handles:
        raw.FPDFPageObj_SetIsActive(handle, False)
    try:
        yield
    finally:
        for handle in handles:
            raw.FPDFPageObj_SetIsActive(handle, True)


def _can_draw(handle: Any, glyph: Glyph) -> bool:
    """A font that is not in the file may lack a glyph on this machine, and have it on the reader's."""
    font = raw.FPDFTextObj_GetFont(handle)
    if glyph.text.isascii() or raw.FPDFFont_GetIsEmbedded(font):
        return True
    return bool(raw.FPDFFont_GetGlyphPath(font, ord(glyph.text[0]), 1))
