"""Labelled sets, and the score of what an engine read on them."""

import json
import re
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class PageSet:
    """Rows of an image's path, a tab, and JSON: PaddleOCR's boxes, or the page's text as a string."""

    name: str
    folder: Path
    rows: list[str]

    @classmethod
    def load(cls, labels: Path, limit: int | None) -> "PageSet":
        rows = [row for row in labels.read_text("utf-8-sig").split("\n") if row.strip()]
        return cls(labels.resolve().parent.name, labels.parent, rows[:limit])

    @property
    def images(self) -> list[str]:
        return [str(self.folder / row.split("\t")[0]) for row in self.rows]

    @property
    def texts(self) -> list[str]:
        labels = (json.loads(row.split("\t", 1)[1]) for row in self.rows)
        return [it if isinstance(it, str) else " ".join(box["transcription"] for box in it) for it in labels]

    def score(self, pages: list[list[dict[str, Any]]], scorer: Path | None) -> float:
        return self._external_score(pages, scorer) if scorer else self._word_f_score(pages)

    def _word_f_score(self, pages: list[list[dict[str, Any]]]) -> float:
        """Without case or place, since engines and sets differ in what they put in one box."""
        hits = total = 0
        for text, lines in zip(self.texts, pages, strict=True):
            truth = _words(text)
            read = _words(" ".join(line["text"] for line in lines))
            hits += (truth & read).total()
            total += truth.total() + read.total()
        return 200 * hits / max(total, 1)

    def _external_score(self, pages: list[list[dict[str, Any]]], scorer: Path) -> float:
        with tempfile.TemporaryDirectory() as temporary:
            labels, predictions = Path(temporary, self.name, "labels.txt"), Path(temporary, "read.jsonl")
            labels.parent.mkdir()
            labels.write_text("\n".join(self.rows), "utf-8")
            rows = (
                json.dumps({"source": image, "lines": lines})
                for image, lines in zip(self.images, pages, strict=True)
            )
            predictions.write_text("\n".join(rows), "utf-8")
            return float(
                json.loads(subprocess.check_output([sys.executable, scorer, labels, predictions]))["score"]
            )


def _words(text: str) -> Counter[str]:
    """Each Han character counts as a word."""
    return Counter(
        re.findall(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+", unicodedata.normalize("NFKC", text).casefold())
    )
