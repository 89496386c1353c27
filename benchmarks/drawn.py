"""Scores a model on pages and objects that Chromium draws in fonts held out of training.

By default: documents in five languages, photographed objects, and images without text. That needs
`glyphline synth fetch`. With --script: the held-out text and fonts in a folder that
recipes/scripts/gather.py wrote.
"""

import argparse
import hashlib
import json
import os
import subprocess
import unicodedata
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from glyphline import Reader
from glyphline.core.alphabets import without_invisible
from glyphline.core.files import atomic_path
from glyphline.synth import DEFAULT_ASSETS

SETS = ("documents", "objects", "no-text")


def draw(name, assets, script, seed):
    """Yields (group, font, JPEG file's bytes, lines of text)."""
    import drawn_objects
    import drawn_pages
    from drawn_browser import chromium

    if name == "no-text":
        yield from drawn_objects.without_text(assets)
        return
    with chromium() as browser:
        if script:
            yield from drawn_pages.of_script(browser, script)
        elif name == "documents":
            yield from drawn_pages.documents(browser, assets)
        else:
            yield from drawn_objects.objects(browser, assets, seed)


def cached(folder, drawing):
    if not folder.exists():
        with atomic_path(folder) as temporary:
            temporary.mkdir()
            samples = []
            for number, (group, font, image, lines) in enumerate(drawing()):
                samples.append(
                    {"file": f"{number:03}-{group}.jpg", "group": group, "font": font, "lines": lines}
                )
                (temporary / samples[-1]["file"]).write_bytes(image)
            (temporary / "truth.json").write_text(json.dumps(samples, ensure_ascii=False, indent=1), "utf-8")
    return json.loads((folder / "truth.json").read_text("utf-8"))


def fingerprint(script):
    files = [script / "held-out.txt", *sorted((script / "held-out-fonts").iterdir())]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:8]


def characters_right(truth, read):
    """A line's end counts as a space. Returns the number right, the number in all, and the errors."""
    truth, read = " ".join(truth), " ".join(read)
    edits = Levenshtein.opcodes(truth, read)
    errors = [
        (truth[edit.src_start : edit.src_end], read[edit.dest_start : edit.dest_end])
        for edit in edits
        if edit.tag != "equal"
    ]
    return len(truth) - Levenshtein.distance(truth, read), len(truth), errors


def lines_right(truth, read):
    missed, spare = Counter(truth) - Counter(read), list(Counter(read) - Counter(truth))
    errors = [(line, max(spare, key=partial(Levenshtein.similarity, line), default="")) for line in missed]
    return len(truth) - missed.total(), len(truth), errors


def images_right(truth, read):
    return not read, 1, [("", line) for line in read]


MEASURES = {
    "objects": ("% of lines exact", lines_right),
    "no-text": ("% of images without false text", images_right),
}


def report(name, samples, pages, arguments):
    title, measure = MEASURES.get(name, ("% of characters", characters_right))
    scores, errors = defaultdict(Counter), defaultdict(Counter)
    for sample, read in zip(samples, pages, strict=True):
        right, count, wrong = measure(sample["lines"], read)
        for key in (
            sample["group"],
            "all",
            *([f"font: {sample['font']}"] if arguments.fonts and sample["font"] else []),
        ):
            scores[key].update(right=right, count=count)
        errors[sample["group"]].update(wrong)
    print(f"{name}: {title}")
    for key in sorted(scores, key=lambda key: (key.startswith("font"), key == "all")):
        print(
            f"  {key:<34} {100 * scores[key]['right'] / scores[key]['count']:6.2f} of {scores[key]['count']}"
        )
        if commonest := errors[key].most_common(arguments.errors):
            print("    " + ", ".join(f"{a[:40]!r} as {b[:40]!r} x{count}" for (a, b), count in commonest))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="a folder for the drawn images, which later runs read again")
    parser.add_argument("--model", default="default")
    parser.add_argument("--script", type=Path, metavar="FOLDER")
    parser.add_argument("--tesseract", metavar="LANGUAGE", help="score Tesseract on the same pages too")
    parser.add_argument("--only", choices=SETS)
    parser.add_argument(
        "--errors", type=int, default=0, metavar="N", help="print each group's commonest errors"
    )
    parser.add_argument("--fonts", action="store_true", help="score each font too")
    parser.add_argument("--seed", type=int, default=0, help="for other objects, in a new cache")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--assets", type=Path, default=DEFAULT_ASSETS)
    arguments = parser.parse_args()
    script = arguments.script and arguments.script.resolve()
    names = (
        [f"{script.name}-{fingerprint(script)}"] if script else [arguments.only] if arguments.only else SETS
    )
    reader = Reader(arguments.model, threads=arguments.threads)
    for name in names:
        folder = arguments.cache / name
        assets = arguments.assets.expanduser().absolute()
        samples = cached(folder, partial(draw, name, assets, script, arguments.seed))
        files = [str(folder / sample["file"]) for sample in samples]
        report(
            name,
            samples,
            ([line.text for line in page.lines] for page in reader.read_pages(files)),
            arguments,
        )
        if arguments.tesseract:
            print("Tesseract")
            report(name, samples, map(partial(tesseract, arguments.tesseract), files), arguments)


def tesseract(language, file):
    """Its lines, without the direction marks that it adds, and with Thai's ำ as one character."""
    command = ["tesseract", file, "-", "-l", language, "-c", "preserve_interword_spaces=1"]
    output = subprocess.run(
        command, env=os.environ | {"OMP_THREAD_LIMIT": "1"}, capture_output=True, check=True
    )
    text = unicodedata.normalize("NFC", without_invisible(output.stdout.decode()))
    return [" ".join(row.split()) for row in text.replace("\u0e4d\u0e32", "ำ").splitlines() if row.strip()]


if __name__ == "__main__":
    main()
