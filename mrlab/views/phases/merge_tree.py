"""Sorted segments, the passes that merge them, and the one stream that results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mrlab.errors import plural
from mrlab.trace.model import SegmentTrace
from mrlab.views.palette import solid, tint
from mrlab.views.phases.layout import Box, Cell, Note, at_most, stack
from mrlab.views.phases.records import Records
from mrlab.views.svg import Svg

MOST_LEAVES = 64


@dataclass
class _Node(Cell):
    """A segment, below arrows from any that were merged into it. Each leaf is as wide as the others."""

    cell: Cell
    sources: Sequence["_Node"]
    stroke: str

    def leaves(self) -> int:
        return sum(source.leaves() for source in self.sources) or 1

    def draw(self, svg: Svg, x: float, y: float, w: float) -> float:
        ends, left = {}, x
        for source in self.sources:
            room = w * source.leaves() / self.leaves()
            ends[left + room / 2] = source.draw(svg, left, y, room)
            left += room
        top = max(ends.values()) + 10 if ends else y
        for middle, bottom in ends.items():
            svg.path(f"M{middle:.1f} {bottom - 3}V{top}l-3 -6h6l-3 6", self.stroke, self.stroke, thick=1.5)
        return self.cell.draw(svg, x + 2, top, w - 4)


def merge_tree(
    leaves: Mapping[str, SegmentTrace],
    passes: Sequence[SegmentTrace],
    final: SegmentTrace,
    records: Records,
    chips: int = 0,
) -> Cell:
    """`leaves` are by title. Each shows up to `chips` of its records, where there is room."""
    full = {title: segment for title, segment in leaves.items() if segment.count}
    told = f"merged: {plural(sum(segment.count for segment in full.values()), 'record')} in key order"
    if final.combined:
        told += f", which the combiner makes {final.count:,}"
    if len(full) < len(leaves):
        told += f"; {len(leaves) - len(full):,} of {len(leaves):,} segments were empty"
    stroke = solid(final.partition)
    merged = stack(Box([told], tint(final.partition), stroke), records.flow(final.records, rows=2))
    if len(full) > MOST_LEAVES:
        return stack(
            Note(f"Too many to draw: {len(full):,} segments, in {len(passes) + 1:,} merges."), merged
        )
    nodes: dict[str, _Node] = {}
    for title, segment in [*full.items(), *((f"pass {n}", done) for n, done in enumerate(passes, 1))]:
        whole = f"{title}: {plural(segment.count, 'record')}"
        box = Box([whole, title, title.split()[-1]], stroke=stroke, tip=f"{whole}, {segment.size:,} bytes")
        shown = at_most(chips, segment.records, records.chip) if chips and len(full) <= 10 else []
        sources = [nodes[name] for name in segment.sources if name in nodes]
        nodes[segment.name] = _Node(stack(box, *shown), sources, stroke)
    return _Node(merged, [nodes[name] for name in final.sources if name in nodes], stroke)
