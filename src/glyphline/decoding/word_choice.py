"""Choosing between a word as it was seen and the common words that its frames also fit."""

import math
from collections import defaultdict
from collections.abc import Sequence

from glyphline.core.alphabets import plain_letters
from glyphline.decoding import common_words
from glyphline.decoding.beam import Beam
from glyphline.decoding.frames import Frames
from glyphline.decoding.greedy import Decoded

_BEAM_WIDTH, _REACH = 8, 5  # In nats behind a frame's best.
# Fitted on synthetic lines in held-out fonts.
_LOG_ODDS, _FOR_A_LETTER, _MOST_LETTERS = -2, 0.3, 9
_AGAINST_SHORTER = 10  # The network doubts narrow and doubled letters even where they are clear.
_MOST_CHANCE = 0.85  # A changed word may have been a name, so it is left marked for review.


def odds(word: str) -> float:
    """Against a string that is no common word. A long one is less likely to be spelt by chance."""
    zipf = common_words.zipf(word)
    return math.exp(max(0, _LOG_ODDS + zipf + _FOR_A_LETTER * min(len(word), _MOST_LETTERS))) if zipf else 1


def better_word(seen: str, least: float, looks: Sequence[Frames], frame_width: float) -> Decoded | None:
    """The likeliest word over all looks, or None if it has the letters that were seen.

    What was seen has at least the probability `least`. Centres are in frames of the given width.
    """
    fits = [_fits(look, seen) for look in looks]
    means: defaultdict[str, float] = defaultdict(float)
    for word, fit in (pair for look in fits for pair in look.items()):
        means[word] += fit / len(looks)
    means[seen] = max(means[seen], least)
    weights = {
        word: mean * odds(word) / _AGAINST_SHORTER ** (len(word) < len(seen)) for word, mean in means.items()
    }
    best = max(weights, key=weights.__getitem__)
    if plain_letters(best) == plain_letters(seen):
        return None
    _, clearest = max(zip(fits, looks, strict=True), key=lambda pair: pair[0].get(best, 0))
    aligned = clearest.aligned(best)
    assert aligned
    chance = min(weights[best] / (sum(weights.values()) + max(0, 1 - sum(means.values()))), _MOST_CHANCE)
    centres = aligned.stretched(clearest.width / frame_width).centres
    return Decoded(list(best), [chance ** (1 / len(best))] * len(best), centres)


def _fits(frames: Frames, seen: str) -> dict[str, float]:
    """The probability of what was seen, and of the common words that the frames may spell."""

    def can_begin(text: str) -> bool:
        # The list does not know accents, so it cannot vouch for a new one.
        is_new = not text[-1].isascii() and text[-1] not in seen
        return seen.startswith(text) or (not is_new and common_words.can_begin(text))

    beam = Beam(_BEAM_WIDTH, can_begin=can_begin)
    for candidates in frames.candidates(_REACH):
        beam.advance(candidates)
    words = beam.results().items()
    return {word: math.exp(score) for word, score in words if word == seen or common_words.zipf(word)}
