"""A map task's buffer: what each record is filed under, and how the buffer comes out as sorted partitions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from mrlab.errors import TaskError, as_task_error, blame, brief, first_line
from mrlab.formats.partitioners import HashPartitioner, KeyPartitioner
from mrlab.io.chunks import chunks_of
from mrlab.io.segments import Segment
from mrlab.runtime.collector import Sized
from mrlab.runtime.sorting import Sorter
from mrlab.stages.buffer import Buffer, fill_buffer
from mrlab.stages.partition import deal
from mrlab.stages.sort import records_of

MOST_ITEMS = 1_100_000
"""An item costs Python several hundred bytes, however few it costs Hadoop. More than this many wait on disk."""
HASHED_AT_ONCE = 2**14
SAMPLE = 2**14


class SortBuffer:
    """Where keys repeat, each value is filed under its key: then only distinct keys are hashed and sorted,
    and the combiner finds its groups ready. Otherwise whole pairs are filed, which is less work.

    A learner's partitioner may look at the value, so its answer is part of what a record is filed under.
    """

    def __init__(self, sorter: Sorter) -> None:
        self.sorter, self.job, self.key_type = sorter, sorter.job, sorter.types[0]
        self.partitioner: Any = self.job.partitioner or HashPartitioner()
        # With one reducer, Hadoop asks no partitioner.
        self.asks_each_pair = self.job.reducers > 1 and not isinstance(self.partitioner, KeyPartitioner)
        self.by_key = bool(self.job.combiner)
        """Whether an item is a key with its values, and not a pair."""
        self.filed: Buffer = defaultdict(list)
        self.set_aside: list[list[Segment]] = []

    def fill(self, records: Iterator[Sized]) -> Iterator[int]:
        """Take the records in, and whenever it is time to spill, yield the bytes used."""
        if not (self.by_key or self.asks_each_pair):
            sample = first_few(records)
            distinct = {self.key_type.freeze(key) for key, _, _ in sample}
            self.by_key = len(sample) == SAMPLE and len(distinct) < 0.95 * SAMPLE
            records = chain(sample, records)
        labelled = chain.from_iterable(self._within_memory(self._labelled(records)))
        return fill_buffer(self.filed, labelled, self.job.sort_buffer, self.job.spill_percent)

    def record_count(self) -> int:
        aside = sum(segment.records for segments in self.set_aside for segment in segments)
        return aside + sum(map(len, self.filed.values()))

    def sorted_partitions(self) -> Iterator[Iterable[Any]]:
        earlier, self.set_aside = self.set_aside, []
        for partition, items in enumerate(self.partitions()):
            in_order = self.sorter.sort(items)
            if earlier:
                runs = [segments[partition].read(self.sorter.types) for segments in earlier]
                in_order = self.sorter.merge([*runs, self.records(in_order)])
                if self.by_key:
                    in_order = (
                        (key, [value for _, value in run]) for key, run in self.sorter.group(in_order)
                    )
            yield in_order

    def records(self, items: Iterable[Any]) -> Iterator[Any]:
        return records_of(items) if self.by_key else iter(items)

    def _labelled(self, records: Iterator[Sized]) -> Iterator[Sized]:
        """Each record as what it is filed under, what is filed, and its size."""
        if self.asks_each_pair:
            return self._with_partitions(records)
        if not self.by_key:
            return ((0, (key, value), size) for key, value, size in records)
        freeze = self.key_type.freeze
        return (
            records
            if self.key_type.is_plain
            else ((freeze(key), value, size) for key, value, size in records)
        )

    def partitions(self) -> list[list[Any]]:
        """The items of each, in the order that they came."""
        reducers = self.job.reducers
        if self.by_key:
            keys = list(map(itemgetter(1), self.filed) if self.asks_each_pair else self.filed)
            keys = keys if self.key_type.is_plain else list(map(self.key_type.thaw, keys))
            items = list(zip(keys, self.filed.values()))
        else:
            items = self.filed[0]
        if self.asks_each_pair and self.by_key:
            return deal(items, map(itemgetter(0), self.filed), reducers)
        if self.asks_each_pair or reducers == 1:
            return [items, *(self.filed[partition] for partition in range(1, reducers))]
        with blame("partitioner"):
            return deal(items, chain.from_iterable(self._choices(items)), reducers)

    def _choices(self, items: list[Any]) -> Iterator[list[int]]:
        for at in range(0, len(items), HASHED_AT_ONCE):
            keys = list(map(itemgetter(0), items[at : at + HASHED_AT_ONCE]))
            yield self.partitioner.partitions(keys, self.key_type, self.job.reducers)

    def _with_partitions(self, records: Iterator[Sized]) -> Iterator[Sized]:
        partitioner, reducers, by_key = self.partitioner, self.job.reducers, self.by_key
        freeze = None if self.key_type.is_plain else self.key_type.freeze
        for key, value, size in records:
            try:
                choice: Any = partitioner(key, value, reducers)
                if not ((type(choice) is int or hasattr(choice, "__index__")) and 0 <= choice < reducers):
                    raise _illegal(key, choice, reducers)
            except Exception as error:
                failure = as_task_error(error)
                failure.stage, failure.record = "partitioner", brief((key, value))
                failure.line = failure.line or first_line(partitioner)
                raise failure  # noqa: B904 (its cause is set)
            if by_key:
                yield (choice, freeze(key) if freeze else key), value, size
            else:
                yield choice, (key, value), size

    def _within_memory(self, records: Iterator[Sized]) -> Iterator[Iterable[Sized]]:
        """The records, with a look at the buffer now and then. Too many items are sorted, and set aside."""
        for record in records:
            if (len(self.filed) if self.by_key else sum(map(len, self.filed.values()))) >= MOST_ITEMS:
                self.set_aside.append(
                    [self._stored(*partition) for partition in enumerate(self.partitions())]
                )
                self.filed.clear()
            # Once a dict has held a key that is no str, it stores each key's hash, and finds keys sooner.
            self.filed[...] = []
            del self.filed[...]
            yield [record]
            yield islice(records, MOST_ITEMS // 32)

    def _stored(self, partition: int, items: list[Any]) -> Segment:
        records, types = self.records(self.sorter.sort(items)), self.sorter.types
        return self.sorter.task.segment("aside", partition).write(chunks_of(records, types), types)


def first_few(records: Iterator[Sized]) -> list[Sized]:
    """A sample, which is cut short if the records are large."""
    sample, room = [], 2**22
    for record in islice(records, SAMPLE):
        sample.append(record)
        if (room := room - record[2]) < 0:
            break
    return sample


def _illegal(key: Any, choice: Any, reducers: int) -> TaskError:
    fix = "End it with `% reducers`, or give the job more reducers."
    return TaskError(
        f"Illegal partition for {brief(key)} ({brief(choice)}).\n"
        f"With {reducers} reducers, the partitioner must return a whole number from 0 to {reducers - 1}. "
        + ("It returned nothing: see that every branch ends in a `return`." if choice is None else fix)
    )
