"""Finding which way a page's text runs.

Its lines vote, and a flip must also read better, so "6099" and "SOS" on an upright page are never flipped.
"""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from glyphline.core import geometry
from glyphline.models.manifest import RecognizerSpec
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.refine.choice import is_better, legibility
from glyphline.pipeline.view import View

_VOTERS = 9
_JUDGES = 4  # Lines read both ways before a whole page is flipped.
_DIGIT = 2  # The width of a lone digit on its side, in heights, at most.


def page_turns(view: View, quads: Sequence[np.ndarray]) -> int:
    """The quarter turns, clockwise, by which the text lies turned."""
    if not quads:
        return 0
    sizes = [geometry.size(quad) for quad in quads]
    # Lines of many characters vote best.
    by_length = sorted(range(len(quads)), key=lambda index: min(sizes[index]) / max(sizes[index]))
    quads, aspects = [quads[index] for index in by_length], np.divide(*np.array(sizes).T)[by_length]
    sideways = int((1 / aspects[aspects < 0.4]).sum() > aspects[aspects > _DIGIT].sum())
    along = [quad for quad, aspect in zip(quads, aspects, strict=True) if (aspect < 1) == sideways]
    turns = sideways + 2 * _is_flipped(view, [geometry.turned(quad, sideways) for quad in along[:_VOTERS]])
    cells = list(compress(quads, (aspects > 1 / _DIGIT) & (aspects < _DIGIT)))
    if not sideways or len(cells) < len(quads) / 2:
        return turns
    # Either a table of short numbers lies on its side, or only its headings do.
    judges = cells[:: 1 + len(cells) // (2 * _JUDGES)]
    return max(turns, 0, key=lambda choice: _legibility_turned(view, judges, choice))


def may_be_flipped(reading: Reading, spec: RecognizerSpec) -> bool:
    """Two letters or a number that read fairly well stay: upside down, `up` is `dn`, and `6099` `6609`."""
    is_telling = len(reading.text) > 2 and not reading.text.isdecimal()
    return is_telling or legibility([reading], spec) < spec.legible


def _is_flipped(view: View, voters: list[np.ndarray]) -> bool:
    spec = view.networks.recognizer.spec
    if not view.seems_upside_down(voters):
        return False
    if len(voters) == 1 and not may_be_flipped(view.read(voters[0]), spec):
        return False
    as_is, flipped = (_legibility_turned(view, voters[:_JUDGES], turns) for turns in (0, 2))
    return is_better(flipped, as_is, spec)


def _legibility_turned(view: View, quads: list[np.ndarray], turns: int) -> float:
    return legibility(
        [view.read(geometry.turned(quad, turns)) for quad in quads], view.networks.recognizer.spec
    )
