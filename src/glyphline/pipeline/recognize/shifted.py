"""Reading the few doubtful spots of a good line again, one frame further on.

A step of the network makes two frames. Midway between two steps, a character may be read by both, by neither,
or in halves. One frame on, it lies squarely in a step.
"""

from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from statistics import fmean

import numpy as np

from glyphline.core.alphabets import is_rare
from glyphline.decoding.greedy import Decoded, decode_line, with_doubts
from glyphline.models.manifest import RecognizerSpec

_NOTHING = 0.5  # What a new character must beat where there was none.
# In frames:
_STEP, _CONTEXT, _NEAR = 2, 11, 3

Best = tuple[np.ndarray, np.ndarray]  # Each frame's best class, and its probability.


def decoded_with_care(
    lines: list[np.ndarray],
    best: Sequence[Best],
    read: Callable[[list[np.ndarray]], Sequence[Best]],
    spec: RecognizerSpec,
) -> list[Decoded]:
    """Each input line's text. `best` is what the network, `read`, first made of the lines."""
    texts = [decode_line(*frames, spec.alphabet) for frames in best]
    spots = [(index, frame) for index, text in enumerate(texts) for frame in _spots(text, spec)]
    looks = read([_around(frame, lines[index], len(best[index][0])) for index, frame in spots])
    for (index, frame), (classes, probabilities) in zip(spots, looks, strict=True):
        first, frames = _first_frame(frame), len(best[index][0])
        again = decode_line(classes, probabilities, spec.alphabet)
        again = replace(again, centres=[first + centre for centre in again.centres])
        again = again[bisect(again.centres, 0) : bisect(again.centres, frames)]  # The rest is padding.
        blank = float(probabilities[frame - first - 1 : frame - first + 2].min())
        if (mended := _mended(texts[index], again, frame + 0.5, blank, spec)) is not texts[index]:
            texts[index] = with_doubts(mended, *best[index])
    return texts


def _spots(decoded: Decoded, spec: RecognizerSpec) -> Iterator[int]:
    if not decoded.characters or (confidence := fmean(decoded.probabilities)) < spec.legible:
        return
    # In a line that is less clear, the ink is to blame for small doubts, and not the steps.
    flaws = _flaws(decoded, spec) if confidence >= spec.very_sure else []
    last = -_CONTEXT
    for frame in sorted(_unsure_characters(decoded, spec.least_confidence) + flaws):
        if frame - last > _NEAR:
            last = frame
            yield frame


def _first_frame(spot: int) -> int:
    """An odd one, so that the steps fall elsewhere."""
    return (spot - _CONTEXT) | 1


def _around(spot: int, line: np.ndarray, frames: int) -> np.ndarray:
    first, width = _first_frame(spot), line.shape[-1] // frames
    return line.take(np.arange(first * width, (first + 2 * _CONTEXT + 2) * width), axis=-1, mode="clip")


def _unsure_characters(decoded: Decoded, below: float) -> list[int]:
    entries = zip(decoded.characters, decoded.probabilities, decoded.centres, strict=True)
    return [int(centre) for char, probability, centre in entries if probability < below and char != " "]


def _flaws(decoded: Decoded, spec: RecognizerSpec) -> list[int]:
    """Where a character may be lost, or read in two steps."""
    characters, centres = decoded.characters, decoded.centres
    return [int(centre) for centre, blank in decoded.doubts if blank < spec.very_sure] + [
        int(centres[place]) - 1
        for place in range(1, len(characters))
        if characters[place] == characters[place - 1]
        and centres[place] - centres[place - 1] <= _STEP
        and min(decoded.probabilities[place - 1 : place + 1]) < spec.sure
    ]


def _mended(decoded: Decoded, again: Decoded, spot: float, blank: float, spec: RecognizerSpec) -> Decoded:
    """Where the two differ at the spot, the surer wins, and is less sure for the dissent."""
    start, end = (bisect(decoded.centres, spot + reach) for reach in (-_CONTEXT, _CONTEXT))
    seen = decoded[start:end]
    for change, a, b, c, d in SequenceMatcher(None, seen.characters, again.characters).get_opcodes():
        old, new = seen[a:b], again[c:d]
        if change == "equal" or any(abs(centre - spot) > _NEAR for centre in old.centres + new.centres):
            continue
        if change == "delete" and (b - a > 1 or is_rare(old.characters[0]) or blank < spec.sure):
            continue  # Characters get lost more often than they are made up.
        was = _weakest_of_run(seen, a) if change == "delete" else fmean(old.probabilities or [_NOTHING])
        if fmean(new.probabilities or [blank]) > was:
            new = replace(new, probabilities=[(one + 1 - was) / 2 for one in new.probabilities])
            whole = decoded.spliced(start + a, start + b, new)
            return replace(whole, centres=sorted(whole.centres))
    return decoded


def _weakest_of_run(decoded: Decoded, place: int) -> float:
    """The least probability of a character and its like neighbours, of which any may be the one too many."""
    around = decoded[max(0, place - 1) : place + 2]
    pairs = zip(around.characters, around.probabilities, strict=True)
    return min(probability for char, probability in pairs if char == decoded.characters[place])
