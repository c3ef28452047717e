"""Draw a run. The live picture is this SVG and a scene: the facts with which player.js brings it to life."""

from heapq import nsmallest
from itertools import groupby, pairwise
from math import ceil
from typing import Any

from mrlab.errors import plural
from mrlab.job.run import Run
from mrlab.runtime.counters import FRAMEWORK
from mrlab.runtime.task import few_collections
from mrlab.trace.model import Ids, Trace
from mrlab.views.job import layout
from mrlab.views.job.choose import choose
from mrlab.views.job.files import where
from mrlab.views.job.layout import CAPTION, PAD, ROW, SIZE, WIDTH
from mrlab.views.job.lineage import Lineage, Link
from mrlab.views.job.model import Block, Lane, Node
from mrlab.views.job.story import MOST_OWN_COUNTERS, Story, spoken
from mrlab.views.palette import solid, tint
from mrlab.views.svg import Svg
from mrlab.views.text import label, listed, task_name, visible, width


class JobPicture(Svg):
    @few_collections()
    def __init__(self, run: Run) -> None:
        trace = run.drawn_trace
        tasks = f"{plural(len(trace.maps), 'map task')} and {plural(len(trace.reduces), 'reducer')}"
        super().__init__(f"A job with {tasks}", WIDTH)
        self.diagram = diagram = choose(run)
        self.story = Story(run, diagram)
        self.nodes = {node: number for number, node in enumerate(diagram.nodes())}
        self.is_sample = any(node.kind == "more" for node in self.nodes)
        self.columns = layout.place_columns(diagram)
        self.lineage = Lineage(diagram, trace)
        links = self.lineage.links()
        bottom = layout.place_lanes(diagram, self.columns, links)

        for lane in diagram.maps + diagram.reduces:
            self._lane(lane)
        self._files()
        for link in links:
            self._link(link)
        for node in self.nodes:
            self._node(node)
        for note in _notes(run, self):
            bottom = self.paragraph(PAD, bottom + 9, note, "bad" if note[0] == "✗" else "muted", size=14) - 9

        # The player keeps its own headings and counters in sight while the rest scrolls.
        self._live = self._scene(run)
        self._headings(self)
        self._counters(self.height + 2)

    @property
    def scene(self) -> dict[str, Any]:
        return self._live

    def _scene(self, run: Run) -> dict[str, Any]:
        self._headings(headings := Svg("The phases", WIDTH))
        counters = self.story.counters()
        steps = [
            {
                "phase": step.phase,
                "text": step.text,
                "nodes": [self.nodes[node] for node in step.nodes],
                "counts": [f"{step.counts[name]:,}" for name in counters],
            }
            for step in self.story.steps
        ]
        trace = run.drawn_trace
        read = self.lineage.by_node(id for task in trace.maps for id in task.inputs)
        written = self.lineage.by_node(trace.outputs)
        nodes = [
            {
                "says": _following(node, read[at], written[at], trace),
                "key": "".join(map(label, node.leads_to)),
            }
            for node, at in self.nodes.items()
        ]
        return {
            "svg": self.markup(), "headings": headings.markup(), "counters": list(counters.values()),
            "steps": steps, "nodes": nodes, "traced": trace.complete,
            "hint": "A sample is drawn. " * self.is_sample + "Press play, or click any record.",
        }  # fmt: skip

    def _headings(self, svg: Svg) -> None:
        """A row of arrows, one above each column."""
        edges = [0, *((a.end + b.x) // 2 for a, b in pairwise(self.columns.values())), WIDTH - 6]
        for phase, (left, right) in zip(self.columns, pairwise(edges)):
            with svg.group(phase=phase):
                notch = "l8 -14z" if left else "z"
                svg.path(
                    f"M{max(left - 2, 0)} 2H{right - 5}l8 14l-8 14H{max(left - 2, 0)}{notch}", None, "shade"
                )
                svg.text((left + right) / 2 + 1, 16, phase, size=16, anchor="middle", bold=True)

    def _counters(self, top: float) -> None:
        counters = self.story.counters()
        across = len(counters) if len(counters) <= 8 else 4 * ceil(len(counters) / 12)
        self.line(0, top, WIDTH, top, "shade")
        for at, (name, printed) in enumerate(counters.items()):
            x, y = (at % across + 0.5) * WIDTH / across, top + 18 + at // across * 46
            self.text(x, y, f"{self.story.counts[name]:,}", size=19, anchor="middle", bold=True)
            self.text(x, y + 19, printed, "muted", size=12, anchor="middle", room=WIDTH / across - 2)

    def _lane(self, lane: Lane) -> None:
        phases = [phase for phase in self.columns if phase != "Split"]
        if not lane.task.split:
            phases = ["Group", "Reduce"]
        elif "Shuffle" in phases:
            del phases[phases.index("Shuffle") :]
        first, last, y = self.columns[phases[0]], self.columns[phases[-1]], lane.y + CAPTION / 2 + 1
        with self.group(step=lane.step):
            failures = len(lane.task.failures)
            outline = "bad" if failures else None
            self.rect(first.x - PAD, lane.y, last.end - first.x + 2 * PAD, lane.h, "panel", outline, radius=7)
            taken = self.text(first.x, y, lane.name, size=14, bold=True, room=first.w)
            if failures:
                with self.group(tip=" ".join(lane.task.failures[:3])):
                    self.text(first.x + taken + 3, y, f"✗{failures}", "bad", size=14, bold=True)
        for phase in phases:
            for block in lane.columns.get(phase, []):
                with self.group(step=block.step):
                    self._block(lane, phase, block)

    def _block(self, lane: Lane, phase: str, block: Block) -> None:
        column = self.columns[phase]
        is_file = phase in ("Reduce", "Write")
        if is_file:
            outline = solid(lane.number if phase == "Reduce" else None)
            top = block.y + 2 * (block.y == lane.y)  # Each file's sheet lies over the end of the one before.
            self.rect(column.x - 1, top, column.w + 4, lane.y + lane.h - 2 - top, "paper", outline, thick=1.5)
        if not block.nodes and (is_file or phase in ("Read", "Group")):
            self.text(column.x + 4 * is_file, lane.y + CAPTION + ROW / 2, "no records", "muted", size=14)
        self._caption(block, column, is_file)
        for call, group in groupby(block.nodes, lambda node: node.call):
            if call is not None:
                nodes = list(group)
                bracket = f"M{column.end + 1} {nodes[0].y + 1}h4V{nodes[-1].y + nodes[-1].h - 1}h-4"
                self.path(bracket, "ink", thick=1.5)

    def _caption(self, block: Block, column: layout.Column, is_file: bool) -> None:
        x, y, room = column.x + 4 * is_file, block.y + CAPTION / 2 + 1, column.w - 4 * is_file
        if block.note and width(f"{block.caption[:7]} {block.note}", 13) < room:
            with self.group(step=self._given_at(block) if is_file else None):
                room -= 4 + self.text(column.end - 3, y, block.note, "muted", size=13, anchor="end")
        if block.caption:
            self.text(x, y, block.caption, "ink" if is_file else "muted", size=13, bold=is_file, room=room)

    def _given_at(self, block: Block) -> int:
        """The step at which this piece of a file goes to its map task."""
        return next(lane.step for lane in self.diagram.maps if block in lane.columns["Split"])

    def _files(self) -> None:
        """A sheet for each file, beside the tasks that read it, with a dashed line at each cut."""
        column = self.columns["Split"]
        spans: list[tuple[Block, float]] = []
        for lane in self.diagram.maps:
            pieces = lane.columns["Split"]
            spans += zip(pieces, [*(piece.y for piece in pieces[1:]), lane.y + lane.h])
        for path, group in groupby(spans, lambda span: span[0].subject and span[0].subject.path):
            blocks, ends = zip(*group)
            if path:
                self.rect(
                    column.x - 4, blocks[0].y + 1, column.w + 6, ends[-1] - blocks[0].y - 2, "paper", "muted"
                )
            for block in blocks:
                self._caption(block, column, True)
            for before, block in pairwise(blocks):
                with self.group(step=self._given_at(before)):
                    y = block.y - layout.LANE_GAP / 2
                    self.line(0, y, column.end + 8, y, "accent", thick=2, dashed=True)

    def _link(self, link: Link) -> None:
        source, target = link.source, link.target
        x = source.x + source.w + 5 * (source.call is not None)
        y, end = source.y + ROW // 2, target.y + ROW // 2
        d = f"M{x:g} {y:g}"
        if link.is_shuffle and x < (edge := self.columns["Shuffle"].x - 30):
            d, x = f"{d}H{edge}", edge  # Straight through any column that this task did not need.
        middle = (x + target.x) // 2
        d += f"H{target.x:g}" if y == end else f"C{middle:g} {y:g} {middle:g} {end:g} {target.x:g} {end:g}"
        step = max(source.step or 0, target.step or 0)
        colour = solid(source.partition if target.partition is None else target.partition)
        with self.group(step=step, source=self.nodes[source], target=self.nodes[target], kin=hex(link.kin)):
            self.path(d, colour, thick=2 if link.is_shuffle and source.kind == target.kind else 1)

    def _node(self, node: Node) -> None:
        x, y, w, h, partition = node.x, node.y, node.w, node.h, node.partition
        tip, kin = "  →  ".join(map(label, node.shown)), hex(self.lineage.kin(node.ids))
        with self.group(tip=tip, step=node.step, node=self.nodes[node], kin=kin):
            if node.kind == "more":
                return self.more(x, y, w, node.shown[0], partition)
            self.rect(
                x, y, w, h, tint(partition), solid(partition) if node.kind == "record" else None, radius=3
            )
            left = x + 4 + (0 if partition is None else self.badge(x, y, partition, h))
            room, middle = x + w - 4 - left, y + ROW / 2
            if not node.rows:
                self.pair(left, middle, room, *node.shown, size=SIZE)
            size, height = layout.folded_font(node)
            for lines in node.rows:
                for line in lines:
                    is_key = lines is not node.rows[-1]
                    self.text(left, middle, line, size=size, room=room, mono=True, bold=is_key)
                    middle += height
            if node.is_wrong:
                self.rect(x, y, w, h, "none", "bad", radius=3, thick=2.5)


def _following(node: Node, read: list[Ids], written: list[Ids], trace: Trace) -> str:
    """The sentence for a click on this node. It counts the whole lineage, drawn or not."""

    def places(lots: list[Ids], noun: str) -> str:
        count = sum(map(len, lots))
        first = nsmallest(1 if count > 2 else 2, (id for lot in lots for id in lot[:2]))
        more = [plural(count - 1, f"more {noun} record")] * (count > 2)
        return " and ".join([where(id, trace) for id in first] + more) or f"no {noun} record"

    if not trace.complete:
        return "This run was too large to trace. In a notebook, click a record, or call run.follow(key)."
    name = "these bytes" if node.kind == "bytes" else "these records"
    if node.ids and node.kind in ("record", "line"):
        name = spoken(trace.records[node.ids[0]].key, trace.records[node.ids[0]].value)
    return visible(f"Following {name}: from {places(read, 'input')} to {places(written, 'output')}.")


def _notes(run: Run, picture: JobPicture) -> list[str]:
    """All that the picture would otherwise keep quiet about."""
    trace, notes = run.drawn_trace, []
    if not trace.complete:
        notes.append(
            "This run was not traced, or is too large to draw: these are its totals and first few records."
        )
    elif picture.is_sample:
        notes.append(
            "This is a sample: dashed boxes stand for what was left out. The counters count everything."
        )
    wrong = [node for node in picture.nodes if node.is_wrong]
    if any(node.kind == "bytes" or node.place for node in wrong):
        notes.append("✗ In red: broken lines, and bytes that were read twice or never.")
    for node in [node for node in wrong if node.partition is not None][:1]:
        notes.append(
            f"✗ In red: a key such as {spoken(node.shown[0])} came apart, and got several reduce calls."
        )
    size, covered = (
        sum(file.size for file in trace.files),
        sum(task.split.length for task in trace.maps if task.split),
    )
    if "split" in run.job.stages and covered != size:
        notes.append(f"✗ Your splits add up to {plural(covered, 'byte')}, but the input has {size:,}.")
    if run.job.output_format.of_files is not run.job.output_format:
        notes.append("As in Hadoop, the counter of output records leaves out those that went to named files.")
    if not trace.maps:
        notes.append("The input made no splits, so no map task ran.")
    failed = [task for task in trace.maps + trace.reduces if task.failures]
    for task in failed[:3]:
        attempts = plural(len(task.failures), "failed attempt")
        notes.append(f"✗ {task_name(task.id)} was run again after {attempts}: {label(task.failures[-1])}")
    if failed[3:]:
        notes.append(f"✗ {plural(len(failed) - 3, 'more task')} had failed attempts.")
    if (unshown := sum(group != FRAMEWORK for group, _ in run.counters) - MOST_OWN_COUNTERS) > 0:
        notes.append(f"run.counters has {unshown:,} more of your own counters.")
    for note, names in ("Skipped as hidden", trace.skipped), ("Ignored settings", run.ignored):
        if names:
            notes.append(f"{note}: {listed(names)}")
    return notes
