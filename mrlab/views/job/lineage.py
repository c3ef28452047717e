"""Which nodes are joined by a line, and what a click on a node lights."""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from itertools import filterfalse, groupby, pairwise
from operator import or_
from typing import NamedTuple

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
        for node in diagram.nodes():
            _mark(self.comes_from, node.ids, 1 << node.number)
        self.leads_to = self.comes_from.copy()
        calls = self._calls(range(len(trace.records)))
        for parents, children in calls:
            _mark(self.comes_from, children, _union(self.comes_from, parents))
        for parents, children in reversed(calls):
            _mark(self.leads_to, parents, _union(self.leads_to, children))
        self.read = self._by_kin(id for task in trace.maps for id in task.inputs)
        self.written = self._by_kin(trace.outputs)

    def kin(self, ids: Ids) -> int:
        return _union(self.comes_from, ids) | _union(self.leads_to, ids)

    def _by_kin(self, ids: Iterable[int]) -> dict[int, Ids]:
        """These records, in lots that have the same kin. There are few lots, however many records."""
        lots = defaultdict(list)
        for id in ids:
            lots[self.comes_from[id] | self.leads_to[id]].append(id)
        return lots

    def links(self) -> list[Link]:
        """From each node to those in the next column that hold its record, or one made from it."""
        diagram, found, leaving = self.diagram, [], list(self.diagram.other_maps)
        for lane in diagram.maps:
            columns = [lane.nodes(phase) for phase, blocks in lane.columns.items() if blocks]
            for left, right in pairwise([diagram.column("Split"), *columns[1:]]):
                found += self._joined(left, right)
            leaving += columns[-1]
            for reducer in diagram.reduces:
                if (
                    not self.records and lane.task.segments[reducer.task.number].count
                ):  # Only totals are known.
                    found.append(Link(columns[-1][-1], reducer.nodes("Group")[0], 0, is_shuffle=True))
        found += self._joined(leaving, diagram.column("Group") + diagram.other_reduces, is_shuffle=True)
        for lane in diagram.reduces:
            found += self._joined(lane.nodes("Group"), lane.nodes("Reduce"))
        return found

    def _joined(self, left: list[Node], right: list[Node], is_shuffle: bool = False) -> list[Link]:
        """A line is lit by the records that go along it, whatever else its ends hold."""
        found = []
        held = [(node, ids) for node in left if (ids := set(node.ids))]
        moved = set().union(*(ids for _, ids in held))
        for target in right:
            same = moved.intersection(target.ids)
            calls = self._calls(filterfalse(moved.__contains__, target.ids))
            for source, ids in held:
                leaving, arriving = ids & same, ids & same
                for parents, children in calls:
                    if not ids.isdisjoint(parents):
                        leaving.update(ids.intersection(parents))
                        arriving.update(children)
                if leaving:
                    kin = _union(self.comes_from, leaving) | _union(self.leads_to, arriving)
                    found.append(Link(source, target, kin, is_shuffle))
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
