"""Buffer: hold a map task's output in memory until it is time to spill it to disk.

A mapper may yield far more than fits in memory. So each time that the buffer is nearly full, its
records are sorted and written to a file, a spill, and the buffer starts empty again.

Hadoop keeps records as bytes. We keep Python objects in a dict of lists, and count the bytes that
Hadoop would have used. The task gives each record a label, which names its list. In a word count
the label is the word, and the item is its 1: so a word is stored, and later sorted, only once.
Where keys seldom repeat, the item is the whole pair, and many pairs share one label.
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
    limit = int(capacity * spill_percent) - BOOKKEEPING  # Room is kept for one more record's bookkeeping.
    used = 0
    for label, item, size in records:
        cost = size + BOOKKEEPING
        if (used >= limit or used + cost > capacity) and used > 0:  # Nearly full, or this one cannot fit.
            yield used
            buffer.clear()
            used = 0
        buffer[label].append(item)
        used += cost
    if used > 0:
        yield used  # The mapper has finished, so the rest spills too.
