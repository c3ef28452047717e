"""Which nodes are joined by a line, and what a click on a node lights."""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from itertools import chain, filterfalse, groupby, pairwise
from operator import or_
from typing import Any, NamedTuple

from mrlab.trace.model import Ids, Trace
from mrlab.views.job.model import Diagram, Node


class Link(NamedTuple):
    source: Node
    target: Node
    kin: int
    is_shuffle: bool


class Lineage:
    """A thing's kin is a number whose n-th bit says whether it is in the lineage of the n-th node.

    Parents come before their children, so one pass down the records and one pass up find every
    lineage at once, in a time that does not grow with the number of nodes.
    """

    def __init__(self, diagram: Diagram, trace: Trace) -> None:
        self.diagram, self.records = diagram, trace.records
        self.comes_from = [0] * len(trace.records)
        for at, node in enumerate(diagram.nodes()):
            _mark(self.comes_from, node.ids, 1 << at)
        self.leads_to = self.comes_from.copy()
        calls = self._calls(range(len(trace.records)))
        for parents, children in calls:
            _mark(self.comes_from, children, _union(self.comes_from, parents))
        for parents, children in reversed(calls):
            _mark(self.leads_to, parents, _union(self.leads_to, children))

    def kin(self, ids: Ids) -> int:
        return _union(self.comes_from, ids) | _union(self.leads_to, ids)

    def by_node(self, ids: Iterable[int]) -> dict[int, list[Ids]]:
        """For each node's number, those of these records that are in its lineage, drawn or not, in lots."""
        alike = defaultdict(list)
        found: dict[int, list[Ids]] = defaultdict(list)
        for id in ids:
            alike[self.comes_from[id] | self.leads_to[id]].append(id)
        for kin, lot in alike.items():
            for at in range(kin.bit_length()):
                found[at] += [lot] * (kin >> at & 1)
        return found

    def links(self) -> list[Link]:
        """From each node to those in the next column that hold its record, or one made from it."""
        diagram, found = self.diagram, []
        bytes_ = [node for block in diagram.blocks("Split") for node in block.nodes]
        leaving = list(diagram.other_maps)
        for lane in diagram.maps:
            columns = [lane.nodes(phase) for phase in diagram.phases[1:] if phase in lane.columns]
            for left, right in pairwise([bytes_, *columns]):
                found += self._joined(left, right)
            leaving += columns[-1]
        arriving = [node for lane in diagram.reduces for node in lane.nodes("Group")]
        found += self._joined(leaving, arriving + diagram.other_reduces, is_shuffle=True)
        for lane in diagram.reduces:
            found += self._joined(lane.nodes("Group"), lane.nodes("Reduce"))
            totals = (node for node in leaving if not node.ids and node.partition == lane.number)
            found += [Link(node, lane.nodes("Group")[0], 0, True) for node in totals]
        return found

    def _joined(self, left: list[Node], right: list[Node], is_shuffle: bool = False) -> list[Link]:
        """A line is lit by the records that go along it, whatever else its ends hold."""
        found = []
        held = [(node, ids) for node in left if (ids := set(node.ids))]
        moved = set().union(*(ids for _, ids in held))
        for node in right:
            same, calls = moved.intersection(node.ids), self._calls(filterfalse(moved.__contains__, node.ids))
            for holder, ids in held:
                ways: list[Any] = [(both, both)] if (both := ids & same) else []
                ways += [
                    (ids.intersection(parents), made)
                    for parents, made in calls
                    if not ids.isdisjoint(parents)
                ]
                if ways:
                    before, after = (chain.from_iterable(side) for side in zip(*ways))
                    kin = _union(self.comes_from, before) | _union(self.leads_to, after)
                    found.append(Link(holder, node, kin, is_shuffle))
        return found

    def _calls(self, ids: Iterable[int]) -> list[tuple[Ids, Ids]]:
        """Parents and children. The outputs of one call share one list of parents, which may be long."""
        lots = (list(lot) for _, lot in groupby(ids, lambda one: id(self.records[one].parents)))
        return [(self.records[lot[0]].parents, lot) for lot in lots]


def _mark(masks: list[int], ids: Ids, bits: int) -> None:
    for id in ids:
        masks[id] = masks[id] | bits if masks[id] else bits  # Shared, since there may be millions.


def _union(masks: list[int], ids: Iterable[int]) -> int:
    return reduce(or_, map(masks.__getitem__, ids), 0)
