"""From the logged streams of a run to numbered records with parents."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from mrlab.io.writables import Types
from mrlab.runtime.task import few_collections
from mrlab.stages import Pair
from mrlab.trace.model import Call, Ids, Record

Where = tuple[str, int]


@dataclass
class Calls:
    """One run of a mapper, combiner or reducer. Logged pairs are frozen."""

    role: str
    types: Types | None = None
    inputs: list[Any] = field(default_factory=list)
    """For each call, a mapper's (key, value, place), or the pairs of a group."""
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
    records: list[Pair] = field(default_factory=list)


Log = list[Calls | Move]


class Links:
    """Every sort and merge is stable, so the n-th of several equal records going in is the n-th coming out."""

    @few_collections()
    def __init__(self, logs: dict[str, Log]) -> None:
        self.records: list[Record] = []
        self.inputs: dict[str, Ids] = defaultdict(list)
        self.outputs: dict[str, Ids] = defaultdict(list)
        self.calls: dict[str | Where, list[Call]] = defaultdict(list)
        self.sorted: dict[Where, Ids] = defaultdict(list)
        self.stored: dict[Where, Ids] = defaultdict(list)
        self.last_group: Ids = []
        self._frozen: list[Any] = []
        self._buffered = self._queues([])
        for task, log in logs.items():
            for entry in log:
                if isinstance(entry, Move):
                    self._move(entry)
                else:
                    self._call(task, entry)

    def _move(self, move: Move) -> None:
        waiting = self._buffered
        if move.sources is not None:
            waiting = self._queues([id for name in move.sources for id in self.stored[name, move.partition]])
        ids = _taken(waiting, move.records)
        for id in ids:
            self.records[id].partition = move.partition
        self._where = move.name, move.partition
        self.sorted[self._where] = self.stored[self._where] = ids

    def _queues(self, ids: Ids) -> dict[Pair, Ids]:
        queues: dict[Pair, Ids] = defaultdict(list)
        for id in reversed(ids):  # The front of a queue is the end of its list.
            queues[self._frozen[id]].append(id)
        return queues

    def _call(self, task: str, run: Calls) -> None:
        stage, records = run.role, self.records
        if stage == "mapper":
            groups = [[len(records) + number] for number in range(len(run.inputs))]
            records += (
                Record(id, "read", task, k, v, place=at) for (id,), (k, v, at) in zip(groups, run.inputs)
            )
            self._frozen += [None] * len(groups)
        else:
            waiting = self._queues(self.sorted[self._where])
            groups = [_taken(waiting, group) for group in run.inputs]
            self.last_group = groups[-1] if groups else []
        inputs = [id for group in groups for id in group]

        types: Any = run.types
        partition = None if stage == "mapper" else self._where[1]
        outputs = list(range(len(records), len(records) + len(run.outputs)))
        self._frozen += run.outputs

        bounds = [0, *run.starts, len(outputs) if run.end is None else run.end, len(outputs)]
        methods = ["setup", *["map" if stage == "mapper" else "reduce"] * len(groups), "cleanup"]
        calls = self.calls[self._where if stage == "combiner" else task]
        for method, parents, start, end in zip(methods, [[], *groups, inputs], bounds, bounds[1:]):
            for id, (key, value) in zip(outputs[start:end], run.outputs[start:end]):
                records.append(
                    Record(id, stage, task, types[0].thaw(key), types[1].thaw(value), parents, partition)
                )
            if start < end or method not in ("setup", "cleanup"):
                calls.append(Call(method, parents, outputs[start:end]))

        if stage == "combiner":
            self.stored[self._where] = outputs
        else:
            self.inputs[task], self.outputs[task] = inputs, outputs
            self._buffered = self._queues(outputs)


def _taken(waiting: dict[Pair, Ids], records: list[Pair]) -> Ids:
    """The last of equal records stays in its queue, as a learner's own stage may give it more than once."""
    queues = filter(None, map(waiting.get, records))
    return [queue.pop() if len(queue) > 1 else queue[0] for queue in queues]
