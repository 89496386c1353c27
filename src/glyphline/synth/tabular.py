"""The blocks of a drawn page whose text lines up in columns. Each gives the row at which it ends."""

import random
import string
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from glyphline.core.alphabets import is_han
from glyphline.synth import clutter, figures
from glyphline.synth.fonts import Face
from glyphline.synth.noise import log_uniform
from glyphline.synth.sheet import Area, Pen, Sheet
from glyphline.synth.typeset import Style


def table(sheet: Sheet, pen: Pen, area: Area) -> int:
    rng = sheet.rng
    ruled, upright, thickness = rng.random() < 0.8, rng.random() < 0.8, rng.choice([1, 1, 1, 2])
    shade, filling = rng.randint(120, 255), sheet.pen(pen.size * rng.uniform(0.85, 1.05), pen.chinese)
    inset = pen.size * (rng.uniform(0.2, 0.6) if ruled and upright else 0.9)
    top, edges, leading = area.top, [area.left], rng.triangular(0.94, 1.35, 1.0)
    has_shaded_rows = rng.random() < 0.3
    while top < area.bottom:
        if len(edges) == 1 or rng.random() < 0.3:
            edges = [area.left]
            while (
                edge := edges[-1] + round(pen.size * log_uniform(rng, 2.5, 14))
            ) < area.right - 3 * pen.size:
                edges.append(edge)
            edges.append(area.right)
        rows = rng.choice([1, 1, 1, 2, 2, 3])
        height = round(pen.size * (rng.uniform(0.15, 1.4) + leading * rows))
        for left, right in pairwise(edges):
            count, writer, align = (
                rng.choice([0, 1, 1, rows, rows]),
                rng.choice([pen, filling]),
                rng.choice([0, 0.5, 1]),
            )
            for row in range(count):
                baseline = top + height / 2 + pen.size * (0.33 + leading * (row - (count - 1) / 2))
                place = (left + inset, baseline, right - left - 2 * inset)
                if rng.random() < 0.2:  # Cells that are easy to miss.
                    sheet.write_text(writer, figures.lone_mark(rng), *place, align)
                else:
                    sheet.write(writer, *place, rng.uniform(0.1, 1.2), align)
            if ruled and upright:
                cv2.rectangle(sheet.ink, (left, top), (right, top + height), shade, thickness)
        if ruled and not upright:
            clutter.rule(rng, sheet.ink, area.left, area.right, top, thickness)
        if has_shaded_rows and rng.random() < 0.5:
            _shade(rng, sheet.ink[top : top + height, area.left : area.right])
        top += height
    return top


def _shade(rng: random.Random, row: np.ndarray) -> None:
    """A tint behind the row's text, or a dark band with the text left white."""
    paper = 255 - row
    row[:] = paper * rng.uniform(0.45, 1) if rng.random() < 0.35 else row + paper * rng.uniform(0.08, 0.5)


def comb(sheet: Sheet, pen: Pen, area: Area) -> int:
    """A cell for each character. Among the rules, a 1 is easily taken for another."""
    rng = sheet.rng
    pitch, height = (round(pen.size * rng.uniform(low, 2.6)) for low in (1.45, 1.3))
    shade, thickness = rng.randint(120, 255), rng.choice([1, 1, 2])
    start = sheet.write(pen, area.left, area.top + height / 2 + 0.33 * pen.size, 6 * pen.size, rng.random())
    bottom = area.top + height
    top = rng.choice([area.top, bottom - round(height * rng.uniform(0.2, 0.6))])  # Or only ticks on a rule.
    characters = rng.choice(["01111234567890X", "01111234567890X", string.ascii_uppercase])
    for x in range(round(start + pen.size), area.right - pitch, pitch)[: rng.randint(4, 20)]:
        cell = np.array([(x, top), (x, bottom), (x + pitch, bottom), (x + pitch, top)])
        cv2.polylines(sheet.ink, [cell], top == area.top, shade, thickness)
        if rng.random() < 0.85:
            baseline = area.top + height / 2 + 0.35 * pen.size
            sheet.write_text(pen, rng.choice(characters), x, baseline, pitch, rng.uniform(0.3, 0.7))
    return bottom


def receipt(sheet: Sheet, pen: Pen, area: Area) -> int:
    rng = sheet.rng
    width = area.right - area.left
    baselines = area.baselines(pen, rng.uniform(1.02, 1.5))
    for baseline in baselines:
        if rng.random() < 0.15:
            for offset in rng.choice([[0.3], [0.2, 0.45]]):
                y = round(baseline - offset * pen.size)
                clutter.rule(rng, sheet.ink, area.left, area.right, y, max(1, round(pen.size / 14)))
            continue
        sheet.write(pen, area.left, baseline, width * 0.5 - pen.size, rng.uniform(0.2, 1))
        if rng.random() < 0.6:
            sheet.write(
                pen, area.left + width * 0.5 + pen.size, baseline, width * 0.2 - pen.size, rng.random() ** 2
            )
        sheet.write(pen, area.left + width * 0.7 + 2 * pen.size, baseline, width * 0.3 - 2 * pen.size, 0.6, 1)
    return round(baselines[-1] + 0.3 * pen.size)


def till_roll(sheet: Sheet, pen: Pen, area: Area) -> int:
    """Characters on a grid, in rows so close that a column of amounts looks like vertical text."""
    rng, material = sheet.rng, sheet.material
    pen = replace(
        pen, style=Style([_typewriter_face(sheet)]), size=max(11, pen.size), stretch=rng.uniform(0.65, 1.05)
    )
    width, is_upper = min(area.right - area.left, pen.size * rng.uniform(14, 26)), rng.random() < 0.5
    baselines = area.baselines(pen, rng.triangular(0.82 if is_upper else 0.9, 1.25, 0.95))
    currency, has_counts = rng.choice(["", "", "$", "$", "£", "R"]), rng.random() < 0.5
    indent = has_counts * pen.size * rng.uniform(2, 3.5)
    for baseline in baselines:
        if rng.random() < 0.08:  # Typed rules are no text.
            along = np.arange(area.left, area.left + int(width))
            dashes = along[along / (0.6 * pen.size * pen.stretch) % 1 < rng.uniform(0.55, 0.85)]
            for rise in rng.choice([[0.3], [0.2, 0.42]]):
                y = round(baseline - rise * pen.size)
                sheet.ink[y : y + max(1, round(pen.size / 14)), dashes] = 255
            continue
        if has_counts:
            sheet.write_text(pen, rng.choice("1111223"), area.left, baseline, pen.size, 0)
        item, room = material.text.line(rng, rng.randint(5, 24)), width - indent - 6 * pen.size
        sheet.write_text(pen, item.upper() if is_upper else item, area.left + indent, baseline, room, 0)
        price = f"{currency}{round(log_uniform(rng, 0.5, 200), rng.randint(0, 2)):.2f}"
        sheet.write_text(pen, price, area.left + width - 4.6 * pen.size, baseline, 4.6 * pen.size, 1)
    return round(baselines[-1] + 0.3 * pen.size)


def ledger(sheet: Sheet, pen: Pen, area: Area) -> int:
    """Close rows with columns of short numbers and dashes, which must not be taken for vertical text."""
    rng = sheet.rng
    leading = rng.triangular(0.95, 2.0, 1.15)
    baselines, ruled = area.baselines(pen, leading), rng.random() < 0.4
    x = float(area.left)
    while area.right - x > 3 * pen.size:
        kind, align = rng.choices(["lone", "numbers", "words"], [4, 4, 3])[0], rng.choice([0, 0.5, 1])
        ems = {"lone": (1.3, 4), "numbers": (2.5, 4), "words": (3, 9)}[kind]
        room = min(area.right - x - pen.size, pen.size * rng.uniform(*ems))
        form = rng.choice(["{:.0f}", "{:.0f}", "{:.1f}", "{:.1f}", "{:.2f}", "{:.0f}%"])
        for baseline in baselines:
            if kind == "lone":
                sheet.write_text(pen, figures.lone_mark(rng), x, baseline, room, align)
            elif kind == "numbers":
                sheet.write_text(pen, form.format(log_uniform(rng, 5, 130)), x, baseline, room, align)
            else:
                sheet.write(pen, x, baseline, room, rng.uniform(0.4, 1), align)
            if ruled:
                top = baseline - pen.size * (0.33 + leading / 2)
                corner = (round(x + room + 0.8 * pen.size), round(top + leading * pen.size))
                cv2.rectangle(sheet.ink, (round(x - 0.8 * pen.size), round(top)), corner, 200)
        x += room + 1.6 * pen.size
    return round(baselines[-1] + leading / 2 * pen.size)


def roster(sheet: Sheet, pen: Pen, area: Area) -> int:
    """Close lines that begin alike, so that their first words stand below one another like columns."""
    rng = sheet.rng
    if rng.random() < 0.6:
        pen = replace(pen, style=Style([_typewriter_face(sheet)]), stretch=rng.uniform(0.8, 1.05))
    baselines, x = area.baselines(pen, rng.triangular(0.9, 1.4, 1.0)), float(area.left)
    kinds = {"A": string.ascii_uppercase, "a": string.ascii_lowercase, "1": string.digits}
    while (room := min(area.right - x, pen.size * rng.uniform(11, 20))) > 8 * pen.size:
        shape = " ".join(
            rng.choices(["A.", "A.", "Aa.", "AA", "Aaa", "1.", "11", "11", "A1"], k=rng.randint(1, 3))
        )
        for baseline in baselines:
            start = "".join(rng.choice(kinds.get(char, char)) for char in shape)
            rest = sheet.material.text.line(rng, rng.randint(4, 14))
            sheet.write_text(pen, f"{start} {rest}", x, baseline, room, 0)
        x += room + 2 * pen.size
    return round(baselines[-1] + 0.3 * pen.size)


def contents(sheet: Sheet, pen: Pen, area: Area) -> int:
    """Entries, dot leaders, and page numbers."""
    rng = sheet.rng
    baselines, pitch = area.baselines(pen, rng.uniform(1.15, 1.8)), pen.size * log_uniform(rng, 0.22, 0.6)
    numbers, dot = area.right - 2 * pen.size, max(1, round(pen.size * rng.uniform(0.08, 0.14)))
    for baseline in baselines:
        gap = pen.size * rng.uniform(0.2, 0.5)
        end = sheet.write(pen, area.left, baseline, 0.7 * (numbers - area.left), rng.uniform(0.2, 1))
        for x in np.arange(numbers - gap - dot, end + gap, -pitch).round().astype(int):
            sheet.ink[round(baseline) - dot : round(baseline), x : x + dot] = 230
        sheet.write_text(pen, str(int(log_uniform(rng, 1, 200))), numbers, baseline, 2 * pen.size, 0)
    return round(baselines[-1] + 0.3 * pen.size)


def spaced_captions(sheet: Sheet, pen: Pen, area: Area) -> int:
    """Chinese forms spread a caption's two characters apart, which sets them below those of the next."""
    rng, text = sheet.rng, sheet.material.text
    baselines, x = area.baselines(pen, rng.uniform(1.3, 2.2)), float(area.left)
    while (room := min(area.right - x, pen.size * rng.uniform(10, 18))) > 9 * pen.size:
        second = pen.size * rng.uniform(2.7, 4.5)
        for baseline in baselines:
            if len(caption := list(filter(is_han, text.line(rng, 12, chinese=True)))) > 1:
                rest = text.within_alphabet(f"{caption[1]}：") + text.line(
                    rng, rng.randint(2, 10), chinese=True
                )
                sheet.write_text(pen, caption[0], x, baseline, second, 0)
                sheet.write_text(pen, rest, x + second, baseline, room - second, 0)
        x += room + 2 * pen.size
    return round(baselines[-1] + 0.3 * pen.size)


def _typewriter_face(sheet: Sheet) -> Face:
    fonts = sheet.material.fonts
    return fonts.pick_where(sheet.rng, lambda face: not (face.is_proportional or face.is_slanted), 30)
