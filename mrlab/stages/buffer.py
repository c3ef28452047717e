"""The sort buffer: hold a map task's output in memory until it is time to spill it to disk.

Hadoop: MapOutputBuffer. Not shown: Hadoop's buffer is a ring that the mapper goes on filling during
a spill, which shifts the end of each later spill by a few records.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from mrlab.io.batch import Batch
from mrlab.io.columns import column_for
from mrlab.io.writables import Types

BOOKKEEPING = 16
"""Bytes that Hadoop keeps beside each record: its partition, and where its key and value lie."""


class Load:
    """The records of one spill, in the order they were emitted."""

    def __init__(self, types: Types) -> None:
        self.types = types
        self.keys, self.values = column_for(types[0]), column_for(types[1])
        self.count = 0
        self.partitions: list[int] = []
        """Each record's partition, unless its key will decide."""
        self.used = 0
        self.is_full = False

    def add(self, keys: list[Any], values: list[Any], partitions: list[int], cost: int) -> None:
        self.keys.extend(keys)
        self.values.extend(values)
        self.count += len(keys)
        self.partitions += partitions
        self.used += cost


def fill_buffer(
    batches: Iterable[Batch],
    types: Types,
    size: int,
    spill_percent: float = 0.8,
    partition: Callable[[Batch], list[int]] = lambda batch: [],
) -> Iterator[Load]:
    """Yield the buffer's load whenever a record arrives to find it at its limit, and at the end.

    Each record below costs 2 + 4 + 16 bytes, and the limit is 80 of the 100:

    >>> from mrlab import IntWritable, Text
    >>> [load.used for load in fill_buffer([Batch(list("abcde"), [1] * 5)], (Text, IntWritable), 100)]
    [66, 44]
    """
    limit = int(size * spill_percent)
    load = Load(types)
    for batch in batches:
        keys, values = batch
        partitions = partition(batch)
        costs = types[0].sizes(keys) + types[1].sizes(values) + BOOKKEEPING
        if load.used + (cost := int(costs.sum())) < limit:
            load.add(keys, values, partitions, cost)
            continue
        # The limit falls inside this batch. before[i] is the cost of the records before record i.
        before = [0, *costs.cumsum().tolist()]
        start = 0
        while start < len(keys):
            empty_at = before[start] - load.used
            finds_limit = bisect_left(before, empty_at + limit - BOOKKEEPING, start)
            cannot_fit = bisect_right(before, empty_at + size, start) - 1
            end = max(min(finds_limit, cannot_fit), start if load.count else start + 1)
            load.add(keys[start:end], values[start:end], partitions[start:end], before[end] - before[start])
            if end < len(keys):
                load.is_full = True
                yield load
                load = Load(types)
            start = end
    if load.count:
        yield load
