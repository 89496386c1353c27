"""One HTML file that shows the errors of a model, or of two side by side. It has no scripts and no links."""

import base64
import io
import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL import Image
from rapidfuzz.distance import Levenshtein

from glyphline.core.files import atomic_path
from glyphline.evaluation import calibration, mistakes
from glyphline.evaluation.evaluate import Evaluation, Sample
from glyphline.evaluation.hard import with_images
from glyphline.evaluation.metrics import line_scores

_WORST, _FEW, _CONFUSIONS = 50, 12, 20
_LARGEST_IMAGE = (1100, 56)
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"

Row = tuple[Sample, ...]  # One sample, as each model read it.


def write_report(path: Path, title: str, evaluations: Sequence[Evaluation]) -> None:
    def side_by_side(heading: str, note: str, part: Callable[[Evaluation], str]) -> str:
        columns = (
            f"<div>{f'<h3>{escape(one.model)}</h3>' * (len(evaluations) > 1)}{part(one)}</div>"
            for one in evaluations
        )
        return _section(heading, note, f'<div class="columns">{"".join(columns)}</div>')

    sections = [
        side_by_side("Confused pairs", "The commonest edits from label to reading.", _confusions),
        side_by_side("Repeated characters", "Doubles read as one, and singles read as two.", _repeats),
        side_by_side("Error by length", "By the characters in the label.", _lengths),
        side_by_side(
            "Calibration",
            "Words grouped by confidence. Below the dashed line, the model is too sure.",
            _calibration,
        ),
    ]
    page = (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f'<meta name="viewport" content="width=device-width"><title>Errors on {escape(title)}</title>'
        f"<style>{files(__package__).joinpath('report.css').read_text('utf-8')}</style></head>\n"
        f"<body><h1>Errors on {escape(title)}</h1>{_scores(evaluations)}\n"
        f'<div class="{"halves" * (len(evaluations) == 1)}">{"".join(sections)}</div>'
        f"{''.join(_galleries(evaluations))}</body></html>\n"
    )
    with atomic_path(path) as temporary:
        temporary.write_text(page, "utf-8", "backslashreplace")  # A file's name need not be UTF-8.


def _section(heading: str, note: str, content: str) -> str:
    return f"<section><h2>{escape(heading)}</h2><p>{escape(note)}</p>{content}</section>\n"


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The cells are HTML."""
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    return f"<table><tr>{head}</tr>{body}</table>" if body else "<p>None.</p>"


def _scores(evaluations: Sequence[Evaluation]) -> str:
    def shown(value: float | None) -> str:
        return "–" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.2f}"

    rows = (
        [name.replace("_", " ").capitalize(), *(shown(one.scores[name]) for one in evaluations)]
        for name in evaluations[0].scores
    )
    return _table(["", *(one.model for one in evaluations)], rows)


def _character(char: str) -> str:
    if char in ("", " "):
        return "<small>space</small>" if char else "<small>nothing</small>"
    code = "" if char.isascii() and char.isprintable() else f" <small>U+{ord(char):04X}</small>"
    return f"<bdi>{escape(char)}</bdi>{code}"


def _confusions(evaluation: Evaluation) -> str:
    pairs = evaluation.pairs
    printed = Counter(char for truth, _ in pairs for char in truth)
    rows = (
        [_character(true), _character(read), count, f"{count / printed[true]:.1%}" if true else ""]
        for (true, read), count in mistakes.confusions(pairs).most_common(_CONFUSIONS)
    )
    return _table(["Label", "Read as", "Times", "Of that character"], rows)


def _repeats(evaluation: Evaluation) -> str:
    printed, merged, doubled = mistakes.repeats(evaluation.pairs)
    errors = Counter({(char * 2, char): count for char, count in merged.items()})
    errors.update({(char, char * 2): count for char, count in doubled.items()})
    rows = (
        [*(f"<bdi>{escape(text)}</bdi>" for text in texts), count]
        for texts, count in errors.most_common(_FEW)
    )
    summary = f"Repeats lost: {merged.total():,} of {printed:,}. Repeats added: {doubled.total():,}."
    return f"<div>{summary}</div>" + _table(["Label", "Read as", "Times"], rows) * bool(errors)


def _lengths(evaluation: Evaluation) -> str:
    rows = []
    for name, pairs in mistakes.by_length(evaluation.pairs).items():
        scores = line_scores(pairs)
        wrong = 100 - scores["character_accuracy"]
        bar = f'{wrong:.1f}%<meter max="100" value="{wrong:.1f}"></meter>'
        rows.append([name, f"{len(pairs):,}", f"{100 - scores['line_accuracy']:.1f}%", bar])
    return _table(["Length", "Lines", "Wrong lines", "Character errors"], rows)


def _calibration(evaluation: Evaluation) -> str:
    if (error := calibration.expected_calibration_error(evaluation.words)) is None:
        return "<p>No word was read.</p>"
    side, marks, points = 250, [], []
    for tick in range(0, 101, 25):
        at = side * tick / 100
        marks.append(
            f'<line x1="{at}" x2="{at}" y2="{side}"/><line y1="{at}" y2="{at}" x2="{side}"/>'
            f'<text x="{at}" y="{side + 20}">{tick}</text><text x="-18" y="{side - at + 4}">{tick}</text>'
        )
    for words, confidence, right in calibration.bins(evaluation.words):
        x, y = round(side * confidence, 1), round(side * (1 - right), 1)
        points.append(f"{x},{y}")
        marks.append(
            f'<circle cx="{x}" cy="{y}" r="{2 + 9 * math.sqrt(words / len(evaluation.words)):.1f}">'
            f"<title>{words:,} words: confidence {confidence:.0%}, right {right:.0%}</title></circle>"
        )
    return (
        f"<div>Expected calibration error: {error:.1f} points, over {len(evaluation.words):,} words.</div>"
        '<svg viewBox="-50 -16 318 310" text-anchor="middle" role="img" aria-label="Calibration plot">'
        f'{"".join(marks)}<line class="ideal" y1="{side}" x2="{side}"/>'
        f'<polyline points="{" ".join(points)}"/>'
        '<text x="125" y="288">Confidence, %</text>'
        '<text transform="translate(-38 125) rotate(-90)">Words right, %</text></svg>'
    )


def _galleries(evaluations: Sequence[Evaluation]) -> Iterable[str]:
    names = [one.model for one in evaluations]
    rows: list[Row] = list(zip(*(one.samples for one in evaluations), strict=True))
    found = [row for row in rows if row[0].read is not None]
    yield _gallery(f"Worst lines of {names[0]}", names, found, lambda row: row[0].edits, _WORST)
    if len(names) == 2:
        yield _gallery(f"Where {names[0]} is better", names, rows, lambda row: row[1].edits - row[0].edits)
        yield _gallery(f"Where {names[1]} is better", names, rows, lambda row: row[0].edits - row[1].edits)
    if "pages" in evaluations[0].scores:
        missed = [row for row in rows if row[0].read is None]
        yield _gallery(
            f"Boxes that {names[0]} missed, split or joined", names, missed, lambda row: row[0].edits
        )
        for one in evaluations:
            false: list[Row] = [(sample,) for sample in one.false_boxes]
            yield _gallery(
                f"Boxes of {one.model} that match no label", [one.model], false, lambda row: row[0].edits
            )


def _gallery(
    heading: str, names: list[str], rows: list[Row], weight: Callable[[Row], int], most: int = _FEW
) -> str:
    rows = sorted((row for row in rows if weight(row) > 0), key=weight, reverse=True)
    images = {sample: _image(pixels) for sample, pixels in with_images(row[0] for row in rows[:most])}
    articles = (
        f"<article><small>{escape(row[0].label.place)}</small>{images[row[0]]}"
        f'<div class="columns">{"".join(map(_difference, names, row))}</div></article>\n'
        for row in rows[:most]
    )
    note = f"The {most} that differ most, of {len(rows):,}." if len(rows) > most else f"{len(rows)} in all."
    return _section(heading, note, "".join(articles))


def _image(pixels: np.ndarray) -> str:
    image, content = Image.fromarray(pixels), io.BytesIO()
    image.thumbnail(_LARGEST_IMAGE)
    image.save(content, "JPEG", quality=85)
    source = f"data:image/jpeg;base64,{base64.b64encode(content.getvalue()).decode()}"
    return f'<img alt="The line" height="{max(image.height, min(32, 2 * image.height))}" src="{source}">'


def _difference(name: str, sample: Sample) -> str:
    truth = read = ""
    for tag, start, end, read_start, read_end in Levenshtein.opcodes(
        sample.truth, sample.read or ""
    ).as_list():
        true_part, read_part = (
            escape(sample.truth[start:end]),
            escape((sample.read or "")[read_start:read_end]),
        )
        truth += true_part if tag in ("equal", "insert") else f"<del>{true_part}</del>"
        read += read_part if tag in ("equal", "delete") else f"<ins>{read_part}</ins>"
    nothing = "no matching box" if sample.read is None else "nothing"
    label = f"<dt>Label</dt><dd><bdi>{truth}</bdi></dd>" if truth else ""
    reading = f"<bdi>{read}</bdi>" if read else f"<small>{nothing}</small>"
    return f"<dl>{label}<dt>{escape(name)}</dt><dd>{reading}</dd></dl>"
