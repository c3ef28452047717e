"""The records of one phase as a table."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pandas

from mrlab.errors import MRLabError, brief, did_you_mean
from mrlab.frame import Frame
from mrlab.trace.model import Ids, SegmentTrace, Trace

Rows = Iterator[tuple[Any, ...]]


def phase_frame(trace: Trace, phase: str) -> pandas.DataFrame:
    if phase not in PHASES:
        hint = did_you_mean(str(phase), PHASES) or f" There are {', '.join(PHASES)}."
        raise MRLabError(f"No phase is called {brief(phase)}.{hint}")
    if not trace.complete and phase != "split":
        raise MRLabError(
            "This run was too large to follow record by record. Run it with trace=True, "
            "or see its output with run.to_frame()."
        )
    columns, rows = PHASES[phase]
    return Frame(list(rows(trace)), columns=columns.split())


def _pairs(trace: Trace, ids: Ids, *before: Any) -> Rows:
    return ((*before, trace.records[id].key, trace.records[id].value) for id in ids)


def _split(trace: Trace) -> Rows:
    for task in trace.maps:
        for piece in task.split.pieces if task.split else ():
            yield task.id, piece.name, piece.start, piece.length


def _read(trace: Trace) -> Rows:
    for record in trace.records:
        if place := record.place:
            yield record.task, place.piece.name, place.start, place.end, record.key, record.value


def _map(trace: Trace) -> Rows:
    for task in trace.maps:
        yield from _pairs(trace, task.outputs, task.id)


def _partition(trace: Trace) -> Rows:
    for record in trace.records:
        if record.stage == "mapper" and record.partition is not None:
            yield record.task, record.partition, record.key, record.value


def _sort(trace: Trace) -> Rows:
    for task in trace.maps:
        for number, spill in enumerate(task.spills):
            for segment in spill.segments:
                yield from _pairs(trace, segment.sorted, task.id, number, segment.partition)


def combined_segments(trace: Trace) -> Iterable[SegmentTrace]:
    """Every segment that a combiner wrote: each task's spills, then its merged output."""
    for task in trace.maps:
        spilled = [segment for spill in task.spills for segment in spill.segments]
        merged = task.segments if len(task.spills) > 1 else []
        yield from (segment for segment in spilled + merged if segment.combined)


def _combine(trace: Trace) -> Rows:
    for segment in combined_segments(trace):
        for call in segment.calls:
            where = *segment.name.split("/"), segment.partition
            yield from _pairs(trace, call.outputs, *where, len(call.inputs))


def _shuffle(trace: Trace) -> Rows:
    for reducer in trace.reduces:
        for mapper, segment in zip(trace.maps, reducer.segments):
            yield from _pairs(trace, segment.records, mapper.id, reducer.id)


def _group(trace: Trace) -> Rows:
    for task in trace.reduces:
        for call in task.calls:
            if call.method == "reduce":
                records = [trace.records[id] for id in call.inputs]
                yield task.id, records[0].key, [record.value for record in records]


def _reduce(trace: Trace) -> Rows:
    for task in trace.reduces:
        yield from _pairs(trace, task.outputs, task.id)


def _output(trace: Trace) -> Rows:
    for task in trace.reduces or trace.maps:
        yield from _pairs(trace, task.outputs, task.part)


PHASES: dict[str, tuple[str, Callable[[Trace], Rows]]] = {
    "split": ("task file start length", _split),
    "read": ("task file start end key value", _read),
    "map": ("task key value", _map),
    "partition": ("task partition key value", _partition),
    "sort": ("task spill partition key value", _sort),
    "combine": ("task place partition records_in key value", _combine),
    "shuffle": ("map reducer key value", _shuffle),
    "group": ("task key values", _group),
    "reduce": ("task key value", _reduce),
    "output": ("part key value", _output),
}
"""Each phase's columns, and what makes its rows."""
