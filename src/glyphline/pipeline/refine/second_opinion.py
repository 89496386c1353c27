"""An unsure line is read by the model's larger recogniser too, and the two readings vote."""

from dataclasses import replace

from glyphline.core.alphabets import UNKNOWN
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.recognize.recognizer import Recognizer


def with_second_opinion(recognizer: Recognizer, first: Reading) -> Reading:
    """Where the two differ, the surer wins, and is less sure for the dissent."""
    if not first.text or first.by_second or first.by_larger or recognizer.larger is recognizer:
        return first
    second = replace(recognizer.larger.read(first.crop, first.quad), vertical=first.vertical)
    if second.by_second:
        return second
    if UNKNOWN in second.text and UNKNOWN not in first.text:  # The hand-over has found no other script.
        return first
    return replace(second.voted_with([first]), likely=None)  # A search has to ask both.
