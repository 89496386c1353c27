"""From the page network's verdicts on nodes and their neighbours to blocks."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, chain

import numpy as np

from glyphline.core.result import KINDS, RUNNING, Kind
from glyphline.pipeline.layout.graph import DOWN, DOWN_2, UP, UP_2
from glyphline.pipeline.layout.measures import enclosing

NO_BLOCK = len(KINDS)  # The class of a graphic that only decorates.
_SUREST = 6.0  # Logits are cut to this, so that no single edge outvotes several.
_CAUTION = np.isin(KINDS, RUNNING) * 2.5  # These are left out of Markdown, so they need better odds.


@dataclass
class Group:
    kind: Kind
    nodes: list[int]  # Lines, and then graphics.
    box: np.ndarray


def grouped(
    boxes: np.ndarray, lines: int, kinds: np.ndarray, neighbours: np.ndarray, same: np.ndarray
) -> list[Group]:
    """Blocks that hold each of the first `lines` nodes once, and the graphics that belong to them.

    `kinds` are each node's log probabilities, and `same` the logits that it shares a block with a neighbour.
    """
    same = same.clip(-_SUREST, _SUREST)
    same[:, [UP_2, DOWN_2]] = np.minimum(
        same[:, [UP_2, DOWN_2]], same[:, [UP, DOWN]]
    )  # No block skips a line.
    is_used = (np.arange(len(boxes)) < lines) | (kinds.argmax(1) != NO_BLOCK)
    clusters = _clusters(is_used.nonzero()[0].tolist(), _summed(neighbours, same, is_used))
    members, starts = list(chain(*clusters)), [0, *accumulate(map(len, clusters))][:-1]
    votes = np.add.reduceat(kinds[members, :NO_BLOCK].clip(-_SUREST) - _CAUTION, starts)
    found = [(KINDS[kind], nodes) for kind, nodes in zip(votes.argmax(1).tolist(), clusters, strict=True)]
    if all(kind in RUNNING or nodes[0] >= lines for kind, nodes in found):  # Then they run beside nothing.
        found = [("paragraph" if kind in RUNNING else kind, nodes) for kind, nodes in found]
    groups = []
    for kind, nodes in found:
        if kept := nodes if kind in ("table", "figure") else [node for node in nodes if node < lines]:
            groups.append(Group(kind, kept, enclosing(boxes[kept])))
    return [group for group in _without_nested(groups) if group.kind == "figure" or group.nodes[0] < lines]


def _summed(
    neighbours: np.ndarray, logits: np.ndarray, is_used: np.ndarray
) -> Iterator[tuple[int, int, float]]:
    """Each pair of used neighbours once, with the sum of its logits from both sides."""
    count, own = len(neighbours), np.arange(len(neighbours))[:, None]
    is_edge = is_used[:, None] & is_used[neighbours] & (neighbours != own)
    pairs, places = np.unique(
        (np.minimum(own, neighbours) * count + np.maximum(own, neighbours))[is_edge], return_inverse=True
    )
    return zip(
        (pairs // count).tolist(),
        (pairs % count).tolist(),
        np.bincount(places, logits[is_edge]).tolist(),
        strict=True,
    )


def _clusters(nodes: list[int], edges: Iterable[tuple[int, int, float]]) -> list[list[int]]:
    """By greedy additive edge contraction: two clusters join while the edges between them sum above zero."""
    members = {node: [node] for node in nodes}
    sums: dict[int, dict[int, float]] = {node: defaultdict(float) for node in nodes}
    for a, b, weight in edges:
        sums[b][a] = sums[a][b] = weight
    waiting = [
        (-total, a, b) for a, others in sums.items() for b, total in others.items() if a < b and total > 0
    ]
    heapq.heapify(waiting)
    while waiting:
        negated, a, b = heapq.heappop(waiting)
        if a not in sums or sums[a].get(b) != -negated:
            continue
        if len(members[a]) < len(members[b]):
            a, b = b, a
        members[a] += members.pop(b)
        for other, weight in sums.pop(b).items():
            del sums[other][b]
            if other != a:
                total = sums[other][a] = sums[a][other] = sums[a][other] + weight
                if total > 0:
                    heapq.heappush(waiting, (-total, a, other))
    return [sorted(cluster) for cluster in members.values()]


def _without_nested(groups: list[Group]) -> list[Group]:
    """A table or a formula takes in every block that lies mostly within it, the largest first."""
    holders = [index for index, group in enumerate(groups) if group.kind in ("table", "formula")]
    if not holders:
        return groups
    boxes, is_left = np.array([group.box for group in groups]), np.ones(len(groups), bool)
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(1)
    for index in sorted(holders, key=lambda index: -areas[index]):
        holder = groups[index]
        shared = (np.minimum(boxes[:, 2:], holder.box[2:]) - np.maximum(boxes[:, :2], holder.box[:2])).clip(0)
        inside = np.flatnonzero(is_left & (shared.prod(1) > 0.5 * areas))
        if is_left[index] and len(inside) > 1:
            holder.nodes = sorted(node for other in inside for node in groups[other].nodes)
            holder.box = boxes[index] = enclosing(boxes[inside])
            is_left[inside] = inside == index
    return [group for group, left in zip(groups, is_left, strict=True) if left]
