"""A sheet that shows what each augmentation does to a few lines."""

import random
from pathlib import Path

from PIL import Image, ImageDraw

from glyphline.core.files import atomic_path
from glyphline.synth.augmentation import NAMES, changed
from glyphline.synth.lines import LineMix, draw_line
from glyphline.synth.material import Material

_LINES, _HEIGHT, _WIDTH, _GAP, _CAPTION = 4, 40, 280, 8, 130


def write_preview(path: Path, material: Material, mix: LineMix, seed: int) -> None:
    rng = random.Random(seed)
    lines = [draw_line(rng, material, mix) for _ in range(_LINES)]
    rows = {"original": lines} | {name: [changed(rng, line, name) for line in lines] for name in NAMES}
    sheet = Image.new("L", (_CAPTION + _LINES * (_WIDTH + _GAP), _GAP + len(rows) * (_HEIGHT + _GAP)), 225)
    for row, (name, shown) in enumerate(rows.items()):
        top = _GAP + row * (_HEIGHT + _GAP)
        ImageDraw.Draw(sheet).text((_GAP, top + _HEIGHT // 2), name, 0, anchor="lm", font_size=15)
        for column, line in enumerate(shown):
            height, width = line.image.shape
            size = (min(_WIDTH, max(1, width * _HEIGHT // height)), _HEIGHT)
            sheet.paste(Image.fromarray(line.image).resize(size), (_CAPTION + column * (_WIDTH + _GAP), top))
    with atomic_path(path) as temporary:
        sheet.save(temporary, "PNG")
