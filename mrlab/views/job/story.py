"""The steps of a run, each with one sentence, the nodes that it brings in, and the counters after it.

Tasks run side by side, and each passes a record on as soon as it has one. The story takes a phase at
a time instead. A phase's last step sums it up, and counts whatever was too much to draw.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from mrlab.errors import plural
from mrlab.job.run import Run
from mrlab.runtime.counters import FRAMEWORK
from mrlab.trace.model import Call, Ids, TaskTrace
from mrlab.views.job.files import where
from mrlab.views.job.model import Block, Diagram, Lane, Node
from mrlab.views.text import clip, listed, spoken, task_name, visible
from mrlab.views.writes import Write, writes

MOST_OWN_COUNTERS = 8
Counts = Mapping[str, int]
Events = Iterator[tuple[str, list[Node], Counts]]
"""What one task does in a phase. Each has a sentence, the nodes to look at, and what it adds to the counters."""

_PHASES = {
    "Split": ([], "Each split gets a map task of its own."),
    "Read": (["MAP_INPUT_RECORDS"], "The record readers made records of the bytes, each a key and a value."),
    "Map": (["MAP_OUTPUT_RECORDS"], "The mapper was called once for each record."),
    "Sort": (["SPILLED_RECORDS"], "Pairs now stand by partition, their reducer’s number, then by key."),
    "Combine": (["COMBINE_INPUT_RECORDS", "COMBINE_OUTPUT_RECORDS"], "Only what the combiner made goes on."),
    "Merge": ([], "Each map task now has one sorted file, with a segment for each reducer."),
    "Shuffle": (["REDUCE_SHUFFLE_BYTES"], "Every reducer fetched its own partition from every map task."),
    "Group": (["REDUCE_INPUT_GROUPS", "SPILLED_RECORDS"], "Each group will be one call of the reducer."),
    "Reduce": (["REDUCE_OUTPUT_RECORDS"], ""),
    "Write": ([], ""),
}  # fmt: skip
"""The counters that each phase moves, and the sentence that ends it."""


def _stored(write: Write) -> Counter[str]:
    """What this write adds to the counters."""
    combined = {"COMBINE_INPUT_RECORDS": write.given, "COMBINE_OUTPUT_RECORDS": write.stored}
    return Counter(SPILLED_RECORDS=write.stored, **combined if write.combined else {})


class Story:
    def __init__(self, run: Run, diagram: Diagram) -> None:
        self.job, self.trace, self.diagram = run.job, run.drawn_trace, diagram
        names = [name for phase in diagram.phases for name in _PHASES[phase][0]]
        own = sorted(f"{group}: {name}" for group, name in run.counters if group != FRAMEWORK)
        self.counters = {name: name.replace("_", " ").capitalize() for name in names}
        """The counters to show, each with the name that Hadoop prints."""
        self.counters |= {name: clip(visible(name), 260) for name in own[:MOST_OWN_COUNTERS]}
        self.steps: list[dict[str, Any]] = []
        self.counts: Counter[str] = Counter()
        self.appears: dict[Node | Block, int] = {}
        """The step at which each thing comes into the picture."""
        self._bring([*diagram.blocks("Split"), *diagram.column("Split"), *diagram.other_maps])
        files, size = self.trace.files, plural(sum(file.size for file in self.trace.files), "byte")
        self._tell("Split", f"The input is {plural(len(files), 'file')} of {size} in all, not yet read.", [])
        for phase in diagram.phases:
            is_reducing, before = phase in ("Shuffle", "Group", "Reduce"), self.counts.copy()
            for lane in diagram.reduces if is_reducing else diagram.maps:
                for why in lane.task.failures[:4] if phase in ("Read", "Shuffle") else []:
                    lost = "Its output and counts are thrown away, and the task starts again."
                    self._tell(
                        phase, f"{task_name(lane.task.id)} fails: {clip(why, 420).rstrip('.')}. {lost}", []
                    )
                for text, nodes, added in getattr(self, f"_{phase.lower()}")(lane, task_name(lane.task.id)):
                    self.counts.update(added)
                    self._tell(phase, text, nodes)
            self.counts = before
            for task in self.trace.reduces if is_reducing else self.trace.maps:
                self.counts.update(self._counted(phase, task))
            fetched = diagram.column("Group") + diagram.other_reduces if phase == "Shuffle" else []
            self._bring([*diagram.blocks(phase), *diagram.column(phase), *fetched])
            self._tell(phase, _PHASES[phase][1] or self._ending(), [])

    def _tell(self, phase: str, text: str, nodes: list[Node]) -> None:
        if phase.lower() in self.job.stages:  # The rest of the sentence says what a sound stage does.
            text = f"Drawn as your own {phase.lower()} did it. By the rules: {text}"
        holding = [block for block in self.diagram.blocks(phase) if set(nodes) & set(block.nodes)]
        self._bring([*nodes, *holding])
        text, numbers = visible(text[0].upper() + text[1:]), [node.number for node in nodes]
        counts = [f"{self.counts[name]:,}" for name in self.counters]
        self.steps.append({"phase": phase, "text": text, "nodes": numbers, "counts": counts})

    def _bring(self, things: list[Node | Block]) -> None:
        for thing in things:
            self.appears.setdefault(thing, len(self.steps))

    def _counted(self, phase: str, task: TaskTrace) -> Counts:
        """All that a task adds to the counters in a phase."""
        if phase == ("Combine" if self.job.combiner else "Sort"):
            return sum(map(_stored, writes(task)[: len(task.spills)]), Counter())
        if phase == "Merge":
            passes = Counter(SPILLED_RECORDS=sum(done.count for done in task.passes))
            return sum(map(_stored, writes(task)[len(task.spills) :]), passes)
        counts = {name: task.counters[name] for name in _PHASES[phase][0] if phase != "Sort"}
        if phase in ("Map", "Reduce"):  # A task reports the learner's own counters when it ends.
            counts |= {f"{g}: {name}": n for (g, name), n in task.counters.items() if g != FRAMEWORK}
        return counts

    def _ending(self) -> str:
        writers = self.trace.reduces or self.trace.maps
        read = plural(self.counts["MAP_INPUT_RECORDS"], "input record")
        written = plural(sum(task.yielded for task in writers), "output record")
        parts = plural(sum(len(task.parts) for task in writers), "part file")
        return f"The job is done: {read} became {written} in {parts}."

    def _split(self, lane: Lane, name: str) -> Events:
        match lane.task.pieces:
            case [piece] if (piece.path, piece.length) in ((one.path, one.size) for one in self.trace.files):
                what = f"all of {piece.name} ({plural(piece.length, 'byte')}) as one split"
            case [piece]:
                what = f"bytes {piece.start}–{piece.end - 1} of {piece.name}: "
                what += "a split is only a range of bytes, and may cut through a record"
            case pieces:
                what = f"{plural(len(pieces), 'piece')} of files, packed into one split to save starting more tasks"
        yield f"{name} is given {what}.", lane.nodes("Split"), {}

    def _read(self, lane: Lane, name: str) -> Events:
        if not lane.nodes("Read"):
            yield f"{name} reads nothing, because no record belongs to its split.", [], {}
        for node in lane.nodes("Read"):
            if node.place and node.ids:
                source = [one for one in self.diagram.column("Split") if node.ids[0] in one.ids]
                text = f"{name} reads {where(node.ids[0], self.trace)} as the record {spoken(*node.shown)}"
                if node.place.end > node.place.piece.end and set(source) - set(lane.nodes("Split")):
                    text += ", going past its split’s end, since the next reader will skip these bytes"
                yield f"{text}.", [*source, node], {"MAP_INPUT_RECORDS": 1}

    def _map(self, lane: Lane, name: str) -> Events:
        return self._calls(lane, "Read", "Map", "MAP_OUTPUT_RECORDS")

    def _write(self, lane: Lane, name: str) -> Events:
        part = lane.task.part or "no file"
        text = f"With no reducers nothing is sorted or shuffled: {name} writes straight to {part}."
        yield text, lane.nodes("Write"), {}

    def _sort(self, lane: Lane, name: str) -> Events:
        limit = plural(int(self.job.sort_buffer * self.job.spill_percent), "byte")
        for block, spill in _spills(lane, "Sort"):
            why = f"{name}’s next pair takes its buffer to the limit of {limit}"
            if block.subject == len(lane.task.spills) - 1:
                why = f"{name} has no more input"
            text = f"{why}, so it sorts the {plural(spill.given, 'pair')} in the buffer by partition, then by key"
            if self.job.combiner:
                yield f"{text}.", block.nodes, {}
            else:
                yield f"{text}, and spills to disk.", block.nodes, _stored(spill)

    def _combine(self, lane: Lane, name: str) -> Events:
        for block, spill in _spills(lane, "Combine"):
            counts = f"{plural(spill.given, 'pair')} in, {spill.stored:,} out to disk as {spill.name}"
            text = f"The combiner is called on each key in {name}’s sorted buffer: {counts}."
            if not spill.combined:
                text = f"This pair is larger than {name}’s whole buffer, so it goes to disk uncombined."
            yield text, block.nodes, _stored(spill)

    def _merge(self, lane: Lane, name: str) -> Events:
        counts, spills = self._counted("Merge", lane.task), len(lane.task.spills)
        least = self.job.min_spills_for_combine
        text = f"{name} merges its {spills:,} sorted spills into one file"
        if lane.task.passes:
            text += f", at most {self.job.merge_factor} at a time"
        if counts["COMBINE_INPUT_RECORDS"]:
            text += f"; with {least} or more spills, the combiner runs again"
        elif self.job.combiner and spills < least:
            text += f"; it takes {least} spills for the combiner to run again"
        if spills > 1:
            yield f"{text}.", lane.nodes("Merge"), counts

    def _shuffle(self, lane: Lane, name: str) -> Events:
        for source in (one.task for one in self.diagram.maps):
            segment = source.segments[lane.task.number]
            ids = set(segment.records)
            what = f"{plural(segment.count, 'pair')} in {plural(segment.size, 'byte')}"
            why = "" if segment.count else ", for even an empty segment is fetched"
            yield (
                f"{name} fetches partition {segment.partition} from {task_name(source.id)}: {what}{why}.",
                [node for node in lane.nodes("Group") if not ids.isdisjoint(node.ids)],
                {"REDUCE_SHUFFLE_BYTES": segment.size},
            )

    def _group(self, lane: Lane, name: str) -> Events:
        alike = "with the same group_key" if self.job.group_key else "with equal keys"
        groups = plural(lane.task.counters["REDUCE_INPUT_GROUPS"], "group")
        text = f"{name} merges what it fetched into key order, and neighbours {alike} make {groups}."
        if not lane.nodes("Group"):
            text = f"No pair fell in partition {lane.task.number}, so {name} will write an empty part file."
        yield text, lane.nodes("Group"), self._counted("Group", lane.task)

    def _reduce(self, lane: Lane, name: str) -> Events:
        return self._calls(lane, "Group", "Reduce", "REDUCE_OUTPUT_RECORDS")

    def _calls(self, lane: Lane, before: str, after: str, counter: str) -> Events:
        """A step for each call that has a record in the picture."""
        nodes = lane.nodes(before) + lane.nodes(after)
        drawn = {node.ids[0]: node for node in nodes if node.ids and node.kind != "more"}
        for call in lane.task.calls:
            if nodes := [drawn[id] for id in call.inputs + call.outputs if id in drawn]:
                counted = sum(lane.task.is_counted(id - lane.task.outputs[0]) for id in call.outputs)
                yield self._called(task_name(lane.task.id), call), nodes, {counter: counted}

    def _called(self, name: str, call: Call) -> str:
        records = self.trace.records

        def pairs(ids: Ids) -> str:
            return listed(ids, 3, lambda id: spoken(records[id].key, records[id].value)) or "nothing"

        if call.method == "map":
            return f"In {name}, the mapper gets {pairs(call.inputs)} and yields {pairs(call.outputs)}."
        if call.method == "reduce":
            values = listed(call.inputs, 5, lambda id: spoken(records[id].value))
            key = spoken(records[call.inputs[0]].key)
            return f"{name} gets the key {key} with the values [{values}], and writes {pairs(call.outputs)}."
        when = "before its first" if call.method == "setup" else "after its last"
        return f"{name} calls {call.method}() once, {when} record, and it yields {pairs(call.outputs)}."


def _spills(lane: Lane, phase: str) -> list[tuple[Block, Write]]:
    return [pair for pair in zip(lane.columns[phase], writes(lane.task)) if pair[0].subject is not None]
