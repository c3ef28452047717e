"""Which nodes are joined by a line, and which light up together."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from mrlab.trace.model import Trace
from mrlab.views.job.model import Diagram, Node


class Link(NamedTuple):
    source: Node
    target: Node
    partition: int | None
    is_shuffle: bool = False


def links(diagram: Diagram, trace: Trace) -> list[Link]:
    """From each node to those in the next column that hold its record, or one made from it."""
    phases, found = diagram.phases, []
    bytes_ = [node for block in diagram.blocks("Split") for node in block.nodes]
    leaving = list(diagram.other_maps)
    for lane in diagram.maps:
        columns = [lane.nodes(phase) for phase in phases[1:] if phase in lane.columns]
        for left, right in pairwise([bytes_, *columns]):
            found += [Link(a, b, b.partition) for a, b in _joined(left, right, trace)]
        leaving += columns[-1]
    for lane in diagram.reduces:
        arriving = lane.nodes("Group")
        pairs = _joined(leaving, arriving, trace)
        if not trace.complete:
            pairs = [(node, arriving[0]) for node in leaving if node.partition == lane.number]
        found += [Link(a, b, lane.number, True) for a, b in pairs]
        found += [Link(a, b, lane.number) for a, b in _joined(arriving, lane.nodes("Reduce"), trace)]
    return found


def _joined(left: list[Node], right: list[Node], trace: Trace) -> list[tuple[Node, Node]]:
    holders = defaultdict(list)
    for at, node in enumerate(left):
        for record in node.ids:
            holders[record].append(at)
    pairs = []
    for node in right:
        # The outputs of one call share one list of parents, which may be long.
        made_from = {id(parents := trace.records[r].parents): parents for r in node.ids if r not in holders}
        sources = {at for ids in (node.ids, *made_from.values()) for r in ids for at in holders.get(r, ())}
        pairs += [(left[at], node) for at in sorted(sources)]
    return pairs


def kin(nodes: list[Node], trace: Trace) -> list[int]:
    """For each node, a number whose n-th bit says whether the n-th node is in its lineage.

    Parents come before their children, so one pass down the records and one pass up find every
    lineage at once, in a time that does not grow with the number of nodes.
    """
    down = [0] * len(trace.records)
    for at, node in enumerate(nodes):
        for record in node.ids:
            down[record] |= 1 << at
    up = down.copy()
    calls: dict[int, list[int]] = defaultdict(list)
    for made in trace.records:
        calls[id(made.parents)].append(made.id)
    families = [(trace.records[children[0]].parents, children) for children in calls.values()]
    for parents, children in families:
        _spread(down, parents, children)
    for parents, children in reversed(families):
        _spread(up, children, parents)
    return [_union(down, node.ids) | _union(up, node.ids) for node in nodes]


def _spread(masks: list[int], sources: list[int], targets: list[int]) -> None:
    if mask := _union(masks, sources):
        for target in targets:
            masks[target] |= mask


def _union(masks: list[int], records: list[int]) -> int:
    union = 0
    for record in records:
        union |= masks[record]
    return union
