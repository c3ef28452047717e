"""Buffer: hold a map task's output in memory until it is time to spill it to disk.

A mapper may yield far more than fits in memory. So each time that the buffer is nearly full, its
records are sorted and written to a file, a spill, and the buffer starts empty again.

Hadoop's buffer is a ring of bytes. Ours is a dict of lists, and counts the bytes that Hadoop would
have used. For a combiner, or where keys repeat, a task files each value under its key, which leaves
only the distinct keys to sort. Otherwise it files whole pairs.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

BOOKKEEPING = 16
"""Bytes that Hadoop keeps beside each record: its partition, and where its key and value lie."""

Buffer = defaultdict[Any, list[Any]]
"""For each label, what was filed under it, in the order that it came."""


def fill_buffer(
    buffer: Buffer, records: Iterable[tuple[Any, Any, int]], capacity: int, spill_percent: float = 0.8
) -> Iterator[int]:
    """File each (label, item, size) in the buffer. Whenever it must spill, yield the bytes used.

    Hadoop: MapOutputBuffer.collect. Each record here costs 6 + 16 bytes, and the limit is 80 of the 100:

    >>> buffer = defaultdict(list)
    >>> records = [("a", 1, 6), ("b", 2, 6), ("a", 3, 6), ("c", 4, 6)]
    >>> for used in fill_buffer(buffer, records, capacity=100):
    ...     print(used, dict(buffer))
    66 {'a': [1, 3], 'b': [2]}
    22 {'c': [4]}
    """
    # The limit is reached once a further record's bookkeeping alone would touch it.
    limit = int(capacity * spill_percent) - BOOKKEEPING
    used = 0
    for label, item, size in records:
        cost = size + BOOKKEEPING
        if (used >= limit or used + cost > capacity) and used > 0:
            yield used
            buffer.clear()
            used = 0
        buffer[label].append(item)
        used += cost
    if used > 0:
        yield used  # The mapper has finished, so the rest spills too.
