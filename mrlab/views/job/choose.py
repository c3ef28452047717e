"""Choose what to draw: all of a small run, and of a large one a sample that can be followed to its end."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

from mrlab.errors import plural
from mrlab.job.run import Run
from mrlab.runtime.watch import Sample
from mrlab.trace.follower import token
from mrlab.trace.model import Ids, SegmentTrace, TaskTrace
from mrlab.views.job.files import as_written, bytes_of, is_broken
from mrlab.views.job.model import Block, Diagram, Lane, Node
from mrlab.views.text import evaluated, name_of

MOST_LANES, MOST_ROWS = 8, 40
"""Tasks of one kind, and records in one column."""
SAMPLE_LANES, SAMPLE_ROWS = 4, 14
"""The same, when some must be left out anyway: about what fits on a projector."""


def choose(run: Run) -> Diagram:
    trace, chooser = run.drawn_trace, _Chooser(run)
    order = {file.path: number for number, file in enumerate(trace.files)}
    maps = sorted(trace.maps, key=lambda task: [(order.get(p.path, 0), p.start) for p in _pieces(task)[:1]])
    busy_first = sorted(trace.reduces, key=lambda task: not task.counters["REDUCE_INPUT_RECORDS"])
    reduces, others = (sorted(some, key=lambda task: task.id) for some in _with_and_without_lanes(busy_first))
    if not trace.complete:
        maps.sort(key=lambda task: not task.samples)  # Of very many tasks, only some keep any.
    maps, other_maps = _with_and_without_lanes(maps)
    rows = chooser.rows(maps, "MAP_INPUT_RECORDS")
    map_lanes = [chooser.map_lane(task, rows) for task in maps]
    rows = chooser.rows(reduces, "REDUCE_INPUT_RECORDS")
    reduce_lanes = [chooser.reduce_lane(task, rows) for task in reduces]

    phases = ["Split", "Read", "Map", "Write"]
    if run.job.reducers:
        combine = ["Combine"] * bool(run.job.combiner)
        merge = ["Merge"] * any(len(task.spills) > 1 for task in trace.maps)
        phases[3:] = "Sort", *combine, *merge, "Shuffle", "Group", "Reduce"
    return Diagram(map_lanes, reduce_lanes, phases, _rest(other_maps, "MAP"), _rest(others, "REDUCE"))


def _with_and_without_lanes(tasks: list[TaskTrace]) -> tuple[list[TaskTrace], list[TaskTrace]]:
    lanes = MOST_LANES if len(tasks) <= MOST_LANES else SAMPLE_LANES
    return tasks[:lanes], tasks[lanes:]


def _pieces(task: TaskTrace) -> Sequence[Any]:
    return task.split.pieces if task.split else ()


def _rest(tasks: list[TaskTrace], side: str) -> list[Node]:
    """One node for the tasks that have no lane, if there are any."""
    given = sum(task.counters[f"{side}_INPUT_RECORDS"] for task in tasks)
    made = sum(task.yielded for task in tasks)
    noun = {"MAP": "more map task", "REDUCE": "more reducer"}[side]
    ids = [id for task in tasks for id in task.inputs + task.outputs + _stored(task.segments)]
    return (
        [Node("more", (f"+ {plural(len(tasks), noun)}: {given:,} in, {made:,} out",), ids)] if tasks else []
    )


def _stored(segments: list[SegmentTrace]) -> Ids:
    return [id for segment in segments for id in segment.records]


def _blocks(
    sizes: list[int], rows: int, noun: str, block: Callable[[int, int], Block], ids: Callable[[int], Ids]
) -> list[Block]:
    """Share a lane's rows among its spills or pieces. `ids(n)` are the records of one that is left out."""
    count = len(sizes)
    fits = sum(sizes) <= rows and count <= max(2, rows // 2)
    shown = count if fits else min(count, max(2, rows // 4))
    blocks = [block(number, rows if fits else max(2, rows // shown)) for number in range(shown)]
    if shown < count:
        rest = [id for number in range(shown, count) for id in ids(number)]
        blocks.append(Block("", [Node("more", (f"+ {plural(count - shown, noun)}",), rest)]))
    return blocks


class _Chooser:
    def __init__(self, run: Run) -> None:
        self.job, self.trace = run.job, run.drawn_trace
        self.mappers_differ = len({id(task.mapper) for task in self.trace.maps}) > 1
        self.drawn: set[int] = set()
        self.read = [Node("record", (), [one.id], place=one.place) for one in self.trace.records if one.place]
        self.read = self.read or [_sampled(one) for task in self.trace.maps for one in task.samples]

    def rows(self, tasks: list[TaskTrace], counter: str) -> int:
        """How many rows a lane may have."""
        needs = [max(task.counters[counter], task.yielded) for task in tasks]
        if sum(needs) <= MOST_ROWS and self.trace.complete:
            return MOST_ROWS
        return max(4, SAMPLE_ROWS // max(1, len(tasks)))

    def map_lane(self, task: TaskTrace, rows: int) -> Lane:
        lane, pieces, records = Lane(task), _pieces(task), self.trace.records
        # A sample starts at the first record from which something was made, past any blank lines.
        fruitful = (n for n, call in enumerate(task.calls) if call.method == "map" and call.outputs)
        skipped = next(fruitful, 0) if len(task.inputs) > rows else 0
        self.drawn.update(task.inputs[skipped:][:rows])
        read = self.nodes(task.inputs, rows) or _samples(task, "read", rows)
        lane.columns["Read"] = [Block("", read)]
        first = read[0].place if read and (skipped or not self.trace.complete) else None

        def piece(number: int, rows: int) -> Block:
            it = pieces[number]
            skip_to = first.start if first and first.piece == it else 0
            nodes = bytes_of(it, task.input_format, self.read, rows, skip_to, self.trace.complete)
            for node in nodes + read:
                is_cut = "read" in self.job.stages and node.place is not None and is_broken(node.place)
                node.is_wrong = is_cut or node.is_wrong and bool({"split", "read"} & self.job.stages.keys())
            return Block(it.name, nodes, f"{it.start}+{it.length}", it)

        inputs: dict[Any, Ids] = {it: [] for it in pieces}
        for id in task.inputs:
            if place := records[id].place:
                inputs.setdefault(place.piece, []).append(id)
        sizes = [len(inputs[it]) for it in pieces]
        lane.columns["Split"] = _blocks(sizes, rows, "file", piece, lambda n: inputs[pieces[n]])
        if task.spills and self.trace.complete:
            lane.columns["Map"] = self.spills(task, rows, "Map")
        else:
            made = self.nodes(task.outputs, rows) or _samples(task, "mapper", rows)
            lane.columns["Map"] = [Block("", made)]
        if self.mappers_differ:
            lane.columns["Map"][0].caption = name_of(task.mapper) if task.mapper else "identity"
        if not self.job.reducers:
            lane.columns["Write"] = self.parts(task, rows, "mapper")
            return lane
        lane.columns["Sort"] = self.spills(task, rows, "Sort")
        if self.job.combiner:
            lane.columns["Combine"] = self.spills(task, rows, "Combine")
        if len(task.spills) > 1:
            merged = self.nodes(_stored(task.segments), rows, True) or _totals(task.segments, rows)
            lane.columns["Merge"] = [Block("output", merged)]
        return lane

    def spills(self, task: TaskTrace, rows: int, column: str) -> list[Block]:
        """Each spill's records as they were emitted, sorted or combined."""

        def ids(number: int) -> Ids:
            spill = task.spills[number]
            if column == "Sort":
                return [id for segment in spill.segments for id in segment.sorted]
            return spill.records if column == "Map" else _stored(spill.segments)

        def block(number: int, rows: int) -> Block:
            spill, nodes = task.spills[number], self.nodes(ids(number), rows, column != "Map")
            if column == "Map":
                return Block("buffer", nodes, f"{spill.used:,} B", number)
            if column == "Sort" and self.job.combiner:  # Only the combiner's output reaches the disk.
                return Block("sorted", nodes or [Node("more", (plural(spill.count, "pair"),))], "", number)
            return Block(f"spill {number}", nodes or _totals(spill.segments, rows), "", number)

        return _blocks([spill.count for spill in task.spills], rows, "spill", block, ids)

    def reduce_lane(self, task: TaskTrace, rows: int) -> Lane:
        nodes = self.nodes(task.inputs, rows, True)
        calls = [call for call in task.calls if call.method == "reduce"]
        call_of = {id: number for number, call in enumerate(calls) for id in call.inputs}
        keys = Counter(token(self.trace.records[call.inputs[0]].key) for call in calls if call.inputs)
        for node in nodes:
            if node.kind == "record":
                node.call, node.is_wrong = call_of.get(node.ids[0]), keys[token(node.shown[0])] > 1
        if not nodes and (count := task.counters["REDUCE_INPUT_RECORDS"]):
            totals = plural(count, "pair"), plural(task.counters["REDUCE_INPUT_GROUPS"], "group")
            nodes = [Node("more", (total,)) for total in totals]
        return Lane(task, {"Group": [Block("", nodes)], "Reduce": self.parts(task, rows, "reducer")})

    def parts(self, task: TaskTrace, rows: int, stage: str) -> list[Block]:
        """A block for each file that the task wrote."""
        names, counts = list(task.parts) or ["no file"], list(task.parts.values()) or [0]
        ids: list[Ids] = [[] for _ in names]
        for id, route in zip(task.outputs, task.routes or repeat(0)):
            ids[route].append(id)

        def block(number: int, rows: int) -> Block:
            whole = [Node("more", (plural(counts[number], "record"),))]
            nodes = self.nodes(ids[number], rows) or (whole if names[1:] else _samples(task, stage, rows))
            for node in nodes:
                if node.kind == "record":
                    node.kind = "line"
                if node.kind == "line" and node.ids:
                    node.shown = as_written(node.shown, self.job.output_format, self.trace)
            return Block(names[number], nodes)

        return _blocks(counts, rows, "more file", block, ids.__getitem__)

    def nodes(self, ids: Ids, rows: int, partitioned: bool = False) -> list[Node]:
        """If not all fit, those come first that continue a record already drawn."""
        records, kept = self.trace.records, set(ids)
        if len(ids) > rows:
            drawn = self.drawn
            ranked = sorted(ids, key=lambda id: (id not in drawn, drawn.isdisjoint(records[id].parents[:99])))
            kept = set(ranked[: rows - 1])
        self.drawn |= kept
        nodes = []
        for record in (records[id] for id in ids if id in kept):
            partition = record.partition if partitioned else None
            pair = record.key, record.value
            nodes.append(Node("record", pair, [record.id], partition, pair[: not record.place], record.place))
        if rest := [id for id in ids if id not in kept]:
            nodes.append(Node("more", (f"+ {len(rest):,} more",), rest))
        return nodes


def _samples(task: TaskTrace, stage: str, rows: int) -> list[Node]:
    """All that an untraced run kept of its records."""
    total = task.counters["MAP_INPUT_RECORDS"] if stage == "read" else task.yielded
    nodes = [_sampled(one) for one in task.samples if one.stage == stage]
    if total > min(rows, len(nodes)):
        del nodes[rows - 1 :]
        nodes.append(Node("more", (f"+ {total - len(nodes):,} more",)))
    return nodes


def _sampled(sample: Sample) -> Node:
    pair = evaluated(sample.key), evaluated(sample.value)  # A sample holds each as its `repr`.
    return Node("record", pair, leads_to=sample.leads_to, place=sample.place)


def _totals(segments: list[SegmentTrace], rows: int) -> list[Node]:
    full = [segment for segment in segments if segment.count]
    shown = full if len(full) <= rows else full[: rows - 1]
    nodes = [Node("more", (plural(segment.count, "pair"),), partition=segment.partition) for segment in shown]
    if rest := full[len(shown) :]:
        nodes.append(Node("more", (f"+ {sum(segment.count for segment in rest):,} more",)))
    return nodes
