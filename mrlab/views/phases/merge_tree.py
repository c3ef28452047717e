"""Sorted segments, the passes that merge them, and the one stream that results."""

from collections.abc import Mapping, Sequence

from mrlab.errors import plural
from mrlab.trace.model import SegmentTrace
from mrlab.views.palette import solid, tint
from mrlab.views.phases.parts import LEFT, RIGHT, ROW, Records
from mrlab.views.svg import Svg

MOST_LEAVES = 64
BOX = 26


def draw_merge(
    svg: Svg,
    y: float,
    leaves: Mapping[str, SegmentTrace],
    passes: Sequence[SegmentTrace],
    final: SegmentTrace,
    records: Records,
    chips: int = 0,
) -> None:
    """`leaves` are by title. Each shows up to `chips` of its records, where there is room."""
    full = {segment.name: (title, segment) for title, segment in leaves.items() if segment.count}
    total = sum(segment.count for _, segment in full.values())
    if len(full) > MOST_LEAVES:
        earlier = f"{len(passes):,} earlier pass{'es' * (len(passes) != 1)}"
        svg.text(
            LEFT,
            y + 10,
            f"Too many to draw: {len(full):,} segments, {earlier}, then the last merge.",
            "muted",
        )
        y += 28
    elif full:
        y = _Tree(svg, y, full, passes, final, records, chips).bottom
    empty = f"; {len(leaves) - len(full):,} of {len(leaves):,} segments were empty" * (
        len(full) < len(leaves)
    )
    combined = f", which the combiner makes {final.count:,}" * final.combined
    svg.rect(LEFT, y, RIGHT - LEFT, BOX, tint(final.partition), solid(final.partition))
    svg.badge(LEFT, y, final.partition, BOX)
    told = f"merged: {plural(total, 'record')} in key order{combined}{empty}"
    svg.text((LEFT + RIGHT) / 2, y + BOX / 2, told, size=14, anchor="middle")
    records.spread(svg, LEFT, y + BOX + 5, final.records, rows=2)


class _Tree:
    def __init__(
        self,
        svg: Svg,
        y: float,
        leaves: Mapping[str, tuple[str, SegmentTrace]],
        passes: Sequence[SegmentTrace],
        final: SegmentTrace,
        records: Records,
        chips: int,
    ) -> None:
        self.svg, self.top, self.leaves, self.records = svg, y, leaves, records
        self.passes = {done.name: (f"pass {number}", done) for number, done in enumerate(passes, 1)}
        self.step = min(190, (RIGHT - LEFT) / len(leaves))
        self.next_x = (LEFT + RIGHT - self.step * (len(leaves) - 1)) / 2
        longest = max(len(segment.records) for _, segment in leaves.values())
        self.rows = min(chips, longest) if self.step > 90 else 0
        ends = self._sources(final)
        self.bottom = max(bottom for _, bottom in ends) + 26
        for x, bottom in ends:
            svg.line(x, bottom, x, self.bottom - 2, solid(final.partition), thick=1.5, arrow=True)

    def _sources(self, merged: SegmentTrace) -> list[tuple[float, float]]:
        """Draw all that was merged into this segment, and return the point below each source."""
        drawn = (name for name in merged.sources if name in self.leaves or name in self.passes)
        return [self._leaf(name) if name in self.leaves else self._pass(name) for name in drawn]

    def _leaf(self, name: str) -> tuple[float, float]:
        title, segment = self.leaves[name]
        x, y, w = self.next_x, self.top + BOX, self.step - min(8, self.step / 5)
        self.next_x += self.step
        self._box(x, self.top, w, title, segment)
        ids = segment.records
        shown = ids[: self.rows - (len(ids) > self.rows)] if self.rows else []
        for row, id in enumerate(shown):
            self.records.chip(id).draw(self.svg, x - w / 2, y + 4 + row * ROW, w)
        if self.rows and len(shown) < len(ids):
            more = f"+{len(ids) - len(shown):,} more"
            self.svg.text(x, y + 15 + len(shown) * ROW, more, "muted", size=14, anchor="middle")
        return x, y + min(self.rows, len(ids)) * ROW

    def _pass(self, name: str) -> tuple[float, float]:
        title, segment = self.passes[name]
        ends = self._sources(segment)
        x, y = (ends[0][0] + ends[-1][0]) / 2, max(bottom for _, bottom in ends) + 20
        for end_x, bottom in ends:
            self.svg.line(end_x, bottom, end_x, y, solid(segment.partition), thick=1.5)
        self._box(x, y, ends[-1][0] - ends[0][0] + self.step * 0.7, title, segment)
        return x, y + BOX

    def _box(self, x: float, y: float, w: float, title: str, segment: SegmentTrace) -> None:
        whole = f"{title}: {plural(segment.count, 'record')}"
        with self.svg.group(tip=f"{whole}, {plural(segment.size, 'byte')}"):
            self.svg.rect(x - w / 2, y, w, BOX, "panel", solid(segment.partition))
            self.svg.fitted(x - w / 2, y + BOX / 2, w, whole, title, title.split()[-1])
