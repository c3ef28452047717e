"""Sorting: order a buffer's records by partition, then by key. Hadoop: MapOutputBuffer.sortAndSpill.

Like Hadoop, we sort small entries that point at the records, and leave the records where they are.
Unlike Hadoop's quicksort, this sort is stable: equal keys stay in the order they were emitted.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cmp_to_key
from typing import Any

from mrlab.errors import TaskError, blame, first_line
from mrlab.io.batch import Batch
from mrlab.io.ordering import ordering
from mrlab.io.strings import Array
from mrlab.io.writables import Writable
from mrlab.stages.buffer import Load
from mrlab.stages.calls import apply_to_keys
from mrlab.stages.partition import HashPartitioner, KeyPartitioner

BATCH_RECORDS = 4096


def ranks(keys: list[Any], key_type: Writable, sort_key: Callable[[Any], Any] | None = None) -> list[Any]:
    """What is compared in place of each key. Where `sort_key` ties, the whole key decides.

    >>> from mrlab import Text
    >>> ranks(["bee", "ox"], Text, sort_key=len)
    [(3, 'bee'), (2, 'ox')]
    """
    if sort_key is None:
        return key_type.plain(keys)
    results = apply_to_keys(sort_key, keys, "sort_key")
    if results and type(results[0]).__eq__ is object.__eq__:  # type: ignore[comparison-overlap]
        # A class with only __lt__ would hide its ties from the tuples below.
        results = list(map(cmp_to_key(_compare), results))
    return list(zip(results, key_type.plain(keys)))


def _compare(a: Any, b: Any) -> int:
    return 0 if a is b else (b < a) - (a < b)


@contextmanager
def comparing(sort_key: Callable[[Any], Any] | None) -> Iterator[None]:
    try:
        yield
    except TypeError as error:
        failure = TaskError(f"Keys cannot be ordered: {error}. Have sort_key return one kind of value.")
        failure.stage, failure.line = "sort_key", first_line(sort_key)
        raise failure from error


def sort_load(
    load: Load,
    reducers: int = 1,
    partitioner: KeyPartitioner | None = None,
    sort_key: Callable[[Any], Any] | None = None,
) -> list[Iterator[Batch]]:
    """For each partition, its records in order.

    >>> from mrlab import IntWritable, Text
    >>> load = Load((Text, IntWritable))
    >>> load.add(["c", "b", "a", "c"], [1, 2, 3, 4], [], cost=0)
    >>> [list(partition) for partition in sort_load(load, reducers=2)]
    [[Batch(keys=['a', 'c', 'c'], values=[3, 1, 4])], [Batch(keys=['b'], values=[2])]]
    """
    import numpy as np

    key_type, total = load.types[0], load.count
    by_key = load.keys.ordering(np.arange(total))
    # Records are now listed by key: each has its number in the buffer, and its key's place in `keys`.
    numbers, places = by_key.order, by_key.new.cumsum() - 1
    firsts = numbers[by_key.new]
    keys = np.empty(len(firsts), object)
    for at in range(0, len(keys), BATCH_RECORDS):
        keys[at : at + BATCH_RECORDS] = np.fromiter(load.keys.take(firsts[at : at + BATCH_RECORDS]), object)

    if reducers == 1:  # Hadoop asks no partitioner.
        partitions = np.zeros(total, np.int64)
    elif load.partitions:
        partitions = np.array(load.partitions, np.int64)[numbers]
    else:
        partitions = _partition_keys(partitioner or HashPartitioner(), keys, key_type, reducers)[places]

    if sort_key:  # A stable sort, so the keys' own order breaks its ties.
        with comparing(sort_key):
            order = (
                ordering(apply_to_keys(sort_key, keys.tolist(), "sort_key")).places().argsort(kind="stable")
            )
        keys, places = keys[order], order.argsort()[places]

    # An entry is one number with three "digits": partition, key's place, record's number.
    entries = (partitions * len(keys) + places) * total + numbers
    entries.sort()
    bounds = entries.searchsorted(np.arange(reducers + 1) * len(keys) * total).tolist()

    def records(start: int, end: int) -> Iterator[Batch]:
        for at in range(start, end, BATCH_RECORDS):
            rest, numbers = divmod(entries[at : min(at + BATCH_RECORDS, end)], total)
            yield Batch(keys[rest % len(keys)].tolist(), load.values.take(numbers))

    return [records(bounds[partition], bounds[partition + 1]) for partition in range(reducers)]


def _partition_keys(partitioner: KeyPartitioner, keys: Array, key_type: Writable, reducers: int) -> Array:
    import numpy as np

    with blame("partitioner"):
        batches = (keys[at : at + BATCH_RECORDS].tolist() for at in range(0, len(keys), BATCH_RECORDS))
        return np.concatenate([partitioner.partitions(batch, key_type, reducers) for batch in batches])
