"""Choose what to draw: all of a small run, and of a large one a sample that can be followed to its end."""

from itertools import repeat

from mrlab.errors import plural
from mrlab.job.run import Run
from mrlab.trace.model import Ids, SegmentTrace, TaskTrace
from mrlab.views.job.files import as_written, bytes_of
from mrlab.views.job.model import FILES, Block, Diagram, Lane, Node
from mrlab.views.text import evaluated, name_of

MOST_LANES, MOST_ROWS = 8, 40
"""Tasks of one kind, and records in one column."""
SAMPLE_LANES, SAMPLE_ROWS = 4, 14
"""The same, when some must be left out anyway: about what fits on a projector."""
_SAMPLED = {"Read": "read", "Map": "mapper", "Write": "mapper", "Reduce": "reducer"}
"""The columns of which a run that was not traced keeps a few records."""


def choose(run: Run) -> Diagram:
    trace, chooser = run.drawn_trace, _Chooser(run)
    mapping, reducing = ["Split", "Read", "Map", "Write"], []
    if run.job.reducers:
        combine = ["Combine"] * bool(run.job.combiner)
        merge = ["Merge"] * any(len(task.spills) > 1 for task in trace.maps)
        mapping[-1:], reducing = ["Sort", *combine, *merge], ["Shuffle", "Group", "Reduce"]

    maps = trace.maps_in_file_order
    if not trace.complete:
        maps.sort(key=lambda task: not task.samples)  # Of very many tasks, only some keep any.
    reduces = trace.reduces
    if len(reduces) > MOST_LANES:
        reduces = sorted(reduces, key=lambda task: not task.given)
    map_lanes, other_maps = chooser.lanes(maps, mapping, "more map task")
    reduce_lanes, other_reduces = chooser.lanes(reduces, reducing[1:], "more reducer")

    diagram = Diagram(map_lanes, reduce_lanes, mapping + reducing, other_maps, other_reduces)
    # A line that crosses a cut has bytes in two lanes, so files are drawn when all records have been chosen.
    for lane in map_lanes:
        for block in lane.columns["Split"]:
            if block.subject:
                block.nodes = bytes_of(block.subject, lane.task.input_format, diagram.column("Read"), trace)
    for number, node in enumerate(diagram.nodes()):
        node.number = number
    return diagram


def _stored(segments: list[SegmentTrace]) -> tuple[Ids, int]:
    return [id for one in segments for id in one.records], sum(one.count for one in segments)


class _Chooser:
    def __init__(self, run: Run) -> None:
        self.job, self.trace = run.job, run.drawn_trace
        self.mappers_differ = len({id(task.mapper) for task in self.trace.maps}) > 1
        self.drawn: set[int] = set()

    def lanes(self, tasks: list[TaskTrace], phases: list[str], noun: str) -> tuple[list[Lane], list[Node]]:
        """A lane for each of the first tasks, and one node for any others."""
        most = MOST_LANES if len(tasks) <= MOST_LANES else SAMPLE_LANES
        tasks, others, rows = tasks[:most], tasks[most:], MOST_ROWS
        if not self.trace.complete or sum(max(task.given, task.yielded) for task in tasks) > MOST_ROWS:
            rows = max(4, SAMPLE_ROWS // max(1, len(tasks)))
        lanes = [Lane(task, {phase: self.column(task, phase, rows) for phase in phases}) for task in tasks]
        given, made = sum(task.given for task in others), sum(task.yielded for task in others)
        ids = [id for task in others for id in task.inputs + task.outputs + _stored(task.segments)[0]]
        rest = Node("more", (f"+ {plural(len(others), noun)}: {given:,} in, {made:,} out",), ids)
        return lanes, [rest] if others else []

    def contents(self, task: TaskTrace, phase: str) -> list[Block]:
        """All that a task has in a column, before any is left out."""
        spills = enumerate(task.spills)
        match phase:
            case "Split":
                ids: dict[object, Ids] = {piece: [] for piece in task.pieces}
                for id in task.inputs:
                    if place := self.trace.records[id].place:
                        ids.setdefault(place.piece, []).append(id)
                return [Block(p.name, ids[p], len(ids[p]), p, f"{p.start}+{p.length}") for p in task.pieces]
            case "Read" | "Group":
                return [Block("", task.inputs, task.given)]
            case "Map" if self.mappers_differ:
                return [
                    Block(name_of(task.mapper) if task.mapper else "identity", task.outputs, task.yielded)
                ]
            case "Map" if task.spills and self.trace.complete:
                return [Block("buffer", one.records, one.count, n, f"{one.used:,} B") for n, one in spills]
            case "Map":
                return [Block("", task.outputs, task.yielded)]
            case "Sort" if self.job.combiner:  # Only the combiner's output reaches the disk.
                return [
                    Block("sorted", [id for segment in one.segments for id in segment.sorted], one.count, n)
                    for n, one in spills
                ]
            case "Sort" | "Combine":
                return [Block(f"spill {n}", *_stored(one.segments), n) for n, one in spills]
            case "Merge":
                return [Block("output", *_stored(task.segments))] if len(task.spills) > 1 else []
        files = [Block(name, [], count) for name, count in task.parts.items()]
        for id, route in zip(task.outputs, task.routes or repeat(0)):
            files[route].ids.append(id)
        return files or [Block("no file", [], 0)]

    def column(self, task: TaskTrace, phase: str, rows: int) -> list[Block]:
        """Share a lane's rows among the first of its files or spills, and count the others."""
        blocks, others = self.contents(task, phase), []
        if sum(block.count for block in blocks) > rows or len(blocks) > rows // 2:
            most = max(2, rows // 4)
            blocks, others, rows = blocks[:most], blocks[most:], max(2, rows // min(most, len(blocks)))
        if phase == "Read":  # A sample starts at the first record that gave a pair, past any blank lines.
            fruitful = (n for n, call in enumerate(task.calls) if call.method == "map" and call.outputs)
            self.drawn.update(task.inputs[next(fruitful, 0) :][:rows])
        for block in blocks if phase != "Split" else []:
            nodes = self.records(task, phase, block.ids, rows)
            if not self.trace.complete and len(blocks) == 1:
                nodes = _samples(task, phase)[: rows if block.count <= rows else rows - 1]
            if (left_out := block.count - len(nodes)) > 0:
                shown = {id for node in nodes for id in node.ids}
                noun = "record" if phase in FILES else "pair"
                text = f"+ {left_out:,} more" if nodes else plural(left_out, noun)
                nodes.append(Node("more", (text,), [id for id in block.ids if id not in shown]))
            block.nodes = nodes
        if others:
            text = f"+ {plural(len(others), 'more file' if phase in FILES else 'spill')}"
            rest = Node("more", (text,), [id for block in others for id in block.ids])
            blocks.append(Block("", [], 0, nodes=[rest]))
        return blocks

    def records(self, task: TaskTrace, phase: str, ids: Ids, rows: int) -> list[Node]:
        """If not all fit, those come first that continue a record already drawn."""
        records, drawn = self.trace.records, self.drawn
        if len(ids) > rows:
            ranked = sorted(ids, key=lambda id: (id not in drawn, drawn.isdisjoint(records[id].parents[:99])))
            ids = list(filter(set(ranked[: rows - 1]).__contains__, ids))
        drawn.update(ids)
        reduce_calls = [call for call in task.calls if call.method == "reduce"] if phase == "Group" else []
        call_of = {id: number for number, call in enumerate(reduce_calls) for id in call.inputs}
        nodes = []
        for record in (records[id] for id in ids):
            node = Node("record", (record.key, record.value), [record.id], place=record.place)
            node.leads_to, node.call = () if phase == "Read" else (record.key,), call_of.get(record.id)
            if phase in ("Reduce", "Write"):
                node.kind, node.shown = "line", as_written(node.shown, self.job.output_format, self.trace)
            elif phase != "Map":
                node.partition = record.partition
            nodes.append(node)
        return nodes


def _samples(task: TaskTrace, phase: str) -> list[Node]:
    """A sample holds each key and value as its `repr`."""
    kind = "line" if phase in ("Reduce", "Write") else "record"
    return [
        Node(kind, (evaluated(one.key), evaluated(one.value)), leads_to=one.leads_to, place=one.place)
        for one in task.samples
        if one.stage == _SAMPLED.get(phase)
    ]
