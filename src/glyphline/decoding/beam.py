"""Beam search over CTC's frames."""

import math
from collections.abc import Callable
from operator import add

from glyphline.decoding.frames import BLANK, Candidates


class Beam:
    """The best texts so far, advanced a frame at a time.

    With `summed` this is prefix beam search, where a text has the probability of all its alignments;
    without, it has that of its best one. Texts are ranked by their log-probability plus the `reward` of each
    of their prefixes, and only those that `can_begin` a legal text are ever made.

    Texts that end in the same `memory` characters have the same future, so only the `wanted` best are kept.
    Those that rank more than `margin` nats behind the best are given up.
    """

    def __init__(
        self,
        width: int,
        summed: bool = True,
        can_begin: Callable[[str], bool] | None = None,
        reward: Callable[[str], float] | None = None,
        memory: int | None = None,
        wanted: int = 1,
        margin: float = math.inf,
    ) -> None:
        self._memory, self._wanted, self._margin = memory, wanted, margin
        self._is_at_rest = True  # Every alignment ends in a blank.
        self._width, self._can_begin, self._reward = width, can_begin, reward
        self._combine: Callable[[float, float], float] = add if summed else max
        # Each text's probability if the last frame was a blank and if it was not, and its rewards.
        self._texts: dict[str, list[float]] = {"": [1.0, 0.0, 0.0]}
        self._log_scale = 0.0  # Taken out of the probabilities, so that a long line cannot underflow.

    def __bool__(self) -> bool:
        return bool(self._texts)

    def advance(self, candidates: Candidates, floor: float = -math.inf) -> None:
        """Alignments whose log-probability falls below `floor` are given up."""
        is_certain = len(candidates) == 1
        was_at_rest, self._is_at_rest = self._is_at_rest, is_certain and candidates[0][0] == BLANK
        if was_at_rest and self._is_at_rest:
            self._log_scale += math.log(candidates[0][1])
            return
        combine, can_begin, reward, before = self._combine, self._can_begin, self._reward, self._texts
        if is_certain and len(before) == 1:
            reward = None  # All later texts would share it.
        least = max(math.exp(min(floor - self._log_scale, 1.0)), 1e-200)
        after: dict[str, list[float]] = {}
        fresh: list[tuple[float, str, float]] = []
        for text, (blank, inked, rewards) in before.items():
            either = combine(blank, inked)
            for char, probability in candidates:
                if (reached := either * probability) < least:
                    break
                if char == BLANK:
                    after.setdefault(text, [0.0, 0.0, rewards])[0] = reached
                    continue
                if text.endswith(char):
                    if inked:
                        entry = after.setdefault(text, [0.0, 0.0, rewards])
                        entry[1] = combine(entry[1], inked * probability)
                    if not (reached := blank * probability):
                        continue
                longer = text + char
                if longer in before:
                    entry = after.setdefault(longer, [0.0, 0.0, before[longer][2]])
                    entry[1] = combine(entry[1], reached)
                else:
                    fresh.append((reached, longer, rewards))
        # Without rewards the likeliest rank first, so the rest need not be checked.
        room = len(fresh) if reward else self._width
        for reached, text, rewards in sorted(fresh, reverse=True):
            if can_begin is None or can_begin(text):
                after[text] = [0.0, reached, rewards + reward(text) if reward else 0.0]
                if not (room := room - 1):
                    break
        if self._margin < math.inf and len(after) > 1:
            after = self._near_best(after)
        if self._is_at_rest and self._memory and len(after) > self._wanted:
            after = self._recombined(after, self._memory)
        if len(after) > self._width:
            after = dict(sorted(after.items(), key=self._rank)[: self._width])
        self._texts = after
        if after and (top := max(blank + inked for blank, inked, _ in after.values())) < 1e-20:
            self._log_scale += math.log(top)
            self._texts = {text: [a / top, b / top, rewards] for text, (a, b, rewards) in after.items()}

    def _near_best(self, texts: dict[str, list[float]]) -> dict[str, list[float]]:
        ranks = list(map(self._rank, texts.items()))
        worst = min(ranks) + self._margin
        return {text: texts[text] for text, rank in zip(texts, ranks, strict=True) if rank <= worst}

    def _recombined(self, texts: dict[str, list[float]], memory: int) -> dict[str, list[float]]:
        kept, counts = {}, dict.fromkeys([text[-memory:] for text in texts], 0)
        for text, entry in sorted(texts.items(), key=self._rank):
            if counts[ending := text[-memory:]] < self._wanted:
                counts[ending] += 1
                kept[text] = entry
        return kept

    def results(self) -> dict[str, float]:
        """Each text with its log-probability, the best ranked first."""
        ranked = sorted(self._texts.items(), key=self._rank)
        return {text: math.log(self._combine(a, b) or 1e-300) + self._log_scale for text, (a, b, _) in ranked}

    def _rank(self, item: tuple[str, list[float]]) -> float:
        blank, inked, rewards = item[1]
        return -math.log(self._combine(blank, inked) or 1e-300) - rewards
