"""Remakes src/glyphline/synth/bundled from the fonts of `glyphline synth fetch`.

Only fonts under the Open Font License are named. Each is cut down to the characters that fine-tuning
draws, and renamed, as that licence asks of a changed font.
"""

import json
import random
from pathlib import Path

import wordfreq
from fontTools import subset
from fontTools.ttLib import TTFont

from glyphline.core import alphabets
from glyphline.synth import DEFAULT_ASSETS, foreign

FOLDER = Path(__file__).parents[1] / "src/glyphline/synth/bundled"
REHEARSED = """
Liberation Serif/Regular, Liberation Serif/Italic, Liberation Serif/Bold, Liberation Sans/Regular,
Liberation Sans/Bold, Liberation Mono/Regular, Old Standard TT/Regular, Carlito/Regular, open-sans/400-normal,
eb-garamond/400-normal, libre-caslon-text/400-normal, gelasio/400-normal, besley/400-normal,
libre-bodoni/400-italic, courier-prime/400-normal, inconsolata/400-normal, share-tech-mono/400-normal,
vt323/400-normal, barlow-condensed/400-normal, oswald/bold-normal, montserrat/bold-normal, jost/400-normal,
patrick-hand/400-normal, Noto Sans CJK SC/Regular, Noto Serif CJK SC/Regular, LXGW WenKai/Regular
"""
HELD_OUT = """
pt-serif/400-normal, spectral/400-normal, karla/400-normal, work-sans/bold-normal, red-hat-mono/400-normal,
Noto Serif CJK SC/Bold
"""


def han_characters(family: str, held_out: bool) -> str:
    """The commonest in every face, and a different share of the rarer ones in each."""
    counts: dict[str, float] = dict.fromkeys(alphabets.han(), 0)
    for word, frequency in wordfreq.get_frequency_dict("zh").items():
        for char in set(word) & counts.keys():
            counts[char] += frequency
    ranked = sorted(counts, key=lambda char: -counts[char])
    rarer = [] if held_out else random.Random(family).sample(ranked[1500:], 500)
    return "".join(ranked[: 1000 if held_out else 1500] + rarer) + alphabets.CHINESE_PUNCTUATION


def bundle(entry: dict, path: Path, held_out: bool) -> str:
    """Returns the font's copyright notice."""
    file, number, _ = min(entry["files"], key=lambda file: "latin-ext" in file[0])
    font = TTFont(DEFAULT_ASSETS.expanduser() / file, fontNumber=number, recalcTimestamp=False)
    notice = " ".join(font["name"].getDebugName(0).split())
    characters = alphabets.named("latin") + "ﬁﬂﬀﬃ"
    if entry["han"]:
        characters = alphabets.ASCII + "‘’“”—…·×°¥" + han_characters(entry["family"], held_out)
    elif entry["family"].startswith("Liberation") and entry["style"] == "Regular":
        characters += "".join(foreign.CHARACTERS)
    cutter = subset.Subsetter(subset.Options(layout_features=[], hinting=False, name_IDs=[0, 1, 2, 13, 14]))
    cutter.populate(text=characters)
    cutter.subset(font)
    name = f"Glyphline {path.parent.name} {path.stem}"
    font["name"].setName(name, 1, 3, 1, 0x409)
    if "CFF " in font:
        table = font["CFF "].cff
        table.fontNames = [name.replace(" ", "-")]
        table.topDictIndex[0].FullName = table.topDictIndex[0].FamilyName = name
    font.flavor = "woff"
    font.save(path)
    return notice


def main() -> None:
    entries = json.loads((DEFAULT_ASSETS.expanduser() / "assets.json").read_text("utf-8"))["faces"]
    by_name = {f"{entry['family']}/{entry['style']}": entry for entry in entries if not entry["foreign"]}
    rows = []
    for part, names in (("rehearsed", REHEARSED), ("held-out", HELD_OUT)):
        (FOLDER / part).mkdir(parents=True, exist_ok=True)
        for number, name in enumerate(" ".join(names.split()).split(", "), 1):
            path = FOLDER / part / f"{number:02}.woff"
            rows.append(f"{part}/{path.name}\t{name}\t{bundle(by_name[name], path, part == 'held-out')}\n")
    (FOLDER / "NOTICES.tsv").write_text("".join(rows), "utf-8")


if __name__ == "__main__":
    main()
