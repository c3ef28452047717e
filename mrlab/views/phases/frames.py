"""The records of one phase as a table."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from mrlab.errors import MRLabError, brief, did_you_mean
from mrlab.trace.model import Ids, TaskTrace, Trace
from mrlab.views.writes import writes

if TYPE_CHECKING:
    import pandas

Rows = Iterator[tuple[Any, ...]]
COLUMNS = {
    "split": "task file start length",
    "read": "task file start end key value",
    "map": "task key value",
    "partition": "task partition key value",
    "sort": "task spill partition key value",
    "combine": "task place partition records_in key value",
    "shuffle": "map reducer key value",
    "group": "task key values",
    "reduce": "task key value",
    "output": "part key value",
}


def phase_frame(trace: Trace, phase: str) -> "pandas.DataFrame":
    from mrlab.frame import Frame

    if phase not in COLUMNS:
        hint = did_you_mean(str(phase), COLUMNS) or f" There are {', '.join(COLUMNS)}."
        raise MRLabError(f"No phase is called {brief(phase)}.{hint}")
    if not trace.complete and phase != "split":
        raise MRLabError(
            "This run was too large to follow record by record. Run it with trace=True, "
            "or see its output with run.to_frame()."
        )
    tasks = trace.reduces if phase in ("shuffle", "group", "reduce", "output") else trace.maps
    rows = [row for task in tasks or trace.maps * (phase == "output") for row in _rows(trace, phase, task)]
    return Frame(rows, columns=COLUMNS[phase].split())


def _rows(trace: Trace, phase: str, task: TaskTrace) -> Rows:
    def pairs(ids: Ids, *before: Any) -> Rows:
        return ((*before, trace.records[id].key, trace.records[id].value) for id in ids)

    match phase:
        case "split" if task.split:
            yield from ((task.id, piece.name, piece.start, piece.length) for piece in task.split.pieces)
        case "read":
            for id in task.inputs:
                if place := trace.records[id].place:
                    yield from pairs([id], task.id, place.piece.name, place.start, place.end)
        case "output" if task.routes:
            names = list(task.parts)
            yield from (row for id, at in zip(task.outputs, task.routes) for row in pairs([id], names[at]))
        case "map" | "reduce" | "output":
            yield from pairs(task.outputs, task.part if phase == "output" else task.id)
        case "partition" if trace.reduces:
            for id in task.outputs:
                yield from pairs([id], task.id, trace.records[id].partition)
        case "sort":
            for number, spill in enumerate(task.spills):
                for segment in spill.segments:
                    yield from pairs(segment.sorted, task.id, number, segment.partition)
        case "combine":
            for segment in (one for write in writes(task) for one in write.segments):
                for call in segment.calls:
                    yield from pairs(
                        call.outputs, *segment.name.split("/"), segment.partition, len(call.inputs)
                    )
        case "shuffle":
            for mapper, segment in zip(trace.maps, task.segments):
                yield from pairs(segment.records, mapper.id, task.id)
        case "group":
            for call in task.calls:
                if call.method == "reduce":
                    keys, values = zip(*pairs(call.inputs))
                    yield task.id, keys[0], list(values)
