"""Reading a doubtful line again, shifted by a few pixels."""

import numpy as np
import pytest

from glyphline.models.manifest import RecognizerSpec
from glyphline.pipeline.recognize.shifted import decoded_with_care

ALPHABET = "天空明vwe.92"
SPEC = RecognizerSpec(alphabet=ALPHABET, least_confidence=0.65)
FRAMES = 40


def looked_at_twice(first, second):
    """Each maps a frame of the line to a character, or "" for the blank, and its probability."""
    line, looks = np.arange(4 * FRAMES, dtype=np.float32)[None, None], []

    def frames(answers, numbers):
        pairs = [answers.get(number, ("", 1.0)) for number in numbers]
        classes = [ALPHABET.index(char) + 1 if char else 0 for char, _ in pairs]
        return np.array(classes), np.array([probability for _, probability in pairs])

    def read(piece):
        if piece is line:
            return frames(first, range(FRAMES))
        looks.append(piece)
        middle = piece.shape[-1] // 2
        start = int(piece[0, 0, middle] - middle) // 4
        assert start % 2 and piece.shape[-1] % 8 == 0
        return frames(second, range(start, start + piece.shape[-1] // 4))

    [decoded] = decoded_with_care([line], [read(line)], lambda pieces: list(map(read, pieces)), SPEC)
    assert decoded.centres == sorted(decoded.centres)
    return decoded, len(looks)


def sure(text, start, pitch):
    return {start + pitch * place: (char, 1.0) for place, char in enumerate(text) if char != " "}


@pytest.mark.parametrize(
    ("first", "second", "text", "looks"),
    [
        (sure("天空明", 9, 6), {}, "天空明", 0),
        (sure("天 明", 9, 6), {}, "天明", 0),
        (sure("天 明", 9, 6) | {15: ("", 0.9)}, sure("天空明", 10, 6), "天空明", 1),
        (sure("天 明", 9, 6) | {15: ("", 0.9)}, sure("天 明", 10, 6), "天明", 1),
        (sure("天 明天", 9, 6) | {15: ("空", 0.6)}, sure("天 明天", 10, 6), "天空明天", 1),
        (sure("eee", 5, 3) | {1: ("v", 0.6)}, sure("weee", 2, 3), "weee", 1),
        (sure("eee", 5, 3) | {1: ("w", 0.6)}, sure("eee", 5, 3) | {2: ("v", 0.5)}, "weee", 1),
        (sure("9. 2", 30, 2) | {34: (".", 0.6)}, sure("9.2", 30, 3), "9.2", 1),
        (sure("eee", 5, 3) | {14: ("w", 0.6)}, sure("veew", 5, 3), "eeew", 1),
        (sure("v e", 5, 4) | {9: ("", 0.6)}, sure("vwe", 6, 4), "vwe", 1),
        (sure("v e", 5, 4) | {9: ("", 0.6), 5: ("v", 0.7)}, sure("vwe", 6, 4), "ve", 0),
        (sure("vwe9.2", 5, 6) | {13: ("w", 0.8)}, sure("vwe9.2", 6, 6), "vwe9.2", 1),
        (sure("vwe9.2", 5, 6) | {9: ("w", 0.8)}, sure("vwe9.2", 4, 6), "vwe9.2", 1),
        (sure("vwe9.2", 5, 6) | {13: ("w", 0.8)}, sure("vwe9.2", 6, 6) | {14: ("w", 1.0)}, "vwwe9.2", 1),
        (sure("vwe9.2", 5, 6) | {13: ("w", 0.99)}, {}, "vwwe9.2", 0),
        (sure("vwe9.2", 5, 6) | {12: ("", 0.94), 13: ("w", 0.99)}, sure("vwe9.2", 6, 6), "vwe9.2", 1),
        (sure("vwe", 5, 6) | {12: ("w", 0.6), 13: ("w", 1.0)}, sure("vwwe", 6, 4), "vwwe", 1),
        (sure("vwe", 5, 6) | {12: ("w", 0.6), 13: ("w", 1.0)}, sure("vwe", 6, 6), "vwe", 1),
        (sure("vwe", 5, 6) | sure("ww", 12, 1), {}, "vwe", 0),
        ({5: ("v", 0.5), 9: ("e", 0.6)}, sure("we", 5, 4), "ve", 0),
    ],
)
def test_a_second_look_mends_only_the_doubtful_spot_of_a_good_line(first, second, text, looks):
    decoded, count = looked_at_twice(first, second)
    assert ("".join(decoded.characters), count) == (text, looks)


def test_a_disputed_character_stays_unsure():
    decoded, _ = looked_at_twice(sure("eee", 5, 3) | {1: ("v", 0.6)}, sure("weee", 2, 3))
    assert decoded.probabilities == pytest.approx([0.7, 1, 1, 1])
