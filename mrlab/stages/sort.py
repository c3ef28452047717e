"""Sorting: order a buffer's records by partition, then by key. Hadoop: MapOutputBuffer.sortAndSpill.

Like Hadoop, we sort small entries that point at the records, and leave the records where they are.
Unlike Hadoop's quicksort, this sort is stable: equal keys stay in the order they were emitted.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from mrlab.errors import MRLabError, blame
from mrlab.io.batch import Batch
from mrlab.io.writables import Writable
from mrlab.stages.buffer import Load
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
    with blame("sort_key"):
        return list(zip(map(sort_key, keys), key_type.plain(keys)))


@contextmanager
def comparing() -> Iterator[None]:
    with blame("sort_key"):
        try:
            yield
        except TypeError as error:
            raise MRLabError(
                f"Keys cannot be ordered: {error}. Have sort_key return one kind of value."
            ) from error


def sort_load(
    load: Load,
    reducers: int = 1,
    partitioner: KeyPartitioner | None = None,
    sort_key: Callable[[Any], Any] | None = None,
) -> list[Iterator[Batch]]:
    """For each partition, its records in order. The load is emptied.

    >>> from mrlab import IntWritable, Text
    >>> load = Load((Text, IntWritable))
    >>> load.add(["c", "b", "a", "c"], [1, 2, 3, 4], [], cost=0)
    >>> [list(partition) for partition in sort_load(load, reducers=2)]
    [[Batch(keys=['a', 'c', 'c'], values=[3, 1, 4])], [Batch(keys=['b'], values=[2])]]
    """
    import numpy as np

    key_type, total = load.types[0], len(load.values)
    key_numbers = np.fromiter(load.key_numbers, np.int64, total)
    values = np.fromiter(load.values, object, total)
    keys = key_type.restore(list(load.numbers))
    load.numbers, load.key_numbers, load.values = {}, [], []

    # Only distinct keys are compared. place[n] is where key number n comes among them.
    with comparing():
        in_order = sorted(range(len(keys)), key=ranks(keys, key_type, sort_key).__getitem__)
    place = np.empty(len(keys), np.int64)
    place[np.fromiter(in_order, np.int64, len(keys))] = np.arange(len(keys))

    if reducers == 1:  # Hadoop asks no partitioner.
        partitions = np.zeros(total, np.int64)
    elif load.partitions:
        partitions = np.array(load.partitions, np.int64)
    else:
        partitions = np.array(_partition_keys(partitioner or HashPartitioner(), keys, key_type, reducers))
        partitions = partitions[key_numbers]

    # An entry is one number with three "digits": partition, key's place, record number.
    entries = np.sort((partitions * len(keys) + place[key_numbers]) * total + np.arange(total))
    bounds = entries.searchsorted(np.arange(reducers + 1) * len(keys) * total).tolist()
    key_array = np.fromiter(keys, object, len(keys))

    def records(start: int, end: int) -> Iterator[Batch]:
        for at in range(start, end, BATCH_RECORDS):
            numbers = entries[at : min(at + BATCH_RECORDS, end)] % total
            yield Batch(key_array[key_numbers[numbers]].tolist(), values[numbers].tolist())

    return [records(bounds[partition], bounds[partition + 1]) for partition in range(reducers)]


def _partition_keys(
    partitioner: KeyPartitioner, keys: list[Any], key_type: Writable, reducers: int
) -> list[int]:
    partitions: list[int] = []
    with blame("partitioner"):
        for at in range(0, len(keys), BATCH_RECORDS):
            partitions += partitioner.partitions(keys[at : at + BATCH_RECORDS], key_type, reducers)
    return partitions
