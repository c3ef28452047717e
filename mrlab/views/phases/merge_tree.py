"""Sorted segments, the passes that merge them, and the one stream that results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mrlab.errors import plural
from mrlab.trace.model import SegmentTrace
from mrlab.views.palette import solid, tint
from mrlab.views.phases.layout import Box, Cell, Chip, Note, Table, at_most, stack
from mrlab.views.phases.records import Records
from mrlab.views.svg import Svg

MOST_LEAVES = 64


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
    merged = Table([[Chip((), final.partition), Box([told], tint(final.partition), solid(final.partition))]])
    tree: Cell = _Tree(full, passes, final, records, chips if len(full) <= 10 else 0)
    if len(full) > MOST_LEAVES:
        earlier = f"{len(passes):,} earlier pass{'es' * (len(passes) != 1)}"
        tree = Note(f"Too many to draw: {len(full):,} segments, {earlier}, then the last merge.")
    return stack(*[tree] * bool(full), merged, records.flow(final.records, rows=2))


@dataclass
class _Tree(Cell):
    leaves: Mapping[str, SegmentTrace]
    passes: Sequence[SegmentTrace]
    final: SegmentTrace
    records: Records
    chips: int

    def draw(self, svg: Svg, x: float, y: float, w: float) -> float:
        titled = {**self.leaves, **{f"pass {number}": done for number, done in enumerate(self.passes, 1)}}
        nodes = {segment.name: (title, segment) for title, segment in titled.items()}
        step = min(190, (w - 30) / len(self.leaves))
        lefts = (x + 30 + step * at for at in range(len(self.leaves)))
        stroke = solid(self.final.partition)

        def join(merged: SegmentTrace, gap: int) -> tuple[float, float, float]:
            """Draw all that went into a segment. Returns the left, right and top of the room below that."""
            boxes = [node(*nodes[name]) for name in merged.sources if name in nodes]
            top = max(bottom for _, _, bottom in boxes) + gap
            for left, right, bottom in boxes:
                middle = (left + right) / 2
                svg.line(middle, bottom - 3, middle, top, stroke, thick=1.5)
                if merged is self.final:
                    svg.path(f"M{middle:.1f} {top:.1f}l-3.5 -7h7z", stroke, stroke)
            return boxes[0][0], boxes[-1][1], top

        def node(title: str, segment: SegmentTrace) -> tuple[float, float, float]:
            whole = f"{title}: {plural(segment.count, 'record')}"
            box = Box(
                [whole, title, title.split()[-1]], stroke=stroke, tip=f"{whole}, {segment.size:,} bytes"
            )
            if title not in self.leaves:
                left, right, top = join(segment, 8)
                return left, right, box.draw(svg, left, top, right - left)
            left, room = next(lefts), step - min(8, step / 5)
            chips = at_most(self.chips, segment.records, self.records.chip) if self.chips else []
            return left, left + room, stack(box, *chips).draw(svg, left, y, room)

        return join(self.final, 16)[2] + 1
