"""The best readings of a line, or of the stretches of it that are legal, by one recogniser or several."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from os.path import commonprefix
from typing import TypeVar

import numpy as np

from glyphline.decoding.beam import Beam
from glyphline.decoding.constraint import Constraint
from glyphline.decoding.frames import Candidates, Frames
from glyphline.decoding.greedy import Decoded
from glyphline.decoding.options import Decoding
from glyphline.decoding.spelling import without_case
from glyphline.decoding.tokens import tokens

FEW_ENTRIES = 2500
_SPARE_REACH = 2.0  # Alignments that are each too unlikely can add up to a text that is not.
_SMALL_LEXICON_REACH = 12.0
_BENEFIT_OF_DOUBT = 0.5  # Nats a character, for each nat of doubt.
_MOST_BENEFIT = 2.0  # Without an end to it, every entry would fit an image that cannot be read.
_SHORT_ENTRY, _LONG_ENTRY = 3, 10
_SMALL_LEXICON = 50
_CHECK_TOLERANCE = math.log(10)  # One wrong number in ten passes a check digit, so it may only break ties.
_USUAL_SURPRISE = 2.5  # In nats a character. Without it, a language model would favour dropping some.
_MARGIN = 4.0  # Nats behind the best text, and more as rewards weigh more, from which none catches up.
_MOST_HELD = 64
_LEAST_MEMORY = 3  # Characters. A text that lags behind another may yet catch up, and add to it.

T = TypeVar("T")


@dataclass(frozen=True)
class Found:
    decoded: Decoded  # Its centres are in the first recogniser's frames.
    ranked: list[tuple[str, float]]  # The n best texts, with their log-probabilities.


class Search:
    """For one line. `members` are its frames from each recogniser, and `leniency` scales the tolerance."""

    def __init__(self, decoding: Decoding, members: Sequence[Frames], leniency: float = 1.0) -> None:
        self._decoding, self._members, self._leniency = decoding, members, leniency
        self._constraint = Constraint(decoding)
        self._caseless = decoding.lexicon is not None
        self._summed = decoding.search == "prefix"
        self._has_rewards = bool(decoding.language_model or decoding.length_penalty)
        self._width = max(decoding.beam_width, decoding.n_best)
        self._reach = decoding.tolerance + _SPARE_REACH
        self._characters, self._benefit = None, 0.0
        self._memory = None  # A constraint, or another recogniser, may judge a text by all of it.
        self._margin = math.inf
        if not decoding.is_constrained and len(members) == 1:
            model = decoding.language_model
            self._memory = max(_LEAST_MEMORY, model.order - 1 if model else 0)
            if model and decoding.n_best == 1:
                self._margin = _MARGIN * (1 + decoding.language_weight + abs(decoding.length_penalty))
        if decoding.lexicon:
            self._characters = decoding.lexicon.characters
            crowding = math.log(max(len(decoding.lexicon), _SMALL_LEXICON), _SMALL_LEXICON)
            self._benefit = 1 / crowding
            if len(decoding.lexicon) < FEW_ENTRIES:  # Most beginnings lead nowhere, and crowd out the rest.
                self._width, self._reach = 4 * self._width, max(self._reach, _SMALL_LEXICON_REACH)

    def whole(self) -> Found | None:
        """None if the image supports no legal reading of the whole line."""
        members = [frames.stripped() for frames in self._members]
        return self._choose(members, self._proposals(members[0]))

    def stretches(self) -> Iterator[tuple[range, Found]]:
        """The legal stretches, leftmost and longest first, with the greedy characters that they replace."""
        line = self._members[0]
        words = tokens(line.greedy.characters)
        candidates = line.candidates(self._reach, self._characters)
        # A stretch takes the blank frames on either side, where a character may have been missed.
        runs = np.flatnonzero(np.diff(line.best, prepend=0, append=0)).tolist()
        starts = [0, *(frame for frame in runs if frame and line.best[frame - 1])]
        ends = [*(frame for frame in runs if frame < len(line) and line.best[frame]), len(line)]
        costs = -np.concatenate([[0], line.best_scores.cumsum()])

        def beams_from(first: int) -> Iterator[tuple[int, dict[str, float]]]:
            stops = (ends[words[last].stop] for last in range(first, len(words)))
            return self._beams(candidates, costs, starts[words[first].start], stops)

        first = 0
        while first < len(words):
            start = starts[words[first].start]
            for count, (end, proposals) in _last_first(partial(beams_from, first)):
                if found := proposals and self._choose(self._parts(start, end), proposals):
                    yield range(words[first].start, words[first + count].stop), found
                    first += count
                    break
            first += 1

    def _parts(self, start: int, end: int) -> list[Frames]:
        """The same stretch in each recogniser's own frames."""
        line, *others = self._members
        parts = [line.part(start, end)]
        for frames in others:
            scale = line.width / frames.width
            parts.append(frames.part(round(start * scale), round(end * scale)).stripped())
        return parts

    def _proposals(self, frames: Frames) -> dict[str, float]:
        costs = -np.concatenate([[0], frames.best_scores.cumsum()])
        beams = self._beams(frames.candidates(self._reach, self._characters), costs, 0, iter([len(frames)]))
        return next(beams, (0, {}))[1]

    def _beams(
        self, candidates: list[Candidates], costs: np.ndarray, start: int, stops: Iterator[int]
    ) -> Iterator[tuple[int, dict[str, float]]]:
        """The complete keys from frame `start` to each stop, until none can be legal.

        `costs` is minus the log-probability of the greedy path up to each frame.
        """
        reward = self._reward if self._has_rewards and not self._caseless else None
        can_begin, wanted = self._constraint.can_begin, self._decoding.n_best
        beam = Beam(self._width, self._summed, can_begin, reward, self._memory, wanted, self._margin)
        frame = start
        for stop in stops:
            slack = self._allowance(costs[stop] - costs[start], _LONG_ENTRY) + _SPARE_REACH
            floors = (costs[start] - slack - costs[frame + 1 : stop + 1]).tolist()
            for choices, floor in zip(candidates[frame:stop], floors, strict=True):
                beam.advance(choices, floor)
                if not beam:
                    return
            frame = stop
            yield (
                stop,
                {key: score for key, score in beam.results().items() if self._constraint.spellings(key)},
            )

    def _allowance(self, doubt: float, length: int) -> float:
        """How much less likely than the free reading a legal one may be. `doubt` is the free one's cost.

        A long entry of a small lexicon seldom fits by chance, so it gets the benefit of a poor image's doubt.
        Clear print leaves none.
        """
        if not self._decoding.is_constrained:
            return math.inf
        characters = max(0, min(length, _LONG_ENTRY) - _SHORT_ENTRY)
        benefit = self._benefit * characters * min(_BENEFIT_OF_DOUBT * doubt, _MOST_BENEFIT)
        return self._leniency * (self._decoding.tolerance + benefit)

    def _reward(self, text: str) -> float:
        """For the text's last character."""
        decoding, model = self._decoding, self._decoding.language_model
        fluency = model.log_probability(text) + _USUAL_SURPRISE if model else 0.0
        return decoding.language_weight * fluency - decoding.length_penalty

    def _choose(self, members: list[Frames], proposals: dict[str, float]) -> Found | None:
        if len(members) > 1:
            keys = [*proposals, *(key for frames in members[1:] for key in self._proposals(frames))]
            proposals = {key: self._joint(members, key) for key in dict.fromkeys(keys)}
        if not any("".join(frames.greedy.characters).strip() for frames in members):
            return None
        if proposals and self._decoding.is_constrained:
            proposals = self._supported(members, proposals)
        ranked = []
        for key, score in proposals.items():
            texts = [text for text in self._constraint.spellings(key) if self._constraint.is_valid(text)]
            if texts:
                ranked.append((_likeliest(texts, members[0]), score))
        shared = commonprefix([text for text, _ in ranked])  # noqa: RUF071
        ranked.sort(key=partial(self._rank, len(shared)))
        for frames in members if ranked else []:
            if decoded := frames.aligned(ranked[0][0], self._caseless):
                return Found(
                    decoded.stretched(frames.width / members[0].width), ranked[: self._decoding.n_best]
                )
        return None

    def _supported(self, members: list[Frames], proposals: dict[str, float]) -> dict[str, float]:
        """Those that the image makes nearly as likely as its free reading. A language model has no say."""
        texts = ["".join(frames.greedy.characters) for frames in members]
        keys = [without_case(text) if self._caseless else text for text in texts]
        free = max(proposals[key] if key in proposals else self._joint(members, key) for key in keys)
        if free == -math.inf:  # Some alphabets have classes of several characters, which no key spells.
            free = float(members[0].best_scores.sum())
        free = max(free, *proposals.values())
        least = max(proposals.values()) - _CHECK_TOLERANCE if self._decoding.validator else -math.inf
        supported = {}
        for key, score in proposals.items():
            allowance = self._allowance(max(0.0, -free), len(key))
            if not self._decoding.lexicon and _outline(key) not in map(_outline, keys):
                allowance /= 2  # A point, a sign or a space is faint, yet a number changes with it.
            if score >= max(least, free - allowance):
                supported[key] = score
        return supported

    def _joint(self, members: list[Frames], key: str) -> float:
        """The mean log-likelihood. A recogniser that cannot spell the text abstains."""
        scores = [frames.log_likelihood(key, self._caseless, self._summed) for frames in members]
        votes = [score for score in scores if score > -math.inf]
        return sum(votes) / len(votes) if votes else -math.inf

    def _rank(self, shared: int, reading: tuple[str, float]) -> float:
        """Less the rewards of the first `shared` characters, which all its rivals have too."""
        text, score = reading
        ends = range(shared + 1, len(text) + 1) if self._has_rewards else ()
        return -score - sum(self._reward(text[:end]) for end in ends)


def _likeliest(spellings: list[str], frames: Frames) -> str:
    """Of texts that differ in case alone. Scoring one takes long, so the one that was read wins as it is."""
    if len(spellings) == 1:
        return spellings[0]
    seen = "".join(frames.greedy.characters)
    return seen if seen in spellings else max(spellings, key=frames.log_likelihood)


def _last_first(make: Callable[[], Iterator[T]]) -> Iterator[tuple[int, T]]:
    """The numbered items in reverse. Few are held, and the rest made again: each may be as long as a line."""
    count = None
    while held := deque(enumerate(islice(make(), count)), _MOST_HELD):
        yield from reversed(held)
        if not (count := held[0][0]):
            return


def _outline(text: str) -> str:
    """The same for 1O.5 and 10.5, but not for 105 or 10:5."""
    return "".join("x" if char.isalnum() else char for char in text)
