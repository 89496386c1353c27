"""Which of a PDF page's characters a viewer shows: those whose removal would change the pixels."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from glyphline.inputs.pdf_content import address
from glyphline.inputs.pdf_glyphs import Glyphs, Showing, changes, spans
from glyphline.inputs.pdf_overlaps import Objects, in_pixels, overlapping
from glyphline.inputs.pdf_rendering import rendered
from glyphline.inputs.pdf_text_page import ink_boxes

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


def without_hidden(glyphs: Glyphs, view: View) -> Glyphs:
    """The glyphs that are drawn, and those that may be an OCR layer, marked as such."""
    if not glyphs:
        return glyphs
    objects = Objects(view.page, view.to_pixels, view.has_layers)
    if (layer := glyphs.style.is_invisible).any():
        is_patched = [len(found) > 0 for found in overlapping(_spots(glyphs[layer]), objects.patches())]
        glyphs.showing[layer] = np.where(is_patched, Showing.DOUBTFUL_LAYER, Showing.LAYER)
    if not (hidden := _are_hidden(glyphs, objects, view)).any():
        return glyphs
    needed = ~np.isin(glyphs.style.owner, _spare_copies(glyphs[~layer], hidden[~layer], objects))
    glyphs, hidden, layer = glyphs[needed], hidden[needed], layer[needed]
    twins = _twins(glyphs[hidden], glyphs[~hidden & ~layer], objects, view)
    hidden &= ~np.isin(glyphs.index, list(twins))
    if view.is_scan:
        glyphs.showing[hidden] = Showing.DOUBTFUL_LAYER
    else:
        glyphs = glyphs.closed_up(hidden)
    for index, owner in twins.items():
        glyphs = _moved_into(glyphs, index, owner)
    return glyphs


def _spots(glyphs: Glyphs, reach: float = 0) -> np.ndarray:
    """A box around each glyph's centre, which reaches so far in the glyph's widths."""
    x, y, far = glyphs.centre.real, glyphs.centre.imag, reach * (glyphs.right - glyphs.left)
    return np.column_stack((x - far, y - far, x + far, y + far))


def _spare_copies(glyphs: Glyphs, hidden: np.ndarray, objects: Objects) -> list[int]:
    """The addresses of the texts that another repeats in place, as fake bold does. The best seen stays."""
    style, numbers = glyphs.style, objects.numbers_of(glyphs.style.owner)
    losses = Counter(numbers[hidden].tolist())
    by_text: dict[str, list[int]] = {}
    for own in spans(changes(numbers)):
        by_text.setdefault("".join(glyphs.letters(own)), []).append(own.start)
    spare = []
    for firsts in by_text.values():
        firsts.sort(key=lambda first: (-losses[numbers[first]], numbers[first]))
        boxes = objects.boxes[numbers[firsts]]
        for place, (first, near) in enumerate(zip(firsts, overlapping(boxes, boxes), strict=True)):
            better = [n for n in near if numbers[firsts[n]] != numbers[first] and n > place]
            if better and abs(boxes[better] - boxes[place]).max(1).min() < _COPY_SHIFT * style.size[first]:
                spare.append(style.owner[first])
    return spare


def _twins(hidden: Glyphs, shown: Glyphs, objects: Objects, view: View) -> dict[int, int]:
    """By the index of each hidden glyph that is drawn again in its place, the address of the topmost text.

    PDFium takes the second for fake bold and drops it, so 3,720 typed over 4,950 would come out as 372.
    """
    hidden = hidden[objects.numbers_of(hidden.style.owner).argsort(kind="stable")]
    spots = _spots(hidden, 0.3)
    stacks = {}
    for place, (taken, rivals, near) in enumerate(
        zip(
            overlapping(spots, _spots(shown, 0.5)),
            overlapping(spots, spots),
            overlapping(_spots(hidden), objects.boxes),
            strict=True,
        )
    ):
        if len(taken) or rivals.max(initial=place) > place:
            continue
        stack = [number for number in near.tolist() if _is_in_line(hidden, place, number, objects)]
        if len(stack) > 1:
            stacks[place] = stack
    handles = [objects.leaves[number].handle for number in set().union(*stacks.values())]
    for place in _unchanged(hidden, np.array(list(stacks), int), handles, view, view.pixels).tolist():
        del stacks[place]
    return {hidden.index[place]: address(objects.leaves[stack[-1]].handle) for place, stack in stacks.items()}


def _is_in_line(glyphs: Glyphs, place: int, number: int, objects: Objects) -> bool:
    """Whether an object is a text in a glyph's font, and on its baseline."""
    if objects.font(number) != glyphs.style.font[place]:
        return False
    shift = (objects.origin(number) / glyphs.direction[place]).imag - glyphs.style.baseline[place]
    return bool(abs(shift) < _COPY_SHIFT * glyphs.style.size[place])


def _moved_into(glyphs: Glyphs, index: int, owner: int) -> Glyphs:
    """With a twin in its place among the other glyphs of the text that shows it, if that has any."""
    twin, places = int((glyphs.index == index).argmax()), np.flatnonzero(glyphs.style.owner == owner)
    if twin in places or not len(places):
        return glyphs
    place = next(iter(places[glyphs.left[places] > glyphs.left[twin]]), places[-1] + 1)
    place -= twin < place
    order = np.insert(np.delete(np.arange(len(glyphs)), twin), place, twin)
    moved = replace(glyphs[order], style=glyphs.style[np.where(order == twin, places[0], order)])
    moved.space[place : place + 2] = "\n"
    return moved


def _are_hidden(glyphs: Glyphs, objects: Objects, view: View) -> np.ndarray:
    """Whether each is meant to be drawn, and is not seen."""
    numbers, drawn = objects.numbers_of(glyphs.style.owner), ~glyphs.style.is_invisible
    texts = list(dict.fromkeys(numbers[drawn & changes(numbers)].tolist()))
    blocks = set(numbers[drawn & glyphs.among(_BLOCKS)].tolist())
    hidden = np.zeros(len(glyphs), bool)
    for group in _groups(objects.doubtful(texts, blocks, view.pixels), objects):
        joiners = set(filter(_is_format_character, set(glyphs.text)))  # They have no ink to miss.
        suspects = np.flatnonzero(np.isin(numbers, group) & ~glyphs.among(joiners))
        handles = [objects.leaves[number].handle for number in group]
        if view.pixels is not None:
            suspects = _unchanged(glyphs, suspects, handles, view, view.pixels)
        if view.pixels is None or view.pixels.ndim == 2:  # Red on green can be one grey.
            suspects = _unchanged(glyphs, suspects, handles, view, None)
        centres = glyphs.centre
        for place in _also_without_rules(glyphs, suspects, handles, objects, view).tolist():
            number, text = numbers[place], glyphs.text[place]
            can_draw = _can_draw(objects.leaves[number].handle, text)
            hidden[place] = can_draw or objects.lie_over(number, centres[place])
    return hidden


def _also_without_rules(
    glyphs: Glyphs, hidden: np.ndarray, handles: list[Any], objects: Objects, view: View
) -> np.ndarray:
    """An underline may swallow an underscore, and a strike a minus, without meaning to hide them."""
    is_thin = glyphs[hidden].among(_RULE_LIKE)
    if not is_thin.any() or not (rules := objects.rules(_ink_boxes(glyphs[hidden[is_thin]], view))):
        return hidden
    with _switched_off(rules):
        return np.append(hidden[~is_thin], _unchanged(glyphs, hidden[is_thin], handles, view, None))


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


def _unchanged(
    glyphs: Glyphs, places: np.ndarray, handles: list[Any], view: View, pixels: np.ndarray | None
) -> np.ndarray:
    """Those of the `places` that look the same without these objects; without `pixels`, in colour."""
    if not len(places):
        return places
    exact = _ink_boxes(glyphs[places], view)
    boxes = np.clip(np.floor(exact) + np.array([0, 0, 1, 1]), 0, view.size * 2).astype(int)
    (left, top), (right, bottom) = boxes[:, :2].min(0).tolist(), boxes[:, 2:].max(0).tolist()
    if left == right or top == bottom:
        return places
    region = left, top, right, bottom
    before = (
        rendered(view.page, view.size, True, region) if pixels is None else pixels[top:bottom, left:right]
    )
    with _switched_off(handles):
        change = cv2.absdiff(before, rendered(view.page, view.size, before.ndim == 3, region))
    least = np.full(3 if change.ndim == 3 else 1, _LEAST_CHANGE, float)
    changed = cv2.bitwise_not(cv2.inRange(change, 0 * least, least))  # In any channel.
    # The outermost pixels may be too faint to count.
    needed = np.maximum(_LEAST_SHOWN * (exact[:, 2:] - exact[:, :2]) - 1, 1)
    within = (boxes - (left, top, left, top)).tolist()
    shown = np.array([cv2.boundingRect(changed[y0:y1, x0:x1])[2:] for x0, y0, x1, y1 in within])
    return np.asarray(places[(shown < needed).any(1)])


def _ink_boxes(glyphs: Glyphs, view: View) -> np.ndarray:
    pairs = zip(glyphs.style.to_page, ink_boxes(view.text, glyphs.index).T.tolist(), strict=True)
    return in_pixels(np.array([to_page.on_rect(*box) for to_page, box in pairs]), view.to_pixels)


@contextmanager
def _switched_off(handles: list[Any]) -> Iterator[None]:
    for handle in handles:
        raw.FPDFPageObj_SetIsActive(handle, False)
    try:
        yield
    finally:
        for handle in handles:
            raw.FPDFPageObj_SetIsActive(handle, True)


def _can_draw(handle: Any, text: str) -> bool:
    """A font that is not in the file may lack a glyph on this machine, and have it on the reader's."""
    font = raw.FPDFTextObj_GetFont(handle)
    if text.isascii() or raw.FPDFFont_GetIsEmbedded(font):
        return True
    return bool(raw.FPDFFont_GetGlyphPath(font, ord(text[0]), 1))
