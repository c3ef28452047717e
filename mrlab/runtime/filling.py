"""Filling a map task's buffer, and the choice of its piles.

Whatever the piles, the answer is the same, since one key's records keep their order. But a million
keys lie all over memory, and one pile's keys fit in the processor's cache.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from mrlab.errors import TaskError, as_task_error, brief, first_line
from mrlab.formats.partitioners import KeyPartitioner
from mrlab.io.writables import Types
from mrlab.runtime.collector import Sized
from mrlab.runtime.plan import JobSettings
from mrlab.runtime.sort_buffer import MOST_ITEMS, SortBuffer
from mrlab.stages.buffer import PileOf, Piles, fill_buffer

AT_A_TIME = 2**14
RANGES = 16
LARGE_BUFFER = 2**22
"""What a smaller one holds fits in the cache anyway, as it does if few of the keys differ."""


def full_buffers(records: Iterator[Sized], job: JobSettings, types: Types) -> Iterator[SortBuffer]:
    """The buffer, each time that it must spill."""
    by_key, step = bool(job.combiner), AT_A_TIME
    pile_of: PileOf = _one_pile
    # A learner's partitioner may look at the value, so it is asked about each pair as that comes.
    is_partitioned = job.reducers > 1 and not isinstance(job.partitioner, KeyPartitioner | None)
    if is_partitioned:
        pile_of = _asking(job.partitioner, job.reducers)
    elif types[0].is_plain and "sort" not in job.stages:  # A learner's sort gets no head start.
        sample = _first_few(records)
        records, step = chain(sample, records), len(sample)
        keys = {key for key, _, _ in sample}
        if len(sample) == AT_A_TIME and len(keys) < 0.95 * AT_A_TIME:
            by_key = True
            if len(keys) >= AT_A_TIME / 8 and job.sort_buffer >= LARGE_BUFFER:
                pile_of = _by_range(sorted(keys))

    def with_pauses() -> Iterator[Iterable[Sized]]:
        """Now and then, pack away what has come. As bytes it takes far less room."""
        for record in records:
            buffer.take(piles)
            if by_key or buffer.records > MOST_ITEMS:
                buffer.pack(types)
            yield [record]
            yield islice(records, step)
        buffer.is_last = True

    piles: Piles = defaultdict(list)
    buffer = SortBuffer(by_key, is_partitioned)
    for used in fill_buffer(
        piles, chain.from_iterable(with_pauses()), pile_of, job.sort_buffer, job.spill_percent
    ):
        buffer.take(piles)
        buffer.used = used
        yield buffer
        buffer = SortBuffer(by_key, is_partitioned)


def _first_few(records: Iterator[Sized]) -> list[Sized]:
    """A sample, which is cut short if the records are large."""
    sample, room = [], 2**22
    for record in islice(records, AT_A_TIME):
        sample.append(record)
        if (room := room - record[2]) < 0:
            break
    return sample


def _one_pile(key: Any, value: Any) -> int:
    return 0


def _by_range(keys: list[Any]) -> PileOf:
    """A pile for each range of these sorted keys."""
    cuts = keys[:: len(keys) // RANGES]
    if isinstance(cuts[0], str) and cuts[-2] < "~" and len({cut[:1] for cut in cuts}) > RANGES / 2:
        return lambda key, value: key[:1] if key < "~" else "~"  # For English, it is quicker than a search.
    return lambda key, value: bisect_right(cuts, key)


def _asking(partitioner: Any, reducers: int) -> PileOf:
    def partition(key: Any, value: Any) -> Any:
        try:
            choice = partitioner(key, value, reducers)
            if (type(choice) is int or hasattr(choice, "__index__")) and 0 <= choice < reducers:
                return choice
            raise _illegal(key, choice, reducers)
        except Exception as error:
            failure = as_task_error(error)
            failure.stage, failure.record = "partitioner", brief((key, value))
            failure.line = failure.line or first_line(partitioner)
            raise failure  # noqa: B904 (its cause is set)

    return partition


def _illegal(key: Any, choice: Any, reducers: int) -> TaskError:
    fix = "End it with `% reducers`, or give the job more reducers."
    return TaskError(
        f"Illegal partition for {brief(key)} ({brief(choice)}).\n"
        f"With {reducers} reducers, the partitioner must return a whole number from 0 to {reducers - 1}. "
        + ("It returned nothing: see that every branch ends in a `return`." if choice is None else fix)
    )
