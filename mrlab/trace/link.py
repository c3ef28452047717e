"""From the logged streams of a run to numbered records with parents."""

from collections import defaultdict, deque
from typing import Any

from mrlab.io.batch import Batch, Pair
from mrlab.trace.model import Call, Ids, Record
from mrlab.trace.recorder import Calls, Log, Move

Where = tuple[str, int]


class Links:
    """Every sort and merge is stable, so the n-th of several equal records going in is the n-th coming out."""

    def __init__(self, logs: dict[str, Log]) -> None:
        self.records: list[Record] = []
        self.inputs: dict[str, Ids] = defaultdict(list)
        self.outputs: dict[str, Ids] = defaultdict(list)
        self.calls: dict[str | Where, list[Call]] = defaultdict(list)
        self.sorted: dict[Where, Ids] = defaultdict(list)
        self.stored: dict[Where, Ids] = defaultdict(list)
        self.last_group: Ids = []
        self._plain: dict[int, Pair] = {}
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
        ids = [waiting[record].popleft() for record in move.records]
        for id in ids:
            self.records[id].partition = move.partition
        self._where = move.name, move.partition
        self.sorted[self._where] = self.stored[self._where] = ids

    def _queues(self, ids: Ids) -> dict[Pair, deque[int]]:
        queues: dict[Pair, deque[int]] = defaultdict(deque)
        for id in ids:
            queues[self._plain[id]].append(id)
        return queues

    def _call(self, task: str, run: Calls) -> None:
        stage = run.emitter.stage
        if stage == "mapper":
            groups = [[self._new("read", task, key, value, place=place)] for key, value, place in run.inputs]
        else:
            ids = iter(self.sorted[self._where])
            groups = [[next(ids) for _ in range(size)] for size in run.inputs]
            self.last_group = groups[-1] if groups else []
        inputs = [id for group in groups for id in group]

        pairs: Any = Batch.of(run.outputs)
        if types := run.emitter.types:
            pairs = zip(types[0].restore(pairs.keys), types[1].restore(pairs.values))
        partition = None if stage == "mapper" else self._where[1]
        outputs = [self._new(stage, task, *pair, partition=partition) for pair in pairs] if types else []
        self._plain.update(zip(outputs, run.outputs))

        bounds = [0, *run.starts, len(outputs) if run.end is None else run.end, len(outputs)]
        methods = ["setup", *["map" if stage == "mapper" else "reduce"] * len(groups), "cleanup"]
        calls = self.calls[self._where if stage == "combiner" else task]
        for method, parents, start, end in zip(methods, [[], *groups, inputs], bounds, bounds[1:]):
            for id in outputs[start:end]:
                self.records[id].parents = parents
            if start < end or method not in ("setup", "cleanup"):
                calls.append(Call(method, parents, outputs[start:end]))

        if stage == "combiner":
            self.stored[self._where] = outputs
        else:
            self.inputs[task], self.outputs[task] = inputs, outputs
            self._buffered = self._queues(outputs)

    def _new(self, stage: str, task: str, key: Any, value: Any, **facts: Any) -> int:
        self.records.append(Record(len(self.records), stage, task, key, value, **facts))
        return len(self.records) - 1
