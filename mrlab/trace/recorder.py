"""A watch that logs every stream of a run. It only copies; `link` works out the lineage, if asked."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from itertools import chain
from typing import Any

from mrlab.errors import TaskError, brief
from mrlab.io.segments import Segment
from mrlab.io.writables import Types
from mrlab.runtime.context import Context
from mrlab.runtime.values import RecordValues, lend
from mrlab.runtime.watch import Sample, Watch
from mrlab.stages import Pair
from mrlab.stages.sort import records_of
from mrlab.trace.link import Calls, Links, Log, Move

RECORD_COST = 100
"""About how many bytes Python needs for a logged record, beyond the record's own."""


class Recorder(Watch):
    """Gives up, and lets the job run on, once its logs would take more than `room` bytes."""

    def __init__(self, room: float) -> None:
        self.room = room
        self.logs: dict[str, Log] = {}

    @property
    def complete(self) -> bool:
        return self.room >= 0

    def begin(self, context: Context) -> list[Sample]:
        self.log = self.logs[context.task_id] = []  # An earlier attempt's log is dropped.
        return super().begin(context)

    def inputs(self, role: str, inputs: Iterator[Pair]) -> Iterator[Pair]:
        self.calls = Calls(role)
        self.log.append(self.calls)
        if role == "mapper":
            return self._read(super().inputs(role, inputs), self.calls)
        return lend(self._grouped(inputs, self.calls, self.types), RecordValues)

    def _read(self, records: Iterator[Pair], calls: Calls) -> Iterator[Pair]:
        for key, value in records:
            if self.complete:
                place = self.context.cursor.place()
                self._spend(len(value) if isinstance(value, str | bytes) else 0)
                calls.starts.append(len(calls.outputs))
                kept = (
                    value if isinstance(value, str | bytes) else deepcopy(value)
                )  # The mapper may change it.
                calls.inputs.append((key, kept, place))
            yield key, value
        calls.end = len(calls.outputs)

    def _grouped(self, groups: Iterator[Pair], calls: Calls, types: Types) -> Iterator[Pair]:
        for key, values in groups:
            records = values.with_keys()
            if self.complete:  # A group is logged whole, even if the reducer leaves some of it unread.
                calls.starts.append(len(calls.outputs))
                calls.inputs.append(logged := list[Pair]())
                records = chain(list(self._while_room(records, logged, types)), records)
            yield key, records
        calls.end = len(calls.outputs)

    def outputs(self, role: str, records: Iterator[Any], collector: Any) -> Iterator[Any]:
        calls, records = self.calls, super().outputs(role, records, collector)
        for record in records:
            calls.types = collector.types
            self._copy(record, calls.outputs, collector.types)
            yield record

    def sorted(self, items: Iterable[tuple[Any, list[Any]]], types: Types, to: Segment) -> Iterable[Any]:
        move = self._move(to, None, types)
        if self.complete:
            for record in records_of(items := list(items)):
                self._copy(record, move.records, types)
        return items

    def merged(
        self, records: Iterator[Pair], types: Types, to: Segment, sources: list[Segment] | None
    ) -> Iterator[Pair]:
        move = self._move(to, None if sources is None else [source.name for source in sources], types)
        return chain(self._while_room(records, move.records, types), records)

    def _move(self, to: Segment, sources: list[str] | None, types: Types) -> Move:
        self.types = types
        self.log.append(move := Move(to.name, to.partition, sources))
        return move

    def _while_room(self, records: Iterator[Pair], copy: list[Pair], types: Types) -> Iterator[Pair]:
        while self.complete and (record := next(records, None)):
            self._copy(record, copy, types)
            yield record

    def _copy(self, record: Any, copy: list[Pair], types: Types) -> None:
        if self.complete:
            key, value = record[:2]
            copy.append((types[0].freeze(key), types[1].freeze(value)))
            self._spend(types[0].size(key) + types[1].size(value))

    def _spend(self, size: int) -> None:
        self.room -= RECORD_COST + size

    def locate(self, error: TaskError) -> str:
        if not (self.complete and error.record):
            return ""
        links = Links(self.logs)
        if error.stage in ("sort_key", "group_key"):
            made = (record for record in links.records if record.stage != "read")
            ids = [record.id for record in made if f"key {brief(record.key)}" == error.record]
        else:
            ids = links.last_group
        while ids and not (place := links.records[ids[0]].place):
            ids = links.records[ids[0]].parents
        return f"{place.piece.name}, offset {place.start}" if ids and place else ""
