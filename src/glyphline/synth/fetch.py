"""Building the assets folder: the fonts, text, pictures and strokes that `assets.toml` names."""

import gzip
import json
import re
import shutil
import tempfile
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import wordfreq
from faker import Faker
from PIL import Image

from glyphline.core import alphabets
from glyphline.core.files import write_text
from glyphline.progress import track
from glyphline.synth import foreign, icons, packages
from glyphline.synth.fonts import FONT_SUFFIXES, Face, faces_in
from glyphline.synth.material import ASSETS_VERSION
from glyphline.synth.typeset import WIDE_FORMS

WORD_LANGUAGES = "en de fr es it pt nl pl cs sk sl ro hu tr sv da nb fi is lt lv sh ca ms vi zh"
_OTHER_LOCALES = "en_GB de_DE fr_FR es_ES it_IT pt_PT nl_NL pl_PL cs_CZ sv_SE id_ID zh_TW"
FIELD_ROUNDS = {"en_US": 2500, "zh_CN": 2500, **dict.fromkeys(_OTHER_LOCALES.split(), 400)}
_FIELD_KINDS = "name name address address company job city phone_number email url"
_FONTSOURCE_FILE = re.compile(
    r"-(latin|latin-ext|vietnamese|chinese-\w+|japanese)-((?:300|400|700|900)-normal|400-italic)\.woff$"
)
_WEIGHTS = {"300": "light", "700": "bold", "900": "black"}
# Rime writes the first of each pair, and most Traditional print the second.
_USUAL_FORMS = str.maketrans(
    "爲裏羣衆麪牀峯啓覈僞竈鉢皁鍼擡着纔喫脣癡祕糉衕嫺", "為裡群眾麵床峰啟核偽灶缽皂針抬著才吃唇痴秘粽同嫻"
)
_OBJECTS = re.compile("/(animals|clothes|food|hobbies|household|plants|sports|houses|monuments|vehicles)/")
# Near copies inside Chinese collections, and a cursive that few people can read.
_PASSED_OVER = re.compile(r"CJK (JP|KR|HK)|Mono|HK|MBE|Sharp|Sousyo|-ex$")


class Fetcher:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.catalogue = tomllib.loads(Path(__file__).with_name("assets.toml").read_text("utf-8"))
        self.licences = {"pypi:wordfreq": "CC-BY-SA-4.0 (data)", "pypi:faker": "MIT"}

    def fetch(self) -> None:
        (self.folder / "downloads").mkdir(parents=True, exist_ok=True)
        faces = list(self._fonts())
        self._prose()
        self._words()
        self._fields()
        self._backgrounds()
        self._icons()
        self._objects()
        self._strokes()
        rows = "".join(f"{name}\t{licence}\n" for name, licence in sorted(self.licences.items()))
        write_text(self.folder / "licences.tsv", rows)
        # Written last: its presence says that the folder is whole.
        write_text(self.folder / "assets.json", json.dumps({"version": ASSETS_VERSION, "faces": faces}))

    @contextmanager
    def _unpacked(self, package: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as folder:
            packages.unpack(package, self.folder / "downloads", Path(folder))
            self.licences[package] = packages.licence(Path(folder))
            yield Path(folder)

    def _fonts(self) -> Iterator[dict[str, object]]:
        groups = self.catalogue["fonts"]
        jobs = [(name, package) for name, group in groups.items() for package in group["packages"].split()]
        for name, package in track(jobs, "Fonts"):
            group = groups[name]
            for face in self._faces_of(package, group):
                files = [(str(Path(path).relative_to(self.folder)), *rest) for path, *rest in face.files]
                settings = {key: group.get(key, False) for key in ("share", "han", "foreign", "held_out")}
                yield {"family": face.family, "style": face.style, "files": files, "group": name, **settings}

    def _faces_of(self, package: str, group: dict[str, Any]) -> list[Face]:
        han, is_foreign = group.get("han", False), group.get("foreign")
        wanted = foreign.CHARACTERS | {" "} if is_foreign else _wanted(han)
        kind, name = package.split(":")
        is_fontsource = kind == "npm" and "/" not in name
        suffixes = {".woff2", ".otf"} if kind == "npm" else FONT_SUFFIXES
        kept = self.folder / "fonts" / name.rpartition("/")[2]
        kept.mkdir(parents=True, exist_ok=True)
        faces: dict[tuple[str, str], Face] = {}
        with self._unpacked(package) as unpacked:
            for source in sorted(unpacked.rglob("*")):
                style = _fontsource_style(source, han) if is_fontsource else None
                if source.is_symlink() or not (style if is_fontsource else source.suffix in suffixes):
                    continue
                for face in faces_in(Path(shutil.copy(source, kept)), wanted):
                    key = (name, style) if style else (face.family, face.style)
                    # For the web, a face is split into many files.
                    earlier = faces[key].files if kind == "npm" and key in faces else []
                    if not (han and _PASSED_OVER.search(key[0])):
                        faces[key] = Face(*key, earlier + face.files)
        if han:
            return [face for face in faces.values() if sum(map(alphabets.is_han, face.characters)) > 1000]
        if is_foreign:
            return [face for face in faces.values() if len(face.characters) > 20]
        return [face for face in faces.values() if "a" in face.characters and face.draws_true_lower_case()]

    def _prose(self) -> None:
        for language, names in track(self.catalogue["text"].items(), "Prose"):
            paragraphs: list[str] = []
            for package in names.split():
                with self._unpacked(package) as unpacked:
                    for text in _documents(unpacked):
                        paragraphs += _paragraphs(text, spaced=not language.startswith("zh"))
            write_text(self.folder / "prose" / f"{language}.txt", "\n".join(dict.fromkeys(paragraphs)))

    def _words(self) -> None:
        for language in track(WORD_LANGUAGES.split(), "Words"):
            frequencies = wordfreq.get_frequency_dict(language)
            common = list(frequencies.items())[: 120_000 if language in ("en", "zh") else 30_000]
            rows = (f"{word}\t{frequency:.3g}" for word, frequency in common if "00" not in word)
            write_text(self.folder / "words" / f"{language}.tsv", "\n".join(rows))
        for language, package in self.catalogue["words"].items():
            with self._unpacked(package) as unpacked:
                table = next(unpacked.rglob("essay*.txt")).read_text("utf-8").splitlines()
            counts: Counter[str] = Counter()
            for word, count in (row.split("\t") for row in table if "\t" in row):
                counts[word] += int(count)
                counts[word.translate(_USUAL_FORMS)] += 6 * int(count)
            rows = (f"{word}\t{count}" for word, count in counts.most_common(80_000))
            write_text(self.folder / "words" / f"{language}.tsv", "\n".join(rows))

    def _fields(self) -> None:
        for locale, rounds in track(FIELD_ROUNDS.items(), "Names and addresses"):
            faker = Faker(locale)
            faker.seed_instance(0)
            values = (getattr(faker, kind)() for _ in range(rounds) for kind in _FIELD_KINDS.split())
            language = "zh-hant" if locale == "zh_TW" else locale[:2].replace("id", "ms")
            write_text(self.folder / "fields" / f"{language}.{locale}.txt", "\n".join(values))

    def _backgrounds(self) -> None:
        (self.folder / "backgrounds").mkdir(exist_ok=True)
        for package in track(self.catalogue["backgrounds"]["packages"].split(), "Backgrounds"):
            with self._unpacked(package) as unpacked:
                photos = [path for path in sorted(unpacked.rglob("*.jpg")) if not path.is_symlink()]
                # Plasma keeps each picture at many sizes, in one folder a picture.
                distinct = {re.sub(r"/contents/.*", "", str(path)): path for path in photos}
                for number, path in enumerate(distinct.values()):
                    image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
                    assert image is not None
                    scale = min(1.0, 1400 / max(image.shape))
                    image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
                    cv2.imwrite(str(self.folder / "backgrounds" / f"{package[4:]}-{number}.jpg"), image)

    def _icons(self) -> None:
        (self.folder / "icons").mkdir(exist_ok=True)
        for package in track(self.catalogue["icons"]["packages"].split(), "Icons"):
            with self._unpacked(package) as unpacked:
                font = next(path for path in sorted(unpacked.rglob("*.ttf")) if not path.is_symlink())
                strip = np.vstack(list(icons.icons_in(font)))
                cv2.imwrite(str(self.folder / "icons" / f"{package[4:]}.png"), strip)

    def _objects(self) -> None:
        """Each as grey beside its opacity."""
        (self.folder / "objects").mkdir(exist_ok=True)
        for package in self.catalogue["objects"]["packages"].split():
            with self._unpacked(package) as unpacked:
                paths = (path for path in sorted(unpacked.rglob("*.png")) if _OBJECTS.search(path.as_posix()))
                for number, path in enumerate(paths):
                    planes = np.hstack(cv2.split(np.array(Image.open(path).convert("RGBA").convert("LA"))))
                    cv2.imwrite(str(self.folder / "objects" / f"{package[4:]}-{number}.png"), planes)

    def _strokes(self) -> None:
        medians = {}
        for package in self.catalogue["strokes"]["packages"].split():
            with self._unpacked(package) as unpacked:
                for path in sorted(unpacked.rglob("?.json")):
                    medians[path.stem] = json.loads(path.read_bytes())["medians"]
        write_text(self.folder / "strokes.json", json.dumps(medians, separators=(",", ":")))


@cache
def _wanted(han: bool) -> frozenset[str]:
    """Chinese fonts draw accented letters badly or wrongly, so they supply none."""
    if not han:
        return frozenset(alphabets.named("latin") + "ﬁﬂﬀﬃ")
    signs = alphabets.CHINESE_PUNCTUATION + alphabets.SHAPES + "‘’“”—…·×°¥" + "".join(WIDE_FORMS.values())
    return frozenset(alphabets.ASCII + signs + alphabets.han())


def _fontsource_style(path: Path, han: bool) -> str | None:
    """The style of the face that a file is part of. None if it is not wanted."""
    subset = _FONTSOURCE_FILE.search(path.name)
    if not subset or (not han and subset[1].startswith(("chinese", "japanese"))):
        return None
    weight, slant = subset[2].split("-")
    return f"{_WEIGHTS.get(weight, weight)}-{slant}"


def _documents(unpacked: Path) -> Iterator[str]:
    for path in sorted(unpacked.rglob("*.txt.gz")):
        if not path.is_symlink():
            yield gzip.decompress(path.read_bytes()).decode("utf-8")
    for index in sorted(unpacked.glob("usr/share/games/fortunes/*.dat")):
        yield index.with_suffix("").read_text("utf-8", "replace").replace("\n%\n", "\n\n")


def _paragraphs(text: str, spaced: bool) -> Iterator[str]:
    """The paragraphs of a plain-text manual that are prose, not tables or listings."""
    for block in re.split(r"\n\s*\n", text):
        paragraph = unicodedata.normalize("NFC", " ".join(block.split()))
        if not spaced:
            paragraph = re.sub(r"(?<=[\u3000-\uffef]) | (?=[\u3000-\uffef])", "", paragraph)
        letters = sum(map(str.isalpha if spaced else alphabets.is_han, paragraph))
        if len(paragraph) > 30 and letters > len(paragraph) * (0.72 if spaced else 0.55):
            yield paragraph
