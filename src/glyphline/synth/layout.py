"""Filling a sheet with the blocks of a document: prose, tables, forms, receipts and figures."""

from dataclasses import replace

import cv2
import numpy as np

from glyphline.core import geometry
from glyphline.synth import clutter, figures, foreign, tabular
from glyphline.synth.forms import form_line
from glyphline.synth.handwriting import handwritten, handwritten_chinese
from glyphline.synth.material import OwnMaterial
from glyphline.synth.noise import log_uniform
from glyphline.synth.sheet import Area, Pen, Sheet
from glyphline.synth.typeset import Style, typeset


def fill_document(sheet: Sheet, size: float, chinese: bool) -> None:
    rng = sheet.rng
    height, width = sheet.ink.shape
    left, right = rng.randint(2, width // 10), width - rng.randint(2, width // 10)
    columns = [(left, right)]
    if width > 30 * size and rng.random() < 0.3:
        middle, gutter = round(width * rng.uniform(0.35, 0.65)), round(size * rng.uniform(0.7, 2))
        columns = [(left, middle - gutter), (middle + gutter, right)]
    shares = {_prose: 4, _form: 3, _heading: 2, _letterhead: 2, _figure: 1.8, _vertical: 2.5 * chinese}
    shares |= {tabular.table: 5 if chinese else 3.5, tabular.receipt: 2, tabular.ledger: 4.5}
    shares |= {tabular.comb: 1.5, tabular.contents: 1.3, _page_number: 1.2, _large_mark: 1.5, _sideways: 4}
    if not isinstance(sheet.material, OwnMaterial):
        scripts = sheet.material.foreign_fonts
        shares |= {_questionnaire: 3.5 if chinese else 1.5, _other_script: 3 * bool(scripts)}
        shares |= {_balloons: 3 * (chinese and "kana" in scripts)}
        shares |= {tabular.roster: 1 if chinese else 3, tabular.till_roll: 0 if chinese else 5}
        shares |= {tabular.spaced_captions: 3 * chinese}
        shares |= {_notes: 1.5 * bool(sheet.material.hand_fonts.faces)}
    for left, right in columns:
        top = rng.randint(0, height // 12)
        while top < height - 2 * size:
            pen = sheet.pen(max(7.5, size * rng.uniform(0.8, 1.25)), chinese and rng.random() < 0.85)
            area = Area(left, top, right, min(height, top + round(pen.size * rng.uniform(4, 16))))
            [block] = rng.choices(list(shares), list(shares.values()))
            top = block(sheet, pen, area) + round(size * log_uniform(rng, 0.3, 4))


def _prose(sheet: Sheet, pen: Pen, area: Area) -> int:
    rng = sheet.rng
    baselines = area.baselines(pen, rng.triangular(1.0 if pen.chinese else 0.95, 1.9, 1.1))
    align = rng.choice([0, 0, 0, 0.5])
    for baseline in baselines:
        indent = pen.size * rng.choice([0, 0, 0, 0, 2])
        fill = rng.uniform(0.05, 1) if align or rng.random() < 0.25 else 1.1
        end = sheet.write(pen, area.left + indent, baseline, area.right - area.left - indent, fill, align)
        if not align and area.right - end > 8 * pen.size and fill > 1:  # Short phrases still fill the line.
            start = end + pen.size * rng.uniform(1.8, 3)
            sheet.write(pen, start, baseline, area.right - start)
    return round(baselines[-1] + 0.3 * pen.size)


def _heading(sheet: Sheet, pen: Pen, area: Area) -> int:
    rng = sheet.rng
    pen = sheet.pen(min(pen.size * log_uniform(rng, 1.2, 4), 90), pen.chinese)
    if rng.random() < 0.25:  # Spaced out, it is still one line.
        spaced = replace(
            pen.style, tracking=rng.uniform(0.15, 0.8 if pen.chinese else 0.5), most_tracking=1.0
        )
        pen = replace(pen, style=spaced)
    bottom = area.top + round(pen.size * 1.45)
    sheet.write(
        pen, area.left + 3, area.top + pen.size * 1.05, area.right - area.left - 6, rng.uniform(0.2, 1), 0.5
    )
    if rng.random() < 0.25:
        band = sheet.ink[area.top : bottom, area.left : area.right]
        band[:] = 255 - band
    return bottom


def _page_number(sheet: Sheet, pen: Pen, area: Area) -> int:
    """With so much paper around it that only its shape tells it from a speck."""
    rng = sheet.rng
    pen = sheet.pen(max(9, min(pen.size, log_uniform(rng, 9, 24))), chinese=False)
    bottom = area.top + round(max(60, 5 * pen.size) * rng.uniform(1, 2))
    for x in range(area.left, area.right - 100, 150):
        text = figures.page_number(rng) if rng.random() < 0.15 else str(int(log_uniform(rng, 2, 20)) - 1)
        sheet.write_text(pen, text, x, (area.top + bottom + pen.size) / 2, 100, rng.random())
    return bottom


def _large_mark(sheet: Sheet, pen: Pen, area: Area) -> int:
    """A section's number, a price or an initial, with small lines beside it."""
    rng = sheet.rng
    large = sheet.pen(min(pen.size * log_uniform(rng, 2.5, 9), 130), pen.chinese)
    x, baseline = float(area.left + 3), area.top + large.size
    while area.right - x > 1.3 * large.size:
        digit, initial = (
            rng.choice("0112345678912"),
            sheet.material.text.line(rng, 9, pen.chinese)[:1].upper(),
        )
        marks = [digit, digit, digit, f"0{digit}", rng.choice("$£€") + digit, f"{digit}%"]
        text = initial if initial.isalpha() and rng.random() < 0.4 else rng.choice(marks)
        x = sheet.write_text(large, text, x, baseline, area.right - x, 0) + large.size * rng.uniform(
            0.15, 0.6
        )
        room = min(area.right - x, pen.size * rng.uniform(5, 16))
        for row in range(rng.randint(0, int(0.75 * large.size / pen.size)) if room > 3 * pen.size else 0):
            sheet.write(pen, x, baseline - 1.2 * row * pen.size, room, rng.uniform(0.5, 1))
        x += max(room + pen.size, 1.5 * large.size)
    return round(baseline + 0.3 * large.size)


def _form(sheet: Sheet, pen: Pen, area: Area) -> int:
    """Captions, each followed by a line that may be filled in."""
    rng = sheet.rng
    filling = sheet.pen(pen.size * rng.uniform(0.9, 1.25), pen.chinese and rng.random() < 0.7)
    baselines = area.baselines(pen, rng.uniform(1.5, 2.8))
    for baseline in baselines:
        x = float(area.left)
        while area.right - x > 6 * pen.size:
            if rng.random() < 0.12:
                corner = (round(x + 0.8 * pen.size), round(baseline - 0.8 * pen.size))
                cv2.rectangle(sheet.ink, (round(x), round(baseline)), corner, 255)
                x += pen.size * rng.uniform(1.2, 2.5)
            x = sheet.write(pen, x, baseline, min(area.right - x, pen.size * rng.uniform(2, 12)))
            end = min(area.right, x + pen.size * rng.uniform(4, 25))
            if rng.random() < 0.75:
                y = round(baseline + pen.size * rng.uniform(0, 0.25))
                clutter.rule(rng, sheet.ink, round(x + pen.size * 0.3), round(end), y, rng.choice([1, 1, 2]))
            start = x + pen.size * rng.uniform(1.6, 4)
            if end - start > pen.size and rng.random() < 0.75:
                sheet.write(
                    filling, start, baseline - pen.size * rng.uniform(0, 0.2), end - start, rng.random()
                )
            x = end + pen.size * rng.uniform(1.6, 5)
    return round(baselines[-1] + 0.4 * pen.size)


def _questionnaire(sheet: Sheet, pen: Pen, area: Area) -> int:
    """Boxes to tick, and answers that follow their captions closely, in another face and size."""
    rng = sheet.rng
    baselines = area.baselines(pen, rng.uniform(1.45, 2.2))
    for baseline in baselines:
        x = float(area.left)
        while area.right - x > 8 * pen.size:
            x = sheet.place(pen, form_line(rng, sheet.material, pen.chinese), x, baseline, area.right - x)
            x += pen.size * rng.uniform(1.8, 5)
            if rng.random() < 0.25:  # What is left of a bracket or a choice beyond its blank.
                x = sheet.write_text(pen, rng.choice("//)(1"), x, baseline, pen.size, 0) + 2.2 * pen.size
    return round(baselines[-1] + 0.4 * pen.size)


def _notes(sheet: Sheet, pen: Pen, area: Area) -> int:
    """Lines written by hand."""
    rng, material = sheet.rng, sheet.material
    pen, room = replace(pen, size=max(16, pen.size * 1.3), worn=False), area.right - area.left
    baselines = area.baselines(pen, rng.uniform(1.3, 2))
    for baseline in baselines:
        length = max(2, round(room / pen.size * rng.uniform(0.3, 1.5)))
        if pen.chinese and material.strokes:
            setting = handwritten_chinese(rng, material, material.text.line(rng, length, chinese=True))
        else:
            setting = handwritten(rng, material, length)
        sheet.place(pen, setting, area.left, baseline, room)
    return round(baselines[-1] + 0.4 * pen.size)


def _other_script(sheet: Sheet, pen: Pen, area: Area) -> int:
    """Recognisers for other scripts share the detector."""
    rng = sheet.rng
    baselines = area.baselines(pen, log_uniform(rng, 1.4, 6))
    scripts = list(sheet.material.foreign_fonts)
    script = "hangul" if "hangul" in scripts and rng.random() < 0.6 else foreign.pick_script(rng, scripts)
    style, room = Style([sheet.material.foreign_fonts[script].pick(rng)]), area.right - area.left
    for baseline in baselines:
        length = round(room / pen.size * rng.uniform(0.1, 1.4)) + 1
        text = (
            foreign.korean_text(rng, length)
            if script == "hangul"
            else foreign.made_up_text(rng, script, length)
        )
        if setting := typeset(rng, text, style):
            sheet.place(pen, replace(setting, text=foreign.as_label(setting.text)), area.left, baseline, room)
    return round(baselines[-1] + rng.uniform(0.4, 3) * pen.size)


def _letterhead(sheet: Sheet, pen: Pen, area: Area) -> int:
    """An emblem, beside it a few short lines with hardly any space between them, and an address."""
    rng = sheet.rng
    side = min(round(pen.size * rng.uniform(2, 5)), area.bottom - area.top, (area.right - area.left) // 4)
    sheet.ink[area.top : area.top + side, area.left : area.left + side] = clutter.figure(rng, side, side)
    x, bottom = area.left + side + pen.size * rng.uniform(0.4, 1.5), area.top + side
    while area.right - x > 6 * pen.size:
        room, baseline = min(area.right - x, pen.size * rng.uniform(4, 14)), float(area.top)
        align, gap, is_uniform = rng.choice([0, 0, 0.5, 1]), rng.uniform(0, 0.2), rng.random() < 0.5
        for _ in range(rng.randint(2, 4)):
            size = pen.size if is_uniform else max(7.5, pen.size * rng.uniform(0.7, 1.5))
            text = sheet.material.text.line(rng, round(room / size * rng.uniform(1, 2)) + 1, pen.chinese)
            baseline += size * (0.88 if pen.chinese else 0.76)
            sheet.write_text(
                replace(pen, size=size), text if pen.chinese else text.upper(), x, baseline, room, align
            )
            baseline += size * (gap + 0.12)
        x, bottom = x + room + pen.size * rng.uniform(2, 8), max(bottom, round(baseline))
    return bottom


def _vertical(sheet: Sheet, pen: Pen, area: Area) -> int:
    rng = sheet.rng
    spacing = rng.triangular(0.98, 1.6, 1.0)
    pitch = round(pen.size * spacing * log_uniform(rng, 1.2, 3.5))
    for x in range(area.left, area.right - pitch, pitch)[:8]:
        sheet.write_column(pen, x, area.top, (area.bottom - area.top) * rng.uniform(0.4, 1), spacing)
    return area.bottom


def _balloons(sheet: Sheet, pen: Pen, area: Area) -> int:
    """Groups of a few close Japanese columns, as in comics."""
    rng, faces = sheet.rng, pen.style.faces
    pen = replace(pen, style=Style([sheet.material.foreign_fonts["kana"].pick(rng), *faces]))
    x, pitch, first = float(area.left), pen.size * log_uniform(rng, 1.12, 1.6), len(sheet.boxes)
    while area.right - x > 5 * pitch:
        for _ in range(rng.randint(1, 4)):
            room = (area.bottom - area.top) * rng.uniform(0.35, 1)
            sheet.write_column(pen, x, area.top, room, 1, foreign.japanese_text(rng, 16))
            x += pitch
        x += pen.size * rng.uniform(1.5, 5)
    sheet.boxes[first:] = [
        replace(box, text=foreign.as_label(box.text, sheet.material.text.alphabet))
        for box in sheet.boxes[first:]
    ]
    return area.bottom


def _sideways(sheet: Sheet, pen: Pen, area: Area) -> int:
    """Lines on their sides, as in margins and along a chart's axis, with level text beside them."""
    rng, (left, top, right, _) = sheet.rng, area
    length, width = min(round(pen.size * rng.uniform(6, 16)), len(sheet.ink) - top), (right - left) // 2
    lying, turns = Sheet(rng, sheet.material, width, length), rng.choice([1, 1, 3])
    baseline = 1.1 * pen.size
    while baseline < width:
        lying.write(pen, 2, baseline, length - 4, rng.uniform(0.6, 1.2), 0.5)
        baseline += pen.size * log_uniform(rng, 1.4, 9)
    sheet.ink[top : top + length, left : left + width] = np.rot90(lying.ink, turns)
    for box in lying.boxes:
        points = geometry.rotated_with(box.points, lying.ink.shape, turns)
        sheet.boxes.append(replace(box, points=points + np.array([left, top], np.float32)))
    _prose(sheet, pen, Area(left + width + round(pen.size), top, right, top + length))
    return top + length


def _figure(sheet: Sheet, pen: Pen, area: Area) -> int:
    rng = sheet.rng
    height = max(2, min(area.bottom - area.top, round(pen.size * log_uniform(rng, 1.5, 12))))
    width = min(area.right - area.left, round(height * rng.choice([1, log_uniform(rng, 1, 8)])))
    left = rng.randint(area.left, area.right - width)
    sheet.ink[area.top : area.top + height, left : left + width] = clutter.figure(rng, height, width)
    return area.top + height
