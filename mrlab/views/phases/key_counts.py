"""How many records each key of a whole input has, and which reducer gets them."""

import heapq
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from mrlab import HashPartitioner, Reducer, TextOutputFormat
from mrlab.runtime import scratch
from mrlab.views.subject import Subject
from mrlab.views.text import label

KEPT_KEYS = 50
"""For each reducer."""


class Placed(NamedTuple):
    key: Any
    partition: int
    records: int
    start: int
    """How many of its partition's records sort before it."""


class KeyCounts(NamedTuple):
    keys: list[Placed]
    """The commonest first. A key that a partitioner scatters is here once for each partition."""
    distinct: int
    totals: list[int]
    key_type: Any
    partitioner: Any


class Commonest(Reducer):
    """Stands in for a job's reducer, and keeps only its commonest keys."""

    def run(self, groups: Iterable[Any]) -> Iterator[Any]:
        for key, *numbers in heapq.nlargest(KEPT_KEYS, self._placed(groups), lambda one: one.records):
            yield key, tuple(numbers)

    def _placed(self, groups: Iterable[Any]) -> Iterator[Placed]:
        partition, start = int(self.context.task_id[2:]), 0
        for key, values in groups:
            yield Placed(key, partition, records := sum(1 for _ in values), start)
            start += records


def count_keys(subject: Subject) -> KeyCounts:
    """Before any combiner: the job runs with none, and with a reducer that counts."""
    if subject.given and subject.given.trace.complete:
        subject.run()  # The check below then says so if the job no longer gives this run.
    job = subject.job.replace(reducer=Commonest, combiner=None, group_key=None, output_types=None)
    # A learner's own sort, merge or group may be wrong, and would then miscount.
    stages = {name: stage for name, stage in job.stages.items() if name in ("split", "read")}
    run = job.replace(stages=stages, output_format=TextOutputFormat()).run(subject.inputs, trace=False)
    keys = [Placed(key, *numbers) for key, numbers in run.records()]
    keys.sort(key=lambda one: (-one.records, label(one.key)))
    scratch.remove(run.output.parent)
    subject.first.check(run)
    totals = [task.counters["REDUCE_INPUT_RECORDS"] for task in run.trace.reduces]
    key_type, _ = run.trace.map_output_types or (None, None)
    partitioner = job.partitioner or HashPartitioner()
    return KeyCounts(keys, run.counters["REDUCE_INPUT_GROUPS"], totals, key_type, partitioner)
