"""A watch that logs every stream of a run. It only copies; `link` works out the lineage, if asked."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from mrlab.errors import TaskError, brief
from mrlab.io.batch import Batch, Pair
from mrlab.io.segments import Segment
from mrlab.io.writables import Types
from mrlab.runtime.context import Context
from mrlab.runtime.watch import Sample, Watch
from mrlab.stages.emit import Emitter
from mrlab.stages.values import EXPIRED, KeyedValues


@dataclass
class Calls:
    """One run of a mapper, combiner or reducer."""

    emitter: Emitter
    inputs: list[Any] = field(default_factory=list)
    """For each call, a mapper's (key, value, place), or the size of a group."""
    starts: list[int] = field(default_factory=list)
    """For each call, how many pairs had been yielded before it."""
    end: int | None = None
    """How many pairs had been yielded when the inputs ran out."""
    outputs: list[Pair] = field(default_factory=list)


@dataclass
class Move:
    """Records on their way to a segment, from the segments named or else from the sort buffer."""

    name: str
    partition: int
    sources: list[str] | None
    types: Types
    records: list[Pair] = field(default_factory=list)


Log = list[Calls | Move]


class Recorder(Watch):
    """Gives up, and lets the job run on, once it has seen `limit` records."""

    def __init__(self, limit: float) -> None:
        self.room = limit
        self.logs: dict[str, Log] = {}

    @property
    def careful(self) -> bool:  # type: ignore[override]
        return self.room >= 0

    def begin(self, context: Context) -> list[Sample]:
        self.log = self.logs[context.task_id] = []  # An earlier attempt's log is dropped.
        return super().begin(context)

    def inputs(self, inputs: Iterator[Pair], emitter: Emitter) -> Iterator[Pair]:
        self.log.append(calls := Calls(emitter))
        return self._pulled(super().inputs(inputs, emitter), calls)

    def _pulled(self, inputs: Iterator[Pair], calls: Calls) -> Iterator[Pair]:
        for key, value in inputs:
            if not self._has_room(1):
                yield key, value
                yield from inputs
                return
            calls.starts.append(calls.emitter.count)
            if calls.emitter.stage == "mapper":
                calls.inputs.append((key, value, self.context.cursor.place()))
                yield key, value
            else:
                pairs = list(value.with_keys())
                calls.inputs.append(len(pairs))
                yield key, (values := KeyedValues.of(pairs))
                values._items = EXPIRED
        calls.end = calls.emitter.count

    def outputs(self, batches: Iterator[Batch], emitter: Emitter) -> Iterator[Batch]:
        calls = self.log[-1]
        assert isinstance(calls, Calls)
        return self._copied(super().outputs(batches, emitter), calls.outputs, emitter)

    def moved(
        self, batches: Iterator[Batch], types: Types, to: Segment, sources: Iterable[Segment] | None = None
    ) -> Iterator[Batch]:
        names = None if sources is None else [source.name for source in sources]
        self.log.append(move := Move(to.name, to.partition, names, types))
        return self._copied(batches, move.records, move)

    def _copied(self, batches: Iterator[Batch], copy: list[Pair], typed: Any) -> Iterator[Batch]:
        for batch in batches:
            if self._has_room(len(batch.keys)):
                copy += zip(typed.types[0].plain(batch.keys), typed.types[1].plain(batch.values))
            yield batch

    def _has_room(self, records: int) -> bool:
        self.room -= records
        return self.room >= 0

    def locate(self, error: TaskError) -> str:
        if not (self.careful and error.record):
            return ""
        from mrlab.trace.link import Links

        links = Links(self.logs)
        task = self.context.task_id
        if error.stage == "partitioner":
            made = (links.records[id] for id in links.outputs[task])
            ids = [record.id for record in made if brief((record.key, record.value)) == error.record]
        elif error.stage in ("sort_key", "group_key"):
            made = (record for record in links.records if record.stage != "read")
            ids = [record.id for record in made if f"key {brief(record.key)}" == error.record]
        else:
            ids = links.last_group
        while ids and not (place := links.records[ids[0]].place):
            ids = links.records[ids[0]].parents
        return f"{place.piece.name}, offset {place.start}" if ids and place else ""
