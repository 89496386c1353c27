"""Setting one line in any script: shaped by HarfBuzz, and drawn from outlines that differ from line to line.

A user has a handful of fonts, not thousands, so each line gets a weight, slant and proportions of its own.
"""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise

import cv2
import numpy as np
import uharfbuzz as hb
from fontTools import unicodedata as scripts

from glyphline.core.alphabets import is_rare, is_wide
from glyphline.decoding.bidirectional import Cluster, reordered
from glyphline.synth.fonts import EM, Face
from glyphline.synth.own_fonts import outlines
from glyphline.synth.typeset import BASELINE, HEIGHT, MARGIN, Setting, Style
from glyphline.synth.warping import monoline, reproportioned, wavering

_FINE = 64  # HarfBuzz's units to a pixel.
_JOINED = re.compile(
    "[\u0600-\u0dff\u0f00-\u0fff\u1800-\u18af\ufb50-\ufefc]"
)  # Letters must not be moved apart.
_AXES = {"wght": (250, 750, 400), "wdth": (70, 115, 100)}  # Least, most and commonest.
_SHARED_SCRIPTS = ("Zyyy", "Zinh")

script_of = cache(scripts.script)


@dataclass(frozen=True)
class _Cut:
    """How a line's faces differ from the fonts as they were designed."""

    stems: float = 0.0  # Added to upright strokes, in ems.
    bars: float = 0.0
    slant: float = 0.0
    unevenness: float = 0.0  # Of each glyph's width and height.

    @classmethod
    def random(cls, rng: random.Random, face: Face, text: str) -> "_Cut":
        if rng.random() < 0.3:
            return cls()
        most = (0.02 if any(map(is_rare, text)) else 0.045) * (0.25 if face.is_heavy else 1)
        stems, bars = rng.triangular(-0.016, most, 0), rng.triangular(-0.007, most * 0.8, 0)
        slant = rng.uniform(-0.12, 0.24) if rng.random() < 0.15 else 0.0
        return cls(stems, bars, slant, 0.0 if _JOINED.search(text) else rng.uniform(0, 0.06))


def shape(rng: random.Random, text: str, style: Style) -> Setting | None:
    """Like `typeset`, for text in reading order. The setting's text runs from left to right."""
    text = " ".join(_drawable(text, style.faces).split())
    if not text:
        return None
    pen = _Pen(rng, style, _Cut.random(rng, style.faces[0], text))
    clusters = reordered(text)
    for (face, _, _), run in _runs(clusters, style.faces):
        pen.write(face, run)
    ink = _varied(rng, pen.ink(), any(map(is_rare, text)))
    left, top, width, height = cv2.boundingRect(cv2.threshold(ink, 24, 255, cv2.THRESH_BINARY)[1])
    if not width:
        return None
    seen = "".join(cluster.mirrored for cluster in clusters)
    return Setting(seen, ink, np.array(pen.spans, np.float32), (left, top, left + width, top + height))


def _drawable(text: str, faces: list[Face]) -> str:
    if faces[0].characters.issuperset(text) and text.replace(" ", "").isalnum():
        return text
    clusters = sorted(reordered(text))
    return "".join(cluster.text for cluster in clusters if _face_for(cluster, faces))


def _face_for(cluster: Cluster, faces: list[Face]) -> Face | None:
    if cluster.text.isalnum() and cluster.text in faces[0].characters:  # Nearly always.
        return faces[0]
    if cluster.text[0] == " ":
        return faces[0] if cluster.text == " " else None
    needed = (cluster.text + cluster.mirrored).replace("\u200c", "").replace("\u200d", "")
    return next((face for face in faces if face.characters.issuperset(needed)), None)


def _runs(
    clusters: list[Cluster], faces: list[Face]
) -> Iterator[tuple[tuple[Face, bool, str], list[Cluster]]]:
    """Spaces, and the stretches between them that have one face, direction and script."""
    script = ""

    def kind(cluster: Cluster) -> tuple[Face, bool, str]:
        nonlocal script
        if (own := script_of(cluster.text[0])) not in _SHARED_SCRIPTS:
            script = own
        face = _face_for(cluster, faces)
        assert face is not None
        return face, cluster.leftward, " " if cluster.text == " " else script

    return ((key, list(run)) for key, run in groupby(clusters, kind))


class _Pen:
    """Moves from left to right, and gathers outlines and the span of each character."""

    def __init__(self, rng: random.Random, style: Style, cut: _Cut) -> None:
        self.spans: list[tuple[float, float]] = []
        self._rng, self._style, self._cut = rng, style, cut
        self._x = float(MARGIN)
        self._fonts: dict[Face, hb.Font] = {}
        self._raster = hb.RasterDraw()
        self._tracking = 0.0

    def write(self, face: Face, run: list[Cluster]) -> None:
        font, style = self._font(face), self._style
        if run[0].text == " ":
            own = (
                font.get_glyph_h_advance(font.get_nominal_glyph(32)) / _FINE if " " in face.characters else 0
            )
            advance = max(own, 0.24 * EM) * style.word_space * self._rng.uniform(0.92, 1.1)
            advance = min(advance, 1.25 * EM) + max(0, 1.5 * self._tracking * EM)
            self.spans.append((self._x, self._x + advance))
            self._x += advance
            return
        leftward = run[0].leftward
        text = "".join(cluster.text for cluster in (run[::-1] if leftward else run))
        most = 0 if _JOINED.search(text) else style.most_tracking * (3 if is_wide(text[0]) else 0.6)
        self._tracking = min(style.tracking, most) if most else 0.0
        buffer = hb.Buffer()
        buffer.add_codepoints(list(map(ord, text)))
        buffer.direction, buffer.language = "rtl" if leftward else "ltr", "und"
        buffer.guess_segment_properties()
        features = {"liga": style.ligatures or not text.isascii(), "vert": style.from_column}
        hb.shape(font, buffer, features)
        glyphs = list(zip(buffer.glyph_infos, buffer.glyph_positions, strict=True))
        starts = sorted({info.cluster for info, _ in glyphs})
        sizes = {start: end - start for start, end in pairwise([*starts, len(text)])}
        for start, together in groupby(glyphs, lambda glyph: glyph[0].cluster):
            left, right = self._draw(font, list(together))
            step = (right - left) / sizes[start]
            self.spans += [(left + step * n, left + step * (n + 1)) for n in range(sizes[start])]

    def _draw(
        self, font: hb.Font, glyphs: list[tuple[hb.GlyphInfo, hb.GlyphPosition]]
    ) -> tuple[float, float]:
        """Draw the glyphs of one cluster. Returns the left and right of their ink."""
        rng, cut = self._rng, self._cut
        wide, tall = (
            1 + (rng.random() - 0.5) * 4 * cut.unevenness,
            1 + (rng.random() - 0.5) * 2 * cut.unevenness,
        )
        lift = rng.gauss(0, self._style.wobble * EM) if self._style.wobble and self._tracking else 0.0
        edges = []
        for info, position in glyphs:
            x = self._x + position.x_offset / _FINE * wide
            y = BASELINE - position.y_offset / _FINE * tall - lift
            extents = font.get_glyph_extents(info.codepoint)
            if self._style.from_column:
                y += (extents.y_bearing + extents.height / 2) / _FINE * tall - 0.37 * EM
            lean = (BASELINE - 0.35 * EM - y) * cut.slant  # About the middle, where the spans are.
            self._raster.transform = (wide / _FINE, 0, cut.slant / _FINE, -tall / _FINE, x + lean, y)
            self._raster.draw_glyph(font, info.codepoint)
            edges += [x + (extents.x_bearing + part) / _FINE * wide for part in (0, extents.width)]
            self._x += position.x_advance / _FINE * wide
        self._x += self._tracking * EM
        return min(edges), max(edges)

    def _font(self, face: Face) -> hb.Font:
        if face not in self._fonts:
            source = outlines(*face.files[0][:2])
            font = self._fonts[face] = hb.Font(source)
            font.scale = (EM * _FINE, EM * _FINE)
            axes = [axis.tag for axis in source.axis_infos if axis.tag in _AXES]
            font.set_variations({tag: self._rng.triangular(*_AXES[tag]) for tag in axes})
            font.synthetic_bold = (self._cut.stems, self._cut.bars)
        return self._fonts[face]

    def ink(self) -> np.ndarray:
        self._raster.extents = hb.RasterExtents(0, 0, round(self._x) + MARGIN, HEIGHT, 0)
        image = self._raster.render()
        return np.frombuffer(image.buffer, np.uint8).reshape(HEIGHT, -1).copy()


def _varied(rng: random.Random, ink: np.ndarray, is_dense: bool) -> np.ndarray:
    """Change the letters' skeletons a little, and sometimes the pen that drew them."""
    if rng.random() < 0.4:
        ink = reproportioned(rng, ink, 1.0 if is_dense else 1.8)
    if rng.random() < 0.3:
        ink = wavering(rng, ink, rng.uniform(11, 22), rng.uniform(0.3, 0.7 if is_dense else 1.2), 0)
    return monoline(rng, ink) if not is_dense and rng.random() < 0.15 else ink
