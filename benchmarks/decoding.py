"""Measures lexicons, "no match" and a language model on a file of labelled lines."""

import argparse
import json
import random
import string
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from glyphline import Reader
from glyphline.core.files import read_text
from glyphline.decoding import Decoding, LanguageModel, Lexicon
from glyphline.evaluation.metrics import line_scores
from glyphline.inputs.opening import open_pages
from glyphline.inputs.origin import Origin
from glyphline.labels import Label, read_labels
from glyphline.pipeline.networks import load_recognizer
from glyphline.pipeline.single_line.turns import read_single_line

SMALL, LARGE = 50, 100_000


def read_all(reader: Reader, labels: list[Label], decoding: Decoding | None) -> list[str]:
    pages = reader.read_pages((label.image for label in labels), single_line=True, decoding=decoding)
    return [page.text for page in pages]


def pixels_of(label: Label) -> np.ndarray:
    return next(open_pages(Origin.of(label.image), colour=True)).load().pixels


def percent(hits: list[bool]) -> float:
    return round(100 * sum(hits) / len(hits), 2)


def accuracy(labels: list[Label], texts: list[str]) -> dict[str, float]:
    pairs = [(label.text, text) for label, text in zip(labels, texts, strict=True)]
    return {
        "exact": percent([truth == text for truth, text in pairs]),
        "in_any_case": percent([truth.lower() == text.lower() for truth, text in pairs]),
    }


def small_lexicons(reader: Reader, labels: list[Label], known: list[str], seed: int) -> dict[str, object]:
    """The true word and 49 other labels, then those 49 alone. The true word in another case is no other."""
    rng, recognizer = random.Random(seed), load_recognizer(reader.model)
    present, forced, refused = [], [], []
    for label in labels:
        others = [text for text in known if text.lower() != label.text.lower()]
        others = rng.sample(others, min(SMALL - 1, len(others)))
        entries = [*others, *({label.text} & set(known))]
        present += read_all(reader, [label], Decoding(lexicon=Lexicon(entries)))
        frames = recognizer.frames(read_single_line(recognizer, pixels_of(label)).crop)
        forced.append(max(entries, key=partial(frames.log_likelihood, caseless=True)))
        refused.append(read_all(reader, [label], Decoding(lexicon=Lexicon(others))) == [""])
    return {
        "with_true_word": {**accuracy(labels, present), "no_match": percent([not text for text in present])},
        "likeliest_entry_at_one_look": accuracy(labels, forced),
        "no_match_without_true_word": percent(refused),
    }


def large_lexicon(reader: Reader, labels: list[Label], known: list[str], rounds: int) -> dict[str, object]:
    """The labels among English's commonest words. Times are the CPU's, and the least of the rounds."""
    import wordfreq

    letters = set(string.ascii_lowercase)
    common = [word for word in wordfreq.top_n_list("en", 2 * LARGE) if letters.issuperset(word)]
    entries = list(dict.fromkeys([*known, *common]))[:LARGE]
    start = time.process_time()
    decodings = {"greedy": None, "lexicon": Decoding(lexicon=Lexicon(entries))}
    built = time.process_time() - start
    seconds: dict[str, list[float]] = {name: [] for name in decodings}
    texts = {}
    for _ in range(rounds):
        for name, decoding in decodings.items():
            start = time.process_time()
            texts[name] = read_all(reader, labels, decoding)
            seconds[name].append(time.process_time() - start)
    return {
        "entries": len(entries),
        "seconds_to_build": round(built, 2),
        **{f"{name}_ms_a_line": round(1000 * min(times) / len(labels), 2) for name, times in seconds.items()},
        "times_greedy": round(min(seconds["lexicon"]) / min(seconds["greedy"]), 2),
        **{name: accuracy(labels, read) for name, read in texts.items()},
    }


def language_model(reader: Reader, labels: list[Label], text: Path) -> dict[str, object]:
    """Lines of the text that are also labels are left out, so that the model cannot know the answers."""
    truths = [label.text for label in labels]
    lines, answers = read_text(text).splitlines(), set(truths)
    unseen = [line for line in lines if " ".join(line.split()) not in answers]
    fused = Decoding(language_model=LanguageModel.build(unseen))
    results: dict[str, object] = {"lines_of_text": len(unseen), "left_out": len(lines) - len(unseen)}
    for name, decoding in {"greedy": None, "prefix_beam": Decoding(), "language_model": fused}.items():
        scores = line_scores(list(zip(truths, read_all(reader, labels, decoding), strict=True)))
        results[name] = {key: round(value, 2) for key, value in scores.items()}
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--text", type=Path, help="measure a language model of this text, not the lexicons")
    parser.add_argument("--limit", type=int, help="read only the first lines")
    parser.add_argument("--rounds", type=int, default=3, help="of timing")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    reader, labels = Reader(arguments.model, threads=1), read_labels(arguments.labels)
    # A label that the model cannot spell is in no lexicon, and counts as an error.
    alphabet = set(reader.model.manifest.recognizer.alphabet)
    known = sorted({label.text for label in labels if label.text and alphabet.issuperset(label.text)})
    labels = labels[: arguments.limit]
    results: dict[str, object] = {"lines": len(labels)}
    if arguments.text:
        results |= language_model(reader, labels, arguments.text)
    else:
        results["small_lexicon"] = small_lexicons(reader, labels, known, arguments.seed)
        results["large_lexicon"] = large_lexicon(reader, labels, known, arguments.rounds)
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
