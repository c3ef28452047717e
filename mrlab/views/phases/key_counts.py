"""How many records each key of a whole input has, and which reducer gets them."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from mrlab import Reducer, TextOutputFormat
from mrlab.runtime import scratch
from mrlab.trace.model import Trace
from mrlab.views.editing import MOST_EDITED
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


class Commonest(Reducer):
    """Stands in for a job's reducer, and keeps only its commonest keys."""

    def run(self, groups: Iterable[Any]) -> Iterator[Any]:
        counted = ((key, sum(1 for _ in values)) for key, values in groups)
        for key, *numbers in _commonest(counted, int(self.context.task_id[2:])):
            yield key, tuple(numbers)


def count_keys(subject: Subject) -> KeyCounts:
    """Before any combiner. A run that was not followed record by record is run again, to count."""
    is_small = subject.given.trace.complete if subject.given else subject.size() <= MOST_EDITED
    if is_small and (trace := subject.run().trace).complete:
        return _from_trace(trace)
    counting = subject.job.replace(
        reducer=Commonest, combiner=None, group_key=None, output_types=None, output_format=TextOutputFormat()
    )
    run = counting.run(subject.inputs, trace=False)
    keys = [Placed(key, *numbers) for key, numbers in run.records()]
    scratch.remove(run.output.parent)
    subject.first.check(run)
    totals = [task.counters["REDUCE_INPUT_RECORDS"] for task in run.trace.reduces]
    return _ranked(keys, run.counters["REDUCE_INPUT_GROUPS"], totals, run.trace)


def _from_trace(trace: Trace) -> KeyCounts:
    made = [record for record in trace.records if record.stage == "mapper"]
    counts = Counter((record.partition or 0, repr(record.key)) for record in made)
    # The reducers have the keys in order, unless a combiner dropped some.
    in_order = [trace.records[id] for task in trace.reduces for id in task.inputs] + made
    counted: list[list[tuple[Any, int]]] = [[] for _ in trace.reduces]
    for (partition, text), key in {(r.partition or 0, repr(r.key)): r.key for r in in_order}.items():
        counted[partition].append((key, counts[partition, text]))
    keys = [placed for partition, some in enumerate(counted) for placed in _commonest(some, partition)]
    return _ranked(keys, len(counts), [sum(count for _, count in some) for some in counted], trace)


def _commonest(counted: Iterable[tuple[Any, int]], partition: int) -> list[Placed]:
    def following(last: Placed, pair: tuple[Any, int]) -> Placed:
        return Placed(pair[0], partition, pair[1], last.start + last.records)

    placed = accumulate(counted, following, initial=Placed(None, partition, 0, 0))
    return heapq.nlargest(KEPT_KEYS, (one for one in placed if one.records), lambda one: one.records)


def _ranked(keys: list[Placed], distinct: int, totals: list[int], trace: Trace) -> KeyCounts:
    key_type = trace.map_output_types[0] if trace.map_output_types else None
    return KeyCounts(sorted(keys, key=lambda one: (-one.records, label(one.key))), distinct, totals, key_type)
