"""A user's font files: opening them for HarfBuzz, and sorting out which of them suit the text."""

import io
import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import uharfbuzz as hb
from fontTools.ttLib import TTFont

from glyphline.core.alphabets import is_rare
from glyphline.core.errors import DataError
from glyphline.decoding.bidirectional import is_attached
from glyphline.synth import OWN_FONT_SUFFIXES
from glyphline.synth.fonts import NOT_TEXT, Face

_REGION = re.compile(r"\b(JP|KR|SC|TC|HK)\b")

logger = logging.getLogger(__name__)


@lru_cache(maxsize=512)
def outlines(path: str, index: int) -> hb.Face:
    with Path(path).open("rb") as file:
        is_packed = file.read(3) == b"wOF"
    if not is_packed:
        return hb.Face(hb.Blob.from_file_path(path), index)
    unpacked = io.BytesIO()
    with TTFont(path, recalcBBoxes=False, recalcTimestamp=False) as font:
        font.flavor = None
        font.save(unpacked, reorderTables=False)
    return hb.Face(unpacked.getvalue())


def find_faces(paths: Sequence[Path], wanted: set[str]) -> list[Face]:
    """The text faces of files and folders, limited to the `wanted` characters."""
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    faces: list[Face] = []
    for path in paths:
        if not path.is_dir():
            faces += _faces_in(path, wanted)
            continue
        for file in sorted(path.rglob("[!.]*")):
            try:
                faces += _faces_in(file, wanted) if file.suffix.lower() in OWN_FONT_SUFFIXES else []
            except DataError as error:
                logger.warning("%s; left out", error)
    return faces


def _faces_in(path: Path, wanted: set[str]) -> list[Face]:
    try:
        count = outlines(str(path), 0).count
        if not (count and outlines(str(path), 0).unicodes):
            raise ValueError("it maps no characters")
        return [face for index in range(count) for face in _face(path, index, wanted)]
    except Exception as error:  # fontTools and brotli have many for a damaged file.
        cause = error.strerror if isinstance(error, OSError) and error.strerror else error
        raise DataError(f"{path}: not a usable font ({cause})") from error


def _face(path: Path, index: int, wanted: set[str]) -> Iterator[Face]:
    source = outlines(str(path), index)
    font, names = hb.Font(source), hb.OTNameIdPredefined
    family = source.get_name(names.TYPOGRAPHIC_FAMILY) or source.get_name(names.FONT_FAMILY) or path.stem
    style = source.get_name(names.TYPOGRAPHIC_SUBFAMILY) or source.get_name(names.FONT_SUBFAMILY) or ""

    def height(char: str) -> int | None:
        """None for a missing glyph, or an empty one, to which many fonts map what they lack."""
        glyph = font.get_nominal_glyph(ord(char))
        extents = font.get_glyph_extents(glyph) if glyph else None
        return extents.y_bearing if extents and (extents.width or char == " " or is_attached(char)) else None

    characters = {char for char in wanted if height(char) is not None}
    b, n = height("b"), height("n")
    if b and n and b <= n * 1.1:  # Capitals in place of lower case would teach the wrong case.
        characters = {char for char in characters if not char.islower()}
    if any(map(is_rare, characters)):  # Japanese and Korean fonts put their currency's sign there.
        characters.discard("\\")
    if characters and not NOT_TEXT.search(f"{family} {style}"):
        yield Face(family, "" if source.has_var_data else style, [(str(path), index, "".join(characters))])


def main_and_spare(faces: list[Face], letters: Counter[str]) -> tuple[list[Face], list[Face]]:
    """The faces that cover about as much of the text's letters as any does, and the others."""
    faces = _of_the_region(faces, letters)
    covered = [sum(letters[char] for char in face.characters) for face in faces]
    least = max(1, 0.9 * max(covered, default=0))
    main = [face for face, count in zip(faces, covered, strict=True) if count >= least]
    return main, [face for face, count in zip(faces, covered, strict=True) if count < least]


def _of_the_region(faces: list[Face], letters: Counter[str]) -> list[Face]:
    """Pan-CJK collections hold each face in five regions' forms of the Han characters."""
    commonest = {char for char, _ in letters.most_common(30)}
    region = "JP" if "の" in commonest else "KR" if "이" in commonest else None
    right = {_REGION.sub("", face.family) for face in faces if region in _REGION.findall(face.family)}
    return [
        face
        for face in faces
        if region in _REGION.findall(face.family) or _REGION.sub("", face.family) not in right
    ]


def limited(face: Face, characters: set[str]) -> Face:
    files = [(path, index, "".join(characters.intersection(own))) for path, index, own in face.files]
    return Face(face.family, face.style, files, face.group, face.share)
