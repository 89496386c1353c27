"""Gather the fonts and text from which a script is learnt, and others on which to measure it.

    python recipes/scripts/gather.py FOLDER [am he ja ko]

writes FOLDER/LANGUAGE/ with fonts/, text.txt, held-out-fonts/, held-out.txt and licences/.
It needs the `synth` extra, Debian or Ubuntu, and npm.
"""

import argparse
import gettext
import gzip
import random
import re
import shutil
import tempfile
import tomllib
import unicodedata
import zipfile
from collections import Counter
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import wordfreq
from faker import Faker

from glyphline.core import alphabets
from glyphline.core.files import atomic_path, is_taken
from glyphline.synth import DEFAULT_ASSETS, packages

HERE = Path(__file__).parent
# In characters. Manuals and messages are all about computers, so the made-up sentences weigh more.
PROSE, MADE_UP, HELD_OUT = 300_000, 500_000, 3_000
FULL_WIDTH_ALPHANUMERIC = re.compile("[０-９Ａ-Ｚａ-ｚｦ-ﾟ]+")
ACCELERATOR = re.compile(r"\s*\([~_&]\w\)|[~_]|[\u200b-\u200f\u202a-\u202e]")
MARKUP = re.compile(r"[{}<>$%\\|#=@&*^`]|--|\.\.\.")


class Gatherer:
    def __init__(self, language, settings, folder, downloads):
        self.language, self.settings, self.folder, self.downloads = language, settings, folder, downloads
        self.rng = random.Random(0)
        self.licences = {"pypi:wordfreq": "CC-BY-SA-4.0 (data)", "pypi:faker": "MIT"}
        (folder / "licences").mkdir(parents=True)
        self.frequencies = wordfreq.get_frequency_dict(language) if language != "am" else {}
        self.letters = set(self._letters())
        self.allowed = self.letters | set(alphabets.ASCII + settings["punctuation"] + settings["signs"])

    def gather(self):
        self._fonts(self.settings["fonts"], "fonts")
        self._fonts(self.settings["held_out_fonts"], "held-out-fonts")
        prose = self._prose(self.settings["text"])
        rows = first(prose, PROSE) + self._made_up(prose) + self._fields()
        self.rng.shuffle(rows)
        text = "\n".join(rows)
        written = (HERE / "held-out" / f"{self.language}.txt").read_text("utf-8").splitlines()
        unseen = [
            row
            for row in self._prose(self.settings.get("held_out_text", []))
            if len(row) > 20 and row not in text
        ]
        (self.folder / "text.txt").write_text(text + "\n", "utf-8")
        (self.folder / "held-out.txt").write_text(
            "\n".join(written + first(unseen, HELD_OUT)) + "\n", "utf-8"
        )
        table = "".join(f"{name}\t{licence}\n" for name, licence in sorted(self.licences.items()))
        (self.folder / "licences" / "licences.tsv").write_text(table, "utf-8")

    @contextmanager
    def _unpacked(self, package):
        with tempfile.TemporaryDirectory() as name:
            unpacked = Path(name)
            packages.unpack(package, self.downloads, unpacked)
            self.licences[package] = packages.licence(unpacked)
            for notice in [*unpacked.glob("usr/share/doc/*/copyright"), *unpacked.glob("package/LICENSE")]:
                shutil.copy(notice, self.folder / "licences" / f"{package.split(':')[1]}.txt")
            yield unpacked

    def _fonts(self, wanted, name):
        (self.folder / name).mkdir()
        for package, patterns in wanted.items():
            with self._unpacked(package) as unpacked:
                for pattern in patterns.split():
                    files = [file for file in unpacked.rglob(pattern) if not file.is_symlink()]
                    if not files:
                        raise SystemExit(f"{package} has no {pattern}")
                    for file in files:
                        shutil.copy(file, self.folder / name)

    def _letters(self):
        if self.language == "he":
            return span("א", "ת")
        if self.language == "ko":  # KS X 1001
            return two_byte("euc-kr", 0xB0A1, 0xC8FE)
        if self.language == "am":  # Without the rows and forms that only other languages use.
            others = span("ቐ", "ቝ") + span("ዸ", "ዿ") + span("ጘ", "ጟ") + span("ዀ", "ዅ") + "ሇቇኇኯዏዯጏፇፘፙፚ"
            return set(span("ሀ", "ፚ")) - set(others)
        with self._unpacked("deb:kanjidic") as unpacked:
            entries = (unpacked / "usr/share/edict/kanjidic").read_text("euc-jp").splitlines()
        graded = [entry[0] for entry in entries if re.search(r" G\d ", entry)]  # Jōyō, and those for names.
        common = set("".join(islice(self.frequencies, 40_000))) & set(two_byte("euc-jp", 0xD0A1, 0xF4A6))
        kana = set(span("ぁ", "ん") + span("ァ", "ヶ")) - set("ゎヮ")
        # The last four jōyō kanji are outside JIS X 0208, and so outside this dictionary.
        return {*kana, *two_byte("euc-jp", 0xB0A1, 0xCFD3), *graded, *common, *"𠮟塡剝頰"}

    def _prose(self, names):
        rows = []
        for package in names:
            with self._unpacked(package) as unpacked:
                rows += [self._cleaned(row) for row in passages(unpacked, self.language)]
        rows = [
            row
            for row in dict.fromkeys(rows)
            if len(row) > 8
            and self.allowed.issuperset(row)
            and not MARKUP.search(row)
            and sum(char in self.letters for char in row) > 0.55 * len(row)
        ]
        self.rng.shuffle(rows)
        return rows

    def _cleaned(self, row):
        row = FULL_WIDTH_ALPHANUMERIC.sub(lambda run: unicodedata.normalize("NFKC", run[0]), row)
        row = " ".join(unicodedata.normalize("NFC", ACCELERATOR.sub("", row)).replace("～", "〜").split())
        return re.sub("(?<=[\u3000-\u9fff\uff01-\uff60]) (?=[\u3000-\u9fff\uff01-\uff60])", "", row)

    def _made_up(self, prose):
        """Sentences of unrelated words, in which every letter and sign occurs."""
        frequencies = self.frequencies or Counter(" ".join(prose).split())
        own = self.letters | set("ー々")
        words = [word for word in frequencies if own.issuperset(word)]
        weights = [frequencies[word] ** 0.85 for word in words]
        count = MADE_UP // 4 if self.frequencies else len(words)
        drawn = self.rng.choices(words, weights, k=count)
        counts = Counter("".join(drawn))
        for word in words:
            if any(counts[char] < 6 for char in word):
                drawn.append(word)
                counts.update(word)
        drawn += [char for char in sorted(self.letters) if counts[char] < 3] * 2
        self.rng.shuffle(drawn)
        signs = self.settings["signs"]
        pairs = re.findall("«»|“”|‘’|「」|『』|（）|【】|〈〉|《》", signs)
        lone = [sign for sign in signs if sign not in "".join(pairs)]
        # The Korean list is of morphemes, about two to a word.
        spaced = {"ja": 0.0, "ko": 0.55}.get(self.language, 1.0)
        rows = [""]
        for word in drawn:
            chance, gap = self.rng.random(), " " * (self.rng.random() < spaced)
            if chance < 0.02:
                word = word.join(self.rng.choices(pairs, range(len(pairs), 0, -1))[0])
            elif chance < 0.03:
                word = self.rng.choice(lone) + gap + word
            elif chance < 0.14:
                word, gap = word + self.rng.choice(self.settings["punctuation"]), " " * bool(spaced)
            rows[-1] += word + gap
            if len(rows[-1]) > 60:
                rows[-1:] = [rows[-1].strip(), ""]
        return rows

    def _fields(self):
        if "faker" not in self.settings:
            return []
        faker = Faker(self.settings["faker"])
        faker.seed_instance(0)
        kinds = [faker.name, faker.name, faker.address, faker.company, faker.job]
        rows = [self._cleaned(kind()) for _ in range(1000) for kind in kinds]
        if date := self.settings.get("date"):
            rows += [
                date.format(*(self.rng.randint(*limits) for limits in [(1950, 2039), (1, 12), (1, 28)]))
                for _ in range(600)
            ]
        return [row for row in rows if self.allowed.issuperset(row) and not row.isascii()]


def passages(unpacked, language):
    """The paragraphs of manuals, and the messages of gettext catalogues and of Firefox."""
    for path in sorted(unpacked.rglob("*.txt.gz")):
        yield from re.split(r"\n\s*\n", gzip.decompress(path.read_bytes()).decode("utf-8"))
    for path in sorted(unpacked.rglob(f"{language}/LC_MESSAGES/*.mo")):
        with path.open("rb") as file:
            yield from gettext.GNUTranslations(file)._catalog.values()
    for path in sorted(unpacked.rglob("*.xpi")):
        with zipfile.ZipFile(path) as archive:
            for name in sorted(name for name in archive.namelist() if name.endswith(".ftl")):
                yield from re.findall(r"(?m)^[\w .-]+ = (.+)$", archive.read(name).decode("utf-8"))


def first(rows, characters):
    kept = []
    while len(kept) < len(rows) and characters > 0:
        kept.append(rows[len(kept)])
        characters -= len(kept[-1])
    return kept


def span(low, high):
    return "".join(char for char in map(chr, range(ord(low), ord(high) + 1)) if char.isalpha())


def two_byte(encoding, low, high):
    codes = (code.to_bytes(2, "big").decode(encoding, "ignore") for code in range(low, high + 1))
    return "".join(filter(alphabets.is_rare, "".join(codes)))


def main():
    catalogue = tomllib.loads((HERE / "material.toml").read_text("utf-8"))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("languages", nargs="*", default=list(catalogue), help="default: all")
    parser.add_argument("--downloads", type=Path, default=DEFAULT_ASSETS / "downloads")
    arguments = parser.parse_args()
    downloads = arguments.downloads.expanduser().absolute()
    downloads.mkdir(parents=True, exist_ok=True)
    for language in arguments.languages:
        folder = arguments.folder / language
        if language not in catalogue:
            parser.error(f"no {language} in material.toml: choose among {', '.join(catalogue)}")
        if is_taken(folder):
            print(f"{folder} exists already, and is left as it is")
            continue
        with atomic_path(folder) as temporary:
            Gatherer(language, catalogue[language], temporary, downloads).gather()
        print(f"{folder}: {len(set((folder / 'text.txt').read_text('utf-8')))} distinct characters")


if __name__ == "__main__":
    main()
