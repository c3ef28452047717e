"""The steps of a run, each with one sentence, the nodes that it brings in, and the counters after it.

Tasks run side by side, and each passes a record on as soon as it has one. The story takes a phase at
a time instead. A phase's last step sums it up, and counts whatever was too much to draw.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from mrlab.errors import plural
from mrlab.job.run import Run
from mrlab.runtime.counters import FRAMEWORK
from mrlab.trace.model import Call, Ids, TaskTrace
from mrlab.views.job.files import where
from mrlab.views.job.model import Block, Diagram, Lane, Node
from mrlab.views.text import clip, label, listed, name_of, visible
from mrlab.views.writes import Write, writes

MOST_OWN_COUNTERS = 8
Counts = Counter[str]


class Step(NamedTuple):
    phase: str
    text: str
    nodes: list[Node]
    """The nodes to look at."""
    counts: Counts


def spoken(*sides: Any) -> str:
    """A key, or a pair in brackets, short enough for a sentence."""
    texts = [clip(label(side), 200) for side in sides]
    texts = [
        f"“{text}”" if isinstance(side, str) and side.strip() else text for side, text in zip(sides, texts)
    ]
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"


def _stored(write: Write) -> Counts:
    """What this write adds to the counters."""
    combined = {"COMBINE_INPUT_RECORDS": write.given, "COMBINE_OUTPUT_RECORDS": write.stored}
    return Counter(SPILLED_RECORDS=write.stored, **combined if write.combined else {})


def _merged(task: TaskTrace) -> Counts:
    passes = Counter(SPILLED_RECORDS=sum(done.count for done in task.passes))
    return sum(map(_stored, writes(task)[len(task.spills) :]), passes)


def _total(tasks: list[TaskTrace], *names: str) -> Counts:
    return Counter({name: sum(task.counters[name] for task in tasks) for name in names})


def _own(tasks: list[TaskTrace]) -> Counts:
    """The learner's counters. A task reports them when it ends."""
    counts: Counts = Counter()
    for task in tasks:
        counts.update({f"{g}: {name}": n for (g, name), n in task.counters.items() if g != FRAMEWORK})
    return counts


class Story:
    def __init__(self, run: Run, diagram: Diagram) -> None:
        self.job, self.trace, self.diagram = run.job, run.drawn_trace, diagram
        self.steps: list[Step] = []
        self.counts: Counts = Counter()
        for self.phase in diagram.phases:
            self._before = self.counts.copy()
            getattr(self, f"_{self.phase.lower()}")()

    def counters(self) -> dict[str, str]:
        """The counters to show, each with the name that Hadoop prints."""
        names = ["MAP_INPUT_RECORDS", "MAP_OUTPUT_RECORDS"]
        if self.job.reducers:
            names += ["COMBINE_INPUT_RECORDS", "COMBINE_OUTPUT_RECORDS"] * bool(self.job.combiner)
            names += "SPILLED_RECORDS", "REDUCE_SHUFFLE_BYTES", "REDUCE_INPUT_GROUPS", "REDUCE_OUTPUT_RECORDS"
        own = sorted(_own(self.trace.maps + self.trace.reduces))[:MOST_OWN_COUNTERS]
        printed = {name: name.replace("_", " ").capitalize() for name in names}
        return printed | {name: clip(visible(name), 260) for name in own}

    def _tell(self, text: str, nodes: Iterable[Node] = (), counts: Counts | None = None) -> None:
        nodes = list(nodes)
        if self.phase.lower() in self.job.stages:  # The rest of the sentence says what a sound stage does.
            text = f"Drawn as your own {self.phase.lower()} did it. By the rules: {text}"
        self._bring(nodes)
        self.counts.update(counts)
        self.steps.append(Step(self.phase, visible(text[0].upper() + text[1:]), nodes, self.counts.copy()))

    def _bring(self, things: Iterable[Node | Block]) -> None:
        for thing in things:
            thing.step = len(self.steps) if thing.step is None else thing.step

    def _tell_block(self, text: str, block: Block, counts: Counts | None = None) -> None:
        self._bring([block])
        self._tell(text, block.nodes, counts)

    def _close(self, text: str, totals: Counts | None = None) -> None:
        for block in self.diagram.blocks(self.phase):
            self._bring([block, *block.nodes])
        self.counts = self._before.copy()
        self._tell(text, counts=totals)

    def _split(self) -> None:
        files, maps = self.trace.files, self.trace.maps
        for block in self.diagram.blocks("Split"):
            self._bring([block, *block.nodes])
        size = plural(sum(file.size for file in files), "byte")
        self._tell(f"The input is {plural(len(files), 'file')} of {size} in all; nothing has been read yet.")
        sizes = {file.path: file.size for file in files}
        for lane in self.diagram.maps:
            lane.step = len(self.steps)
            assert lane.task.split
            first, *others = pieces = lane.task.split.pieces or (None,)
            if others or not first:
                what = f"{plural(len(pieces), 'piece')} of files, packed into one split to save starting more tasks"
            elif first.length == sizes.get(first.path):
                what = f"all of {first.name} ({plural(first.length, 'byte')}) as one split"
            else:
                what = (
                    f"bytes {first.start}–{first.end - 1} of {first.name}: a split is only a range of bytes"
                )
                what += ", and may cut through a record"
            self._tell(f"{lane.name} is given {what}.", lane.nodes("Split"))
        self._bring(self.diagram.other_maps)
        self._close(
            f"The input makes {plural(len(maps), 'split')}, and each split gets a map task of its own."
        )

    def _read(self) -> None:
        for lane in self.diagram.maps:
            self._failures(lane)
            if not lane.nodes("Read"):
                text = f"{lane.name} reads nothing, because no record belongs to its split."
                self._tell_block(text, lane.columns["Read"][0])
            for node in lane.nodes("Read"):
                if node.kind == "record" and node.ids:
                    id = node.ids[0]
                    place = self.trace.records[id].place
                    source = [n for block in self.diagram.blocks("Split") for n in block.nodes if id in n.ids]
                    text = f"{lane.name} reads {where(id, self.trace)} as the record {spoken(*node.shown)}"
                    if place and place.end > place.piece.end and set(source) - set(lane.nodes("Split")):
                        text += ", going past its split’s end, since the next reader will skip these bytes"
                    self._tell(f"{text}.", [*source, node], Counter(MAP_INPUT_RECORDS=1))
        totals = _total(self.trace.maps, "MAP_INPUT_RECORDS")
        count = plural(totals["MAP_INPUT_RECORDS"], "record")
        self._close(f"The record readers turned the bytes into {count}, each a key and a value.", totals)

    def _map(self) -> None:
        for lane in self.diagram.maps:
            self._calls(lane, "Read", "Map", "MAP_OUTPUT_RECORDS")
        totals = _total(self.trace.maps, "MAP_OUTPUT_RECORDS")
        pairs = plural(sum(task.yielded for task in self.trace.maps), "pair")
        text = f"The mapper was called once for each record, and yielded {pairs}."
        totals.update(_own(self.trace.maps))
        self._close(text, totals)

    def _write(self) -> None:
        for lane in self.diagram.maps:
            part = lane.task.part or "no file"
            text = f"With no reducers nothing is sorted or shuffled: {lane.name} writes straight to {part}."
            self._bring(lane.columns["Write"])
            self._tell(text, lane.nodes("Write"))
        self._finish(self.trace.maps, Counter())

    def _spills(self) -> Iterable[tuple[Lane, Block, Write]]:
        for lane in self.diagram.maps:
            for block in lane.columns[self.phase]:
                if block.subject is not None:
                    yield lane, block, writes(lane.task)[block.subject]

    def _spilled(self) -> Counts:
        return sum(
            (_stored(w) for task in self.trace.maps for w in writes(task) if w.name != "merge"), Counter()
        )

    def _sort(self) -> None:
        combining = bool(self.job.combiner)
        for lane, block, spill in self._spills():
            limit = int(self.job.sort_buffer * self.job.spill_percent)
            why = f"{lane.name}’s next pair takes its buffer to the limit of {plural(limit, 'byte')}"
            if block.subject == len(lane.task.spills) - 1:
                why = f"{lane.name} has no more input"
            text = f"{why}, so it sorts the {plural(spill.given, 'pair')} in the buffer by partition, then by key"
            if combining:
                self._tell_block(f"{text}.", block)
            else:
                self._tell_block(f"{text}, and spills to disk.", block, _stored(spill))
        text = "Each pair now has a partition, the number of its reducer, and each partition is in key order."
        self._close(text, None if combining else self._spilled())

    def _combine(self) -> None:
        for lane, block, spill in self._spills():
            text = (
                f"The combiner is called on each key in {lane.name}’s sorted buffer: {plural(spill.given, 'pair')} "
                f"in, {spill.stored:,} out to disk as {spill.name}."
            )
            if not spill.combined:
                text = f"This pair is larger than {lane.name}’s whole buffer, so it goes to disk uncombined."
            self._tell_block(text, block, _stored(spill))
        totals = self._spilled()
        given, made = plural(totals["COMBINE_INPUT_RECORDS"], "pair"), totals["COMBINE_OUTPUT_RECORDS"]
        self._close(
            f"The combiner turned {given} into {made:,}, before any had to cross the network.", totals
        )

    def _merge(self) -> None:
        for lane in self.diagram.maps:
            for block in lane.columns.get("Merge", []):
                counts, spills = _merged(lane.task), len(lane.task.spills)
                text = f"{lane.name} merges its {spills:,} sorted spills into one file"
                if lane.task.passes:
                    text += f", at most {self.job.merge_factor} at a time"
                if counts["COMBINE_INPUT_RECORDS"]:
                    text += (
                        f"; with {self.job.min_spills_for_combine} or more spills, the combiner runs again"
                    )
                elif self.job.combiner and spills < self.job.min_spills_for_combine:
                    text += (
                        f"; it takes {self.job.min_spills_for_combine} spills for the combiner to run again"
                    )
                self._tell_block(f"{text}.", block, counts)
        text = "Each map task now has one sorted file, with a segment for each reducer."
        self._close(text, sum(map(_merged, self.trace.maps), Counter()))

    def _shuffle(self) -> None:
        for lane in self.diagram.reduces:
            lane.step = len(self.steps)
            self._failures(lane)
            for source in self.diagram.maps:
                segment = source.task.segments[lane.number]
                ids = set(segment.records)
                nodes = [node for node in lane.nodes("Group") if not ids.isdisjoint(node.ids)]
                what = f"{plural(segment.count, 'pair')} in {plural(segment.size, 'byte')}"
                why = "" if segment.count else ", for even an empty segment is fetched"
                text = f"{lane.name} fetches partition {lane.number} from {source.name}: {what}{why}."
                self._tell(text, nodes, Counter(REDUCE_SHUFFLE_BYTES=segment.size))
        self._bring(self.diagram.other_reduces)
        for block in self.diagram.blocks("Group"):
            self._bring(block.nodes)
        totals = _total(self.trace.reduces, "REDUCE_SHUFFLE_BYTES")
        size = plural(totals["REDUCE_SHUFFLE_BYTES"], "byte")
        self._close(f"Every reducer fetched its own partition from every map task: {size} in all.", totals)

    def _group(self) -> None:
        names = "REDUCE_INPUT_GROUPS", "SPILLED_RECORDS"
        alike = "with the same group_key" if self.job.group_key else "with equal keys"
        for lane in self.diagram.reduces:
            counts = _total([lane.task], *names)
            groups = plural(counts["REDUCE_INPUT_GROUPS"], "group")
            text = f"{lane.name} merges what it fetched into key order, and neighbours {alike} make {groups}."
            if not lane.nodes("Group"):
                text = (
                    f"No pair fell in partition {lane.number}, so {lane.name} will write an empty part file."
                )
            self._tell_block(text, lane.columns["Group"][0], counts)
        totals = _total(self.trace.reduces, *names)
        groups = plural(totals["REDUCE_INPUT_GROUPS"], "group")
        self._close(f"The pairs make {groups}, and each group will be one call of the reducer.", totals)

    def _reduce(self) -> None:
        for lane in self.diagram.reduces:
            self._calls(lane, "Group", "Reduce", "REDUCE_OUTPUT_RECORDS")
        totals = _total(self.trace.reduces, "REDUCE_OUTPUT_RECORDS")
        totals.update(_own(self.trace.reduces))
        self._finish(self.trace.reduces, totals)

    def _finish(self, tasks: list[TaskTrace], totals: Counts) -> None:
        read = plural(self.counts["MAP_INPUT_RECORDS"], "input record")
        written = sum(task.yielded for task in tasks)
        parts = plural(sum(len(task.parts) for task in tasks), "part file")
        self._close(f"The job is done: {read} became {plural(written, 'output record')} in {parts}.", totals)

    def _failures(self, lane: Lane) -> None:
        for number, why in enumerate(lane.task.failures[:10]):
            self._tell(
                f"Attempt {number} of {lane.name} fails ({clip(why.rstrip('.'), 520)}), "
                "so its output and counts are thrown away and the task starts again."
            )

    def _calls(self, lane: Lane, before: str, after: str, counter: str) -> None:
        """A step for each call that has a record in the picture."""
        sources, targets = (
            {n.ids[0]: n for n in lane.nodes(c) if n.ids and n.kind != "more"} for c in (before, after)
        )
        for call in lane.task.calls:
            made = [targets[id] for id in call.outputs if id in targets]
            if given := [sources[id] for id in call.inputs if id in sources] or made:
                self._bring(block for block in lane.columns[after] if set(made) & set(block.nodes))
                counted = sum(lane.task.is_counted(id - lane.task.outputs[0]) for id in call.outputs)
                self._tell(self._called(lane, call), given + made, Counter({counter: counted}))

    def _called(self, lane: Lane, call: Call) -> str:
        records = self.trace.records

        def pairs(ids: Ids) -> str:
            return listed(ids, 3, lambda id: spoken(records[id].key, records[id].value)) or "nothing"

        if call.method == "map":
            own = lane.task.mapper is not self.job.mapper
            mapper = f"its input’s own mapper, {name_of(lane.task.mapper)}," if own else "the mapper"
            return f"In {lane.name}, {mapper} gets {pairs(call.inputs)} and yields {pairs(call.outputs)}."
        if call.method == "reduce":
            values = listed(call.inputs, 5, lambda id: spoken(records[id].value))
            key = spoken(records[call.inputs[0]].key)
            return f"{lane.name} gets the key {key} with the values [{values}], and writes {pairs(call.outputs)}."
        when = "before its first" if call.method == "setup" else "after its last"
        return f"{lane.name} calls {call.method}() once, {when} record, and it yields {pairs(call.outputs)}."
