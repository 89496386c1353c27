"""Reading a labelled set and scoring the result."""

from pathlib import Path

import numpy as np

from glyphline.document import Page
from glyphline.errors import DataError
from glyphline.evaluation.metrics import line_scores, page_scores
from glyphline.labels import Box, read_labels
from glyphline.progress import track
from glyphline.reader import Reader


def evaluate(reader: Reader, path: Path, ignore_case: bool = False, words: bool = False) -> dict[str, float]:
    """`words` matches the labelled boxes with our words, in place of our lines."""
    labels = read_labels(path)
    are_lines = labels[0].boxes is None

    def fold(text: str) -> str:
        return text.casefold() if ignore_case else text

    def boxes_of(page: Page) -> list[Box]:
        parts = [word for line in page.lines for word in line.words] if words else page.lines
        return [Box(fold(part.text), np.array(part.quad, np.float32)) for part in parts]

    texts, boxes = [], []
    pages = reader.read_pages((label.image for label in labels), single_line=are_lines)
    for number, page in enumerate(track(pages, "Reading", len(labels))):
        if page.number > 1:
            raise DataError(f"{labels[number - 1].place}: a label cannot cover an image of several pages")
        label = labels[number]
        if label.boxes is None:
            texts.append((fold(label.text), fold(page.text)))
        else:
            boxes.append(([Box(fold(box.text), box.points) for box in label.boxes], boxes_of(page)))
    if are_lines:
        return {"lines": len(labels), **line_scores(texts)}
    return {"pages": len(labels), **page_scores(boxes)}
