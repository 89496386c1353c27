import pytest

from glyphline.training.compression import slimming
from glyphline.training.finetuning import exams, tuning
from glyphline.training.recipe import Budget


@pytest.fixture
def small(monkeypatch):
    """Shrinks the work of `finetune` and `compress`. Only here do tests name those sizes."""

    def shrink(steps=1, lines=60, batches=6):
        """Fine-tuning takes `steps` in place of its minutes. Ordinary text is scored on so many `lines`.

        `compress` calibrates and checks an export on so many `batches`.
        """
        monkeypatch.setattr(tuning, "Budget", lambda minutes: Budget(steps=steps))
        monkeypatch.setattr(tuning, "_BATCH_SIZES", {"recognizer": 8, "detector": 2})
        monkeypatch.setattr(exams, "_DRAWN_LINES", lines)
        monkeypatch.setattr(exams, "_DRAWN_PAGES", 2)
        monkeypatch.setattr(slimming, "_SAMPLE_BATCHES", batches)
        monkeypatch.setattr(slimming, "_BATCH_SIZES", {"recognizer": 4, "detector": 6, "classifier": 32})
        monkeypatch.setattr(slimming, "_SCANNED_IMAGES", {"recognizer": 1, "detector": 1, "classifier": 4})

    return shrink
