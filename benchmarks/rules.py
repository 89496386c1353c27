"""What each retry and special case of reading is worth: how often it acts, and the score and time without.

An image is read again without a rule only if the rule acted on it. Sets of lines are read as single lines.
"""

import argparse
import pkgutil
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
from score import LabelledSet

from glyphline import Reader
from glyphline.core import geometry
from glyphline.decoding.greedy import Decoded, decode_line
from glyphline.pipeline.single_line.vote import read_level_line


def unchanged(first, *_):
    return first


def never(*_):
    return ()


def decoded_once(lines, best, read, spec):
    return [decode_line(*frames, spec.alphabet) for frames in best]


# Each rule's place, in full or within glyphline.pipeline, and what stands in for it when it is off.
RULES = {
    "Closer look at small print": ("detect.detector.Detector._look_closely_enough", lambda *given: given[3]),
    "Probe for unseen print": ("detect.detector._spots", lambda *_: []),
    "Headlines": ("detect.detector.Detector._headlines", never),
    "Tight crop as one word": ("detect.detector.Detector._as_one_word", never),
    "Levelling": ("detect.detector.tilt_of", never),
    "Fitted skew": ("detect.boxes.fitted_skew", never),
    "Gutters": ("detect.detector.cut_at_gutters", unchanged),
    "Fragments": ("detect.boxes.joined", unchanged),
    "Drop capitals": ("page.with_initials_in_line", unchanged),
    "Shifted look": ("recognize.recognizer.decoded_with_care", decoded_once),
    "Shifted look at lost and doubled characters": ("recognize.shifted._flaws", lambda *_: []),
    "Echoes of Han characters": ("glyphline.decoding.greedy.without_echoes", unchanged),
    **{
        f"Proposer `{name}`": (f"refine.proposers.{name}", never)
        for name in ("by_ink", "as_column", "turned", "split", "under_ruby")
    },
    "Second opinion": ("refine.proposers.with_second_opinion", lambda _, first: first),
    "Grown columns": ("refine.proposers.grown_column", never),
    "Show-through": ("page.without_show_through", unchanged),
    "Clutter": ("select._is_clutter", never),
    "Cells in rows": ("select._cells_in_rows", never),
    "Subtitles": ("select._is_subtitle", never),
    "Broken headlines": ("select._mends", never),
    "Overlaps": ("page.joined_where_doubled", unchanged),
    "Crossings": ("page.without_crossings", unchanged),
    "Han context": ("page.in_context", unchanged),
    "Common words": ("page.with_common_words", unchanged),
    "Turned single lines": ("page.read_single_line", read_level_line),
    "Main row": ("single_line.vote.main_row", lambda image: geometry.rectangle(0, 0, *image.shape[1::-1])),
    **{
        f"Line proposer `{name}`": (f"single_line.vote.{name}", never)
        for name in ("other_cuts", "in_other_shades", "straightened")
    },
    "Squeezed cuts": ("single_line.proposers.squeezed", never),
    "Vote": ("single_line.vote._after_vote", unchanged),
}


def place_of(name):
    place = RULES[name][0]
    return place if place.startswith("glyphline.") else f"glyphline.pipeline.{place}"


@dataclass
class Worth:
    """Of one rule, over some images."""

    acted: int = 0
    changed: int = 0  # In their text.
    seconds: float = 0.0  # Saved without it.
    gains: dict[str, float] = field(default_factory=dict)  # In each set's score, without it.


def is_same(a, b):
    if isinstance(a, np.ndarray):
        return np.array_equal(a, b)
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(is_same, a, b))
    return a is b or not (a or b) or (isinstance(a, Decoded) and a == b)


class Watch(ExitStack):
    """While it is open, it notes which rules give something other than their stand-ins, and their time."""

    def __init__(self, names):
        super().__init__()
        self.acted, self.seconds = set(), Counter()
        for name in names:
            place = place_of(name)
            self.enter_context(patch(place, self._watched(name, pkgutil.resolve_name(place))))

    def _watched(self, name, rule):
        def watched(*given):
            started = time.process_time()
            result = rule(*given)
            result = list(result) if isinstance(result, Iterator) else result
            between = time.process_time()
            plain = RULES[name][1](*given)
            self.seconds[name] += (between - started) - (time.process_time() - between)
            if not is_same(result, plain):
                self.acted.add(name)
            return result

        return watched


def read(reader, image, single_line):
    """Its lines, and the seconds of CPU time."""
    started = time.process_time()
    [page] = reader.read(image, single_line=single_line).pages
    return [{"text": line.text, "quad": line.quad} for line in page.lines], time.process_time() - started


def texts(lines):
    return [line["text"] for line in lines]


def measure(reader, labelled, names, worths):
    """The set's score and seconds with all rules on. Adds what each is worth to `worths`.

    The readings of one image follow one another, since the machine's speed drifts.
    """
    pages, others, total, single_line = [], defaultdict(dict), 0.0, labelled.is_of_lines
    for number, image in enumerate(labelled.images):
        with Watch(names) as watch:
            read(reader, image, single_line)
        lines, seconds = read(reader, image, single_line)
        pages.append(lines)
        total += seconds
        for name in watch.seconds:
            worth, (_, stand_in) = worths[name], RULES[name]
            if name not in watch.acted:
                worth.seconds += watch.seconds[name]
                continue
            with patch(place_of(name), stand_in):
                others[name][number], without = read(reader, image, single_line)
            worth.acted += 1
            worth.changed += texts(others[name][number]) != texts(lines)
            worth.seconds += seconds - without
    score = labelled.score(pages)
    for name, changes in others.items():
        found = [changes.get(number, lines) for number, lines in enumerate(pages)]
        worths[name].gains[labelled.name] = labelled.score(found) - score
    return score, total


def print_table(reader, sets, names):
    worths = defaultdict(Worth)
    scores, seconds = zip(*(measure(reader, one, names, worths) for one in sets), strict=True)
    print(f"\n| Without | Acted on | Text changed | CPU time | {' | '.join(one.name for one in sets)} |")
    print("|---" * (4 + len(sets)) + "|")
    count, cells = sum(len(one.rows) for one in sets), " | ".join(f"{score:.2f}" for score in scores)
    print(f"| Nothing | Of {count:,} | | {sum(seconds):.1f} s | {cells} |")
    for name in filter(worths.__contains__, names):
        worth = worths[name]
        gains = (worth.gains.get(one.name, 0) for one in sets)
        cells = " | ".join(f"{gain:+.2f}" if abs(gain) >= 0.005 else "" for gain in gains)
        saved = worth.seconds / sum(seconds)
        print(f"| {name} | {worth.acted:,} | {worth.changed} | {-saved:+.1%} | {cells} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", nargs="+", type=Path, help="a label file for each set of pages or lines")
    parser.add_argument("--model", default="default")
    parser.add_argument("--limit", type=int, help="only the first images of each set")
    parser.add_argument(
        "--rule", action="append", choices=RULES, metavar="NAME", help="repeatable; default: all"
    )
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    reader = Reader(arguments.model, 1)
    sets = [LabelledSet.load(one, arguments.limit) for one in arguments.labels]
    for of_lines in (False, True):
        if alike := [one for one in sets if one.is_of_lines == of_lines]:
            print_table(reader, alike, arguments.rule or list(RULES))


if __name__ == "__main__":
    main()
