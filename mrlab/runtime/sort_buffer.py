"""A map task's buffer: what each record is filed under, and how the buffer comes out as sorted partitions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from mrlab.errors import TaskError, as_task_error, blame, brief, first_line
from mrlab.formats.partitioners import HashPartitioner, KeyPartitioner
from mrlab.io.chunks import CHUNK_RECORDS, chunks_of
from mrlab.io.segments import Segment
from mrlab.runtime.collector import Sized
from mrlab.runtime.sorting import Sorter
from mrlab.stages.buffer import Buffer, fill_buffer
from mrlab.stages.partition import deal
from mrlab.stages.sort import records_of

MOST_KEYS = 800_000
"""A key costs Python several hundred bytes, however few it costs Hadoop. More than this many wait on disk."""
Items = Iterable[tuple[Any, list[Any]]]
"""Keys, each with its values."""


class SortBuffer:
    def __init__(self, sorter: Sorter) -> None:
        self.sorter, self.job, self.key_type = sorter, sorter.job, sorter.types[0]
        self.partitioner: Any = self.job.partitioner or HashPartitioner()
        self.asks_each_pair = self.job.reducers > 1 and not isinstance(self.partitioner, KeyPartitioner)
        """A learner's partitioner may look at the value. With one reducer, Hadoop asks no partitioner."""
        self.filed: Buffer = defaultdict(list)
        self.set_aside: list[list[Segment]] = []

    def fill(self, records: Iterator[Sized]) -> Iterator[int]:
        """Take the records in, and whenever it is time to spill, yield the bytes used."""
        if self.asks_each_pair:
            records = self._with_partitions(records)
        elif not self.key_type.is_plain:
            freeze = self.key_type.freeze
            records = ((freeze(key), value, size) for key, value, size in records)
        records = chain.from_iterable(self._within_memory(records))
        return fill_buffer(self.filed, records, self.job.sort_buffer, self.job.spill_percent)

    def record_count(self) -> int:
        return sum(map(len, self.filed.values())) + sum(
            one.records for some in self.set_aside for one in some
        )

    def sorted_partitions(self) -> Iterator[Items]:
        earlier, self.set_aside = self.set_aside, []
        for partition, items in enumerate(self._partitions()):
            in_order = self.sorter.sort(items)
            if earlier:
                runs = [some[partition].read(self.sorter.types) for some in earlier] + [records_of(in_order)]
                groups = self.sorter.group(self.sorter.merge(runs))
                in_order = ((key, [value for _, value in records]) for key, records in groups)
            yield in_order

    def _partitions(self) -> list[list[Any]]:
        keys, reducers = list(self.filed), self.job.reducers
        if self.asks_each_pair:
            choices: Iterable[int] = list(map(itemgetter(0), keys))
            keys = list(map(itemgetter(1), keys))
        if not self.key_type.is_plain:
            keys = list(map(self.key_type.thaw, keys))
        items = zip(keys, self.filed.values())
        if reducers == 1:
            return [list(items)]
        if not self.asks_each_pair:
            chunks = (keys[at : at + CHUNK_RECORDS] for at in range(0, len(keys), CHUNK_RECORDS))
            choices = chain.from_iterable(
                self.partitioner.partitions(c, self.key_type, reducers) for c in chunks
            )
        with blame("partitioner"):
            return deal(items, choices, reducers)

    def _with_partitions(self, records: Iterator[Sized]) -> Iterator[Sized]:
        partitioner, reducers = self.partitioner, self.job.reducers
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
            yield (choice, freeze(key) if freeze else key), value, size

    def _within_memory(self, records: Iterator[Sized]) -> Iterator[Iterable[Sized]]:
        """The records, with a look at the buffer now and then. Too many keys are sorted, and set aside."""
        for record in records:
            if len(self.filed) >= MOST_KEYS:
                task, types = self.sorter.task, self.sorter.types
                self.set_aside.append([
                    task.segment("aside", partition).write(chunks_of(records_of(self.sorter.sort(items)), types), types)
                    for partition, items in enumerate(self._partitions())
                ])  # fmt: skip
                self.filed.clear()
            yield [record]
            yield islice(records, MOST_KEYS // 16)


def _illegal(key: Any, choice: Any, reducers: int) -> TaskError:
    fix = "End it with `% reducers`, or give the job more reducers."
    return TaskError(
        f"Illegal partition for {brief(key)} ({brief(choice)}).\n"
        f"With {reducers} reducers, the partitioner must return a whole number from 0 to {reducers - 1}. "
        + ("It returned nothing: see that every branch ends in a `return`." if choice is None else fix)
    )
