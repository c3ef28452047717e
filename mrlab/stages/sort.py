"""Sorting: order a buffer's records by partition, then by key. Hadoop: MapOutputBuffer.sortAndSpill.

Like Hadoop, we sort small entries that point at the records, and leave the records where they are.
Unlike Hadoop's quicksort, this sort is stable: equal keys stay in the order they were emitted.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cmp_to_key
from itertools import chain
from typing import Any

from mrlab.errors import TaskError, blame, first_line
from mrlab.io.batch import BATCH_RECORDS, Batch
from mrlab.io.ordering import ordering
from mrlab.io.strings import Array
from mrlab.io.writables import Writable
from mrlab.stages.buffer import Load
from mrlab.stages.calls import apply_to_keys
from mrlab.stages.partition import HashPartitioner, KeyPartitioner


def ranks(keys: list[Any], key_type: Writable, sort_key: Callable[[Any], Any] | None = None) -> list[Any]:
    """What is compared in place of each key. Where `sort_key` ties, the whole key decides.

    >>> from mrlab import Text
    >>> ranks(["bee", "ox"], Text, sort_key=len)
    [(3, 'bee'), (2, 'ox')]
    """
    if sort_key is None:
        return key_type.plain(keys)
    results = _with_equality(apply_to_keys(sort_key, keys, "sort_key"))
    return list(zip(results, key_type.plain(keys)))


def _with_equality(results: list[Any]) -> list[Any]:
    """A class that has only __lt__ would hide its ties from a tuple, which looks for them with ==."""
    if not results or type(results[0]).__eq__ is not object.__eq__:  # type: ignore[comparison-overlap]
        return results

    def compare(a: Any, b: Any) -> int:
        return 0 if a is b else (b < a) - (a < b)

    return list(map(cmp_to_key(compare), results))


@contextmanager
def comparing(sort_key: Callable[[Any], Any] | None) -> Iterator[None]:
    with blame("sort_key"):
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
    # Records are now listed by key. Each has its number in the buffer, and its key's place among the keys.
    numbers, places = by_key.order, by_key.new.cumsum() - 1
    firsts = numbers[by_key.new]  # For each place, a record that has that key.

    if sort_key:  # A stable sort, so the keys' own order breaks its ties.
        results = (apply_to_keys(sort_key, keys, "sort_key") for keys in load.keys.batches(firsts))
        with comparing(sort_key):
            order = ordering(list(chain.from_iterable(results))).places().argsort(kind="stable")
        firsts = firsts[order]
        places = order.argsort()[places]  # This argsort turns each old place into the new one.

    keys = np.fromiter(chain.from_iterable(load.keys.batches(firsts)), object, len(firsts))
    if reducers == 1:  # Hadoop asks no partitioner.
        partitions = np.zeros(total, np.int64)
    elif load.partitions:
        partitions = np.array(load.partitions, np.int64)[numbers]
    else:
        partitions = _partition_keys(partitioner or HashPartitioner(), keys, key_type, reducers)[places]

    # An entry is one number with three "digits". With 10 keys and 100 records, partition 1, place 2 and
    # record 34 make 1234. So sorting the entries sorts by partition, then by key, then by arrival.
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
