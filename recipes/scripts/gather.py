"""Gather the fonts and text from which a script is learnt, and others on which to measure it.

    python recipes/scripts/gather.py FOLDER [SCRIPT...]

writes FOLDER/SCRIPT/ with fonts/, text.txt, held-out-fonts/, held-out.txt and licences/.
It needs the `synth` extra, PyThaiNLP for Thai, Debian or Ubuntu, and npm.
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

import languages
from faker import Faker

from glyphline.core import alphabets
from glyphline.core.files import atomic_path, is_taken
from glyphline.synth import DEFAULT_ASSETS, packages

HERE = Path(__file__).parent
# In characters. Manuals and messages are all about computers, so the made-up sentences weigh more.
PROSE, MADE_UP, HELD_OUT = 200_000, 500_000, 6_000
FULL_WIDTH_ALPHANUMERIC = re.compile("[０-９Ａ-Ｚａ-ｚｦ-ﾟ]+")
ACCELERATOR = re.compile(r"\s*\([~_&]\w\)|[~_]|[\u200b-\u200f\u202a-\u202e]")
GOOGLE_STYLES = re.compile(r".*_(300Light|400Regular|700Bold|900Black|400Regular_Italic|700Bold_Italic)")
MARKUP = re.compile(r"[{}<>$%\\|#=@&*^`]|--|\.\.\.")


class Gatherer:
    def __init__(self, language, settings, folder, downloads):
        self.language, self.folder, self.downloads = language, folder, downloads
        self.settings = settings = {"punctuation": ",,,...:?!", "signs": "“”–"} | settings
        self.rng = random.Random(0)
        self.licences = {"pypi:wordfreq": "CC-BY-SA-4.0 (data)", "pypi:faker": "MIT"}
        (folder / "licences").mkdir(parents=True)
        self.letters = set(self._letters())
        self.allowed = self.letters | set(alphabets.ASCII + settings["punctuation"] + settings["signs"])

    def gather(self):
        for prefix, name in ("", "fonts"), ("held_out_", "held-out-fonts"):
            (self.folder / name).mkdir()
            self._fonts(self.settings.get(f"{prefix}fonts", {}), name)
            self._google_fonts(self.settings.get(f"{prefix}google", "").split(), name)
        rows = [row for language in self.settings["languages"] for row in self._rows(language)]
        self.rng.shuffle(rows)
        text = "\n".join(rows)
        written = HERE / "held-out" / f"{self.language}.txt"
        held_out = written.read_text("utf-8").splitlines() if written.exists() else []
        unseen = (row for row in self._prose(self.settings.get("held_out_text", [])) if len(row) > 20)
        held_out += first([row for row in islice(unseen, 1000) if row not in text], HELD_OUT)
        (self.folder / "text.txt").write_text(text + "\n", "utf-8")
        (self.folder / "held-out.txt").write_text("\n".join(held_out) + "\n", "utf-8")
        table = "".join(f"{name}\t{licence}\n" for name, licence in sorted(self.licences.items()))
        (self.folder / "licences" / "licences.tsv").write_text(table, "utf-8")

    @contextmanager
    def _unpacked(self, package):
        with tempfile.TemporaryDirectory() as name:
            unpacked = Path(name)
            packages.unpack(package, self.downloads, unpacked)
            self.licences[package] = packages.licence(unpacked)
            for notice in [
                *unpacked.glob("usr/share/doc/*/copyright"),
                *sorted(unpacked.glob("package/LIC*")),
            ]:
                shutil.copy(notice, self.folder / "licences" / f"{re.split('[:/]', package)[-1]}.txt")
            yield unpacked

    def _fonts(self, wanted, name):
        for package, patterns in wanted.items():
            with self._unpacked(package) as unpacked:
                for pattern in patterns.split():
                    files = [file for file in unpacked.rglob(pattern) if not file.is_symlink()]
                    if not files:
                        raise SystemExit(f"{package} has no {pattern}")
                    for file in files:
                        shutil.copy(file, self.folder / name)

    def _google_fonts(self, families, name):
        """From Expo's packages, whose files are whole. Fontsource splits a face by script."""
        for family in families:
            with self._unpacked(f"npm:@expo-google-fonts/{family}") as unpacked:
                for file in unpacked.rglob("*.ttf"):
                    if GOOGLE_STYLES.fullmatch(file.stem):
                        shutil.copy(file, self.folder / name)

    def _letters(self):
        if letters := self.settings.get("letters"):
            return letters + "".join(
                filter(str.isalpha, (char.title() for char in letters if len(char.title()) == 1))
            )
        if block := self.settings.get("block"):
            return filter(str.isprintable, map(chr, range(block[0], block[1] + 1)))
        if self.language == "zh":  # The first level of GB 2312
            return two_byte("gb2312", 0xB0A1, 0xD7F9)
        if self.language == "ko":  # KS X 1001
            return two_byte("euc-kr", 0xB0A1, 0xC8FE)
        if self.language == "am":  # Without the rows and forms that only other languages use.
            others = span("ቐ", "ቝ") + span("ዸ", "ዿ") + span("ጘ", "ጟ") + span("ዀ", "ዅ") + "ሇቇኇኯዏዯጏፇፘፙፚ"
            return set(span("ሀ", "ፚ")) - set(others)
        with self._unpacked("deb:kanjidic") as unpacked:
            entries = (unpacked / "usr/share/edict/kanjidic").read_text("euc-jp").splitlines()
        graded = [entry[0] for entry in entries if re.search(r" G\d ", entry)]  # Jōyō, and those for names.
        common = set("".join(islice(languages.frequencies("ja"), 40_000))) & set(
            two_byte("euc-jp", 0xD0A1, 0xF4A6)
        )
        kana = set(span("ぁ", "ん") + span("ァ", "ヶ")) - set("ゎヮ")
        # The last four jōyō kanji are outside JIS X 0208, and so outside this dictionary.
        return {*kana, *two_byte("euc-jp", 0xB0A1, 0xCFD3), *graded, *common, *"𠮟塡剝頰"}

    def _rows(self, language):
        share, prose = language["share"], self._prose(language.get("text", []))
        counted = Counter(word.strip(self.settings["punctuation"]) for row in prose for word in row.split())
        frequencies = languages.frequencies(language["words"]) if "words" in language else counted
        rows = first(prose, share * PROSE) + self._made_up(frequencies, share * MADE_UP)
        rows += self._fields(language["faker"], round(1000 * share)) if "faker" in language else []
        if spelling := language.get("spelling"):
            rows = [getattr(languages, spelling)(self.rng, row) for row in rows]
        return [languages.capitalised(self.rng, row) for row in rows]

    def _prose(self, names):
        rows = []
        for package in names:
            with self._unpacked(package) as unpacked:
                rows += [self._cleaned(row) for row in passages(unpacked)]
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

    def _made_up(self, frequencies, length):
        """Sentences of unrelated words, in which every letter and sign occurs."""
        own = self.letters | set("ー々")
        words = [word for word in frequencies if word and own.issuperset(word)]
        weights = [frequencies[word] ** 0.85 for word in words]
        drawn = first(self.rng.choices(words, weights, k=round(length / 2)), length * 0.85)
        counts = Counter("".join(drawn))
        for word in words:
            if any(counts[char] < 6 for char in word):
                drawn.append(word)
                counts.update(word)
        drawn += [char for char in sorted(self.letters) if counts[char] < 3 and stands_alone(char)] * 2
        self.rng.shuffle(drawn)
        signs = self.settings["signs"]
        pairs = re.findall("«»|“”|‘’|「」|『』|（）|【】|〈〉|《》", signs)
        lone = [sign for sign in signs if sign not in "".join(pairs)]
        # The Korean list is of morphemes, about two to a word.
        spaced = {"ja": 0.0, "zh": 0.0, "ko": 0.55, "th": 0.1}.get(self.language, 1.0)
        rows = [""]
        for word in drawn:
            chance, gap = self.rng.random(), " " * (self.rng.random() < spaced)
            if chance < 0.02:
                word = word.join(self.rng.choices(pairs, range(len(pairs), 0, -1))[0])
            elif chance < 0.03:
                word = self.rng.choice(lone) + gap + word
            elif chance < 0.06:
                word += gap + str(self.rng.randint(0, self.rng.choice([10, 100, 2040])))
            elif chance < 0.17:
                word, gap = word + self.rng.choice(self.settings["punctuation"]), " " * bool(spaced)
            rows[-1] += word + gap
            if len(rows[-1]) > 60:
                rows[-1:] = [" ".join(rows[-1].split()), ""]
        return rows

    def _fields(self, locale, count):
        faker = Faker(locale)
        faker.seed_instance(0)
        kinds = [faker.name, faker.name, faker.address, faker.company, faker.job]
        rows = [self._cleaned(kind()) for _ in range(count) for kind in kinds]
        if date := self.settings.get("date"):
            rows += [
                date.format(*(self.rng.randint(*limits) for limits in [(1950, 2039), (1, 12), (1, 28)]))
                for _ in range(600)
            ]
        return [row for row in rows if self.allowed.issuperset(row) and not row.isascii()]


def passages(unpacked):
    """The paragraphs of manuals, the verses of the Greek New Testament, and the
    messages of gettext catalogues and of Firefox."""
    for path in sorted(unpacked.rglob("*.txt.gz")):
        yield from re.split(r"\n\s*\n", gzip.decompress(path.read_bytes()).decode("utf-8"))
    for path in sorted(unpacked.rglob("*.mo")):
        with path.open("rb") as file:
            yield from gettext.GNUTranslations(file)._catalog.values()
    for path in sorted(unpacked.glob("package/**/*.xml")):
        for verse in re.split("<verse-number.*?</verse-number>", path.read_text("utf-8")):
            yield "".join(re.findall("<(?:w|suffix)>(.*?)</", verse)).replace("ʼ", "’")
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


def stands_alone(char):
    return unicodedata.category(char) in ("Lo", "Ll")


def span(low, high):
    return "".join(char for char in map(chr, range(ord(low), ord(high) + 1)) if char.isalpha())


def two_byte(encoding, low, high):
    codes = (code.to_bytes(2, "big").decode(encoding, "ignore") for code in range(low, high + 1))
    return "".join(filter(alphabets.is_rare, "".join(codes)))


def main():
    catalogue = tomllib.loads((HERE / "material.toml").read_text("utf-8"))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("scripts", nargs="*", default=list(catalogue), help="default: all")
    parser.add_argument("--downloads", type=Path, default=DEFAULT_ASSETS / "downloads")
    arguments = parser.parse_args()
    downloads = arguments.downloads.expanduser().absolute()
    downloads.mkdir(parents=True, exist_ok=True)
    for language in arguments.scripts:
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
