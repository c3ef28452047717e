"""Draw a run. The live picture is this SVG and a scene: the facts with which player.js brings it to life."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any

from mrlab.errors import plural
from mrlab.job.run import Run
from mrlab.runtime.counters import FRAMEWORK
from mrlab.runtime.task import few_collections
from mrlab.trace.follower import token
from mrlab.views.job import layout
from mrlab.views.job.choose import choose
from mrlab.views.job.files import is_broken, where
from mrlab.views.job.layout import CAPTION, FOLDED_LINE, FOLDED_SIZE, PAD, ROW, SIZE, WIDTH
from mrlab.views.job.lineage import Lineage, Link
from mrlab.views.job.model import FILES, Block, Lane, Node
from mrlab.views.job.story import MOST_OWN_COUNTERS, Story
from mrlab.views.palette import solid
from mrlab.views.svg import Svg, badge_width
from mrlab.views.text import label, listed, spoken, task_name, width


class JobPicture(Svg):
    @few_collections()
    def __init__(self, run: Run) -> None:
        self.trace = trace = run.drawn_trace
        tasks = f"{plural(len(trace.maps), 'map task')} and {plural(len(trace.reduces), 'reducer')}"
        super().__init__(f"A job with {tasks}", WIDTH)
        self.diagram = diagram = choose(run)
        self.story, self.lineage = Story(run, diagram), Lineage(diagram, trace)
        self.nodes = diagram.nodes()
        self.is_sample = any(node.kind == "more" for node in self.nodes)
        self.wrong = dict(self._faults(run))
        self.columns, links = layout.place_columns(diagram), self.lineage.links()
        layout.place_lanes(diagram.maps, diagram.other_maps, self.columns, links)
        layout.place_lanes(diagram.reduces, diagram.other_reduces, self.columns, links)

        for lane in diagram.maps + diagram.reduces:
            self._lane(lane)
        for link in links:
            self._link(link)
        for node in self.nodes:
            self._node(node)
        self.height = max(self.height, layout.TOP)
        for note in self._notes(run):
            self.paragraph(PAD, self.height + 6, note, "bad" if note[0] == "✗" else "muted", size=14)

        # The player keeps its own headings and counters in sight while the rest scrolls.
        self._body = self.markup()
        self._headings(self)
        totals = map(": ".join, zip(self.story.counters.values(), self.story.steps[-1]["counts"]))
        self.paragraph(PAD, self.height + 8, " · ".join(one.replace(" ", "\xa0") for one in totals), size=14)

    @property
    def scene(self) -> dict[str, Any]:
        self._headings(headings := Svg("The phases", WIDTH))
        return {
            "svg": self._body, "headings": headings.markup(), "counters": list(self.story.counters.values()),
            "steps": self.story.steps, "traced": self.trace.complete,
            "hint": "A sample is drawn. " * self.is_sample + "Press play, or click any record.",
        }  # fmt: skip

    def _headings(self, svg: Svg) -> None:
        """A row of arrows, one above each column."""
        edges = [2, *((a.end + b.x) // 2 for a, b in pairwise(self.columns.values())), WIDTH - 6]
        for phase, (left, right) in zip(self.columns, pairwise(edges)):
            with svg.group(phase=phase):
                svg.path(f"M{left - 2} 2H{right - 5}l8 14l-8 14H{left - 2}l8 -14z", None, "shade")
                svg.text((left + right) / 2 + 1, 16, phase, size=16, anchor="middle", bold=True)

    def _lane(self, lane: Lane) -> None:
        x, w = layout.span(lane, self.columns)
        outline = "bad" if lane.task.failures else None
        self.rect(x - PAD, lane.y, w + 2 * PAD, lane.h, "panel", outline, radius=7)
        self.text(x, lane.y + CAPTION / 2 + 1, task_name(lane.task.id), size=14, bold=True)
        for phase, blocks in lane.columns.items():
            for block in blocks:
                with self.group(step=self.story.appears[block]):
                    self._block(lane, phase, block)

    def _block(self, lane: Lane, phase: str, block: Block) -> None:
        column, is_file = self.columns[phase], phase in FILES
        x, y, room = column.x + 4 * is_file, block.y + CAPTION / 2 + 1, column.w - 4 * is_file
        if is_file:  # Its sheet lies over the end of the one before.
            outline = solid(lane.task.number if phase == "Reduce" else None)
            height = lane.y + lane.h - block.y - 3
            self.rect(column.x - 2, block.y + 1, column.w + 5, height, "paper", outline, thick=1.5)
        if phase == "Split" and block.subject and block.subject.start:  # The file was cut here.
            cut = block.y - layout.LANE_GAP / 2 * (block.y == lane.y)
            self.line(0, cut, column.end + 8, cut, "accent", thick=2, dashed=True)
        if block.note and width(f"{block.caption[:7]} {block.note}", 13) < room:
            room -= 4 + self.text(column.end - 3, y, block.note, "muted", size=13, anchor="end")
        self.text(x, y, block.caption, "ink" if is_file else "muted", size=13, bold=is_file, room=room)
        if not block.nodes and phase in ("Read", "Group", "Reduce", "Write"):
            self.text(x, y + ROW, "no records", "muted", size=14)
        for call, group in groupby(block.nodes, lambda node: node.call):
            if call is not None:
                nodes = list(group)
                bracket = f"M{column.end + 1} {nodes[0].y + 1}h4V{nodes[-1].y + nodes[-1].h - 1}h-4"
                self.path(bracket, "ink", thick=1.5)

    def _link(self, link: Link) -> None:
        source, target = link.source, link.target
        x = source.x + source.w + 5 * (source.call is not None)
        y, end = source.y + ROW // 2, target.y + ROW // 2
        d = f"M{x:g} {y:g}"
        if link.is_shuffle and x < (edge := self.columns["Shuffle"].x - 30):
            d, x = f"{d}H{edge}", edge  # Straight through any column that this task did not need.
        middle = (x + target.x) // 2
        d += f"C{middle:g} {y:g} {middle:g} {end:g} {target.x:g} {end:g}"
        step = max(self.story.appears[source], self.story.appears[target])
        colour = solid(source.partition if target.partition is None else target.partition)
        with self.group(step=step, source=source.number, target=target.number, kin=hex(link.kin)):
            self.path(d, colour, thick=2 if link.is_shuffle and source.kind == target.kind else 1)

    def _node(self, node: Node) -> None:
        x, y, w, h, partition = node.x, node.y, node.w, node.h, node.partition
        tip, key = "  →  ".join(map(label, node.shown)), "".join(map(label, node.leads_to))
        step, kin = self.story.appears[node], hex(self.lineage.kin(node.ids))
        with self.group(tip=tip, node=node.number, step=step, kin=kin, key=key, says=self.following(node)):
            if node.kind == "more":
                self.rect(x, y, w, h, "paper", "line", dashed=True, radius=3)
                self.text(x + w / 2, y + h / 2, node.shown[0], "muted", size=14, anchor="middle", room=w - 2)
                return
            pair = () if node.rows else node.shown
            self.chip(x, y, w, *pair, partition=partition, h=h, size=SIZE, outlined=node.kind == "record")
            for number, (line, is_key) in enumerate(node.rows):
                left, middle = x + 4 + badge_width(partition), y + ROW / 2 + number * FOLDED_LINE
                self.text(left, middle, line, size=FOLDED_SIZE, room=x + w - 4 - left, mono=True, bold=is_key)
            if node in self.wrong:
                self.rect(x, y, w, h, "none", "bad", radius=3, thick=2.5)

    def following(self, node: Node) -> str:
        """The sentence for a click on this node. It counts the whole lineage, drawn or not."""
        if not self.trace.complete:
            return "This run was too large to trace. In a notebook, click a record, or call run.follow(key)."
        ends = []
        for noun, lots in ("input", self.lineage.read), ("output", self.lineage.written):
            found = [ids for kin, ids in lots.items() if kin >> node.number & 1]
            ends.append(where(found[0][0], self.trace) if found else f"no {noun} record")
            if (count := sum(map(len, found))) > 1:
                ends[-1] += f" and {plural(count - 1, f'more {noun} record')}"
        name = {"bytes": "these bytes", "more": "these records"}.get(node.kind)
        name = name or spoken(self.trace.records[node.ids[0]].key, self.trace.records[node.ids[0]].value)
        return f"Following {name}: from {ends[0]} to {ends[1]}."

    def _faults(self, run: Run) -> Iterator[tuple[Node, str]]:
        """Each record that a stage got wrong, and how."""
        for node in self.diagram.column("Read") if "read" in run.job.stages else []:
            if node.place and is_broken(node.place):
                yield node, "broken lines"
        for node in self.diagram.column("Split") if {"split", "read"} & set(run.job.stages) else []:
            if node.readers != 1:
                yield node, "bytes that were read twice" if node.readers else "bytes that were never read"
        for lane in self.diagram.reduces:
            firsts = (call.inputs[0] for call in lane.task.calls if call.method == "reduce" and call.inputs)
            calls = Counter(token(self.trace.records[id].key) for id in firsts)
            for node in lane.nodes("Group"):
                if node.kind == "record" and calls[token(node.shown[0])] > 1:
                    yield node, "keys that came apart, and got several reduce calls"

    def _notes(self, run: Run) -> Iterator[str]:
        """All that the picture would otherwise keep quiet about."""
        trace = self.trace
        if not trace.complete:
            yield "This run was not traced, or is too large to draw: these are its totals and first few records."
        elif self.is_sample:
            yield "This is a sample: dashed boxes stand for what was left out. The counters count everything."
        if self.wrong:
            yield f"✗ In red: {'; '.join(dict.fromkeys(self.wrong.values()))}."
        size = sum(file.size for file in trace.files)
        covered = sum(piece.length for task in trace.maps for piece in task.pieces)
        if "split" in run.job.stages and covered != size:
            yield f"✗ Your splits add up to {plural(covered, 'byte')}, but the input has {size:,}."
        if run.job.output_format.of_files is not run.job.output_format:
            yield "As in Hadoop, the counter of output records leaves out those that went to named files."
        if not trace.maps:
            yield "The input made no splits, so no map task ran."
        failed = [task for task in trace.maps + trace.reduces if task.failures]
        for task in failed[:3]:
            attempts = plural(len(task.failures), "failed attempt")
            yield f"✗ {task_name(task.id)} was run again after {attempts}: {label(task.failures[-1])}"
        if failed[3:]:
            yield f"✗ {plural(len(failed) - 3, 'more task')} had failed attempts."
        if (unshown := sum(group != FRAMEWORK for group, _ in run.counters) - MOST_OWN_COUNTERS) > 0:
            yield f"run.counters has {unshown:,} more of your own counters."
        for note, names in ("Skipped as hidden", trace.skipped), ("Ignored settings", run.ignored):
            if names:
                yield f"{note}: {listed(names)}"
